"""Keeps runtime/generators.c's count of the draws from each cuRAND state."""

import numpy as np

from checker.emulator import pages
from checker.emulator.events import Array
from checker.emulator.runtime.abi import GENERATORS

_SEEDED = 0x5EED  # as in curand_watching.h, where it follows the serial number and the count


class Generators:
    def __init__(self) -> None:
        self._table: Array | None = None

    def address(self) -> int:
        if self._table is None:
            self._table = pages.untouched_zeros(2 * (1 + GENERATORS), np.uint32)
        return int(self._table.ctypes.data)

    def rewind(self, copied: Array) -> None:
        """A state that the host puts back is meant to give its numbers again."""
        if self._table is None or copied.shape[-1] % 4:
            return
        words = np.ascontiguousarray(copied).view(np.uint32).ravel()
        places = np.flatnonzero(words[2:] & 0xFFFF == _SEEDED)
        slots, serials, draws = self._table[2:].reshape(-1, 2), words[places], words[places + 1]
        is_known = slots[serials % GENERATORS, 0] == serials
        slots[serials[is_known] % GENERATORS, 1] = draws[is_known]
