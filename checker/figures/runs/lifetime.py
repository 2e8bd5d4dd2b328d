"""One allocation's life, step by step: where each call's pointer was, and whether the memory was still there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from checker.diagnosis import sizes, wording
from checker.diagnosis.evidence import Abandoned, Access, Handling, Memory, Transfer
from checker.emulator.events import Allocated, Buffer, Copied, Event, Freed, Launched
from checker.emulator.runtime.abi import Space
from checker.figures import lettering, looks, words
from checker.figures.picture import Picture
from checker.figures.scales import Scale, elide
from checker.figures.sheet import LEFT, RIGHT, Sheet

_BAR_X, _STEP_HEIGHT, _BAR_HEIGHT, _MOST_STEPS = 266, 42, 16, 7


@dataclass(frozen=True)
class Step:
    event: Event
    deed: str
    pointer: int | None = None  # in bytes from the allocation's start
    used: range = range(0)
    releases: Buffer | None = None


@dataclass(frozen=True)
class Scene:
    memories: tuple[Memory, ...]  # the one whose life it is, then any that was freed in its place
    steps: list[Step]
    guilty: int | None = None  # the finding's step
    marked: range = range(0)  # the bytes that it should not have used


def scene_of(evidence: object) -> Scene | None:
    memory = evidence.memory if isinstance(evidence, Abandoned | Access | Handling | Transfer) else evidence
    if not (isinstance(memory, Memory) and memory.buffer and memory.space != Space.SHARED):
        return None
    steps = [step for event in memory.history for step in _steps(event, memory.buffer)]
    memories, event, marked = (memory,), None, range(0)
    match evidence:
        case Abandoned():
            steps.append(Step(event := Event(None), "the program ends with no free"))
        case Handling():
            event = evidence.event
        case Access():
            event, marked = evidence.launch, sizes.reached(evidence.fault, 1)
            deed = f"`{event.kernel}` {words.DOES[evidence.action]} it"
            steps = [Step(event, deed) if step.event is event else step for step in steps]
        case Transfer(covered=covered):
            event, marked = evidence.copy, covered
            if evidence.span.target.kind != "freed" and (strays := sizes.outside(covered, memory.size)):
                marked = strays[0]
            elif evidence.span.target.kind != "freed":
                # Only the first unset byte and their number are recorded, which places them if they are the last.
                marked = range(event.first_unset, event.first_unset + event.unset_bytes)
                if marked.stop != covered.stop:
                    return None
    guilty = next((number for number, step in enumerate(steps) if step.event is event), None)
    victims = (evidence.victim,) if isinstance(evidence, Handling) and evidence.victim else ()
    return Scene((*memories, *victims), steps, guilty, marked) if steps else None


def _steps(event: Event, buffer: Buffer) -> Iterator[Step]:
    match event:
        case Allocated():
            yield Step(event, "declared" if buffer.owner == "module" else "allocated", 0)
        case Copied():
            for span in (span for span in (event.source, event.destination) if span and span.target.buffer == buffer):
                deed = "copy out" if span is event.source else "copy in" if event.host or event.source else "memset"
                deed += f", {wording.count(span.width * span.rows, 'byte')}{': refused' * event.refused}"
                yield Step(event, deed, span.target.offset, range(span.target.offset, span.target.offset + span.extent))
        case Freed(target=target, released=released):
            step = Step(event, "freed" if released == buffer else "free: refused", target.offset, releases=released)
            if target.buffer != buffer:
                step = replace(step, deed="freed through another pointer", pointer=0)
            elif event.how == "collected":
                step = replace(step, deed="freed: its last reference went", pointer=None)
            elif released and released != buffer:
                step = replace(step, deed=f"frees {wording.quoted(released.name, 'its neighbour')} instead")
            yield step
        case Launched():
            use = next((use for use in event.uses if use.buffer == buffer), None)
            given = (argument.target for argument in event.arguments)
            start = next((target.offset for target in given if target and target.buffer == buffer), None)
            deed = f"`{event.kernel}` {'uses' if not use else 'writes' if use.write_end else 'reads'} it"
            yield Step(event, deed, start, range(start or 0, (use.write_end or use.read_end) if use else 0))


def draw(scene: Scene) -> Picture:
    memory, steps, guilty = scene.memories[0], scene.steps, scene.guilty
    sheet = Sheet(f"The life of {words.name_of(memory)}", f"It holds {wording.amount(memory)}.")
    kept = [number for number, step in enumerate(steps) if step.releases][:2]
    rows = list(elide(len(steps), _MOST_STEPS, kept if guilty is None else [guilty, *kept, guilty - 1]))
    buffers = [other.buffer for other in scene.memories if other.buffer]
    bars = {buffer: range(start := buffer.position - buffers[0].position, start + buffer.size) for buffer in buffers}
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
        step, is_guilty, room = steps[number], number == guilty, _BAR_X - LEFT - 12
        font, colour = (looks.BOLD, looks.RED) if is_guilty else (looks.BODY, looks.INK)
        sheet.text(LEFT, sheet.y + 13, "✗ " * is_guilty + step.deed, font, colour, room=room)
        sheet.text(LEFT, sheet.y + 30, words.code_of(step.event.where), looks.SMALL_CODE, looks.MUTED, room=room)
        gone = {earlier.releases for earlier in steps[: number + 1]}
        for buffer, part in bars.items():
            bar(part, looks.FREED if buffer in gone else looks.HELD)
        bar(step.used, looks.USED, 2)
        bar(scene.marked if is_guilty else range(0), looks.WRONG, 3)
        if step.pointer is not None:
            tip, y, label = x(step.pointer), sheet.y + 11, f"{step.pointer:+,} bytes" if step.pointer else "start"
            sheet.polygon([(tip - 5, y), (tip + 5, y), (tip, y + 9)], looks.Look(colour, layer=4))
            fits = tip + 9 + lettering.width(label, looks.SMALL) < RIGHT
            sheet.text(tip + (9 if fits else -9), y + 1, label, looks.SMALL, colour, "left" if fits else "right")
        sheet.y += _STEP_HEIGHT
    sheet.y += 6
    legend = {looks.HELD: "allocated", looks.USED: "reached", looks.FREED: "freed", looks.WRONG: "wrongly used"}
    sheet.legend(legend, seen)
    story = "; ".join(f"{step.deed}{f' at byte {step.pointer:,}' if step.pointer else ''}" for step in shown)
    return sheet.finish("lifetime", "Time runs down the page. ▼ is the pointer that each call got.", f"Steps: {story}.")
