"""The memory of Thrust's vectors and algorithms, for include/libraries/thrust/pf_thrust/launching.h."""

import threading
from ctypes import c_size_t
from dataclasses import dataclass, field
from enum import IntEnum

from checker.emulator import driver
from checker.emulator.cuda_c.api.memory import allocate_named
from checker.emulator.cuda_c.api.runtime import ApiCall
from checker.emulator.driver import Status
from checker.emulator.events import Owner
from checker.emulator.memory import Allocation


class Purpose(IntEnum):
    OTHER = 0
    VECTOR = 1
    MANAGED_VECTOR = 2


@dataclass
class _Kept:
    sizes: dict[int, int] = field(default_factory=dict)  # in bytes, by the number of each vector's buffer
    result_slots: dict[tuple[int, int], Allocation] = field(default_factory=dict)  # by host thread and size


def allocate(api: ApiCall, result: int, size: int, purpose: int) -> Status:
    if purpose == Purpose.OTHER:
        return allocate_named(api, result, size, "raw", None)
    owner: Owner = "managed" if purpose == Purpose.MANAGED_VECTOR else "raw"
    return allocate_named(api, result, size, owner, api.site.name, type=api.site.type, is_in_container=True)


def result_slot(api: ApiCall, result: int, size: int) -> Status:
    """Where a kernel leaves what its algorithm returns. It is kept, so that a loop of calls repeats the same events."""
    slots, key = api.runtime.kept(_Kept).result_slots, (threading.get_native_id(), size)
    if key not in slots or slots[key].is_freed:
        status, allocation = driver.allocate(api.on(), size, "library", None)
        if not allocation:
            return status
        slots[key] = allocation
    api.store(result, c_size_t(slots[key].buffer.address))
    return Status.SUCCESS


def set_size(api: ApiCall, start: int, size: int) -> int:
    if allocation := api.runtime.device.memory.owner_of(start):
        api.runtime.kept(_Kept).sizes[allocation.buffer.number] = size
    return 0


def check_size(api: ApiCall, first: int, count: int, element: int) -> int:
    """A range that leaves the capacity too is left to the checks of each access."""
    if (allocation := api.runtime.device.memory.owner_of(first)) and not allocation.is_freed:
        buffer = allocation.buffer
        size, end = (
            api.runtime.kept(_Kept).sizes.get(buffer.number, buffer.size),
            first - buffer.address + count * element,
        )
        if size < end <= buffer.size:
            api.unchecked.refuse("past-size", buffer=buffer, size=size // element, last=end // element - 1)
    return 0
