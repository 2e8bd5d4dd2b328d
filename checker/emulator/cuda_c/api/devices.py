"""Errors, and the device as a whole."""

import ctypes
from ctypes import c_int, c_size_t

from checker.emulator import driver, hardware
from checker.emulator.cuda_c.api.runtime import ApiCall, error_name, provided, require, signed
from checker.emulator.driver import Status
from checker.emulator.events import ErrorFetched

_DEVICE_FLAGS, _SCHEDULES = 0xFF, 0x7
_ATTRIBUTE_COUNT, _LIMIT_COUNT = 148, 7


@provided
def peek_error(api: ApiCall) -> int:
    status = api.runtime.thread.last_error
    if status and not api.site.is_discarded:
        api.runtime.device.record(ErrorFetched(api.unchecked.where, error_name(status)))
    return int(status)


@provided
def take_error(api: ApiCall) -> int:
    number, api.runtime.thread.last_error = peek_error(api), Status.SUCCESS
    return number


@provided
def hint(api: ApiCall) -> Status:
    return api.on().begin()


@provided
def constant(api: ApiCall, result: int, value: int) -> Status:
    api.store(result, c_int(value))
    return Status.SUCCESS


@provided
def choose_device(api: ApiCall, number: int) -> Status:
    return Status.INVALID_DEVICE if number else Status.SUCCESS


@provided
def attribute(api: ApiCall, result: int, which: int, device: int) -> Status:
    """One that has no entry is of a feature that the emulator lacks."""
    values = dict(hardware.ATTRIBUTES.values()) | hardware.IMAGE_LIMITS
    require(not device, Status.INVALID_DEVICE)
    require(0 < which < _ATTRIBUTE_COUNT)
    api.store(result, c_int(values.get(which, 0)))
    return Status.SUCCESS


@provided
def name_device(api: ApiCall, properties: int, size: int, memory_offset: int, device: int) -> Status:
    require(not device, Status.INVALID_DEVICE)
    record = ctypes.create_string_buffer(hardware.NAME.encode(), size)
    c_size_t.from_buffer(record, memory_offset).value = api.runtime.device.memory.heap.capacity
    api.store(properties, record)
    return Status.SUCCESS


def _limit(api: ApiCall, which: int) -> str:
    names = list(api.begin().device.settings)
    require(which < _LIMIT_COUNT)
    if which >= len(names):
        api.unchecked.unsupported("the limits on the L2 cache and on launches from a kernel")
    return names[which]


@provided
def get_limit(api: ApiCall, result: int, which: int) -> Status:
    api.store(result, c_size_t(api.runtime.device.settings[_limit(api, which)]))
    return Status.SUCCESS


@provided
def set_limit(api: ApiCall, which: int, value: int) -> Status:
    name = _limit(api, which)
    require(signed(value) >= 0)
    return driver.set_limit(api.on(), name, value)


@provided
def set_flags(api: ApiCall, flags: int) -> Status:
    require(not flags & ~_DEVICE_FLAGS and (flags & _SCHEDULES).bit_count() <= 1)
    return api.on().begin()


@provided
def enable_peer(api: ApiCall, peer: int) -> Status:
    return Status.INVALID_DEVICE if peer else Status.NO_PEER_ACCESS


@provided
def wait_for_device(api: ApiCall) -> Status:
    return driver.wait(api.on())


@provided
def reset(api: ApiCall) -> Status:
    runtime, call = api.runtime, api.unchecked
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
