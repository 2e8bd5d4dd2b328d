"""Expected cells against actual ones, with the wrong ones marked."""

import numpy as np

from checker.diagnosis import wording
from checker.emulator.events import Array
from checker.figures import lettering, looks, words
from checker.figures.picture import Picture
from checker.figures.scales import Scale, draw_grid, label_grid
from checker.figures.sheet import LEFT, RIGHT, Sheet

_X, _CELL = 72, 21  # where cells start, and their height
_ROWS, _COLUMNS = 5, 6  # how many cells are shown
_RIGHT_CELL = looks.Look("#fbfcfd", looks.RULE)
_WRONG_CELL = looks.Look("#f6c6c0", looks.RED, 2, layer=2)


def draw(expected: Array, actual: Array, wrong: Array) -> Picture | None:
    expected, actual, wrong = np.asarray(expected), np.asarray(actual), np.asarray(wrong, bool)
    are_numbers = all(array.dtype.kind in "biufc" for array in (expected, actual))
    if not (are_numbers and expected.shape == actual.shape == wrong.shape and wrong.ndim in (1, 2) and wrong.size):
        return None
    first = tuple(int(index) for index in np.unravel_index(wrong.argmax(), wrong.shape))
    count = int(np.count_nonzero(wrong))
    want, got = _labels(expected[first], actual[first], wrong[first], 5)
    sheet = Sheet("The expected result, above the actual one")
    is_flat = wrong.ndim == 1
    arrays = [np.atleast_2d(array) for array in (expected, actual, wrong)]
    row, column = (0, *first) if is_flat else first
    rows, columns = _window(row, len(arrays[2]), _ROWS), _window(column, wrong.shape[-1], _COLUMNS)
    if len(rows) * len(columns) < wrong.size:
        _draw_overview(sheet, arrays[2], rows, columns, is_flat)
    _draw_cells(sheet, arrays, rows, columns, is_flat)
    told = f"{count:,} of {wording.count(wrong.size, 'cell')} {'is' if count == 1 else 'are'} wrong."
    if count:
        told += f" The first is {list(first)}: expected {want}, got {got}."
    return sheet.finish("compare", "Cells that differ are marked.", told, "")


def _window(centre: int, length: int, most: int) -> range:
    start = max(min(centre - most // 3, length - most), 0)
    return range(start, min(start + most, length))


def _labels(expected: object, actual: object, is_wrong: bool, digits: int) -> tuple[str, str]:
    """With enough digits to tell a wrong value from the right one."""
    while is_wrong and digits < 17 and words.number(expected, digits) == words.number(actual, digits):
        digits += 1
    return words.number(expected, digits), words.number(actual, digits)


def _draw_overview(sheet: Sheet, wrong: Array, rows: range, columns: range, is_flat: bool) -> None:
    height, width = wrong.shape
    cell = min((RIGHT - _X) / width, 120 / height, 20)
    across = Scale(_X, RIGHT - _X if is_flat else max(cell * width, 60), width)
    down = Scale(sheet.y + 14, max(cell * height, 20), height)
    # Reduced to bins first, since every one of millions of cells may be wrong.
    ys, xs = down.edges(4)[:-1], across.edges(4)[:-1]
    hit_rows, hit_columns = np.nonzero(np.logical_or.reduceat(np.logical_or.reduceat(wrong, ys, 0), xs, 1))
    solid = looks.Look("#d9675e", looks.RED)
    draw_grid(sheet, across, down, [(solid, ys[hit_rows], xs[hit_columns])], 4)
    if is_flat:
        sheet.ticks(down(0) - 9, across.marks())
        sheet.text(LEFT, down(0.5), "overview", looks.SMALL, looks.MUTED)
    else:
        label_grid(sheet, across, down)
    left, top = across(columns.start) - 3, down(rows.start) - 3
    frame = looks.Look(edge=looks.BLUE, weight=2, is_dashed=True, layer=5)
    sheet.box(left, top, across(columns.stop) + 3 - left, down(rows.stop) + 3 - top, frame)
    sheet.y = down(height) + 10
    sheet.legend({solid: "has a wrong cell", frame: "the part shown below"})
    sheet.y += 6


def _draw_cells(sheet: Sheet, arrays: list[Array], rows: range, columns: range, is_flat: bool) -> None:
    expected, actual, wrong = arrays
    width = min((RIGHT - _X) / len(columns), 80)
    sheet.ticks(sheet.y + 5, [(_X + (place + 0.5) * width, f"{column:,}") for place, column in enumerate(columns)])
    sheet.y += 14
    for side, name in enumerate(("expected", "actual")):
        sheet.text(LEFT, sheet.y + _CELL / 2, name, lettering.Font(11, "bold"))
        sheet.y += 0 if is_flat else _CELL
        for row in rows:
            sheet.text(_X - 5, sheet.y + _CELL / 2, "" if is_flat else f"row {row:,}", looks.TINY, looks.MUTED, "right")
            for place, column in enumerate(columns):
                is_wrong = wrong[row, column]
                label = _labels(expected[row, column], actual[row, column], is_wrong, 4)[side]
                look = (_WRONG_CELL if side else looks.HELD) if is_wrong else _RIGHT_CELL
                sheet.labelled_box(_X + place * width, sheet.y, width, _CELL, look, label)
            sheet.y += _CELL
        sheet.y += 5
    if wrong.any():
        sheet.legend({_WRONG_CELL: "wrong", looks.HELD: "what it should be"})
