"""A launch's threads in two dimensions, beside the cells of the 2D data that they reached."""

import numpy as np

from checker.diagnosis import sizes, wording
from checker.diagnosis.evidence import Access, GridShortfall, Transfer
from checker.emulator.runtime.abi import Action, Space
from checker.figures import looks, words
from checker.figures.cells import Cells, draw_missed, of_launch, stray_threads
from checker.figures.looks import Look
from checker.figures.picture import Picture
from checker.figures.scales import Scale, draw_grid, label_grid
from checker.figures.sheet import Sheet

_THREADS_X, _DATA_X = 44, 282  # where each grid starts
_WIDEST, _TALLEST, _LARGEST_CELL, _SMALLEST_CELL = 182, 200, 24, 14
_SHARED = Look("#3f6fa3", looks.BLUE, hatch="....", hatch_colour=looks.PAPER)


def scene_of(evidence: object) -> Cells | None:
    cells = of_launch(evidence)
    if not (cells and cells.usage) or cells.memory.space != Space.GLOBAL or sizes.extent(cells.usage.launch, 2) > 1:
        return None
    usage, launch = cells.usage, cells.usage.launch
    is_2d = usage.is_row or sizes.extent(launch, 1) > 1 or any(guard.axes & 2 for guard in launch.guards)
    # Threads in a line explain a mistake better, but a clean run may be asked for this picture.
    return cells if is_2d or not isinstance(evidence, Access | GridShortfall | Transfer) else None


def draw(cells: Cells) -> Picture:
    assert cells.usage
    launch, name = cells.usage.launch, words.name_of(cells.memory)
    height, width, done = len(cells.lengths), max(int(cells.lengths.max()), 1), words.DONE[cells.action]
    shape = f"{wording.count(height, 'row')} of {'up to ' if int(cells.lengths.min()) < width else ''}{width:,}"
    setting = f"The launch has grid {launch.grid[:2]} and block {launch.block[:2]}. {name} has {shape}."
    if not cells.is_sample:
        total = wording.count(int(cells.lengths.sum()), "cell")
        setting += f" The threads {words.DID[cells.action]} {cells.cells_reached:,} of its {total}."
    sheet = Sheet(f"The threads of `{launch.kernel}`, beside {name}", setting)
    sheet.text(_THREADS_X, sheet.y + 4, "Threads: x →, y ↓", looks.BOLD)
    sheet.text(_DATA_X, sheet.y + 4, "Data: column →, row ↓", looks.BOLD)

    extents, top = (sizes.extent(launch, 0), sizes.extent(launch, 1)), sheet.y + 32
    ends = [[int(axis.min(initial=0)), int(axis.max(initial=0)) + 1] for axis in (cells.columns, cells.rows)]
    spans = [min(max(high, size) - low, 3 * size) for (low, high), size in zip(ends, (width, height), strict=True)]
    cell = min(_WIDEST / max(spans[0], extents[0]), _TALLEST / max(spans[1], extents[1]), _LARGEST_CELL)

    def scale(axis: int, start: float, span: int, length: int, *reached: int) -> Scale:
        # Both grids have one scale, unless that would make a small one too small to read.
        room = max(cell * span, min(_SMALLEST_CELL * span, (_WIDEST, _TALLEST)[axis] / (2 if span > 16 else 1)), 18)
        return Scale(start, room, length, reached, most=2)

    launched = scale(0, _THREADS_X, extents[0], extents[0]), scale(1, top, extents[1], extents[1])
    data = scale(0, _DATA_X, spans[0], width, *ends[0]), scale(1, top, spans[1], height, *ends[1])
    visits = np.unique(np.stack([cells.rows * width + cells.columns, cells.threads])[:, cells.is_inside], axis=1)
    places, visitors = np.unique(visits[0], return_counts=True)
    crowded = places[(visitors > 1) & (cells.action == Action.WRITE)]
    by_thread = {
        looks.USED: cells.threads,
        looks.ELSEWHERE: stray_threads(launch),
        looks.WRONG: cells.threads[cells.is_marked],
    }
    thread_layers = [(look, *sizes.position(launch, threads)[::-1]) for look, threads in by_thread.items()]
    used, *strayed = cells.layers
    data_layers = [used, (_SHARED, crowded // width, crowded % width), *strayed]
    # A bin of a sample must be large enough that an empty one means something.
    pixels = 10 if cells.is_sample else 4
    seen = draw_grid(sheet, *launched, thread_layers, pixels)
    seen |= draw_grid(sheet, *data, data_layers, pixels, cells.lengths)
    missed = draw_missed(sheet, cells, *data, pixels)
    for across, down in (launched, data):
        label_grid(sheet, across, down)
    across, down = launched
    for x in range(0, extents[0], launch.block[0]) if across(launch.block[0]) - across(0) >= 8 else ():
        sheet.line([(across(x), down(0)), (across(x), down(down.length))], looks.INK, 1.4)
    for y in range(0, extents[1], launch.block[1]) if down(launch.block[1]) - down(0) >= 8 else ():
        sheet.line([(across(0), down(y)), (across(across.length), down(y))], looks.INK, 1.4)
    sheet.y = max(down(down.high), data[1](data[1].high)) + 12

    legend = {looks.USED: f"thread at work; cell {done}", looks.PLAIN: f"idle thread; cell not {done}"}
    sheet.legend(legend | {_SHARED: "written by several threads"} | cells.legend(done), seen | {looks.PLAIN})
    is_merged = any(axis.merges(pixels) for axis in (*launched, *data))
    merged = "A patch is several cells, and is marked if any of them is. " if is_merged else ""
    sheet.paragraph(missed + merged + cells.note, looks.SMALL)
    return sheet.finish("coverage", "Heavy lines part the blocks of threads.", missed or cells.summary)
