"""`GPUArray`: a shape and strides over device memory."""

import importlib
import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from checker.emulator import datatypes, device, driver, hardware
from checker.emulator.events import Array, HostData, NotChecked, ViewCreated
from checker.emulator.pycuda._arithmetic import as_scalar, compute
from checker.emulator.pycuda._calls import call_of, check, check_stream, refuse
from checker.emulator.pycuda._clocks import emulated
from checker.emulator.pycuda._exceptions import LogicError
from checker.emulator.pycuda._generated import require_contiguous, require_elements
from checker.emulator.pycuda._memory import mem_alloc
from checker.emulator.pycuda._operators import Operators
from checker.emulator.pycuda._pagelocked import pagelocked_empty
from checker.emulator.pycuda._strict import missing_names
from checker.emulator.pycuda._strided import axes_by_stride, packed_strides, transfer
from checker.emulator.pycuda._unset_copies import as_result
from checker.source.calls import current_call

Allocator = Callable[[int], Any]
_MOST_BLOCKS = 32 * 132


class Flags(NamedTuple):
    c_contiguous: bool
    f_contiguous: bool
    forc: bool


def splay(n: int, dev: object = None) -> tuple[tuple[int, int], tuple[int, int, int]]:
    """The grid and block that PyCUDA picks on an H100 for a grid-stride loop over `n` elements."""
    warps = max(-(-n // hardware.WARP_SIZE), 1)
    return (min(warps, _MOST_BLOCKS), 1), (hardware.WARP_SIZE * min(-(-warps // _MOST_BLOCKS), 4), 1, 1)


def _gpuarray() -> Any:
    """The functions over arrays, some of which are methods too. Their module imports this one."""
    return importlib.import_module(f"{__package__}.gpuarray")


class GPUArray(Operators):
    __getattr__ = missing_names("GPUArray", "bind_to_texref bind_to_texref_ext")

    @emulated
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
        self.dtype, self.allocator, self.base = np.dtype(dtype), allocator, base
        if not np.iterable(shape):
            shape = (np.asarray(shape).item(),)
            if not isinstance(shape[0], int):
                facts = {"function": "GPUArray", "role": "the shape", "type": type(shape[0]).__name__}
                refuse(AssertionError(), "python-type", **facts, wanted="a whole number")
        # A float among the sizes stays one here, for the allocator to refuse.
        self.size: int = np.asarray(math.prod(shape)).item()
        self.shape = tuple(map(int, shape))
        self.ndim, self.itemsize = len(self.shape), self.dtype.itemsize
        self.nbytes, self.mem_size = self.size * self.itemsize, self.size
        if strides is None:
            if order not in ("C", "F"):
                raise ValueError(f"invalid order: {order}")
            strides = packed_strides(self.shape, self.itemsize, sorted(range(self.ndim), reverse=order == "F"))
        self.strides = tuple(map(int, strides))
        self.gpudata = allocator(self.nbytes) if gpudata is None and self.size else gpudata
        self._grid, self._block = splay(self.size)
        self._announce()

    def _reading(self) -> tuple[Any, bool]:
        """How it reads its bytes: as which type, and whether column by column."""
        return self.dtype, self.flags.f_contiguous and not self.flags.c_contiguous

    def _announce(self) -> None:
        if self.gpudata is None or (isinstance(self.base, GPUArray) and self.base._reading() == self._reading()):
            return
        gpu = device.current()
        if owner := gpu.memory.owner_of(self.ptr):
            kind, is_by_column = datatypes.from_numpy(self.dtype), self._reading()[1]
            array = HostData(None, kind, self.shape, "columns" if is_by_column else "rows")
            gpu.record(ViewCreated(current_call().where, owner.buffer, array))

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

    @cached_property
    def flags(self) -> Flags:
        flags = self._outline().flags
        return Flags(flags.c_contiguous, flags.f_contiguous, flags.forc)

    def _new_like_me(self, dtype: Any = None, order: str = "C") -> "GPUArray":
        """As in PyCUDA, the strides carry over only while the type does. The elements are not moved to match."""
        is_same = dtype is None or self.dtype == dtype
        dtype, strides = (self.dtype, self.strides) if is_same else (dtype, None)
        return type(self)(self.shape, dtype, self.allocator, strides=strides, order=order)

    @emulated
    def set(self, ary: Any, async_: bool = False, stream: object = None) -> None:
        if ary.size != self.size:
            raise ValueError("ary and self must be the same size")
        if ary.shape != self.shape:
            warnings.warn("Setting array from one with different shape.", stacklevel=2)
            ary = ary.reshape(self.shape)
        if ary.dtype != self.dtype:
            raise ValueError("ary and self must have the same dtype")
        _copy(self, ary, current_call().argument(0), async_, stream)

    @emulated
    def get(
        self, ary: Array | None = None, pagelocked: bool = False, async_: bool = False, stream: object = None
    ) -> Array:
        is_new = ary is None and not pagelocked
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
        _copy(ary, self, current_call().assigned_to, async_, stream)
        return as_result(ary) if is_new else ary

    def set_async(self, ary: Array, stream: object = None) -> None:
        self.set(ary, True, stream)

    def get_async(self, stream: object = None, ary: Array | None = None) -> Array:
        return self.get(ary, async_=True, stream=stream)

    @emulated
    def fill(self, value: Any, stream: object = None) -> Self:
        require_contiguous(self)
        number = as_scalar(value, self.dtype)
        require_elements(self)
        check_stream("fill", stream)
        call = replace(call_of("cuLaunchKernel", stream), name="fill")
        check(
            "cuLaunchKernel", driver.fill(call, driver.Pitched(self.ptr), number.tobytes(), self.nbytes, is_async=True)
        )
        return self

    def copy(self) -> "GPUArray":
        result = GPUArray(self.shape, self.dtype, self.allocator, strides=self.strides)
        if sum((size - 1) * step for size, step in zip(self.shape, self.strides, strict=True)) >= self.nbytes > 0:
            # The copy keeps the gaps, but has room for the elements alone.
            refuse(LogicError("cuMemcpy2D failed: invalid argument"), "view-with-gaps")
        _copy(result, self)
        return result

    def astype(self, dtype: Any, stream: object = None) -> Any:
        require_contiguous(self)
        return self.copy() if self.dtype == dtype else compute("convert", self._new_like_me(dtype), self, stream=stream)

    def reverse(self, stream: object = None) -> Any:
        require_contiguous(self)
        return compute("reverse", self._new_like_me(), np.int32(0), self, stream=stream)

    def any(self, stream: object = None, allocator: Allocator | None = None) -> Any:
        return _gpuarray().any(self, stream, allocator)

    def all(self, stream: object = None, allocator: Allocator | None = None) -> Any:
        return _gpuarray().all(self, stream, allocator)

    def conj(self, out: Any = None) -> Any:
        if self.dtype.kind != "c":
            return self
        require_contiguous(self)
        return compute("conj", self._new_like_me() if out is None else out, self)

    conjugate = conj

    def _part(self, name: str) -> Any:
        require_contiguous(self)
        order = "C" if self.flags.c_contiguous else "F"
        return compute(name, self._new_like_me(np.finfo(self.dtype).dtype, order), self)

    @property
    def real(self) -> Any:
        return self._part("real") if self.dtype.kind == "c" else self

    @property
    def imag(self) -> Any:
        return self._part("imag") if self.dtype.kind == "c" else _gpuarray().zeros_like(self)

    def _view(self, shape: Any, strides: Any, dtype: Any = None, offset: int = 0, order: str = "C") -> "GPUArray":
        dtype = self.dtype if dtype is None else dtype
        return GPUArray(shape, dtype, self.allocator, self, int(self.gpudata or 0) + offset, strides, order)

    def _rearranged(self, change: Callable[[Array], Array]) -> "GPUArray":
        outline = self._outline()
        changed = change(outline)
        return self._view(changed.shape, changed.strides, offset=changed.ctypes.data - outline.ctypes.data)

    def reshape(self, *shape: Any, order: Any = "C") -> "GPUArray":
        """Never moves an element: the same bytes are read in the order asked for."""
        require_contiguous(self)
        try:
            sizes = np.broadcast_to(0, self.shape).reshape(*shape).shape
        except ValueError as error:
            raise (
                error if "unknown" in str(error) else ValueError("total size of new array must be unchanged")
            ) from None
        is_in_order = self.flags.c_contiguous if order == "C" else self.flags.f_contiguous
        return self if sizes == self.shape and is_in_order else self._view(sizes, None, order=order)

    def ravel(self) -> "GPUArray":
        return self.reshape(self.size)

    def view(self, dtype: Any = None) -> "GPUArray":
        """The fastest axis grows or shrinks to hold the same bytes."""
        dtype = np.dtype(self.dtype if dtype is None else dtype)
        axis = min(range(self.ndim), key=lambda number: abs(self.strides[number]))
        shape, strides = list(self.shape), list(self.strides)
        shape[axis], spare = divmod(shape[axis] * self.itemsize, dtype.itemsize)
        if spare:
            raise ValueError("new type not compatible with array")
        strides[axis] = strides[axis] * dtype.itemsize // self.itemsize
        return self._view(shape, strides, dtype)

    def squeeze(self) -> "GPUArray":
        return self._rearranged(np.squeeze)

    def transpose(self, axes: Any = None) -> "GPUArray":
        return self._rearranged(lambda outline: outline.transpose(axes))

    T = property(transpose)

    def __getitem__(self, index: Any) -> "GPUArray":
        parts = index if isinstance(index, tuple) else (index,)
        for axis, part in enumerate(parts):
            if not (part is None or part is ... or isinstance(part, int | np.integer | slice)):
                raise IndexError(f"invalid subindex in axis {axis}")
        # numpy would read the outline for a bool, or for an index that picks one element and has no `...`.
        parts = tuple(int(part) if isinstance(part, int | np.integer) else part for part in parts)
        view = self._rearranged(lambda outline: outline[parts if ... in parts else (*parts, ...)])
        bounds = [(part.start, part.stop) for part in parts if isinstance(part, slice)]
        if self.size and not view.size and any(None not in pair and pair[0] != pair[1] for pair in bounds):
            what = "what PyCUDA makes of this empty slice: it gives elements to one that ends before it starts"
            device.current().record(NotChecked(current_call().where, what))
        return view

    def __setitem__(self, index: Any, value: Any) -> None:
        if np.isscalar(value):
            self[index].fill(value)
        else:
            _copy(self[index], value)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                "The truth value of an array with more than one element is ambiguous. Use a.any() or a.all()"
            )
        return bool(self.get())

    def __hash__(self) -> int:
        raise TypeError("GPUArrays are not hashable.")

    def __reduce__(self) -> Any:
        return _gpuarray().to_gpu, (self.get(),)

    def __str__(self) -> str:
        return str(self.get())

    def __repr__(self) -> str:
        return repr(self.get())


def _copy(to: Any, source: Any, name: str | None = None, is_async: bool = False, stream: object = None) -> None:
    if not isinstance(source, GPUArray | np.ndarray):
        raise TypeError("src must be GPUArray or ndarray")
    if source.shape != to.shape:
        raise ValueError("src and dst must be same shape")
    if source.dtype != to.dtype:
        raise TypeError("src and dst must have same dtype")
    if source.size:
        transfer(to, source, name, is_async, stream if is_async else None)
