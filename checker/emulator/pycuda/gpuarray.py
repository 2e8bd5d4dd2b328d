"""`pycuda.gpuarray`: creation, copies, and views that need no gaps."""

import math
from collections.abc import Callable
from typing import Any, NoReturn, Self

import numpy as np

from checker.emulator import copies, device
from checker.emulator.events import Array
from checker.emulator.pycuda._memory import copy_down, copy_up, mem_alloc, memcpy_dtod
from checker.emulator.pycuda._strict import missing_names
from checker.source.calls import current_call

__getattr__ = missing_names(
    "pycuda.gpuarray",
    "all any concatenate dot if_positive logical_and logical_not logical_or max maximum min minimum multi_put "
    "multi_take multi_take_put reshape stack subset_dot subset_max subset_min subset_sum sum take to_gpu_async "
    "transpose vec",
)


class GPUArray:
    __getattr__ = missing_names(
        "GPUArray", "T all any astype bind_to_texref conj conjugate flags get_async imag mul_add real reverse "
        "set_async squeeze transpose view"
    )  # fmt: skip

    def __init__(
        self,
        shape: Any,
        dtype: Any,
        allocator: Callable[[int], Any] = mem_alloc,
        base: Any = None,
        gpudata: Any = None,
        order: Any = "C",
    ) -> None:
        self.shape = tuple(map(int, shape)) if np.iterable(shape) else (int(shape),)
        self.dtype, self.allocator, self.base, self._order = np.dtype(dtype), allocator, base, order
        self.size, self.ndim, self.itemsize = math.prod(self.shape), len(self.shape), self.dtype.itemsize
        self.nbytes, self.mem_size = self.size * self.itemsize, self.size
        self.gpudata = allocator(self.nbytes) if gpudata is None and self.size else gpudata

    @property
    def ptr(self) -> int:
        return int(self.gpudata)

    @property
    def strides(self) -> tuple[int, ...]:
        inner = (self.shape[axis + 1 :] if self._order == "C" else self.shape[:axis] for axis in range(self.ndim))
        return tuple(math.prod(sizes) * self.itemsize for sizes in inner)

    def set(self, ary: Array) -> None:
        if ary.size != self.size:
            raise ValueError("ary and self must be the same size")
        if ary.dtype != self.dtype:
            raise ValueError("ary and self must have the same dtype")
        if self.size:
            copy_up(self.ptr, np.asarray(ary.reshape(self.shape), order=self._order), current_call().argument(0))

    def get(self, ary: Array | None = None) -> Array:
        result = np.empty(self.shape, self.dtype, self._order) if ary is None else ary
        if result.size != self.size:
            raise ValueError("self and ary must be the same size")
        if result.dtype != self.dtype:
            raise TypeError("self and ary must have the same dtype")
        if self.size:
            copy_down(result, self.ptr, current_call().assigned_to)
        return result

    def fill(self, value: Any) -> Self:
        gpu = device.current()
        gpu.enter("cuLaunchKernel")
        if self.size:
            pattern = np.array(value).astype(self.dtype).tobytes()
            copies.fill(gpu, "fill", copies.DeviceRange(gpu, self.ptr, self.nbytes), pattern)
        return self

    def copy(self) -> "GPUArray":
        result = empty_like(self)
        if self.size:
            memcpy_dtod(result.ptr, self.ptr, self.nbytes)
        return result

    def _view(self, shape: Any, offset: int = 0) -> "GPUArray":
        if self._order != "C":
            device.current().unsupported("a view of a column-order GPUArray")
        return GPUArray(shape, self.dtype, self.allocator, self, self.ptr + offset)

    def reshape(self, *shape: Any) -> "GPUArray":
        return self._view(np.broadcast_to(0, self.shape).reshape(*shape).shape)

    def ravel(self) -> "GPUArray":
        return self._view(self.size)

    def __getitem__(self, index: Any) -> "GPUArray":
        if not (isinstance(index, int | np.integer) or (isinstance(index, slice) and index.step in (None, 1))):
            device.current().unsupported("indexing a GPUArray by anything but one integer or one plain slice")
        rows = range(self.shape[0])[index]
        first, leading = (rows.start, (len(rows),)) if isinstance(rows, range) else (rows, ())
        return self._view((*leading, *self.shape[1:]), first * self.strides[0])

    def __len__(self) -> int:
        return self.shape[0]

    def __str__(self) -> str:
        return str(self.get())

    def __repr__(self) -> str:
        return repr(self.get())

    def _unsupported(self, *operands: Any) -> NoReturn:
        device.current().unsupported("GPUArray arithmetic, comparison or item assignment")

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _unsupported
    __pow__ = __rpow__ = __neg__ = __abs__ = __lt__ = __le__ = __gt__ = __ge__ = __setitem__ = _unsupported
    __eq__ = __ne__ = _unsupported


empty = GPUArray


def to_gpu(ary: Array, allocator: Callable[[int], Any] = mem_alloc) -> GPUArray:
    result = GPUArray(ary.shape, ary.dtype, allocator, order="F" if np.isfortran(ary) else "C")
    result.set(ary)
    return result


def zeros(
    shape: Any, dtype: Any = np.float64, allocator: Callable[[int], Any] = mem_alloc, order: Any = "C"
) -> GPUArray:
    return GPUArray(shape, dtype, allocator, order=order).fill(0)


def ones(
    shape: Any, dtype: Any = np.float64, allocator: Callable[[int], Any] = mem_alloc, order: Any = "C"
) -> GPUArray:
    return GPUArray(shape, dtype, allocator, order=order).fill(1)


def arange(*bounds: Any, dtype: Any = None, **named: Any) -> GPUArray:
    if bounds and isinstance(bounds[-1], np.dtype):
        *numbers, dtype = bounds
        bounds = tuple(numbers)
    return to_gpu(np.arange(*bounds, dtype=dtype, **named))


def empty_like(other_ary: Any, dtype: Any = None) -> GPUArray:
    is_by_column = len(other_ary.shape) > 1 and other_ary.strides[0] < other_ary.strides[-1]
    return GPUArray(other_ary.shape, dtype or other_ary.dtype, order="F" if is_by_column else "C")


def zeros_like(other_ary: Any, dtype: Any = None) -> GPUArray:
    return empty_like(other_ary, dtype).fill(0)


def ones_like(other_ary: Any, dtype: Any = None) -> GPUArray:
    return empty_like(other_ary, dtype).fill(1)
