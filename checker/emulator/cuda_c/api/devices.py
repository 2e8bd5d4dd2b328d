"""Errors, and the device as a whole."""

import ctypes
from ctypes import c_int, c_size_t

from checker.emulator import driver, hardware
from checker.emulator.cuda_c.api.runtime import ApiCall, error_name, provided, require, signed
from checker.emulator.driver import Status
from checker.emulator.events import ErrorFetched

_DEVICE_FLAGS = 0xFF
_NAME_BYTES = 256


class _Identity(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char * _NAME_BYTES), ("memory", c_size_t))


@provided
def peek_error(api: ApiCall) -> int:
    status = api.runtime.thread.last_error
    if status and not api.site.is_discarded:
        api.runtime.device.record(ErrorFetched(api.anywhere.where, error_name(status)))
    return int(status)


@provided
def take_error(api: ApiCall) -> int:
    number, api.runtime.thread.last_error = peek_error(api), Status.SUCCESS
    return number


@provided
def hint(api: ApiCall) -> Status:
    return api.on().begin()


@provided
def choose_device(api: ApiCall, number: int) -> Status:
    return Status.INVALID_DEVICE if number else Status.SUCCESS


@provided
def attribute(api: ApiCall, result: int, which: int, device: int) -> Status:
    values = dict(hardware.ATTRIBUTES.values())
    require(not device, Status.INVALID_DEVICE)
    require(which in values)
    api.store(result, c_int(values[which]))
    return Status.SUCCESS


@provided
def name_device(api: ApiCall, properties: int, device: int) -> Status:
    require(not device, Status.INVALID_DEVICE)
    api.store(properties, _Identity(hardware.NAME.encode(), api.runtime.device.memory.heap.capacity))
    return Status.SUCCESS


@provided
def get_limit(api: ApiCall, result: int, which: int) -> Status:
    limits = api.begin().device.settings
    require(which < len(limits))
    api.store(result, c_size_t(list(limits.values())[which]))
    return Status.SUCCESS


@provided
def set_limit(api: ApiCall, which: int, value: int) -> Status:
    limits = api.begin().device.settings
    require(which < len(limits) and signed(value) >= 0)
    return driver.set_limit(api.on(), list(limits)[which], value)


@provided
def set_flags(api: ApiCall, flags: int) -> Status:
    require(not flags & ~_DEVICE_FLAGS)
    return api.on().begin()


@provided
def enable_peer(api: ApiCall, peer: int) -> Status:
    return Status.INVALID_DEVICE if peer else Status.NO_PEER_ACCESS


@provided
def wait_for_device(api: ApiCall) -> Status:
    return driver.wait(api.on())


@provided
def reset(api: ApiCall) -> Status:
    runtime, call = api.runtime, api.anywhere
    device = runtime.device
    device.wait(call.where)
    for allocation in list(device.memory.by_window.values()):
        if allocation.buffer.owner == "module":
            device.collect(allocation)
        elif not allocation.is_freed:
            device.free(allocation.buffer.address, call.where, [allocation.buffer.owner], how="reset", call=call.name)
    device.release_collected()
    device.kernel_heap_used = 0
    device.used_services.clear()
    for handle in runtime.handles.values():
        if not handle.is_destroyed:
            handle.is_destroyed, handle.destroyed_at = True, call.where
    # After a fault, the H100 gave no new context to the same process.
    if device.abort:
        runtime.lost = Status.UNAVAILABLE
    if not runtime.lost:
        runtime.load()
    runtime.host.forget_spans()
    return Status.SUCCESS
