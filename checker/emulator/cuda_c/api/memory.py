"""Allocating and freeing."""

import ctypes
from ctypes import c_size_t
from typing import Any

from checker import limits
from checker.emulator import driver, hardware
from checker.emulator.cuda_c.api.runtime import WAITS, ApiCall, provided, require, succeed
from checker.emulator.driver import Status
from checker.emulator.driver.allocations import DEVICES
from checker.emulator.events import Owner
from checker.errors import Unsupported

_ATTACH_GLOBAL, _ATTACH_HOST = 1, 2
_HOST_ALLOC_FLAGS, _HOST_REGISTER_FLAGS = 7, 15


class _PointerAttributes(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("device", ctypes.c_int), ("on_device", c_size_t), ("on_host", c_size_t))


def _allocate(api: ApiCall, result: int, size: int, owner: Owner, stream: int = WAITS, **more: Any) -> Status:
    pointer = api.pointer(0)
    element = pointer.target and pointer.target.target
    more |= {"into": api.runtime.host.block_at(result), "type": element if element and element.name != "void" else None}
    return allocate_named(api, result, size, owner, api.name_at(result), stream, **more)


def allocate_named(
    api: ApiCall, result: int, size: int, owner: Owner, name: str | None, stream: int = WAITS, **more: Any
) -> Status:
    call = api.on(stream)
    succeed(call.begin())
    api.store(result, c_size_t(0))
    if not size:
        return Status.SUCCESS
    status, allocation = driver.allocate(call, size, owner, name, stream != WAITS, **more)
    if status == Status.OUT_OF_MEMORY and size <= hardware.MEMORY_BYTES:
        # A GPU would have had room, so whatever a null pointer led to next would be no fault of the program's.
        raise Unsupported(f"The emulator does not support an allocation that passes {limits.DEVICE_MEMORY}.")
    if allocation:
        if allocation.buffer.is_host_accessible:
            api.runtime.host.unset.follow(allocation)
            api.runtime.host.forget_spans()
        api.store(result, c_size_t(allocation.buffer.address))
    return status


@provided
def allocate(api: ApiCall, result: int, size: int) -> Status:
    return _allocate(api, result, size, "raw")


@provided
def allocate_async(api: ApiCall, result: int, size: int, stream: int) -> Status:
    return _allocate(api, result, size, "raw", stream)


@provided
def allocate_pitched(api: ApiCall, result: int, pitch_result: int, width: int, height: int) -> Status:
    pitch = driver.pitch_for(width)
    api.store(pitch_result, c_size_t(pitch if height else 0))
    return _allocate(api, result, pitch * height, "raw", pitch=pitch, width=width)


@provided
def allocate_managed(api: ApiCall, result: int, size: int, flags: int) -> Status:
    require(flags in (_ATTACH_GLOBAL, _ATTACH_HOST))
    return _allocate(api, result, size, "managed")


@provided
def allocate_pagelocked(api: ApiCall, result: int, size: int, flags: int) -> Status:
    require(flags <= _HOST_ALLOC_FLAGS)
    return _allocate(api, result, size, "pagelocked")


def _free(api: ApiCall, address: int, owners: tuple[Owner, ...], stream: int = WAITS) -> Status:
    call = api.on(stream)
    if not address:
        return call.begin()
    status = driver.free(call, address, owners, stream != WAITS, api.pointer(0).spelling, api.site.is_in_destructor)
    api.runtime.host.forget_spans()
    return status


@provided
def free(api: ApiCall, address: int) -> Status:
    return _free(api, address, DEVICES)


@provided
def free_async(api: ApiCall, address: int, stream: int) -> Status:
    return _free(api, address, DEVICES, stream)


@provided
def free_pagelocked(api: ApiCall, address: int) -> Status:
    return _free(api, address, ("pagelocked",))


@provided
def register_host(api: ApiCall, start: int, size: int, flags: int) -> Status:
    call, memory = api.begin(), api.runtime.device.memory
    require(flags <= _HOST_REGISTER_FLAGS)
    target = memory.describe(start)
    require(size and target.kind == "host" and memory.describe(start + size - 1).kind == "host")
    require(not (memory.seen_by_device(start) or memory.seen_by_device(start + size - 1)), Status.ALREADY_REGISTERED)
    name = (target.block and target.block.name) or api.pointer(0).text
    status, allocation = driver.allocate(call, size, "registered", name, home=start, type=api.pointer(0).target)
    if allocation:
        api.runtime.host.unset.share(allocation, start)
    api.runtime.host.forget_spans()
    return status


@provided
def unregister_host(api: ApiCall, start: int) -> Status:
    address = api.begin().device.memory.seen_by_device(start)
    require(address, Status.NOT_REGISTERED, "not-registered")
    return _free(api, address or 0, ("registered",))


@provided
def device_pointer(api: ApiCall, result: int, host: int, flags: int) -> Status:
    address = api.begin().device.memory.seen_by_device(host)
    require(address, reason="not-mapped")
    require(not flags)
    api.store(result, c_size_t(address or 0))
    return Status.SUCCESS


@provided
def memory_info(api: ApiCall, free_result: int, total_result: int) -> Status:
    heap = api.begin().device.memory.heap
    for result, value in ((free_result, heap.free_bytes), (total_result, heap.capacity)):
        if result:
            api.store(result, c_size_t(value))
    return Status.SUCCESS


@provided
def pointer_attributes(api: ApiCall, result: int, address: int) -> Status:
    memory = api.begin().device.memory
    on_device = memory.seen_by_device(address)
    reached = memory.reached_by(on_device or address)
    if reached is None:
        api.store(result, _PointerAttributes(0, -2, 0, address))
    else:
        kind = 2 if not on_device else 1 if reached[0].buffer.owner in ("pagelocked", "registered") else 3
        api.store(result, _PointerAttributes(kind, 0, on_device or address, address if on_device else 0))
    return Status.SUCCESS


@provided
def advise(api: ApiCall, address: int, size: int, stream: int) -> Status:
    """Where managed memory lies changes only how fast it is."""
    succeed(api.on(stream).begin())
    memory = api.runtime.device.memory
    reached = memory.reached_by(memory.seen_by_device(address) or 0)
    require(reached and reached[0].buffer.owner in ("managed", "module"), reason="not-managed")
    require(reached and reached[1] + size <= reached[0].buffer.size, reason="past-managed")
    return Status.SUCCESS


@provided
def pointed(api: ApiCall, address: int) -> int:
    """No call of CUDA's: see host/tracing.py."""
    if recorder := api.runtime.device.recorder:
        recorder.point(api.unchecked.where, {api.site.name or "": address})
    return 0
