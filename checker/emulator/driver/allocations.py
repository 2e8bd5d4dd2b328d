"""Allocating and freeing."""

from typing import Any

from checker import limits
from checker.emulator import hardware
from checker.emulator.compiler.ir import round_up
from checker.emulator.driver.calls import Call, Status
from checker.emulator.events import Allocated, NotSupported, Owner
from checker.emulator.memory import Allocation


def pitch_for(width: int) -> int:
    return round_up(width, hardware.PITCH_ALIGNMENT)


def allocate(call: Call, size: int, owner: Owner, name: str | None, **more: Any) -> tuple[Status, Allocation | None]:
    """`more` holds further fields of the `Buffer`."""
    if status := call.begin() or (Status.SUCCESS if size else call.refuse("empty-allocation")):
        return status, None
    allocation = call.device.memory.allocate(size, owner, name, call.where, **more)
    if allocation is None:
        if size <= hardware.MEMORY_BYTES:
            call.device.record(NotSupported(call.where, f"an allocation that passes {limits.DEVICE_MEMORY}"))
        return Status.OUT_OF_MEMORY, None
    call.device.record(Allocated(call.where, allocation.buffer))
    return Status.SUCCESS, allocation


def free(call: Call, address: int) -> Status:
    return call.begin(waits=True) or (Status.SUCCESS if call.device.free(address, call.where) else Status.INVALID_VALUE)
