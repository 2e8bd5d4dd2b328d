"""Pitched memory: each row's data, the padding after it, and where the accesses landed."""

from checker.diagnosis import wording
from checker.diagnosis.evidence import KernelArrayUse, Memory, Transfer
from checker.figures import looks, words
from checker.figures.cells import Cells, draw_missed, of_launch, of_pitched_copy
from checker.figures.picture import Picture
from checker.figures.scales import Scale, draw_grid, label_rows
from checker.figures.sheet import RIGHT, Sheet

_X, _TALLEST, _ROW_HEIGHT = 62, 200, 20
# The padding is drawn between these multiples of the data's width, whatever its true size.
_LEAST_PADDING, _MOST_PADDING = 0.25, 2


def scene_of(evidence: object) -> Cells | None:
    memory = evidence.memory if isinstance(evidence, KernelArrayUse | Transfer) else evidence
    if not (isinstance(memory, Memory) and memory.buffer and memory.buffer.pitch):
        return None
    if isinstance(evidence, KernelArrayUse) or (isinstance(evidence, Transfer) and evidence.is_about_unset):
        cells = of_launch(evidence)
        return cells if cells and cells.usage and not cells.usage.is_row else None
    return of_pitched_copy(memory, evidence if isinstance(evidence, Transfer) else None)


def draw(cells: Cells) -> Picture:
    buffer, rows = cells.memory.buffer, cells.rows
    assert buffer
    height, width, padding = len(cells.lengths), int(cells.lengths[0]), buffer.pitch - buffer.width
    pitch = buffer.pitch // (buffer.width // width)
    actor = f"`{cells.usage.launch.kernel}`" if cells.usage else "the copy"
    title = f"The rows of {words.name_of(cells.memory)}" + (f", and where {actor} reaches" if rows.size else "")
    sheet = Sheet(title, f"{wording.count(padding, 'byte')} of padding follow each row.")
    across = Scale(_X, RIGHT - _X, width, [pitch], least=_LEAST_PADDING, most=_MOST_PADDING)
    reached = [int(rows.min(initial=0)), int(rows.max(initial=0)) + 1]
    span = min(max(reached[1], height) - reached[0], 2 * height)
    down = Scale(sheet.y + 46, min(span * _ROW_HEIGHT, _TALLEST), height, reached, least=0.1, most=1)
    for y, right, name, size in ((4, RIGHT, "pitch", buffer.pitch), (28, across(width), "width", buffer.width)):
        sheet.bracket(_X, right, sheet.y + y + 9, 5)
        sheet.text((_X + right) / 2, sheet.y + y, f"{name}: {size:,} bytes", align="centre")
    bands = height if height * 6 <= _TALLEST else 1
    step = (down(height) - down(0)) / bands
    for band in range(bands if padding else 0):
        sheet.box(across(width), down(0) + band * step, RIGHT - across(width), step, looks.PADDING)
    pixels = 18 if cells.is_sample else 3
    seen = draw_grid(sheet, across, down, cells.layers, pixels)
    missed = draw_missed(sheet, cells, across, down, pixels)
    label_rows(sheet, _X - 5, down, "row " if down.high < 1000 else "")
    sheet.y = down(down.high) + 12
    done = words.DONE[cells.action] if cells.usage else "covered"
    legend = {looks.USED: done, looks.PLAIN: f"not {done}" if rows.size else "data", looks.PADDING: "padding"}
    sheet.legend(legend | cells.legend(done), seen | {looks.PLAIN, looks.PADDING})
    is_squeezed = padding and not _LEAST_PADDING <= padding / buffer.width <= _MOST_PADDING
    sheet.paragraph(missed + ("The padding is not to scale. " if is_squeezed else "") + cells.note, looks.SMALL)
    return sheet.finish(
        "pitch", "Each row's data is on the left, and its padding on the right.", missed or cells.summary
    )
