"""`GPUArray`: a shape and strides over device memory."""

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from checker.emulator import copies, device
from checker.emulator.events import Array
from checker.emulator.pycuda._arithmetic import as_scalar, common_dtype, compute
from checker.emulator.pycuda._generated import require_contiguous
from checker.emulator.pycuda._memory import mem_alloc
from checker.emulator.pycuda._pagelocked import pagelocked_empty
from checker.emulator.pycuda._streams import check_stream
from checker.emulator.pycuda._strict import missing_names
from checker.emulator.pycuda._strided import axes_by_stride, packed_strides, transfer
from checker.source.calls import current_call

Allocator = Callable[[int], Any]


def _operator(formula: str, in_place: bool = False) -> Callable[["GPUArray", Any], Any]:
    def apply(array: "GPUArray", other: Any) -> Any:
        if not (isinstance(other, GPUArray) or np.isscalar(other)):
            return NotImplemented
        return combine(formula, array, other, array if in_place else None)

    return apply


def _comparison(sign: str) -> Callable[["GPUArray", Any], Any]:
    """The answers are ones and zeros of the array's own type."""

    def apply(array: "GPUArray", other: Any) -> Any:
        if isinstance(other, GPUArray):
            return combine(sign, array, other)
        return compute(sign, array.like(), array, np.array(other)[()]) if np.isscalar(other) else NotImplemented

    return apply


def combine(formula: str, array: "GPUArray", other: Any, out: "GPUArray | None" = None, stream: object = None) -> Any:
    is_array = isinstance(other, GPUArray)
    if out is None:
        if is_array and len({array.shape, other.shape} - {()}) > 1:
            raise NotImplementedError(f"GPUArrays do not broadcast, and the shapes are {array.shape} and {other.shape}")
        out = (other if is_array and not array.shape else array).like(common_dtype(array, other))
    if not is_array:
        if formula == "/" and other != 1:
            # PyCUDA multiplies by the reciprocal, which rounds differently.
            formula, other = "*", 1 / other
        other = as_scalar(other, out.dtype)
    return compute(formula, out, array, other, stream)


class GPUArray:
    __getattr__ = missing_names(
        "GPUArray", "all any bind_to_texref bind_to_texref_ext conj conjugate imag mul_add real reverse"
    )
    # Makes `numpy_scalar * array` come here.
    __array_priority__ = 100

    def __init__(
        self,
        shape: Any,
        dtype: Any,
        allocator: Allocator = mem_alloc,
        base: Any = None,
        gpudata: Any = None,
        strides: Any = None,
        order: Any = "C",
    ) -> None:
        if order not in ("C", "F"):
            raise ValueError(f"the order must be 'C' or 'F', not {order!r}")
        self.shape = tuple(map(int, shape)) if np.iterable(shape) else (int(shape),)
        self.dtype, self.allocator, self.base = np.dtype(dtype), allocator, base
        self.size, self.ndim, self.itemsize = math.prod(self.shape), len(self.shape), self.dtype.itemsize
        self.nbytes, self.mem_size = self.size * self.itemsize, self.size
        axes = sorted(range(self.ndim), reverse=order == "F")
        self.strides = packed_strides(self.shape, self.itemsize, axes) if strides is None else tuple(strides)
        self.gpudata = allocator(self.nbytes) if gpudata is None and self.size else gpudata

    @property
    def ptr(self) -> int:
        return int(self.gpudata)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        layout = {"shape": self.shape, "strides": self.strides, "typestr": self.dtype.str}
        return {**layout, "data": (int(self.gpudata or 0), False), "stream": None, "version": 3}

    def _outline(self) -> Array:
        """A numpy array of this layout with no memory behind it, to work out views. It must never be read."""
        return np.lib.stride_tricks.as_strided(np.empty(1, self.dtype), self.shape, self.strides, writeable=False)

    @property
    def flags(self) -> Any:
        return self._outline().flags

    def like(self, dtype: Any = None) -> "GPUArray":
        """A new array without gaps, whose axes lie in the same order."""
        dtype = np.dtype(self.dtype if dtype is None else dtype)
        strides = packed_strides(self.shape, dtype.itemsize, axes_by_stride(self))
        return GPUArray(self.shape, dtype, self.allocator, strides=strides)

    def set(self, ary: Array, async_: bool = False, stream: object = None) -> None:
        if ary.size != self.size:
            raise ValueError("ary and self must be the same size")
        if ary.dtype != self.dtype:
            raise ValueError("ary and self must have the same dtype")
        source = np.asarray(ary) if isinstance(ary, np.generic) else ary
        source = source if source.shape == self.shape else source.reshape(self.shape)
        transfer(self, source, current_call().argument(0), not async_, stream)

    def get(
        self, ary: Array | None = None, pagelocked: bool = False, async_: bool = False, stream: object = None
    ) -> Array:
        if ary is None:
            axes = axes_by_stride(self)
            make: Callable[..., Array] = pagelocked_empty if pagelocked else np.empty
            ary = make([self.shape[axis] for axis in axes], self.dtype)
            ary = ary if axes == sorted(axes) else ary.transpose(np.argsort(axes))
        if ary.size != self.size:
            raise ValueError("self and ary must be the same size")
        if ary.dtype != self.dtype:
            raise TypeError("self and ary must have the same dtype")
        ary = ary if ary.shape == self.shape else ary.reshape(self.shape)
        if self._is_recast() and self.flags.c_contiguous and ary.flags.c_contiguous:
            # Fetched as bytes, since the change of type was asked for and is no mismatch.
            to, source = ary.reshape(-1).view(np.uint8), self.ravel().view(np.uint8)
        else:
            to, source = ary, self
        transfer(to, source, current_call().assigned_to, not async_, stream)
        return ary

    def _is_recast(self) -> bool:
        array = self
        while isinstance(array.base, GPUArray):
            array = array.base
        return bool(array.dtype != self.dtype)

    def set_async(self, ary: Array, stream: object = None) -> None:
        self.set(ary, True, stream)

    def get_async(self, stream: object = None, ary: Array | None = None) -> Array:
        return self.get(ary, async_=True, stream=stream)

    def fill(self, value: Any, stream: object = None) -> Self:
        gpu = device.current()
        require_contiguous(self)
        check_stream("fill", stream)
        gpu.enter("cuLaunchKernel")
        if self.size:
            pattern = np.array(value).astype(self.dtype).tobytes()
            copies.fill(gpu, "fill", copies.DeviceRange(gpu, self.ptr, self.nbytes), pattern)
        return self

    def copy(self) -> "GPUArray":
        result = self.like()
        transfer(result, self)
        return result

    def astype(self, dtype: Any, stream: object = None) -> Any:
        require_contiguous(self)
        return self.copy() if dtype == self.dtype else compute("convert", self.like(dtype), self, stream=stream)

    def _view(self, change: Callable[[Array], Array]) -> "GPUArray":
        outline = self._outline()
        changed = change(outline)
        address = int(self.gpudata or 0) + changed.ctypes.data - outline.ctypes.data
        return GPUArray(changed.shape, changed.dtype, self.allocator, self, address, changed.strides)

    def reshape(self, *shape: Any, order: Any = "C") -> "GPUArray":
        """Never moves an element: the same bytes are read in the order asked for."""
        require_contiguous(self)
        sizes = np.broadcast_to(0, self.shape).reshape(*shape).shape
        if sizes == self.shape and self.flags[order]:
            return self
        return GPUArray(sizes, self.dtype, self.allocator, self, int(self.gpudata or 0), order=order)

    def ravel(self, order: Any = "C") -> "GPUArray":
        return self.reshape(self.size, order=order)

    def view(self, dtype: Any = None) -> "GPUArray":
        return self._view(lambda it: it.view(self.dtype if dtype is None else dtype))

    def squeeze(self) -> "GPUArray":
        return self._view(np.squeeze)

    def transpose(self, axes: Any = None) -> "GPUArray":
        return self._view(lambda it: it.transpose(axes))

    T = property(transpose)

    def __getitem__(self, index: Any) -> "GPUArray":
        parts = index if isinstance(index, tuple) else (index,)
        if not all(it is None or it is ... or isinstance(it, int | np.integer | slice) for it in parts):
            raise IndexError("a GPUArray takes only integers, slices, `...` and None as indices")
        # numpy would read the outline for a bool, or for an index that picks one element and has no `...`.
        parts = tuple(int(it) if isinstance(it, int | np.integer) else it for it in parts)
        return self._view(lambda it: it[parts if ... in parts else (*parts, ...)])

    def __setitem__(self, index: Any, value: Any) -> None:
        part = self[index]
        if np.isscalar(value):
            part.fill(value)
            return
        if not isinstance(value, GPUArray | np.ndarray) or value.dtype != self.dtype:
            raise TypeError(f"the value must be a number, or an array of {self.dtype}")
        if value.shape != part.shape:
            raise ValueError(f"the shapes {part.shape} and {value.shape} do not match")
        transfer(part, value)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError("only an array of one element is true or false")
        return bool(self.get())

    def __str__(self) -> str:
        return str(self.get())

    def __repr__(self) -> str:
        return repr(self.get())

    def __neg__(self) -> Any:
        return compute("negate", self.like(), self)

    def __abs__(self) -> Any:
        return compute("abs", self.like(), self)

    __add__, __sub__, __mul__, __truediv__, __pow__ = (_operator(it) for it in ("+", "-", "*", "/", "**"))
    __iadd__, __isub__, __imul__, __itruediv__, __ipow__ = (_operator(it, True) for it in ("+", "-", "*", "/", "**"))
    __rsub__, __rtruediv__, __rpow__ = (_operator(f"reflected {it}") for it in ("-", "/", "**"))
    __radd__, __rmul__ = __add__, __mul__
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(_comparison, ("==", "!=", "<", "<=", ">", ">="))
