"""Page-locked and aligned host arrays. Here they are ordinary host memory, with the owner that PyCUDA gives them."""

import math
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from checker.emulator import device
from checker.emulator.events import Array, NotSupported
from checker.emulator.pycuda._calls import perform
from checker.emulator.pycuda._enumerations import host_alloc_flags
from checker.emulator.pycuda._exceptions import LogicError
from checker.emulator.pycuda._strict import missing_names
from checker.source.calls import current_call

_PAGE = 4096


class HostPointer:
    """An array's `base`. Its memory lasts as long as the array, whatever is freed."""

    __getattr__ = missing_names("HostPointer", "get_device_pointer")

    def __init__(self, array: Array) -> None:
        self._array, self._is_held = array, True
        self.__array_interface__ = array.__array_interface__

    def _let_go(self, call: str) -> None:
        if not self._is_held:
            raise LogicError(f"{call} failed: invalid resource handle")
        self._is_held = False

    def as_array(self) -> Array:
        # The interface alone would lose a record's padding.
        array: Array = np.asarray(self)
        array.dtype = self._array.dtype  # type: ignore[misc]
        return array


class PagelockedHostAllocation(HostPointer):
    def __init__(self, array: Array, flags: int) -> None:
        super().__init__(array)
        self._flags = flags

    def get_flags(self) -> int:
        # The driver maps all page-locked memory, asked or not.
        return self._flags | int(host_alloc_flags.DEVICEMAP)

    def free(self) -> None:
        self._let_go("pagelocked_host_allocation::free")


class AlignedHostAllocation(HostPointer):
    def free(self) -> None:
        self._let_go("aligned_host_allocation::free")


def _aligned(shape: Any, dtype: Any, order: Any, alignment: int) -> Array:
    if alignment < 1 or alignment & (alignment - 1):
        raise LogicError("aligned_malloc failed: invalid argument - alignment must be a power of two")
    size = int(math.prod(shape) if np.iterable(shape) else shape) * np.dtype(dtype).itemsize
    # Zeros, so that a program that reads too early prints the same on every run.
    room = np.zeros(size + alignment, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % alignment, order=order)


def pagelocked_empty(shape: Any, dtype: Any, order: str = "C", mem_flags: int = 0) -> Array:
    perform("cuMemHostAlloc")
    return PagelockedHostAllocation(_aligned(shape, dtype, order, _PAGE), mem_flags).as_array()


def aligned_empty(shape: Any, dtype: Any, order: str = "C", alignment: int = _PAGE) -> Array:
    return AlignedHostAllocation(_aligned(shape, dtype, order, alignment)).as_array()


def register_host_memory(ary: Array, flags: int = 0) -> NoReturn:
    feature = "`pycuda.driver.register_host_memory`"
    device.current().record(NotSupported(current_call().where, feature))
    raise SystemError(f"{feature} fails, as it did with PyCUDA 2026.1 on an H100")


def _zeroed(make: Callable[..., Array]) -> Callable[..., Array]:
    def zeros(*args: Any, **options: Any) -> Array:
        array = make(*args, **options)
        array[...] = np.zeros((), array.dtype)
        return array

    return zeros


def _shaped_like(make: Callable[..., Array]) -> Callable[..., Array]:
    def like(array: Array, *args: Any, **options: Any) -> Array:
        if not array.flags.forc:
            raise ValueError("could not detect array order")
        return make(array.shape, array.dtype, "C" if array.flags.c_contiguous else "F", *args, **options)

    return like


pagelocked_zeros, aligned_zeros = _zeroed(pagelocked_empty), _zeroed(aligned_empty)
pagelocked_empty_like, aligned_empty_like = _shaped_like(pagelocked_empty), _shaped_like(aligned_empty)
pagelocked_zeros_like, aligned_zeros_like = _shaped_like(pagelocked_zeros), _shaped_like(aligned_zeros)
