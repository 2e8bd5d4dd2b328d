"""One allocation's life, step by step: where each call's pointer was, and whether the memory was still there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from checker.diagnosis import sizes, wording
from checker.diagnosis.evidence import Access, HostPointerUse, LeakedOrUnread, Memory, Transfer, is_gone
from checker.emulator.events import (
    Buffer,
    Copied,
    Event,
    Freed,
    HostBlock,
    HostInvalidAccess,
    HostInvalidFree,
    Launched,
    Span,
)
from checker.emulator.runtime.abi import Action, Space
from checker.figures import lettering, looks, words
from checker.figures.cells import UNSET
from checker.figures.picture import Picture
from checker.figures.scales import Scale, elide
from checker.figures.sheet import LEFT, RIGHT, Sheet

_BAR_X, _STEP_HEIGHT, _BAR_HEIGHT, _MOST_STEPS = 266, 42, 16, 7


@dataclass(frozen=True)
class Step:
    event: Event
    description: str
    pointer: int | None = None  # in bytes from the allocation's start
    used: range = range(0)
    releases: Buffer | HostBlock | None = None


@dataclass(frozen=True)
class Scene:
    memories: tuple[Memory, ...]  # the one whose life it is, then any that was freed in its place
    steps: list[Step]
    faulty: int | None = None  # the finding's step
    marked: range = range(0)  # the bytes that it should not have used
    is_unset: bool = False  # whether that is because nothing had written them


def scene_of(evidence: object) -> Scene | None:
    memory = evidence.memory if isinstance(evidence, LeakedOrUnread | Access | HostPointerUse | Transfer) else evidence
    if not (isinstance(memory, Memory) and memory.origin and memory.space != Space.SHARED):
        return None
    is_declared = memory.is_variable or memory.origin == "module"
    origin = "declared" if is_declared else "allocated" if memory.declared else "given to your code"
    steps = [Step(Event(memory.declared), origin, 0)]
    steps += [step for event in memory.history for step in _steps(event, memory)]
    if memory.block and memory.block.is_gone:
        # Of the host's memory, only the beginning, the end and the mistake are recorded.
        steps.append(Step(Event(memory.ended_at), "ended" if is_declared else "freed", releases=memory.block))
    if evidence is memory:
        return Scene((memory,), steps)
    mistake, marked = _mistake(evidence, memory)
    if marked is None:
        return None
    faulty = next((number for number, step in enumerate(steps) if step.event is mistake.event), len(steps))
    if not isinstance(mistake.event, Freed) or faulty == len(steps):
        steps[faulty : faulty + 1] = [mistake]
    freed_instead = (evidence.freed_instead,) if isinstance(evidence, HostPointerUse) and evidence.freed_instead else ()
    # A check's own copies and frees have no line. One of them matters only if it left the memory freed.
    before = [step for step in steps[:faulty] if step.releases or not _is_the_checks(step)]
    after = [step for step in steps[faulty + 1 :] if not _is_the_checks(step)]
    is_unset = isinstance(evidence, Transfer) and evidence.is_about_unset
    is_unset |= isinstance(evidence, Access) and evidence.fault.problem in UNSET
    return Scene((memory, *freed_instead), [*before, steps[faulty], *after], len(before), marked, is_unset)


def _is_the_checks(step: Step) -> bool:
    return isinstance(step.event, Copied | Freed) and not step.event.where


def _mistake(evidence: object, memory: Memory) -> tuple[Step, range | None]:
    """The finding's own step, and the bytes that it should not have used, unless they cannot be placed."""
    match evidence:
        case Access(launch=launch, action=action):
            return Step(launch, f"`{launch.kernel}` {words.DOES[action]} it"), sizes.reached(evidence.fault, 1)
        case HostPointerUse(action=None):
            return Step(evidence.event, getattr(evidence.event, "call", "") or "used", evidence.target.offset), range(0)
        case HostPointerUse(action=Action() as action, target=target, covered=covered):
            step = Step(evidence.event, f"the host {words.DOES[action]} it", covered.start, covered)
        case Transfer(copy=copy, covered=covered, span=Span(target=target)):
            step = _copy(copy, evidence.span, evidence.action == Action.READ)
            if not (is_gone(target) or sizes.outside(covered, memory.size)):
                # Only the first unset byte and their number are recorded, which places them if they are the last.
                unset = range(copy.first_unset, copy.first_unset + copy.unset_bytes)
                return step, unset if unset.stop == covered.stop else None
        case _:
            return Step(Event(None), "the program ends with no free"), range(0)
    return step, covered if is_gone(target) else next(iter(sizes.outside(covered, memory.size)), None)


def _copy(copy: Copied, span: Span, is_source: bool) -> Step:
    description = "copy to the host" if is_source else "copy from the host" if copy.host else "memset"
    if copy.source and copy.destination:
        description = "copy from it on the device" if is_source else "copy to it on the device"
    description += f", {wording.count(span.width * span.rows, 'byte')}{': refused' if copy.refused else ''}"
    return Step(copy, description, span.target.offset, range(span.target.offset, span.target.offset + span.extent))


def _steps(event: Event, memory: Memory) -> Iterator[Step]:
    buffer = memory.buffer
    match event:
        case Copied():
            sides = [(event.source, True), (event.destination, False)]
            sides += [(event.host.span, bool(event.destination))] if event.host else []
            yield from (_copy(event, span, reads) for span, reads in sides if span and span.target.buffer == buffer)
        case HostInvalidAccess() | HostInvalidFree():
            yield Step(
                event, event.call if isinstance(event, HostInvalidFree) else "the host uses it", event.target.offset
            )
        case Freed(target=target, released=released):
            step = Step(event, "freed" if released == buffer else "free: refused", target.offset, releases=released)
            if target.buffer != buffer:
                step = replace(step, description="freed through another pointer", pointer=0)
            elif event.how in ("collected", "reset"):
                reason = "the device was reset" if event.how == "reset" else "its last reference went"
                step = replace(step, description=f"freed: {reason}", pointer=None)
            elif released and released != buffer:
                step = replace(step, description=f"frees {wording.quoted(released.name, 'its neighbour')} instead")
            yield step
        case Launched():
            use = next((use for use in event.uses if use.buffer == buffer), None)
            given = (argument.target for argument in event.arguments)
            start = next((target.offset for target in given if target and target.buffer == buffer), None)
            description = f"`{event.kernel}` {'uses' if not use else 'writes' if use.write_end else 'reads'} it"
            first = start or 0
            if use and event.accesses is not None and event.access_stride == 1:
                own = event.accesses[event.accesses["buffer"] == use.buffer.number]
                first = max(min(own["offset"][own["writes"] == bool(use.write_end)].tolist(), default=first), 0)
            yield Step(event, description, start, range(first, (use.write_end or use.read_end) if use else 0))


def draw(scene: Scene) -> Picture:
    memory, steps, faulty = scene.memories[0], scene.steps, scene.faulty
    sheet = Sheet(f"The life of {words.name_of(memory)}", f"It holds {wording.amount(memory)}.")
    kept = [number for number, step in enumerate(steps) if step.releases][:2]
    rows = list(elide(len(steps), _MOST_STEPS, kept if faulty is None else [faulty, *kept, faulty - 1]))
    bars = {memory.buffer or memory.block: range(memory.size)}
    for other_buffer in (other.buffer for other in scene.memories[1:] if other.buffer):
        start = other_buffer.position - (memory.buffer.position if memory.buffer else 0)
        bars[other_buffer] = range(start, start + other_buffer.size)
    shown = [steps[number] for number in rows if isinstance(number, int)]
    parts = [*bars.values(), scene.marked, *(step.used for step in shown)]
    ends = [end for part in parts for end in (part.start, part.stop)]
    x = Scale(_BAR_X, RIGHT - 6 - _BAR_X, memory.size, ends + [step.pointer or 0 for step in shown], least=0.25, most=1)

    def bar(part: range, look: looks.Look, layer: int = 1) -> None:
        if part:
            top = sheet.y + _STEP_HEIGHT - _BAR_HEIGHT - 5
            sheet.box(x(part.start), top, max(x(part.stop) - x(part.start), 2), _BAR_HEIGHT, replace(look, layer=layer))
            seen.add(look)

    seen: set[looks.Look] = set()
    for other, part in zip(scene.memories, bars.values(), strict=True):
        left, right = x(part.start), x(part.stop)
        sheet.text((left + right) / 2, sheet.y + 2, words.name_of(other), looks.BOLD, align="centre", room=right - left)
    sheet.y += 12
    for number in rows:
        sheet.line([(LEFT, sheet.y), (RIGHT, sheet.y)], looks.DIVIDER)
        if isinstance(number, range):
            sheet.omission(LEFT + 8, sheet.y + 11, f"{len(number):,} more steps")
            sheet.y += 22
            continue
        step, is_faulty, room = steps[number], number == faulty, _BAR_X - LEFT - 12
        font, colour = (looks.BOLD, looks.RED) if is_faulty else (looks.BODY, looks.INK)
        sheet.text(LEFT, sheet.y + 13, ("✗ " if is_faulty else "") + step.description, font, colour, room=room)
        code = words.code_of(step.event.where) or ("in the check" if isinstance(step.event, Launched | Copied) else "")
        sheet.text(LEFT, sheet.y + 30, code, looks.SMALL_CODE, looks.MUTED, room=room)
        gone = {earlier.releases for earlier in steps[: number + 1]}
        for buffer, part in bars.items():
            bar(part, looks.FREED if buffer in gone else looks.HELD)
        if is_faulty or not (isinstance(step.event, Copied) and step.event.refused):
            bar(step.used, looks.USED, 2)
        bar(scene.marked if is_faulty else range(0), looks.WRONG, 3)
        if step.pointer is not None:
            tip, y, label = x(step.pointer), sheet.y + 11, f"{step.pointer:+,} bytes" if step.pointer else "start"
            sheet.polygon([(tip - 5, y), (tip + 5, y), (tip, y + 9)], looks.Look(colour, layer=4))
            fits = tip + 9 + lettering.width(label, looks.SMALL) < RIGHT
            sheet.text(tip + (9 if fits else -9), y + 1, label, looks.SMALL, colour, "left" if fits else "right")
        sheet.y += _STEP_HEIGHT
    sheet.y += 6
    wrong = "never written" if scene.is_unset else "wrongly used"
    legend = {looks.HELD: "allocated", looks.USED: "covered", looks.FREED: "freed", looks.WRONG: wrong}
    sheet.legend(legend, seen)
    story = "; ".join(f"{step.description}{f' at byte {step.pointer:,}' if step.pointer else ''}" for step in shown)
    return sheet.finish("lifetime", "Time runs down the page. ▼ is the pointer that each call got.", f"Steps: {story}.")
