"""Allocating and freeing."""

from collections.abc import Container
from typing import Any

from checker import limits
from checker.emulator import hardware
from checker.emulator.datatypes import round_up
from checker.emulator.driver.calls import Call, Status, logged
from checker.emulator.events import Allocated, Buffer, HostBlock, NotSupported, Owner
from checker.emulator.footprints import BufferAccess, Footprint
from checker.emulator.memory import Allocation
from checker.emulator.runtime.abi import Action

# The owners of what is device memory to the program, and of what is the host's.
DEVICES: tuple[Owner, ...] = ("pycuda", "argument", "raw", "managed")
HOSTS: tuple[Owner, ...] = ("pagelocked", "registered")


def pitch_for(width: int) -> int:
    return round_up(width, hardware.PITCH_ALIGNMENT)


@logged
def allocate(
    call: Call,
    /,
    size: int,
    owner: Owner,
    name: str | None,
    is_async: bool = False,
    into: HostBlock | None = None,
    is_pythons: bool = False,
    **more: Any,
) -> tuple[Status, Allocation | None]:
    """It `is_pythons` if Python will use it as an array. `more` goes to `Memory.allocate`."""
    if status := call.begin() or (Status.SUCCESS if size else call.refuse("empty-allocation")):
        return status, None
    is_mapped = owner in ("managed", "pagelocked")
    allocation = call.device.memory.allocate(size, owner, name, call.where, is_mapped=is_mapped, **more)
    if allocation is None:
        if size <= hardware.MEMORY_BYTES:
            call.device.record(NotSupported(call.where, f"an allocation that passes {limits.DEVICE_MEMORY}"))
        return Status.OUT_OF_MEMORY, None
    if is_pythons:
        call.device.unset_arrays.follow(allocation)
    if owner not in HOSTS:
        call.device.record(Allocated(call.where, allocation.buffer, into))
    if not is_async:
        call.set_up("pinning" if owner in HOSTS else "allocation", size)
    else:
        call.device.stream_ordered.add(allocation.buffer.number)
        call.queue("allocation", [_whole(allocation.buffer)])
    return Status.SUCCESS, allocation


def _whole(buffer: Buffer) -> BufferAccess:
    return BufferAccess(buffer, Action.WRITE, Footprint(0, buffer.size))


@logged
def free(
    call: Call,
    address: int,
    owners: Container[Owner] = DEVICES,
    is_async: bool = False,
    pointer: str | None = None,
    is_in_destructor: bool = False,
) -> Status:
    """It first waits for the whole device, unless it `is_async` or the allocation was."""
    device, reached = call.device, call.device.memory.reached_by(address)
    buffer = reached[0].buffer if reached and not reached[1] else None
    waits = not (is_async or (buffer and buffer.number in device.stream_ordered))
    if waits:
        device.wait_to_free(call.where, call.name)
    if status := call.begin(waits=waits and device.frees_wait):
        return status
    if buffer and is_async:
        call.queue("free", [_whole(buffer)])
    elif buffer and not waits:
        device.order.free_at_once(call.where, call.name, _whole(buffer))
    if buffer and waits:
        call.set_up("free", buffer.size)
    is_freed = device.free(
        address, call.where, owners, call=call.name, pointer=pointer, is_in_destructor=is_in_destructor
    )
    return Status.SUCCESS if is_freed else Status.INVALID_VALUE
