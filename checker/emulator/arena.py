"""A stretch of device memory, packed as a GPU packs it."""

import bisect

import numpy as np

from checker.emulator import pages
from checker.emulator.datatypes import round_up
from checker.emulator.events import Array
from checker.emulator.hardware import ALLOCATION_ALIGNMENT, PAGE_BYTES, SILENT_AFTER, SILENT_BEFORE
from checker.emulator.runtime.abi import ByteState


class Arena:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        length = SILENT_BEFORE + capacity + SILENT_AFTER
        self.data, self.state = pages.reserve(length), pages.reserve(length)
        self.high_water = self.usable_end = 0
        self._raise_high_water(SILENT_BEFORE)
        self._gaps = [(SILENT_BEFORE, SILENT_BEFORE + capacity)]

    def take(self, size: int) -> int | None:
        """The position of the first gap that fits."""
        size = round_up(max(size, 1), ALLOCATION_ALIGNMENT)
        for index, (start, end) in enumerate(self._gaps):
            if end - start >= size:
                self._gaps[index : index + 1] = [(start + size, end)] if end - start > size else []
                pages.clear(self.state[start : min(start + size, self.high_water)])
                self._raise_high_water(start + size)
                return start
        return None

    def give_back(self, start: int, size: int) -> None:
        end = start + round_up(max(size, 1), ALLOCATION_ALIGNMENT)
        first = last = bisect.bisect(self._gaps, (start, end))
        if first and self._gaps[first - 1][1] == start:
            first -= 1
            start = self._gaps[first][0]
        if last < len(self._gaps) and self._gaps[last][0] == end:
            end = self._gaps[last][1]
            last += 1
        self._gaps[first:last] = [(start, end)]
        # The driver hands a page back once nothing lives in it, and the next one arrives zeroed.
        if end - start == self.capacity:
            pages.clear(self.data[start : self.high_water])

    def note_stray_writes(self, end: int) -> None:
        """One beyond `usable_end` faulted, and wrote nothing."""
        self._raise_high_water(min(end, self.usable_end))

    def _raise_high_water(self, end: int) -> None:
        self.high_water = max(self.high_water, end)
        start, self.usable_end = self.usable_end, min(self.high_water + SILENT_AFTER, len(self.data))
        for array in (self.data, self.state):
            pages.make_usable(array[start : self.usable_end])

    @property
    def free_bytes(self) -> int:
        """In whole pages, as `mem_get_info` counts."""
        counts = (end // PAGE_BYTES - round_up(start, PAGE_BYTES) // PAGE_BYTES for start, end in self._gaps)
        return sum(max(count, 0) for count in counts) * PAGE_BYTES


class HostPages:
    """Host memory that holds one buffer. Python's stores are not seen, so all of it starts as written."""

    def __init__(self, data: Array) -> None:
        self.data, self.usable_end = data, data.size
        self.state = np.full(data.size, ByteState.WRITTEN, np.uint8)

    def give_back(self, start: int, size: int) -> None:
        """The pages stay until no array shows them, but a kernel can no longer reach them."""
        self.data = self.state = np.zeros(0, np.uint8)

    def note_stray_writes(self, end: int) -> None:
        """One that leaves these pages faults."""
