"""Scattered rows against contiguous ones: what a copy, with its one address and one length, really moves."""

from itertools import pairwise

import numpy as np

from checker.diagnosis import wording
from checker.diagnosis.evidence import Ordering
from checker.diagnosis.findings import Finding
from checker.emulator.events import Allocated, Array, Buffer, Copied, HostData, Refused, Span
from checker.figures import lettering, looks, words
from checker.figures.looks import Look
from checker.figures.picture import Picture
from checker.figures.runs import facts
from checker.figures.scales import elide
from checker.figures.sheet import LEFT, RIGHT, Sheet
from checker.source.texts import Location
from checker.worker.run import Run

_CELL_HEIGHT, _STRIP_CELLS, _MOST_ROWS = 26, 16, 4
_RULE = "A copy takes one address and one length, and moves the bytes that lie there."
_SKETCH = "A sketch of the layout, not of your array's sizes."
# Neighbouring rows differ in lightness, so that a row can be followed without colour.
_ROW_LOOKS = (Look("#7fa9d8", looks.MUTED), Look("#fff7e3", looks.MUTED), Look("#bfdcbf", looks.MUTED))


def draw(run: Run, finding: Finding | None) -> Picture | None:
    event = finding.event if finding else None
    if isinstance(event, Refused):
        name = words.quoted(event.facts.get("name"), "the host data")
        if event.reason == "not-a-buffer":
            return _scattered(name, f"a {event.facts.get('type', 'list')}", None)
        return _strided(name) if event.reason == "not-contiguous" else None
    if isinstance(event, Ordering):
        host = event.array
        if host.layout == "objects":
            return _scattered(words.quoted(host.name, "the array"), "an object array", int(np.prod(host.shape)))
        return _in_order(host)
    copies = facts.copies(run, finding)
    families = _families(run)
    for copy in copies:
        span = copy.source or copy.destination
        if span and (buffer := span.target.buffer) and (siblings := families.get((buffer.where, buffer.size))):
            is_across_rows = span.extent >= 2 * buffer.size and buffer == siblings[0]
            if is_across_rows or not finding:
                return _separate(siblings, span, copies)
    hosts = (copy.host for copy in copies if copy.host and len(copy.host.shape) == 2 and not finding)
    return next(map(_in_order, hosts), None)


def _families(run: Run) -> dict[tuple[Location | None, int], list[Buffer]]:
    """Allocations of one size from one line, as a loop over rows makes."""
    families: dict[tuple[Location | None, int], list[Buffer]] = {}
    for event in run.of(Allocated):
        if event.buffer.owner in ("pycuda", "raw"):
            families.setdefault((event.buffer.where, event.buffer.size), []).append(event.buffer)
    # Buffers that took turns at one place are not rows of anything.
    return {like: rows for like, rows in families.items() if 1 < len(rows) == len({it.position for it in rows})}


def _draw_cell(sheet: Sheet, x: float, y: float, width: float, look: Look, label: str) -> None:
    sheet.labelled_box(x, y, width, _CELL_HEIGHT, look, label, lettering.fitted(label, looks.SMALL, width - 5))


def _draw_one_block(sheet: Sheet, rows: int) -> None:
    sheet.heading("What one copy needs: the rows end to end, in one block")
    shown = list(elide(rows, _MOST_ROWS))
    for at, row in enumerate(shown):
        look, label = (looks.PLAIN, "…") if isinstance(row, range) else (_ROW_LOOKS[row % 3], f"row {row:,}")
        _draw_cell(sheet, LEFT + 120 * at, sheet.y, 120, look, label)
    sheet.box(LEFT, sheet.y, 120 * len(shown), _CELL_HEIGHT, looks.OUTLINE)
    sheet.y += _CELL_HEIGHT + 10


def _scattered(name: str, what: str, count: int | None) -> Picture:
    """`count` is None for a sequence that PyCUDA refused, whose length is not recorded."""
    sheet = Sheet(f"{name} holds the addresses of its rows, not their numbers", _RULE)
    sheet.heading(f"{name}, {what}, in host memory")
    shown = list(elide(count or 3, 3))
    top = sheet.y + 20
    for at, row in enumerate(shown):
        x, is_gap = LEFT + 84 * at, isinstance(row, range)
        _draw_cell(sheet, x, top, 84, looks.PLAIN, "…" if is_gap else "address")
        if isinstance(row, int):
            depth = len(shown) - 1 - at
            row_x, row_y = 400 + (170, 0, 215, 60)[at], top + 38 + 30 * depth
            _draw_cell(sheet, row_x, row_y, 120, _ROW_LOOKS[row % 3], f"row {row:,}")
            sheet.arrow([(x + 42, top + _CELL_HEIGHT), (x + 42, row_y + 13), (row_x - 1, row_y + 13)], looks.MUTED)
    right = LEFT + 84 * len(shown)
    size = facts.POINTER_BYTES * (count or 0)
    moved = f"the copy moves only these {size:,} bytes" if count else "no block of numbers here, so PyCUDA refuses"
    sheet.bracket(LEFT, right, top - 7, 4, looks.RED)
    sheet.text(LEFT, top - 17, f"✗ {moved}", looks.BOLD, looks.RED)
    sheet.text(RIGHT, top + 22, "the rows lie wherever Python put them", looks.SMALL, looks.MUTED, "right")
    sheet.y = top + 46 + 30 * len(shown)
    _draw_one_block(sheet, count or 3)
    if count:
        addresses = f"{count:,} host address{'es' * (count != 1)}"
        caption = f"{name} is {what}: a copy moves its {addresses}, {size:,} bytes, and no row's numbers."
    else:
        caption = f"{name} is {what}, whose items lie apart in host memory, so PyCUDA refuses to copy it."
        sheet.paragraph(_SKETCH, looks.SMALL)
    return sheet.finish(
        "rows",
        caption,
        f"A short run of addresses with arrows to scattered rows, above the same rows in one block. {caption}",
    )


def _strided(name: str) -> Picture:
    sheet = Sheet(f"{name} is a view with gaps in it", _RULE)
    sheet.heading(f"{name}, inside the array that it views")
    top, step = sheet.y + 4, (RIGHT - LEFT) / 3
    for row in range(3):
        _draw_cell(sheet, LEFT + row * step, top, 120, _ROW_LOOKS[row], f"row {row}")
        sheet.labelled_box(LEFT + row * step + 120, top, step - 120, _CELL_HEIGHT, looks.PADDING, "not in the view")
    sheet.bracket(LEFT, LEFT + 2 * step + 120, top + _CELL_HEIGHT + 8, -4, looks.RED)
    sheet.text(
        LEFT,
        top + _CELL_HEIGHT + 20,
        "✗ one run of bytes would take the gaps too, so PyCUDA refuses",
        looks.BOLD,
        looks.RED,
    )
    sheet.y = top + _CELL_HEIGHT + 42
    _draw_one_block(sheet, 3)
    sheet.paragraph(_SKETCH, looks.SMALL)
    caption = f"{name} skips through another array, so no unbroken run of bytes holds just its elements."
    return sheet.finish("rows", caption, f"Rows with gaps between them, above the same rows in one block. {caption}")


def _in_order(host: HostData) -> Picture | None:
    """A 2D array, its bytes in memory order, and the array that a kernel then finds."""
    if len(host.shape) != 2 or 0 in host.shape or host.layout == "objects":
        return None
    (height, width), name = host.shape, words.quoted(host.name, "the array")
    is_transposed = host.layout == "columns"
    way = "column by column" if is_transposed else "row by row"
    sheet = Sheet(f"{name} lies in memory {way}", _RULE)

    def cell(x: float, y: float, size: float, position: int) -> None:
        row, column = divmod(position, height)[::-1] if is_transposed else divmod(position, width)
        values: Array | None = host.values
        _draw_cell(
            sheet,
            x,
            y,
            size,
            _ROW_LOOKS[row % 3],
            f"{row},{column}" if values is None else words.number(values[position], 3),
        )

    rows, columns, top = min(height, _MOST_ROWS), min(width, 6), sheet.y + 22
    corner = " (a corner)" * ((rows, columns) != host.shape)
    for left, heading, is_device in ((LEFT, "numpy shows", False), (420, "A kernel that reads by rows finds", True)):
        sheet.text(left, sheet.y + 8, heading + corner, looks.BOLD, room=RIGHT - 420)
        for row, column in np.ndindex(rows, columns):
            position = column * height + row if is_transposed and not is_device else row * width + column
            cell(left + 50 * column, top + _CELL_HEIGHT * row, 50, position)
    sheet.text(
        (LEFT + 50 * columns + 420) / 2,
        top + _CELL_HEIGHT * rows / 2,
        "≠" if is_transposed else "=",
        lettering.Font(26, "bold"),
        looks.RED if is_transposed else looks.INK,
        "centre",
    )
    sheet.y = top + _CELL_HEIGHT * rows + 12
    size, count = height * width * host.type.size, min(height * width, _STRIP_CELLS)
    sheet.heading(f"The {size:,} bytes that the copy moves, in order")
    for position in range(count):
        cell(LEFT + 44 * position, sheet.y, 44, position)
    sheet.text(LEFT + 44 * count + 3, sheet.y + 13, "…" * (count < height * width))
    sheet.y += _CELL_HEIGHT + 8
    sheet.paragraph("A cell's shade tells which of numpy's rows it came from.", looks.SMALL)
    caption = f"{name} has shape {host.shape} and lies {way}; one copy moves its {size:,} bytes in that order."
    return sheet.finish(
        "rows", caption, f"The array as numpy shows it, as a kernel finds it, and as a strip of memory. {caption}"
    )


def _separate(rows: list[Buffer], span: Span, copies: list[Copied]) -> Picture:
    size, placed = rows[0].size, sorted(rows, key=lambda it: it.position)[:_MOST_ROWS]
    is_across = span.extent > size
    sheet = Sheet(f"{len(rows):,} separate allocations are not one block", _RULE)
    sheet.heading("The rows in device memory" + f" (the first {len(placed)})" * (len(placed) < len(rows)))
    starts = [buffer.position - placed[0].position for buffer in placed]
    gaps = [following - start - size for start, following in pairwise(starts)]
    # Rows and gaps get even room, since a gap can be a hundred times its row.
    offsets, places, top = [0], [float(LEFT)], sheet.y + 14
    for buffer, start, gap in zip(placed, starts, [*gaps, 0], strict=True):
        row = rows.index(buffer)
        _draw_cell(sheet, places[-1], top, 102, _ROW_LOOKS[row % 3], f"row {row}: {size:,} B")
        sheet.text(places[-1], top - 9, f"byte {start:,}", looks.TINY, looks.MUTED)
        if gap > 0:
            sheet.labelled_box(places[-1] + 102, top, 102, _CELL_HEIGHT, looks.PADDING, f"gap: {gap:,} B")
        offsets += [start + size, start + size + gap]
        places += [places[-1] + 102, places[-1] + 102 * (1 + (gap > 0))]
    reach = max(float(np.interp(span.extent, offsets, places)), LEFT + 102 + 14 * is_across)
    family = set(rows)
    spans = [it for copy in copies for it in (copy.source, copy.destination) if it and it.target.buffer in family]
    outcome = (
        f"one copy of {span.extent:,} bytes runs off the end of its row"
        if is_across
        else f"a copy reaches one row; this run made {len(spans):,} of them"
    )
    colour = looks.RED if is_across else looks.INK
    sheet.bracket(LEFT, reach, top + _CELL_HEIGHT + 8, -4, colour)
    sheet.text(LEFT, top + _CELL_HEIGHT + 20, "✗ " * is_across + outcome, looks.BOLD, colour)
    sheet.y = top + _CELL_HEIGHT + 42
    _draw_one_block(sheet, len(rows))
    sheet.paragraph("Not to scale.", looks.SMALL)
    allocated = f"{wording.count(len(rows), 'row')} of {size:,} bytes were allocated separately"
    caption = f"{allocated}, and the first two start {starts[1]:,} bytes apart: {outcome}."
    return sheet.finish(
        "rows", caption, f"Separate rows at their device addresses, above the same rows in one block. {caption}"
    )
