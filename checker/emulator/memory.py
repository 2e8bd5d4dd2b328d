"""Device addresses and the buffers behind them.

Each buffer has windows of address space to itself, so a stray or stale pointer still names its own buffer.
The bytes behind the windows are packed, so the same pointer has the effect that it would have on a GPU.
"""

import bisect
import ctypes
import operator
import os
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from checker import limits
from checker.emulator.arena import Arena, HostPages
from checker.emulator.datatypes import DataType, round_up
from checker.emulator.events import Array, Buffer, HostBlock, Owner, Target
from checker.emulator.pages import bytes_at, map_at, reserve_at, untouched_zeros
from checker.emulator.runtime import abi
from checker.emulator.runtime.abi import FIRST_ADDRESS, WINDOW_BYTES, WINDOW_COUNT, WINDOW_MARGIN, Space
from checker.errors import Unsupported
from checker.source.texts import Location

# By window. An array of an earlier run may outlive its device, and no later buffer may take its addresses.
_mapped: "weakref.WeakValueDictionary[int, Array]" = weakref.WeakValueDictionary()
_PAGE = 4096


@dataclass(eq=False, repr=False)
class Allocation:
    """A buffer, and where its bytes are."""

    buffer: Buffer
    arena: Arena | HostPages
    window: int
    is_freed: bool = False
    element: DataType | None = None  # as the last kernel declared it

    @property
    def data(self) -> Array:
        return self.arena.data[self.buffer.position : self.buffer.position + self.buffer.size]

    @property
    def state(self) -> Array:
        return self.arena.state[self.buffer.position : self.buffer.position + self.buffer.size]


@cache
def _is_ours(window: int) -> bool:
    """Reserves the window for this process's devices, unless the system has put something else there."""
    return reserve_at(FIRST_ADDRESS + window * WINDOW_BYTES, WINDOW_BYTES)


def _is_readable_on_host(address: int) -> bool:
    """Asks the operating system to read a byte there, which fails cleanly where we would crash."""
    reader, writer = os.pipe()
    try:
        return os.write(writer, (ctypes.c_char * 1).from_address(address)) == 1
    except OSError:
        return False
    finally:
        os.close(reader)
        os.close(writer)


class Memory:
    def __init__(self) -> None:
        capacity = limits.DEVICE_MEMORY.value << 20
        self.heap = Arena(capacity)
        # Module variables and device malloc lie apart from what the host allocates.
        self.statics = Arena(capacity // 4)
        self.windows = untouched_zeros(WINDOW_COUNT, np.int32)
        self.records = untouched_zeros(WINDOW_COUNT, abi.BUFFER)
        self.by_window: dict[int, Allocation] = {}
        self.forget_races: Callable[[int], None] | None = None
        self.shared_with_host: list[Allocation] = []
        self.registered_windows = (ctypes.c_int * 1)()  # see `registered` in runtime/records.h
        self.host_block_at: Callable[[int], HostBlock | None] = lambda address: None
        self._live: dict[Arena | HostPages, list[tuple[int, int]]] = {self.heap: [], self.statics: []}
        self._next_window = 1
        self.skipped_windows: set[int] = set()  # the process has another use for them
        self._count = 0
        self.version = 0  # changes with each allocation and free

    def allocate(
        self,
        size: int,
        owner: Owner,
        name: str | None,
        where: Location | None,
        space: Space = Space.GLOBAL,
        is_mapped: bool = False,
        home: int = 0,
        **more: Any,
    ) -> Allocation | None:
        """None when there is no room.

        The host can follow the address of a buffer that `is_mapped`. One with a `home` shows the host's bytes there.
        """
        packed = self.statics if owner in ("module", "kernel") else self.heap
        arena: Arena | HostPages = packed
        if is_mapped or home:
            shared = sum(allocation.buffer.size for allocation in self.shared_with_host)
            position = 0 if shared + size <= self.heap.capacity else None
        else:
            position = packed.take(size)
        if position is None:
            return None
        window_count = 1 + (size + 2 * WINDOW_MARGIN) // WINDOW_BYTES
        window = self._take_windows(window_count)
        self._count += 1
        self.version += 1
        address = FIRST_ADDRESS + window * WINDOW_BYTES + WINDOW_MARGIN
        if is_mapped or home:
            host_bytes = bytes_at(home, size) if home else map_at(address, round_up(size, _PAGE), WINDOW_BYTES)
            _mapped.update(dict.fromkeys(range(window, window + window_count) if not home else (), host_bytes))
            arena = HostPages(host_bytes)
        buffer = Buffer(
            self._count,
            address,
            size,
            position,
            space,
            owner,
            name,
            where,
            is_host_accessible=arena is not packed,
            **more,
        )
        self.by_window[window] = allocation = Allocation(buffer, arena, window)
        if buffer.is_host_accessible:
            self._set_shared([*self.shared_with_host, allocation])
        bisect.insort(self._live.setdefault(arena, []), (position, window))
        data, state = arena.data.ctypes.data + position, arena.state.ctypes.data + position
        ceiling = arena.usable_end - position
        known = address, size, space, data, state, -position, ceiling, 0, buffer.pitch, buffer.width
        self.records[window] = known + (0,) * (len(abi.BUFFER.names or ()) - len(known))
        self.records["is_host_accessible"][window] = buffer.is_host_accessible
        return allocation

    def use_state(self, allocation: Allocation, state: Array) -> None:
        """For memory that the host can reach, if the host keeps its own record of which bytes are set."""
        allocation.arena.state = state
        self.records["state"][allocation.window] = state.ctypes.data

    def _set_shared(self, allocations: list[Allocation]) -> None:
        self.shared_with_host = allocations
        windows = [allocation.window for allocation in allocations if allocation.buffer.owner == "registered"]
        self.registered_windows = (ctypes.c_int * (len(windows) + 1))(*windows)

    def _take_windows(self, count: int) -> int:
        # Only after all of them have been used does a window come round again.
        for _ in range(WINDOW_COUNT):
            first = self._next_window if self._next_window + count <= WINDOW_COUNT else 1
            owners = self.windows[first : first + count].tolist()
            is_free = all(not owner or self.by_window[owner].is_freed for owner in owners)
            if is_free and all(map(self._is_available, range(first, first + count))):
                self.windows[first : first + count] = first
                self._next_window = first + count
                return first
            self._next_window = first + 1
        raise Unsupported(f"more than {WINDOW_COUNT - 1:,} live allocations")

    def _is_available(self, window: int) -> bool:
        if window in _mapped or not _is_ours(window):
            self.skipped_windows.add(window)
        return window not in self.skipped_windows

    def has_foreign_mappings(self) -> bool:
        """Whether arrays of an earlier device still hold windows."""
        return any(window not in self.by_window for window in _mapped)

    def release(self, allocation: Allocation) -> None:
        buffer, live = allocation.buffer, self._live[allocation.arena]
        allocation.is_freed = True
        self.version += 1
        self.records["freed"][allocation.window] = 1
        self.drop_race_history(allocation.window)
        del live[bisect.bisect_left(live, (buffer.position, allocation.window))]
        allocation.arena.give_back(buffer.position, buffer.size)
        if isinstance(allocation.arena, HostPages):
            self.records["ceiling"][allocation.window] = 0
            self._set_shared([other for other in self.shared_with_host if other is not allocation])
            del self._live[allocation.arena]

    def drop_race_history(self, window: int) -> None:
        if self.forget_races:
            self.forget_races(self.records.ctypes.data + window * abi.BUFFER.itemsize)

    def close(self) -> None:
        for window in self.by_window:
            self.drop_race_history(window)

    def owner_of(self, address: int) -> Allocation | None:
        """The allocation that a pointer came from, however stale or far out it is."""
        window = (address - FIRST_ADDRESS) // WINDOW_BYTES
        return self.by_window.get(int(self.windows[window])) if 0 <= window < WINDOW_COUNT else None

    def is_address(self, value: Any) -> bool:
        """Whether a value of any type stands for a device address."""
        try:
            return self.owner_of(operator.index(value)) is not None
        except TypeError:
            return False

    def occupant(self, arena: Arena | HostPages, position: int) -> Allocation | None:
        live = self._live.get(arena, [])
        index = bisect.bisect(live, (position, WINDOW_COUNT)) - 1
        found = self.by_window[live[index][1]] if index >= 0 else None
        return found if found and position < found.buffer.position + found.buffer.size else None

    def reached_by(self, address: int) -> tuple[Allocation, int] | None:
        """The live allocation that a GPU would find at this address, and the offset in it."""
        if (owner := self.owner_of(address)) is None:
            return None
        position = owner.buffer.position + address - owner.buffer.address
        found = self.occupant(owner.arena, position)
        return (found, position - found.buffer.position) if found else None

    def seen_by_device(self, host_address: int) -> int | None:
        """The address by which the device knows a byte of the host's, if it is page-locked or managed."""
        for allocation in self.shared_with_host:
            if 0 <= (offset := host_address - allocation.arena.data.ctypes.data) < allocation.buffer.size:
                return allocation.buffer.address + offset
        return None

    def describe(self, address: int) -> Target:
        if owner := self.owner_of(address):
            return Target(address, "freed" if owner.is_freed else "device", owner.buffer)
        if 0 <= address < 1 << 16:
            return Target(address, "null")
        block = self.host_block_at(address)
        is_hosts = block or (0 < address < 1 << 62 and _is_readable_on_host(address))
        return Target(address, "host" if is_hosts else "wild", block=block)
