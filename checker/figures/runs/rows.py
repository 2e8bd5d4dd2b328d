"""Scattered rows against contiguous ones: what a copy, with its one address and one length, really moves."""

import math
from itertools import pairwise

import numpy as np

from checker.diagnosis import wording
from checker.diagnosis.evidence import ArrayLayout, Transfer
from checker.emulator.events import HostData, Refused
from checker.figures import lettering, looks, words
from checker.figures.looks import Look
from checker.figures.picture import Picture
from checker.figures.scales import elide
from checker.figures.sheet import LEFT, RIGHT, WIDTH, Sheet

_HEIGHT, _CELL, _STRIP_CELLS, _MOST_ROWS, _MOST_COLUMNS = 24, 40, 11, 4, 5
_RULE = "A copy takes one address and one length, and moves the bytes that lie there."
_SKETCH = "This is a sketch, and does not have your data's sizes."
# Neighbouring rows differ in lightness, so that a row can be followed without colour.
_ROW_LOOKS = (Look("#7fa9d8", looks.MUTED), Look("#fff7e3", looks.MUTED), Look("#bfdcbf", looks.MUTED))


def scene_of(evidence: object) -> ArrayLayout | Transfer | Refused | None:
    match evidence:
        case ArrayLayout(array=array) if 0 not in array.shape and (len(array.shape) == 2 or array.layout == "objects"):
            return evidence
        case Transfer() if len(evidence.rows) > 1:
            return evidence
        case Refused() if evidence.facts.get("type", "list") in ("list", "tuple"):
            return evidence
    return None


def draw(scene: ArrayLayout | Transfer | Refused) -> Picture:
    if isinstance(scene, Transfer):
        return _separate(scene)
    if isinstance(scene, Refused):
        name = wording.quoted(scene.facts.get("name"), "the host data")
        return _scattered(name, None) if scene.reason == "not-a-buffer" else _strided(name)
    name = wording.quoted(scene.name, "the array")
    return _scattered(name, scene.array.shape) if scene.array.layout == "objects" else _in_order(scene.array, name)


def _draw_one_block(sheet: Sheet, labels: list[str]) -> None:
    sheet.heading("What one copy needs: the numbers end to end")
    for place, label in enumerate(labels):
        look = looks.PLAIN if label == "…" else _ROW_LOOKS[place % 3]
        sheet.labelled_box(LEFT + 90 * place, sheet.y, 90, _HEIGHT, look, label)
    sheet.box(LEFT, sheet.y, 90 * len(labels), _HEIGHT, looks.OUTLINE)
    sheet.y += _HEIGHT + 4


def _scattered(name: str, shape: tuple[int, ...] | None) -> Picture:
    """A sequence that was refused has no recorded shape."""
    count = 3 if shape is None else math.prod(shape)
    items = f"Its shape is {shape}, so it has {wording.count(count, 'item')}."
    sheet = Sheet(f"{name} in host memory", _SKETCH if shape is None else items)
    indices = (isinstance(item, int) and np.unravel_index(item, shape or count) for item in elide(count, 3))
    labels = [f"item {list(map(int, index))}" if index else "…" for index in indices]
    top = sheet.y + 20
    for place, label in enumerate(labels):
        x = LEFT + 60 * place
        sheet.labelled_box(x, top, 60, _HEIGHT, looks.PLAIN, "…" if label == "…" else "address")
        if label != "…":
            item_x, item_y = (340, 260, 370, 290)[place], top + 32 + 28 * (len(labels) - 1 - place)
            sheet.labelled_box(item_x, item_y, 96, _HEIGHT, _ROW_LOOKS[place % 3], label)
            sheet.arrow([(x + 30, top + _HEIGHT), (x + 30, item_y + 12), (item_x - 1, item_y + 12)], looks.MUTED)
    sheet.bracket(LEFT, LEFT + 60 * len(labels), top - 7, 4, looks.RED)
    sheet.text(LEFT, top - 17, "✗ only these lie side by side", looks.BOLD, looks.RED)
    sheet.text(RIGHT, top + 18, "wherever Python put them", looks.SMALL, looks.MUTED, "right")
    sheet.y = top + 38 + 28 * len(labels)
    _draw_one_block(sheet, labels)
    return sheet.finish("rows", _RULE, "A run of addresses, with arrows to scattered items.")


def _strided(name: str) -> Picture:
    sheet = Sheet(f"{name}, inside the array that it views", _SKETCH)
    top, labels = sheet.y, [f"part {part}" for part in range(3)]
    for part, label in enumerate(labels):
        sheet.labelled_box(LEFT + part * 180, top, 90, _HEIGHT, _ROW_LOOKS[part], label)
        if part:
            sheet.labelled_box(LEFT + part * 180 - 90, top, 90, _HEIGHT, looks.PADDING, "skipped")
    sheet.bracket(LEFT, LEFT + 450, top + _HEIGHT + 8, -4, looks.RED)
    sheet.text(LEFT, top + _HEIGHT + 20, "✗ one run of bytes would take the gaps too", looks.BOLD, looks.RED)
    sheet.y = top + _HEIGHT + 38
    _draw_one_block(sheet, labels)
    return sheet.finish("rows", _RULE, "Parts with gaps between them, above the same parts in one block.")


def _in_order(array: HostData, name: str) -> Picture:
    """A 2D array, its bytes in memory order, and the array that a kernel then finds."""
    values, (height, width), is_transposed = array.values, array.shape, array.layout == "columns"
    rows, columns = min(height, _MOST_ROWS), min(width, _MOST_COLUMNS)
    corner = " Only a corner is shown." if (rows, columns) != (height, width) else ""
    sheet = Sheet(f"{name}, seen in three ways", f"A cell's shade tells which of numpy's rows it came from.{corner}")

    def cell(x: float, y: float, position: int) -> None:
        row, column = divmod(position, height)[::-1] if is_transposed else divmod(position, width)
        label = f"{row},{column}" if values is None else words.number(values[position], 4)
        sheet.labelled_box(x, y, _CELL, _HEIGHT, _ROW_LOOKS[row % 3], label)

    top = sheet.y + 18
    for left, heading in ((LEFT, "As numpy shows it"), (WIDTH / 2 + 24, "As a kernel reads its rows")):
        sheet.text(left, sheet.y + 6, heading, looks.BOLD)
        for row, column in np.ndindex(rows, columns):
            position = column * height + row if is_transposed and left == LEFT else row * width + column
            cell(left + _CELL * column, top + _HEIGHT * row, position)
    sign, colour = ("≠", looks.RED) if is_transposed else ("=", looks.INK)
    sheet.text(WIDTH / 2 - 4, top + _HEIGHT * rows / 2, sign, lettering.Font(24, "bold"), colour, "centre")
    sheet.y = top + _HEIGHT * rows + 10
    sheet.heading("As it lies in memory")
    for position in range(count := min(height * width, _STRIP_CELLS)):
        cell(LEFT + _CELL * position, sheet.y, position)
    sheet.text(LEFT + _CELL * count + 3, sheet.y + 12, "…" if count < height * width else "")
    sheet.y += _HEIGHT + 4
    return sheet.finish("rows", _RULE, f"Its {height:,} x {width:,} cells lie in {array.layout}.")


def _separate(transfer: Transfer) -> Picture:
    buffers = [row.buffer for row in transfer.rows if row.buffer]
    own = transfer.memory.buffer
    assert own
    placed = sorted((row for row in buffers if row.position >= own.position), key=lambda row: row.position)[:3]
    sheet = Sheet(f"{len(buffers):,} separate allocations in device memory", "Not to scale.")
    starts = [buffer.position - own.position for buffer in placed]
    gaps = [after.position - buffer.position - buffer.size for buffer, after in pairwise(placed)]
    # Rows and gaps get even room, since a gap can be a hundred times its row.
    offsets, places, top = [0], [float(LEFT)], sheet.y + 14
    for buffer, start, gap in zip(placed, starts, [*gaps, 0], strict=True):
        row = buffers.index(buffer)
        sheet.labelled_box(places[-1], top, 88, _HEIGHT, _ROW_LOOKS[row % 3], f"row {row}: {buffer.size:,} B")
        sheet.text(places[-1], top - 9, f"byte {start:,}", looks.TINY, looks.MUTED)
        if gap > 0:
            sheet.labelled_box(places[-1] + 88, top, 88, _HEIGHT, looks.PADDING, f"{gap:,} B")
        offsets += [start + buffer.size, start + buffer.size + gap]
        places += [places[-1] + 88, places[-1] + (176 if gap > 0 else 88)]
    is_across = transfer.covered.stop > own.size
    left, right = np.interp([transfer.covered.start, transfer.covered.stop], offsets, places).tolist()
    colour, reach = looks.RED if is_across else looks.INK, f"one copy of {wording.count(transfer.span.extent, 'byte')}"
    sheet.bracket(left, max(right, LEFT + 100) if is_across else right, top + _HEIGHT + 8, -4, colour)
    sheet.text(LEFT, top + _HEIGHT + 20, ("✗ " if is_across else "") + reach, looks.BOLD, colour)
    sheet.y = top + _HEIGHT + 38
    _draw_one_block(sheet, [f"row {row:,}" if isinstance(row, int) else "…" for row in elide(len(buffers), 4)])
    return sheet.finish("rows", _RULE, f"Rows start at bytes {', '.join(map(str, starts))}, under {reach}.")
