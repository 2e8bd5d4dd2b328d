"""Fits data of any size on the page: axes that run on past their data, grids on two of them, and shortened lists."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from checker.emulator.events import Array
from checker.figures import looks
from checker.figures.looks import Look
from checker.figures.sheet import Sheet

Layer = tuple[Look, Array, Array]  # with the rows and the columns of its cells
_CELL_LINE = Look(edge="#8793a1", weight=0.6, layer=3)


class Scale:
    """Lays 0..length, and whatever else is `reached`, along `room` pixels.

    What lies outside is to scale, but takes between `least` and `most` times the data's room, so that an
    overrun of one element in a million shows, and one of a gigabyte leaves the data in sight.
    """

    def __init__(
        self,
        start: float,
        room: float,
        length: int,
        reached: Iterable[int] = (),
        least: float = 0.06,
        most: float = 1.5,
    ) -> None:
        self.length = max(length, 1)
        ends = [0, self.length, *map(int, reached)]
        self.low, self.high = min(ends), max(ends)
        excesses = -self.low, self.high - self.length
        before, after = (min(max(excess / self.length, least), most) if excess > 0 else 0 for excess in excesses)
        self.is_true = (before, after) == tuple(excess / self.length for excess in excesses)
        self._places = start + room * np.cumsum([0, before, 1, after]) / (before + 1 + after)

    def __call__(self, value: float) -> float:
        return float(np.interp(value, [self.low - 1e-6, 0, self.length, self.high + 1e-6], self._places))

    def edges(self, pixels: float) -> Array:
        """Divides the axis into bins at least this wide. None straddles an end of the data."""
        parts = []
        for low, high in pairwise([self.low, 0, self.length, self.high]):
            bins = max(min(high - low, int((self(high) - self(low)) / pixels + 0.01)), 1)
            parts.append(np.linspace(low, high, bins + 1).round().astype(np.int64))
        return np.unique(np.concatenate(parts))

    def merges(self, pixels: float) -> bool:
        return len(self.edges(pixels)) <= self.high - self.low

    def marks(self) -> list[tuple[float, str]]:
        """Labels for the cells, the most telling first."""
        every = range(self.low, self.high) if self.high - self.low <= 20 else ()
        return [(self(at + 0.5), f"{at:,}") for at in (0, self.length - 1, self.high - 1, self.low, *every)]


def draw_grid(
    sheet: Sheet, across: Scale, down: Scale, layers: Sequence[Layer], pixels: float, lengths: Array | None = None
) -> set[Look]:
    """Later layers cover earlier ones, in bins at least `pixels` wide. Returns the looks that can be seen.

    `lengths` gives each row's own, where they may differ.
    """
    columns, rows = across.edges(pixels), down.edges(pixels)
    codes = np.zeros((len(rows) - 1, len(columns) - 1), int)
    for code, (_, ys, xs) in enumerate(layers, 1):
        inside = (ys >= rows[0]) & (ys < rows[-1]) & (xs >= columns[0]) & (xs < columns[-1])
        codes[np.searchsorted(rows, ys[inside], "right") - 1, np.searchsorted(columns, xs[inside], "right") - 1] = code
    lefts, tops = list(map(across, columns)), list(map(down, rows))
    for row, line in enumerate(codes.tolist()):
        for code, start, stop in _runs(line):
            if code:
                look = layers[code - 1][0]
                # A mistake keeps its border, which still shows when a bin is too thin for hatching.
                look = replace(look, layer=3) if look == looks.WRONG else replace(look, edge="none", layer=2)
                sheet.box(lefts[start], tops[row], lefts[stop] - lefts[start], tops[row + 1] - tops[row], look)
    for length, start, stop in [(across.length, 0, down.length)] if lengths is None else _runs(lengths.tolist()):
        left, right, top, bottom = across(0), across(length), down(start), down(stop)
        # Lines are drawn only where they part true cells.
        for column in range(1, length) if across(1) - left >= pixels else ():
            sheet.box(across(column), top, 0, bottom - top, _CELL_LINE)
        for row in range(start + 1, stop) if down(1) - down(0) >= pixels else ():
            sheet.box(left, down(row), right - left, 0, _CELL_LINE)
        sheet.box(left, top, right - left, bottom - top, replace(looks.OUTLINE, layer=4))
    return {layers[code - 1][0] for code in np.unique(codes).tolist() if code}


def _runs(values: list[int]) -> Iterator[tuple[int, int, int]]:
    """Each stretch of equal values: the value, and where it starts and stops."""
    stop = 0
    for value, run in groupby(values):
        start, stop = stop, stop + len(list(run))
        yield value, start, stop


def label_grid(sheet: Sheet, across: Scale, down: Scale) -> None:
    """Numbers the columns above the grid and the rows to its left."""
    sheet.ticks(down(down.low) - 9, across.marks())
    label_rows(sheet, across(across.low) - 5, down)


def label_rows(sheet: Sheet, x: float, down: Scale, prefix: str = "") -> None:
    taken: list[float] = []
    for y, label in down.marks():
        if all(abs(y - other) >= 12 for other in taken):
            taken.append(y)
            sheet.text(x, y, prefix + label, looks.TINY, looks.MUTED, "right", 54)


def elide(count: int, most: int, keep: Collection[int] = ()) -> Iterator[int | range]:
    """Up to about `most` of the numbers below `count`, with a range for each stretch that is left out."""
    wanted = dict.fromkeys([0, count - 1, *(at for at in keep if 0 <= at < count), *range(min(count, most))])
    following = 0
    for at in range(count) if count <= most + 1 else sorted(list(wanted)[:most]):
        if at > following:
            yield following if at == following + 1 else range(following, at)
        yield at
        following = at + 1
