"""Turns bytes into the text of a value, and a buffer into cells."""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from checker.emulator.datatypes import MAX_SCALARS, DataType, Scalar
from checker.emulator.events import Buffer

UNSET, UNKNOWN = "", "?"


@lru_cache(maxsize=1 << 14)
def number(raw: bytes, form: str) -> str:
    """A float has the fewest digits that tell it from its neighbours, as numpy prints it."""
    if form == "float" and len(raw) in (2, 4, 8):
        return str(np.frombuffer(raw, f"<f{len(raw)}")[0])
    return str(int.from_bytes(raw, "little", signed=form == "int"))


@dataclass(frozen=True)
class Layout:
    """Each scalar of each element is a cell."""

    buffer: Buffer
    name: str
    type: str
    size: int  # of an element
    members: tuple[Scalar, ...]
    row: int = 0  # in bytes

    @classmethod
    def of(cls, buffer: Buffer, name: str, element: DataType | None, row: int = 0) -> "Layout":
        element = element and (element.element or element)
        if not (element and 0 < len(element.scalars) < MAX_SCALARS):
            return cls(buffer, name, "byte", 1, (Scalar(0, 1, "int", is_unsigned=True),), buffer.pitch)
        row = buffer.pitch or row
        return cls(buffer, name, element.name, element.size, element.scalars, row if row % element.size == 0 else 0)

    @property
    def length(self) -> int:
        return self.cell_at(self.buffer.size)

    def cell_at(self, offset: int) -> int:
        element, inside = divmod(offset, self.size)
        if len(self.members) == 1:
            return element
        later = bisect.bisect(self.members, inside, key=lambda member: member.offset)
        return element * len(self.members) + max(later - 1, 0)

    def member(self, cell: int) -> Scalar:
        """With its offset in the buffer."""
        element, position = divmod(cell, len(self.members))
        member = self.members[position]
        return member._replace(offset=element * self.size + member.offset)

    def cells(self, offset: int, size: int) -> Iterator[tuple[int, Scalar]]:
        for cell in range(self.cell_at(offset), self.cell_at(offset + size - 1) + 1):
            yield cell, self.member(cell)

    def label(self, name: str, offset: int) -> str:
        """As the viewer's script writes it too."""
        element, position = divmod(self.cell_at(offset), len(self.members))
        indices = divmod(element, self.row // self.size) if self.row and element >= 0 else (element,)
        return name + "".join(f"[{index}]" for index in indices) + self.members[position].path
