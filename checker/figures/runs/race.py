"""Two threads side by side: the accesses that race, or the barriers at which they part."""

import textwrap
from dataclasses import dataclass

from checker.diagnosis import wording
from checker.diagnosis.evidence import Access
from checker.emulator.events import Operation
from checker.emulator.runtime.abi import Action, Problem
from checker.figures import looks, words
from checker.figures.picture import Picture
from checker.figures.sheet import LEFT, RIGHT, WIDTH, Sheet

_CARD, _CELL, _CODE_COLUMNS = 222, 60, 32  # the widths of a thread's card and of an element; characters on a card
_SIDES, _MIDDLE, _NEIGHBOURS = (LEFT, RIGHT - _CARD), WIDTH / 2, 3


@dataclass(frozen=True)
class Scene:
    access: Access
    operations: tuple[Operation, Operation]  # the other thread's, then the finding's own
    loses_update: bool


def scene_of(evidence: object) -> Scene | None:
    if not (isinstance(evidence, Access) and evidence.fault.other):
        return None
    return Scene(evidence, (evidence.fault.other, evidence.fault.operation), _loses_update(evidence))


def _loses_update(access: Access) -> bool:
    """Whether each of the two threads reads the element and then writes it."""
    launch, fault, buffer = access.launch, access.fault, access.memory.buffer
    if not (fault.target and fault.other and buffer) or Action.ATOMIC in (access.action, fault.other.action):
        return False
    if launch.accesses is None or launch.access_stride > 1:
        # A sample lacks these two, but one line may be seen to race with itself both ways, in many threads.
        here = [other for other in launch.faults if other.operation.where == fault.operation.where]
        own = [other for other in here if other.other and other.other.where == other.operation.where]
        alike = [other for other in own if (other.low, other.high) == (fault.low, fault.low) and other.threads > 1]
        return {other.operation.action for other in alike} >= {Action.READ, Action.WRITE}
    found = launch.accesses[launch.accesses["buffer"] == buffer.number]
    found = found[found["offset"] == fault.target.offset]
    orders = [found["writes"][found["thread"] == thread].tolist() for thread in (fault.thread, fault.other_thread)]
    return all(0 in order and 1 in order[order.index(0) :] for order in orders)


def draw(scene: Scene) -> Picture:
    access, is_race = scene.access, scene.access.fault.problem == Problem.RACE
    element = f"element {access.index:,} of {words.name_of(access.memory)}"
    sheet = Sheet(f"Two threads at {element}" if is_race else "Where two threads of one block stand")
    wrapper = textwrap.TextWrapper(_CODE_COLUMNS, max_lines=3, placeholder=" …")
    codes = [wrapper.wrap(words.code_of(side.where)) for side in scene.operations]
    height = 28 + 15 * max(map(len, codes))
    for x, thread, code in zip(_SIDES, (access.other_thread, access.thread), codes, strict=True):
        sheet.box(x, sheet.y, _CARD, height, looks.HELD)
        sheet.text(x + 8, sheet.y + 13, wording.thread(thread), looks.BOLD, room=_CARD - 16)
        for number, line in enumerate(code):
            sheet.text(x + 8, sheet.y + 30 + 15 * number, line, looks.SMALL_CODE, room=_CARD - 16)
    sheet.y += height
    if not is_race:
        for x in _SIDES:
            sheet.arrow([(x + _CARD / 2, sheet.y), (x + _CARD / 2, sheet.y + 22)])
            sheet.labelled_box(x, sheet.y + 24, _CARD, 26, looks.WRONG, "the other never comes here")
        sheet.y += 52
        return sheet.finish("race", "Each waits for the other.", "Each is stopped at a barrier of its own.")
    told = _draw_lost_update(sheet) if scene.loses_update else _draw_meeting(sheet, access, *scene.operations)
    return sheet.finish("race", "This is one such pair of threads; there may be many more.", told)


def _draw_lost_update(sheet: Sheet) -> str:
    sheet.y += 6
    sheet.heading("One order that a GPU may take, with time running down")
    descriptions = (
        "reads the old value",
        "reads the same old value",
        "writes its result",
        "writes its result over that one",
    )
    for number, (side, description) in enumerate(zip((0, 1, 1, 0), descriptions, strict=True), 1):
        look = looks.ALERT if number == len(descriptions) else looks.PLAIN
        sheet.labelled_box(_SIDES[side], sheet.y, _CARD, 22, look, f"{number}. {description}")
        sheet.y += 26
    sheet.text(_SIDES[1] + _CARD / 2, sheet.y - 15, "✗ its update is lost", looks.BOLD, looks.RED, "centre")
    return "Both read the old value and then both write, so one update is lost."


def _draw_meeting(sheet: Sheet, access: Access, left: Operation, right: Operation) -> str:
    top, index = sheet.y + 46, access.index
    for element in range(max(access.memory.length, index + 1))[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]:
        look = looks.WRONG if element == index else looks.PLAIN
        sheet.labelled_box(_MIDDLE + (element - index - 0.5) * _CELL, top, _CELL, 28, look, f"[{element}]", looks.CODE)
    for x, sign, first, second in ((LEFT, -1, left, right), (_SIDES[1], 1, right, left)):
        is_read = first.action == Action.READ
        ends = [(_MIDDLE + sign * 100, sheet.y + 2), (_MIDDLE + sign * 12, top - 3)]
        sheet.arrow(ends[::-1] if is_read else ends, looks.BLUE if is_read else looks.RED, 2, is_read)
        sheet.text(_MIDDLE + sign * 120, sheet.y + 28, words.DOES[first.action], looks.BOLD, align="centre")
        outcome = "its value is overwritten" if second.action == Action.WRITE else "the other gets the new value"
        outcome = "it gets the old value" if is_read else outcome
        sheet.card(x, top + 38, _CARD, 40, looks.PANEL, "If this thread is first", outcome)
    sheet.y = top + 80
    return f"One {words.DOES[left.action]} it and the other {words.DOES[right.action]} it, in either order."
