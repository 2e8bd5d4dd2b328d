"""The memory of Thrust's vectors and algorithms, for include/libraries/thrust/pf_thrust/launching.h."""

import threading
from ctypes import c_bool, c_size_t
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
    SCRATCH = 3


@dataclass
class _Kept:
    sizes: dict[int, int] = field(default_factory=dict)  # in bytes, by the number of each vector's buffer
    state_slots: dict[tuple[int, int, int], Allocation] = field(default_factory=dict)  # by host thread, stream and size


def allocate(api: ApiCall, result: int, size: int, purpose: int) -> Status:
    if purpose in (Purpose.OTHER, Purpose.SCRATCH):
        return allocate_named(api, result, size, "library" if purpose == Purpose.SCRATCH else "raw", None)
    owner: Owner = "managed" if purpose == Purpose.MANAGED_VECTOR else "raw"
    # Otherwise the line names something that holds the vector, such as a vector of vectors.
    is_direct = (api.site.callee or "").startswith("thrust::")
    name, element = (api.site.name, api.site.type) if is_direct else (None, None)
    return allocate_named(api, result, size, owner, name, type=element, is_in_container=True)


def state_slot(api: ApiCall, result: int, size: int, stream: int) -> Status:
    """Where a kernel's threads hand their state on. It is kept, so that a loop of calls repeats the same events."""
    slots, key = api.runtime.kept(_Kept).state_slots, (threading.get_native_id(), stream, size)
    if key not in slots or slots[key].is_freed:
        status, allocation = driver.allocate(api.on(), size, "library", None)
        if not allocation:
            return status
        slots[key] = allocation
    api.store(result, c_size_t(slots[key].buffer.address))
    return Status.SUCCESS


def is_allocated(api: ApiCall, result: int, start: int, size: int) -> int:
    held = api.runtime.device.memory.owner_of(start)
    api.store(result, c_bool(held is not None and 0 <= start - held.buffer.address <= held.buffer.size - size))
    return 0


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
