"""A stretch of device memory, packed as a GPU packs it."""

import bisect
import mmap
import sys

import numpy as np

from checker.emulator.compiler.ir import round_up
from checker.emulator.events import Array
from checker.emulator.hardware import ALLOCATION_ALIGNMENT, PAGE_BYTES, SILENT_AFTER, SILENT_BEFORE


def untouched_zeros(count: int, dtype: "np.typing.DTypeLike" = np.uint8) -> Array:
    """Zeros that cost no memory until they are used. numpy's own would be backed by huge pages."""
    size = max(count * np.dtype(dtype).itemsize, 1)
    if sys.platform == "win32":
        return np.frombuffer(mmap.mmap(-1, size), dtype, count)
    return np.frombuffer(mmap.mmap(-1, size, mmap.MAP_PRIVATE), dtype, count)


class Arena:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        length = SILENT_BEFORE + capacity + SILENT_AFTER
        self.data, self.state = untouched_zeros(length), untouched_zeros(length)
        self.high_water = SILENT_BEFORE
        self._gaps = [(SILENT_BEFORE, SILENT_BEFORE + capacity)]

    def take(self, size: int) -> int | None:
        """The position of the first gap that fits."""
        size = round_up(max(size, 1), ALLOCATION_ALIGNMENT)
        for index, (start, end) in enumerate(self._gaps):
            if end - start >= size:
                self._gaps[index : index + 1] = [(start + size, end)] * (end - start > size)
                self.state[start : min(start + size, self.high_water)] = 0
                self.high_water = max(self.high_water, start + size)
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
            self.data[start : self.high_water] = 0

    def note_stray_writes(self, end: int) -> None:
        self.high_water = max(self.high_water, min(end, len(self.state)))

    @property
    def free_bytes(self) -> int:
        """In whole pages, as `mem_get_info` counts."""
        pages = (end // PAGE_BYTES - round_up(start, PAGE_BYTES) // PAGE_BYTES for start, end in self._gaps)
        return sum(max(count, 0) for count in pages) * PAGE_BYTES
