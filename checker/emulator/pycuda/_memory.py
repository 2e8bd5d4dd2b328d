"""Allocation, plain copies and memsets."""

from collections.abc import Callable
from typing import Any

import numpy as np

from checker.emulator import device, driver
from checker.emulator.driver import Pitched
from checker.emulator.driver.allocations import DEVICES
from checker.emulator.events import Array, Freed, Owner
from checker.emulator.memory import Allocation
from checker.emulator.pycuda._calls import call_of, check, check_stream, perform, refuse
from checker.emulator.pycuda._clocks import emulated
from checker.emulator.pycuda._exceptions import LogicError
from checker.emulator.pycuda._host import host_side
from checker.emulator.pycuda._strict import missing_function, unsigned, wrong_types
from checker.emulator.pycuda._unset_copies import after_download, as_result
from checker.source.calls import current_call, current_line, name_of_result


class PointerHolderBase:
    as_buffer = missing_function("`as_buffer`")

    def get_pointer(self) -> int:
        raise NotImplementedError

    def __index__(self) -> int:
        return self.get_pointer()


class DeviceAllocation:
    as_buffer = missing_function("`as_buffer`")
    _is_valid = False  # until the allocation has succeeded

    def __init__(self, allocation: Allocation) -> None:
        self._allocation = allocation
        self._device, self._is_valid = device.current(), True

    def __index__(self) -> int:
        return self._allocation.buffer.address

    def free(self) -> None:
        where = current_call().where
        if not self._is_valid:
            self._device.record(Freed(where, self._device.memory.describe(int(self)), None, "call"))
            raise LogicError("device_allocation::free failed: invalid resource handle")
        self._is_valid = False
        self._device.release_collected()
        self._device.wait_to_free(where)
        if self._device.frees_wait:
            self._device.deliver_kernel_output(where)
        self._device.free(int(self), where, DEVICES)

    def __del__(self) -> None:
        if self._is_valid:
            self._device.collect(self._allocation, current_line())

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle a DeviceAllocation")


def address_of(function: str, role: str, pointer: object) -> int:
    if not isinstance(pointer, int | DeviceAllocation | PointerHolderBase):
        wrong_types(function, role, pointer, "an allocation, or its address as a Python int")
    return unsigned(function, role, int(pointer))


@emulated
def allocate(function: str, size: int, owner: Owner = "pycuda", name: str | None = None, **more: Any) -> Allocation:
    status, allocation = driver.allocate(call_of(function), size, owner, name or name_of_result(), **more)
    check(function, status)
    assert allocation
    return allocation


@emulated
def mem_alloc(size: object = None, /, **named: object) -> DeviceAllocation:
    if named:
        wrong_types("mem_alloc", "the argument", named, "given by position, not by name")
    return DeviceAllocation(allocate("cuMemAlloc", unsigned("mem_alloc", "the size", size)))


def mem_alloc_like(ary: Array) -> DeviceAllocation:
    return mem_alloc(ary.nbytes)


def mem_alloc_pitch(width: int, height: int, access_size: int) -> tuple[DeviceAllocation, int]:
    for role, number in (("the width", width), ("the height", height), ("the access size", access_size)):
        unsigned("mem_alloc_pitch", role, number)
    if access_size not in (4, 8, 16):
        refuse(LogicError("cuMemAllocPitch failed: invalid argument"), "access-size", size=access_size)
    pitch = driver.pitch_for(width)
    return DeviceAllocation(allocate("cuMemAllocPitch", pitch * height, pitch=pitch, width=width)), pitch


def mem_get_info() -> tuple[int, int]:
    gpu = device.current()
    perform("cuMemGetInfo")
    return gpu.memory.heap.free_bytes, gpu.memory.heap.capacity


def mem_get_address_range(pointer: object, /) -> tuple[int, int]:
    address, gpu = address_of("mem_get_address_range", "the pointer", pointer), device.current()
    perform("cuMemGetAddressRange")
    if (reached := gpu.memory.reached_by(address)) is None:
        raise LogicError("cuMemGetAddressRange failed: named symbol not found")
    return reached[0].buffer.address, reached[0].buffer.size


def copy_up(address: int, source: object, name: str | None, is_async: bool = False, stream: object = None) -> None:
    host, call = host_side(source, name), "cuMemcpyHtoDAsync" if is_async else "cuMemcpyHtoD"
    perform(call, driver.copy, Pitched(address), host, host.rows.size, 1, is_async, stream=stream)


def copy_down(to: object, address: int, name: str | None, is_async: bool = False, stream: object = None) -> None:
    host, call = host_side(to, name, writable=True), "cuMemcpyDtoHAsync" if is_async else "cuMemcpyDtoH"
    perform(call, driver.copy, host, Pitched(address), host.rows.size, 1, is_async, stream=stream)
    after_download(to)


def _copy_across(function: str, call: str, dest: object, src: object, size: int, stream: object = None) -> None:
    to, source = address_of(function, "the destination", dest), address_of(function, "the source", src)
    check_stream(function, stream)
    perform(call, driver.copy, Pitched(to), Pitched(source), unsigned(function, "the size", size), stream=stream)


@emulated
def memcpy_htod(dest: object, src: object) -> None:
    copy_up(address_of("memcpy_htod", "the first argument", dest), src, current_call().argument(1))


@emulated
def memcpy_dtoh(dest: object, src: object) -> None:
    copy_down(dest, address_of("memcpy_dtoh", "the second argument", src), current_call().argument(0))


def memcpy_dtod(dest: object, src: object, size: int) -> None:
    _copy_across("memcpy_dtod", "cuMemcpyDtoD", dest, src, size)


def memcpy_htod_async(dest: object, src: object, stream: object = None) -> None:
    check_stream("memcpy_htod_async", stream)
    copy_up(address_of("memcpy_htod_async", "the first argument", dest), src, current_call().argument(1), True, stream)


def memcpy_dtoh_async(dest: object, src: object, stream: object = None) -> None:
    check_stream("memcpy_dtoh_async", stream)
    address = address_of("memcpy_dtoh_async", "the second argument", src)
    copy_down(dest, address, current_call().argument(0), True, stream)


def memcpy_dtod_async(dest: object, src: object, size: int, stream: object = None) -> None:
    _copy_across("memcpy_dtod_async", "cuMemcpyDtoDAsync", dest, src, size, stream)


@emulated
def to_device(bf_obj: Any) -> DeviceAllocation:
    name = current_call().argument(0)
    if isinstance(bf_obj, list | tuple):
        kind = type(bf_obj).__name__
        error = TypeError(f"memoryview: a bytes-like object is required, not '{kind}'")
        refuse(error, "not-a-buffer", name=name, type=kind)
    allocation = mem_alloc(memoryview(bf_obj).nbytes)
    # Unlike memcpy_htod, this gathers any view into row order first.
    copy_up(int(allocation), np.ascontiguousarray(bf_obj) if isinstance(bf_obj, np.ndarray) else bf_obj, name)
    return allocation


@emulated
def from_device(devptr: object, shape: Any, dtype: Any, order: Any = "C") -> Array:
    result: Array = np.empty(shape, dtype, order)
    copy_down(result, address_of("from_device", "the pointer", devptr), current_call().assigned_to)
    return as_result(result)


def from_device_like(devptr: object, other_ary: Array) -> Array:
    return from_device(devptr, other_ary.shape, other_ary.dtype, "F" if np.isfortran(other_ary) else "C")


def _fill(
    function: str,
    call: str,
    bits: int,
    dest: object,
    data: int,
    width: int,
    height: int,
    pitch: int,
    stream: object = None,
) -> None:
    check_stream(function, stream)
    size, address = bits // 8, address_of(function, "the destination", dest)
    pattern = unsigned(function, "the value", data, bits).to_bytes(size, "little")
    for role, number in (("the count", width), ("the height", height), ("the pitch", pitch)):
        unsigned(function, role, number)
    if address % size or pitch % size:
        refuse(LogicError(f"{call} failed: invalid argument"), "misaligned-memset", function=function, size=size)
    perform(call, driver.fill, Pitched(address, pitch), pattern, width * size, height, "Async" in call, stream=stream)


def _memsets(bits: int) -> tuple[Callable[..., None], ...]:
    def flat(dest: object, data: int, size: int) -> None:
        _fill(f"memset_d{bits}", f"cuMemsetD{bits}", bits, dest, data, size, 1, 0)

    def pitched(dest: object, pitch: int, data: int, width: int, height: int) -> None:
        _fill(f"memset_d2d{bits}", f"cuMemsetD2D{bits}", bits, dest, data, width, height, pitch)

    def flat_async(dest: object, data: int, size: int, stream: object = None) -> None:
        _fill(f"memset_d{bits}_async", f"cuMemsetD{bits}Async", bits, dest, data, size, 1, 0, stream)

    def pitched_async(dest: object, pitch: int, data: int, width: int, height: int, stream: object = None) -> None:
        _fill(f"memset_d2d{bits}_async", f"cuMemsetD2D{bits}Async", bits, dest, data, width, height, pitch, stream)

    return flat, pitched, flat_async, pitched_async


memset_d8, memset_d2d8, memset_d8_async, memset_d2d8_async = _memsets(8)
memset_d16, memset_d2d16, memset_d16_async, memset_d2d16_async = _memsets(16)
memset_d32, memset_d2d32, memset_d32_async, memset_d2d32_async = _memsets(32)
