"""Two threads side by side: the accesses that race, or the barriers at which they part."""

import textwrap

from checker.diagnosis import wording
from checker.diagnosis.evidence import Thread
from checker.diagnosis.findings import Finding
from checker.emulator.events import Fault, Launched, Operation
from checker.emulator.runtime.abi import Action, Problem, Space
from checker.figures import lettering, looks, words
from checker.figures.picture import Picture
from checker.figures.runs import facts
from checker.figures.sheet import LEFT, RIGHT, WIDTH, Sheet
from checker.worker.run import Run

_CARD, _CELL = 316, 64  # the widths of a thread's card and of an element
_CODE_COLUMNS = 47  # characters on a line of a card
_NEIGHBOURS = 4  # elements shown on each side of the contested one
_MIDDLE = WIDTH / 2
_DOES = {Action.READ: "reads", Action.WRITE: "writes", Action.ATOMIC: "updates"}


def draw(run: Run, finding: Finding | None) -> Picture | None:
    if not (finding and finding.fault and finding.fault.other and isinstance(finding.event, Launched)):
        return None
    if finding.fault.problem == Problem.SPLIT_BARRIER:
        return _barriers(finding.event, finding.fault, finding.fault.other)
    return _race(finding.event, finding.fault, finding.fault.other) if finding.fault.problem == Problem.RACE else None


def _draw_threads(sheet: Sheet, launch: Launched, sides: list[tuple[int, Operation, str]]) -> None:
    codes = [
        textwrap.wrap(it.where.text if it.where else "", _CODE_COLUMNS, max_lines=3, placeholder=" …")
        for _, it, _ in sides
    ]
    height = 46 + 15 * max(map(len, codes))
    for x, (thread, operation, deed), code in zip((LEFT, RIGHT - _CARD), sides, codes, strict=True):
        sheet.box(x, sheet.y, _CARD, height, looks.HELD)
        sheet.text(x + 9, sheet.y + 14, wording.thread(Thread(launch, thread)), looks.BOLD, room=_CARD - 18)
        sheet.text(x + 9, sheet.y + 31, f"{deed} on {words.line_of(operation.where)}:", looks.SMALL, room=_CARD - 18)
        for number, line in enumerate(code):
            sheet.text(x + 9, sheet.y + 48 + 15 * number, line, looks.SMALL_CODE, room=_CARD - 18)
    sheet.y += height


def _race(launch: Launched, fault: Fault, other: Operation) -> Picture | None:
    if not (fault.target and (buffer := fault.target.buffer)):
        return None
    view = facts.view(launch, buffer)
    index, length = fault.target.offset // view.element.size, max(buffer.size // view.element.size, 1)
    sides = [(fault.other_thread, other), (fault.thread, fault.operation)]
    deeds = [
        f"{wording.thread(Thread(launch, thread))} {_DOES.get(it.action, 'uses')} it on {words.line_of(it.where)}"
        for thread, it in sides
    ]
    meeting = f"Two threads meet at element {index:,} of {view.name}"
    caption = f"{meeting}: {deeds[0]}, and {deeds[1]}. Nothing puts the two in order."
    memory = "shared" if buffer.space == Space.SHARED else "global"
    sheet = Sheet(
        f"Two threads race for element {index:,} of {view.name}",
        f"It is in {memory} memory. This is one such pair; there may be many more.",
    )
    _draw_threads(sheet, launch, [(thread, it, f"{_DOES.get(it.action, 'uses')} it") for thread, it in sides])
    sheet.text(_MIDDLE, sheet.y - 39, "which is", looks.BOLD, looks.RED, "centre")
    sheet.text(_MIDDLE, sheet.y - 23, "first?", looks.BOLD, looks.RED, "centre")
    top = sheet.y + 56
    for element in range(max(index - _NEIGHBOURS, 0), max(min(index + _NEIGHBOURS + 1, length), index + 1)):
        look, label = looks.WRONG if element == index else looks.PLAIN, f"[{element}]"
        font = lettering.fitted(label, looks.CODE, _CELL - 10)
        sheet.labelled_box(_MIDDLE + (element - index - 0.5) * _CELL, top, _CELL, 32, look, label, font)
    for side, (_, operation) in zip((-1, 1), sides, strict=True):
        ends = [(_MIDDLE + side * 170, sheet.y + 2), (_MIDDLE + side * 14, top - 3)]
        is_read = operation.action == Action.READ
        sheet.arrow(ends[::-1] if is_read else ends, looks.BLUE if is_read else looks.RED, 2, is_read)
        sheet.text(_MIDDLE + side * 150, sheet.y + 32, _DOES.get(operation.action, "uses"), looks.BOLD, align="centre")
    sheet.y = top + 46
    for x, name, outcome in (
        (LEFT, "left", _outcome(other, fault.operation)),
        (RIGHT - _CARD, "right", _outcome(fault.operation, other)),
    ):
        sheet.card(x, sheet.y, _CARD, 42, looks.PANEL, f"If the {name} thread is first", outcome)
    sheet.y += 46
    if other.where == fault.operation.where and other.action != fault.operation.action and _writes_clash(launch, fault):
        sheet.paragraph(
            "This line reads and then writes. If both threads read before either writes, one update is lost."
        )
    return sheet.finish("race", caption, f"Two threads, each with an arrow to or from the same element. {caption}")


def _writes_clash(launch: Launched, fault: Fault) -> bool:
    """Whether the fault's line also races with itself, write against write."""
    return any(
        it.problem == Problem.RACE and it.other == it.operation and it.operation.where == fault.operation.where
        for it in launch.faults
    )


def _outcome(first: Operation, second: Operation) -> str:
    if first.action == Action.READ:
        return "the read gets the old value"
    if second.action == Action.WRITE:
        return "its value is overwritten by the other's"
    return f"the {'read' if second.action == Action.READ else 'update'} gets the new value"


def _barriers(launch: Launched, fault: Fault, other: Operation) -> Picture:
    sides = [
        (fault.other_thread, other, "waits at the barrier"),
        (fault.thread, fault.operation, "waits at the barrier"),
    ]
    first, second = (
        f"{wording.thread(Thread(launch, thread))} waits on {words.line_of(it.where)}" for thread, it, _ in sides
    )
    caption = f"In {words.quoted(launch.kernel)}, {first} while {second}."
    sheet = Sheet(
        "Two threads wait at different barriers",
        "A block's threads must all reach the same barrier. Otherwise a GPU may go on, or hang.",
    )
    _draw_threads(sheet, launch, sides)
    for x in (LEFT, RIGHT - _CARD):
        sheet.arrow([(x + _CARD / 2, sheet.y), (x + _CARD / 2, sheet.y + 28)])
        sheet.labelled_box(x, sheet.y + 30, _CARD, 26, looks.WRONG, "the other thread never comes here")
    sheet.y += 62
    return sheet.finish("race", caption, f"Two threads, each stopped at a barrier of its own. {caption}")
