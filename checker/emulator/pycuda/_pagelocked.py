"""Page-locked, managed and aligned host arrays, each with the owner that PyCUDA gives it."""

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from checker.emulator import datatypes, device, unset_arrays
from checker.emulator.driver import Status
from checker.emulator.events import Array, HostData, NotSupported, Owner, ViewCreated
from checker.emulator.memory import Allocation
from checker.emulator.pycuda import _guard
from checker.emulator.pycuda._calls import check, check_stream, perform, refuse
from checker.emulator.pycuda._empty_arrays import following
from checker.emulator.pycuda._enumerations import host_alloc_flags, mem_attach_flags
from checker.emulator.pycuda._exceptions import LogicError
from checker.emulator.pycuda._memory import DeviceAllocation, allocate
from checker.source.calls import current_call, current_line

_PAGE = 4096


class _Owner:
    """An array's `base`. Its memory lasts as long as the array, whatever is freed."""

    def as_array(self, layout: Array) -> Array:
        self._layout, self.__array_interface__ = layout, layout.__array_interface__
        # The interface alone would lose a record's padding.
        array: Array = np.asarray(self)
        array.dtype = layout.dtype  # type: ignore[misc]
        return array


class HostPointer(_Owner):
    _is_held = True

    def _release(self, call: str) -> None:
        if not self._is_held:
            raise LogicError(f"{call} failed: invalid resource handle")
        self._is_held = False

    def get_device_pointer(self) -> int:
        perform("cuMemHostGetDevicePointer")
        address = device.current().memory.seen_by_device(self._layout.ctypes.data)
        check("cuMemHostGetDevicePointer", Status.SUCCESS if address else Status.INVALID_VALUE)
        return address or 0


class PagelockedHostAllocation(HostPointer):
    def __init__(self, allocation: Allocation, flags: int) -> None:
        self._device, self._allocation, self._flags = device.current(), allocation, flags

    def get_flags(self) -> int:
        # The driver maps all page-locked memory, asked or not.
        return self._flags | int(host_alloc_flags.DEVICEMAP)

    def free(self) -> None:
        self._release("pagelocked_host_allocation::free")
        self._device.collect(self._allocation, current_line())

    def __del__(self) -> None:
        if self._is_held:
            self.free()


class ManagedAllocation(DeviceAllocation, _Owner):
    def get_device_pointer(self) -> int:
        return int(self)

    def attach(self, flags: int, stream: object = None) -> None:
        """It matters only on GPUs that cannot share managed memory with the host while they work."""
        check_stream("attach", stream)
        perform("cuStreamAttachMemAsync")


class AlignedHostAllocation(HostPointer):
    def free(self) -> None:
        self._release("aligned_host_allocation::free")


def _size(shape: Any, dtype: Any) -> int:
    return int((math.prod(shape) if np.iterable(shape) else shape) * np.dtype(dtype).itemsize)


def _share(function: str, owner: Owner, shape: Any, dtype: Any, order: Any) -> tuple[Allocation, Array]:
    _guard.install()
    size, kind = max(_size(shape, dtype), owner == "pagelocked"), datatypes.from_numpy(np.dtype(dtype))
    allocation = allocate(function, size, owner, is_pythons=True, type=kind)
    return allocation, np.ndarray(shape, dtype, allocation.data, order=order)


def _unset(make: Callable[..., Array]) -> Callable[..., Array]:
    @functools.wraps(make)
    def empty(*args: Any, **options: Any) -> Array:
        array = make(*args, **options)
        if isinstance(array.base, AlignedHostAllocation):
            return following(array)
        # The device has filled what it can reach.
        return following(array, unset_arrays.word_for(datatypes.from_numpy(array.dtype), array.nbytes))

    return empty


@_unset
def pagelocked_empty(shape: Any, dtype: Any, order: str = "C", mem_flags: int = 0) -> Array:
    if mem_flags > sum(host_alloc_flags):
        check("cuMemHostAlloc", Status.INVALID_VALUE)
    allocation, layout = _share("cuMemHostAlloc", "pagelocked", shape, dtype, order)
    return PagelockedHostAllocation(allocation, mem_flags).as_array(layout)


@_unset
def managed_empty(shape: Any, dtype: Any, order: str = "C", mem_flags: int = 0) -> Array:
    if mem_flags not in (mem_attach_flags.GLOBAL, mem_attach_flags.HOST):
        refuse(LogicError("cuMemAllocManaged failed: invalid argument"), "managed-flags", given=mem_flags)
    allocation, layout = _share("cuMemAllocManaged", "managed", shape, dtype, order)
    array = ManagedAllocation(allocation).as_array(layout)
    kind: Any = "columns" if array.flags.fnc else "rows"
    view = HostData(allocation.buffer.name, datatypes.from_numpy(array.dtype), array.shape, kind)
    device.current().record(ViewCreated(allocation.buffer.where, allocation.buffer, view))
    return array


@_unset
def aligned_empty(shape: Any, dtype: Any, order: Any = "C", alignment: int = _PAGE) -> Array:
    if alignment < 1 or alignment & (alignment - 1):
        raise LogicError("aligned_malloc failed: invalid argument - alignment must be a power of two")
    room = np.zeros(_size(shape, dtype) + alignment, np.uint8)
    return AlignedHostAllocation().as_array(np.ndarray(shape, dtype, room, -room.ctypes.data % alignment, order=order))


def register_host_memory(ary: Array, flags: int = 0) -> NoReturn:
    feature = "`pycuda.driver.register_host_memory`"
    device.current().record(NotSupported(current_call().where, feature))
    raise SystemError(f"{feature} fails, as it did with PyCUDA 2026.1 on an H100")


def _zeroed(make: Callable[..., Array]) -> Callable[..., Array]:
    def zeros(*args: Any, **options: Any) -> Array:
        array: Array = inspect.unwrap(make)(*args, **options)  # It needs no following.
        array[...] = np.zeros((), array.dtype)
        return array

    return zeros


def _shaped_like(make: Callable[..., Array]) -> Callable[..., Array]:
    def like(array: Array, *args: Any, **options: Any) -> Array:
        if not array.flags.forc:
            raise ValueError("could not detect array order")
        return make(array.shape, array.dtype, "C" if array.flags.c_contiguous else "F", *args, **options)

    return like


pagelocked_zeros, managed_zeros, aligned_zeros = map(_zeroed, (pagelocked_empty, managed_empty, aligned_empty))
pagelocked_empty_like, aligned_empty_like = _shaped_like(pagelocked_empty), _shaped_like(aligned_empty)
pagelocked_zeros_like, aligned_zeros_like = _shaped_like(pagelocked_zeros), _shaped_like(aligned_zeros)
managed_empty_like, managed_zeros_like = _shaped_like(managed_empty), _shaped_like(managed_zeros)
