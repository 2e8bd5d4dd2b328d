"""Exactly which bytes of a buffer a piece of work used."""

from typing import NamedTuple

import numpy as np

from checker.emulator.events import Array, Buffer
from checker.emulator.runtime.abi import Action


class Footprint(NamedTuple):
    start: int
    end: int
    # Where it has gaps: a bit for each byte from `start` on, or else the rows of a pitched copy.
    bits: bytes = b""
    width: int = 0
    pitch: int = 0

    @staticmethod
    def of_rows(start: int, width: int, rows: int, pitch: int) -> "Footprint":
        end = start + (rows - 1) * pitch + width
        return Footprint(start, end, b"", width, pitch) if rows > 1 and pitch > width else Footprint(start, end)

    @staticmethod
    def of_marks(marks: Array, start: int = 0) -> "Footprint | None":
        """`marks` has a truth value for each byte from `start` on. None if none is set."""
        marks = marks.astype(bool, copy=False)
        if not marks.any():
            return None
        first, end = int(marks.argmax()), marks.size - int(marks[::-1].argmax())
        inner = marks[first:end]
        return Footprint(start + first, start + end, b"" if inner.all() else np.packbits(inner).tobytes())

    @property
    def has_gaps(self) -> bool:
        return bool(self.bits or self.pitch)

    def _marks(self, start: int, end: int) -> "Array | bool":
        skipped = start - self.start
        if self.pitch:
            row = np.arange(self.pitch) < self.width
            return np.resize(np.roll(row, -skipped), end - start)
        if not self.bits:
            return True
        packed = np.frombuffer(self.bits, np.uint8)[skipped // 8 : (end - self.start + 7) // 8]
        return np.unpackbits(packed)[skipped % 8 :][: end - start].view(bool)

    def shared_with(self, other: "Footprint") -> "Footprint | None":
        start, end = max(self.start, other.start), min(self.end, other.end)
        if start >= end:
            return None
        if not (self.has_gaps or other.has_gaps):
            return Footprint(start, end)
        return Footprint.of_marks(np.asarray(self._marks(start, end) & other._marks(start, end)), start)


class BufferAccess(NamedTuple):
    buffer: Buffer
    action: Action  # READ, WRITE or ATOMIC
    bytes: Footprint


def conflict(first: Action, second: Action) -> bool:
    """Whether the order of two uses of the same bytes matters. That of atomics among themselves does not."""
    return first != second or first == Action.WRITE
