"""Threads above the elements of one array, with an arrow for each access."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from checker.diagnosis import sizes, wording
from checker.diagnosis.evidence import Access, KernelArrayUse
from checker.emulator.events import Array, Launched, Refused
from checker.emulator.runtime.abi import Action
from checker.figures import lettering, looks, words
from checker.figures.cells import Cells, of_launch, stray_threads
from checker.figures.looks import Look
from checker.figures.picture import Picture
from checker.figures.scales import Scale
from checker.figures.sheet import LEFT, RIGHT, Sheet

_FURTHEST_NEIGHBOUR = 3  # threads stand in line above the elements if none reaches further aside than this
_LENS = Look("#e8ecf1", looks.RULE, layer=0)


@dataclass(frozen=True)
class Scene:
    cells: Cells
    launch: Launched
    reached: list[range]  # the stretches inside the array that were used
    marks: list[range]  # the stretches that the finding is about
    whole: range  # all that there is to show
    window: range  # the elements that are seen close up
    arrows: dict[tuple[int, int], bool]  # each thread and element there, and whether that access is the finding's
    places: dict[int, float]  # of each thread that is drawn, in columns of the window

    @property
    def overview(self) -> Scale:
        length = int(self.cells.lengths[0]) or self.whole.stop
        return Scale(LEFT, RIGHT - LEFT, length, [self.whole.start, self.whole.stop])

    @property
    def marked_ends(self) -> list[int]:
        return [self.marks[0][0], self.marks[-1][-1]] if self.marks else []


def scene_of(evidence: object) -> Scene | Refused | None:
    if isinstance(evidence, Refused):
        return evidence
    cells = of_launch(evidence, is_flat=True)
    if not (cells and cells.usage):
        return None
    launch, reached, marks = cells.usage.launch, _reached(cells, cells.usage), _runs(cells.columns[cells.is_marked])
    if isinstance(access := cells.usage, Access) and (cells.is_sample or not access.memory.buffer):
        marks = marks if cells.is_subscript else [sizes.reached(access.fault, access.memory.element.size)]
    edge = next((part.stop for part in reached[:1] if not part.start), 0)
    edge = max(marks[0].start, min(marks[-1].stop - 1, -1)) if marks else edge
    shifts = np.unique(cells.columns - cells.threads).tolist()
    ends = [end for part in (*marks, *_runs(cells.columns)) for end in (part.start, part.stop)]
    # Spare threads are shown where each stands above an element of its own.
    is_in_line = (0 in shifts or not shifts) and max(map(abs, shifts), default=0) <= _FURTHEST_NEIGHBOUR
    ends += [
        0,
        int(cells.lengths[0]),
        launch.thread_count if cells.is_whole and is_in_line and not cells.is_unset else 0,
    ]
    whole, most = range(min(ends), max(ends)), 22 if launch.block_size <= 100 else 16
    if len(whole) == 1 and cells.is_unset:
        return None  # One cell shows no pattern.
    window = whole[max(min(edge - whole.start - most // 2, len(whole) - most), 0) :][:most]
    near = np.stack([cells.is_marked, cells.threads, cells.columns], 1)[np.isin(cells.columns, window)]
    arrows = {(thread, element): bool(is_marked) for is_marked, thread, element in sorted(near.tolist())}
    if cells.is_sample:
        # A sample has too few accesses for a close-up, unless they follow one rule and leave no gaps.
        is_dense = len(cells.columns) * launch.access_stride > 0.9 * sum(map(len, reached))
        window = window if len(shifts) == 1 and is_dense else range(0)
        used = {element: part in marks for part in (*reached, *marks) for element in window if element in part}
        arrows = {(element - shifts[0], element): is_marked for element, is_marked in used.items()}
    return Scene(cells, launch, reached, marks, whole, window, arrows, _places(arrows, window, cells, launch))


def _runs(elements: Array) -> list[range]:
    distinct = np.unique(elements)
    runs = np.split(distinct, np.flatnonzero(np.diff(distinct) > 1) + 1)
    return [range(run[0], run[-1] + 1) for run in runs if run.size]


def _reached(cells: Cells, usage: KernelArrayUse) -> list[range]:
    runs, length = _runs(cells.columns[cells.is_inside]), usage.memory.length
    use = next((use for use in usage.launch.uses if use.buffer == usage.memory.buffer), None)
    if not (cells.is_sample and use and runs):
        return runs
    end = -(-(use.read_end if usage.action == Action.READ else use.write_end) // usage.memory.element.size)
    # A sample misses the first few elements by chance, but not the first tenth.
    return [range(runs[0].start if runs[0].start > length // 10 else 0, min(end, length))]


def _places(arrows: dict[tuple[int, int], bool], window: range, cells: Cells, launch: Launched) -> dict[int, float]:
    shifts = {element - thread for thread, element in arrows}
    shift = min(shifts, key=abs, default=0)
    if all(abs(other - shift) <= _FURTHEST_NEIGHBOUR for other in shifts) and cells.is_whole:
        # One that is at work only elsewhere in the array is left out, so as not to look idle.
        away = set(cells.threads.tolist()) - {thread for thread, _ in arrows}
        inside = (element for element in window if 0 <= element - shift < launch.thread_count)
        inside = (element for element in inside if element - shift not in away)
        places: dict[int, float] = {element - shift: element - window.start for element in inside}
        if all(thread in places for (thread, _), is_marked in arrows.items() if is_marked):
            return places
    # Otherwise one thread for each element, those at fault first.
    owners = {element: thread for thread, element in sorted(arrows, key=lambda pair: (arrows[pair], -pair[0]))}
    threads = sorted(set(owners.values()))
    return {thread: (order + 0.5) * len(window) / len(threads) - 0.5 for order, thread in enumerate(threads)}


def draw(scene: Scene | Refused) -> Picture:
    if isinstance(scene, Refused):
        return _draw_large_block(scene.facts["block"], scene.facts["threads"], scene.facts["most"])
    cells, launch = scene.cells, scene.launch
    name, done = ("a row of " if cells.is_subscript else "") + words.name_of(cells.memory), words.DONE[cells.action]
    setting = f"The launch has {wording.count(launch.thread_count // launch.block_size, 'block')} of "
    setting += f"{wording.count(launch.block_size, 'thread')}."
    if not scene.marks:
        bound = "at most " if cells.is_sample else ""
        setting += f" They {words.DID[cells.action]} {bound}{sum(map(len, scene.reached)):,} of "
        setting += f"the {wording.count(cells.memory.length, 'element')}."
    sheet = Sheet(f"The threads of `{launch.kernel}`, above {name}", setting)
    seen = _draw_overview(sheet, scene) if scene.window != scene.whole else set()
    seen |= _draw_window(sheet, scene, name) if scene.window else set()
    stretch = "within the stretch " if cells.is_sample or not cells.memory.buffer else ""
    legend = {looks.USED: stretch + done, looks.PLAIN: f"not {done}" if cells.is_whole else "inside the array"}
    idle = {looks.ABSENT: f"a thread that {words.DID[cells.action]} nothing here"}
    sheet.legend(legend | cells.legend(stretch + done) | idle, seen)
    has_omissions = any(thread not in scene.places for thread, _ in scene.arrows) or not cells.is_whole
    is_stretched = scene.window != scene.whole and not scene.overview.is_true
    notes = ("In the top bar, what lies outside the array is not to scale. " if is_stretched else "") + cells.note
    if has_omissions:
        notes = f"Not every thread that used these elements is shown. {notes}"
    sheet.paragraph(notes, looks.SMALL)
    told = [f"Marked: {wording.labelled('element', range(part.start, scene.marks[-1].stop))}." for part in scene.marks]
    caption = "Circles are threads, numbered in their block. Arrows are accesses."
    return sheet.finish("threads", caption if scene.window else "The bar is the whole array.", *told[:1])


def _draw_large_block(block: tuple[int, ...], threads: int, most: int) -> Picture:
    sheet = Sheet(f"A block of {' x '.join(map(str, block))}, against the limit")
    x = Scale(LEFT, RIGHT - LEFT, most, [threads], least=0.4, most=2.5)
    sheet.labelled_box(LEFT, sheet.y, x(most) - LEFT, 30, looks.USED, f"{most:,} fit")
    sheet.labelled_box(x(most), sheet.y, RIGHT - x(most), 30, looks.WRONG, f"{threads - most:,} too many")
    sheet.y += 34
    return sheet.finish("threads", "The bar is one block's threads.", f"{threads - most:,} do not fit.")


def _draw_overview(sheet: Sheet, scene: Scene) -> set[Look]:
    """The whole array to scale. What lies outside gets enough room to be seen."""
    length, window, y = int(scene.cells.lengths[0]), scene.window, sheet.y + 14
    x = scene.overview
    sheet.box(x(0), y, x(length) - x(0), 22, looks.PLAIN)
    for stretch in scene.reached:
        # However few elements are left at the end, the gap shows.
        right = x(stretch.stop) if stretch.stop == length else min(x(stretch.stop), x(length) - 5)
        sheet.box(x(stretch.start), y, max(right - x(stretch.start), 1), 22, Look(looks.USED.fill))
    for marked in scene.marks:
        sheet.box(x(marked.start), y, max(x(marked.stop) - x(marked.start), 3), 22, looks.WRONG)
    sheet.box(x(0), y, x(length) - x(0), 22, looks.OUTLINE)
    ends = [(x(end + 0.5), f"{end:,}") for end in scene.marked_ends[::-1]]
    sheet.ticks(y - 9, [(x(length), f"end: {length:,}"), (x(0), "0"), *ends])
    if window:
        sheet.polygon([(x(window.start), y + 23), (x(window.stop), y + 23), (RIGHT, y + 46), (LEFT, y + 46)], _LENS)
    sheet.y = y + (50 if window else 28)
    return {looks.PLAIN, *([looks.USED] if scene.reached else []), *([looks.WRONG] if scene.marks else [])}


def _draw_window(sheet: Sheet, scene: Scene, name: str) -> set[Look]:
    """Returns the looks that it used, for the legend."""
    launch, window, top, length = scene.launch, scene.window, sheet.y, int(scene.cells.lengths[0])
    step = min((RIGHT - LEFT) / len(window), 40)
    radius, thread_y, cell_y = min(step / 2 - 0.5, 14), top + 36, top + (78 if scene.places else 0)
    strays, seen = set(stray_threads(launch).tolist()), set()

    def x(column: float) -> float:
        return LEFT + (column + 0.5) * step

    for column, element in enumerate(window):
        marks = [is_marked for (_, other), is_marked in scene.arrows.items() if other == element]
        look = looks.PLAIN if not marks else looks.USED if 0 <= element < length else looks.ELSEWHERE
        look = looks.WRONG if any(element in part for part in scene.marks) else look
        if 0 <= element < length or look != looks.PLAIN:
            seen.add(look)
            sheet.box(x(column - 0.5), cell_y, step, 24, look)
    for thread, place in scene.places.items():
        own = {element: is_marked for (other, element), is_marked in scene.arrows.items() if other == thread}
        for element, is_marked in own.items():
            ends = [(x(place), thread_y + radius), (x(element - window.start), cell_y - 2)]
            colour = looks.RED if is_marked else looks.BLUE if 0 <= element < length else looks.AMBER
            sheet.arrow(ends, colour, 1.6 if is_marked else 1)
        look = looks.ELSEWHERE if thread in strays else looks.HELD if own else looks.ABSENT
        seen.add(look := looks.ALERT if any(own.values()) else look)
        sheet.circle(x(place), thread_y, radius, look)
        sheet.text(x(place), thread_y, str(thread % launch.block_size), looks.TINY, align="centre")
    for block, threads in groupby(scene.places, key=lambda thread: thread // launch.block_size):
        columns = [scene.places[thread] for thread in threads]
        left, right, label = x(columns[0] - 0.5) + 2, x(columns[-1] + 0.5) - 2, f"block {block:,}"
        sheet.bracket(left, right, top + 16, 4)
        label = label if lettering.width(label, looks.SMALL) <= right - left + 2 else str(block)
        sheet.text((left + right) / 2, top + 7, label, looks.SMALL, looks.MUTED, "centre", right - left + 2)
    telling = [element for element in (*scene.marked_ends[:1], length - 1, *scene.marked_ends) if element in window]
    sheet.ticks(cell_y + 34, [(x(element - window.start), f"{element:,}") for element in (*telling, *window)])
    usage = scene.cells.usage
    neighbour = usage.fault.neighbour if isinstance(usage, Access) else None
    beyond = f"past the end{f', and `{neighbour.name}`' if neighbour and neighbour.name else ''}"
    for start, stop, label in ((window.start, 0, "before"), (0, length, name), (length, window.stop, beyond)):
        left, right = x(max(start - window.start, 0) - 0.5), x(min(stop, window.stop) - window.start - 0.5)
        if left < right:
            sheet.bracket(left + 2, right - 2, cell_y + 48, -4)
            if label is name:
                sheet.box(left, cell_y, right - left, 24, looks.OUTLINE)
            if right - left > min(lettering.width(label, looks.SMALL), 80):
                sheet.text((left + right) / 2, cell_y + 59, label, looks.SMALL, align="centre", room=right - left - 2)
    sheet.y = cell_y + 72
    return seen
