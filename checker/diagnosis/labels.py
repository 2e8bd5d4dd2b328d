"""The source lines that a finding involves, each with a label that says its part. They follow from the evidence."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from checker.diagnosis import evidence, wording
from checker.diagnosis.evidence import Memory
from checker.diagnosis.wording import count, quoted
from checker.emulator import events
from checker.emulator.events import Argument, Calculation, Comparison, Copied, Derivation, Event, Launched
from checker.emulator.runtime.abi import Problem, Space
from checker.source.texts import Location

_MOST_ARGUMENTS, _MOST_EVENTS, _MOST_STORES = 8, 3, 3
_UNSET = (Problem.UNSET, Problem.UNSET_AFTER_EXIT)


class Label(NamedTuple):
    where: Location | None
    text: str
    role: str  # causes.toml says by this which line its advice blames


def of_evidence(facts: object) -> Iterator[Label]:
    match facts:
        case evidence.Access():
            yield from _of_fault(facts)
        case evidence.GridShortfall(launch=launch):
            yield from (*_lifetime(facts.memory, launch), _launch(launch), *_guards(launch))
        case evidence.Transfer(memory=memory, copy=copy):
            yield from _lifetime(memory, copy)
            yield from (label for other in facts.other_memories for label in _lifetime(other, copy))
            if facts.is_about_unset:
                yield from _history(memory, copy)
        case evidence.HostPointerUse(memory=memory, event=event):
            yield from (label for one in (memory, facts.freed_instead) if one for label in _lifetime(one, event))
        case evidence.Reinterpretation(memory=memory) if not isinstance(facts, evidence.MemsetAsFloats):
            yield from _of_reinterpretation(memory)
        case evidence.LeakedOrUnread(launch=Launched() as launch) if facts.memory.origin != "argument":
            yield from _of_unread(facts, launch)
        case evidence.StreamConflict():
            yield from _of_conflict(facts)
        case events.HostUnsetUse(origin=origin):
            yield _unset_origin(origin)
        case events.CopyDirectionMismatch(to=to, source=source):
            yield from (*_target(to), *_target(source))


def _of_fault(access: evidence.Access) -> Iterator[Label]:
    fault, launch, memory = access.fault, access.launch, access.memory
    is_race = fault.problem == Problem.RACE
    # How a library shares its work among threads is its own affair.
    first, second = ("one call", "another call") if launch.is_library_kernel else ("", "")
    if fault.derivation:
        yield from _derivation(fault.derivation, f"{first or wording.thread(access.thread)}: " if is_race else "")
        yield Label(fault.derivation.declared, f"{quoted(memory.name, 'it')} is declared with no value", "allocation")
        barriers = fault.derivation.barriers if access.could_barrier_help else ()
        yield from (Label(one, "this barrier does not put the racing accesses in order", "wait") for one in barriers)
    if fault.retracing_error:
        failure = f"the thread's values are missing because of a bug in the checker: {fault.retracing_error}"
        yield Label(fault.operation.where, failure, "calculation")
    if fault.other_derivation:
        yield from _derivation(fault.other_derivation, f"{second or wording.thread(access.other_thread)}: ")
    if not (is_race and memory.space == Space.GLOBAL):
        yield from _lifetime(memory, launch) if memory.buffer or not fault.target else _target(fault.target)
    if access.related:
        yield from (_history if fault.problem in _UNSET else _lifetime)(access.related, launch)
    if fault.problem in _UNSET:
        yield from _history(memory, launch)
        yield from (store for store in _stores(launch, memory) if store.where != fault.operation.where)
    elif fault.problem == Problem.PAST_END:
        yield from _upload_of_another_type(memory, launch)
    elif fault.problem == Problem.INVALID_POINTER and access.table:
        yield from (*_lifetime(access.table.memory, launch), *_history(access.table.memory, launch))
    if isinstance(access, evidence.UnsetUploadUse):
        yield _unset_origin(access.upload.origin)
    if not fault.operation.is_in_library:
        yield from (_launch(launch), *_flat_axes(launch, fault.derivation))


def _flat_axes(launch: Launched, derivation: Derivation | None) -> Iterator[Label]:
    """An index that uses all three is meant for any shape."""
    used = [axis for axis in "xyz" if derivation and f"threadIdx.{axis}" in derivation.inputs]
    for axis, blocks, threads in zip("xyz", launch.grid, launch.block, strict=True):
        if axis in used and len(used) < 3 and blocks * threads == 1 < launch.thread_count:
            yield Label(launch.where, f"the index uses {axis}, but there is only 1 thread along {axis}", "launch")


def _derivation(derivation: Derivation, whose: str) -> Iterator[Label]:
    lines: dict[Location | None, list[str]] = {}
    stepped = {calculation.name for calculation in derivation.calculations if calculation.changes}
    names = [calculation.name for calculation in derivation.calculations]
    for calculation in sorted(derivation.calculations, key=lambda one: (names.index(one.name), one.changes)):
        lines.setdefault(calculation.where, []).append(_calculation(calculation, calculation.name in stepped))
    for test in derivation.tests:
        lines.setdefault(test.where, []).append(_comparison(test))
    tested = {test.where for test in derivation.tests}
    for where, parts in lines.items():
        yield Label(where, whose + "; ".join(dict.fromkeys(parts)), "test" if where in tested else "calculation")


def _calculation(one: Calculation, is_stepped: bool) -> str:
    """`is_stepped` if the thread went on to work the same variable out from its own last value."""
    sides = " = ".join(dict.fromkeys(filter(None, [one.working, one.value])))
    if not sides:
        return f"`{one.name}` gets its value here"
    if "`" in one.working and "`" not in one.value and one.role == "variable":
        return f"`{one.name}` {f'= {one.value}, which ' if one.value else ''}comes from {one.working}"
    if one.changes:
        last = f" (the last is {one.working})" if one.working else ""
        return f"`{one.name}` is {one.value} after {count(one.changes, 'step')}{last}"
    lead = {"argument": "passes ", "index": "the index "}.get(one.role, "")
    return f"{lead}`{one.name}` {'starts at' if is_stepped else '='} {sides}"


def _comparison(test: Comparison) -> str:
    left, right = (f"{side:,}" if isinstance(side, int) else f"{side:.7g}" for side in (test.left, test.right))
    numbers = f"{left} {test.operator} {right}, which is " if test.operator else ""
    return f"`{test.text}` is {numbers}{'true' if test.holds else 'false'}"


def _launch(launch: Launched) -> Label:
    if launch.is_library_kernel:
        return Label(launch.where, f"{launch.kernel} is called here", "launch")
    given = [text for argument in launch.arguments if (text := _argument(argument, launch))][:_MOST_ARGUMENTS]
    shared = f", and {count(launch.shared_bytes, 'byte')} of dynamic shared memory" if launch.shared_bytes else ""
    size = f"{_extents(launch.grid, 'block')} of {_extents(launch.block, 'thread')}{shared}"
    return Label(launch.where, f"launches {size}" + (f", with {', '.join(given)}" if given else ""), "launch")


def _extents(sizes: Sequence[int], noun: str) -> str:
    used = sizes[: 3 if sizes[2] > 1 else 2 if sizes[1] > 1 else 1]
    return f"{' x '.join(f'{size:,}' for size in used)} {noun}s" if len(used) > 1 else count(used[0], noun)


def _argument(argument: Argument, launch: Launched) -> str:
    """A pointer to the start of device memory goes without saying."""
    if not (target := argument.target):
        return "" if argument.integer is None else f"`{argument.name}` = {argument.integer:,}"
    if not target.buffer:
        return f"`{argument.name}` = {wording.say_phrase('pointer', target)}"
    sign, start = "+" if target.offset > 0 else "-", wording.name_of(target.buffer, launch.where)
    return f"`{argument.name}` = {start} {sign} {count(abs(target.offset), 'byte')}" if target.offset else ""


def _guards(launch: Launched) -> Iterator[Label]:
    for guard in launch.guards + launch.fixed_guards:
        axes = " and ".join(axis for bit, axis in enumerate("xyz") if guard.axes >> bit & 1)
        tested = f"at this test, the index along {axes} ran from {guard.lowest:,} to {guard.highest:,}"
        yield Label(guard.where, tested, "test")


def _lifetime(memory: Memory, moment: Event) -> Iterator[Label]:
    """Its allocation or declaration, and its end if that came before the moment."""
    own = memory.buffer.name if memory.buffer else memory.name
    is_declared = memory.is_variable or memory.origin in ("module", None)
    if memory.origin != "argument" and (memory.size or memory.origin):
        side = " in host memory" if memory.block and memory.origin != "symbol" else ""
        size = f", with {count(memory.size, 'byte')}"
        if memory.buffer and memory.buffer.pitch:
            size = f", with {count(memory.rows, 'row')} of {count(memory.buffer.width, 'byte')}"
        alias = f"; the kernel calls it `{memory.name}`" if memory.name and own != memory.name else ""
        made = f"{quoted(own, 'the memory')} is {'declared' if is_declared else 'allocated'} here{side}{size}{alias}"
        yield Label(memory.declared, made, "allocation")
    if memory.block or (memory.free and any(event is memory.free for event in memory.until(moment))):
        how = ", as its last reference goes" if memory.end_reason == "collected" else ""
        ends = "moves its elements here, and frees their old memory" if memory.end_reason == "moved" else ""
        name = quoted(own, "the vector" if ends else "it")
        if own and memory.free and memory.free.pointer not in (None, own) and "::" not in memory.free.call:
            name = f"the memory that was allocated as {name}"
        yield Label(memory.ended_at, f"{name} {ends or f'is freed here{how}'}", "free")


def _target(target: events.Target) -> Iterator[Label]:
    if (block := target.block) and block.kind in ("malloc", "new", "new[]"):
        yield Label(block.where, f"{quoted(block.name, 'it')} is allocated here, in host memory", "allocation")
    elif block and block.name and block.kind != "symbol":
        yield Label(block.where, f"`{block.name}` is declared here, and lies in host memory", "allocation")
    elif (buffer := target.buffer) and not buffer.is_host_accessible:
        made = "declared" if buffer.owner == "module" else "allocated"
        yield Label(buffer.where, f"{quoted(buffer.name, 'it')} is {made} here, in device memory", "allocation")


def _unset_origin(origin: events.UnsetOrigin) -> Label:
    made = "declared here with no value" if origin.is_variable else "allocated here, which does not clear it"
    return Label(origin.where, f"{quoted(origin.name, 'the memory')} is {made}", "allocation")


def _history(memory: Memory, moment: Event) -> Iterator[Label]:
    """What was put into it before the moment, and the first that came too late."""
    before = memory.until(moment)
    latest = {event.where: event for event in before if _filling(event, memory)}
    for event in list(latest.values())[-_MOST_EVENTS:]:
        is_same_call = event.where == moment.where and type(event) is type(moment)
        yield Label(event.where, ("on an earlier pass, " if is_same_call else "") + _filling(event, memory), "earlier")
        if isinstance(event, Launched) and not (event.is_library_kernel or is_same_call):
            yield from (_launch(event), *_stores(event, memory), *_guards(event))
    later = (event for event in memory.history[len(before) + 1 :] if event.where != moment.where)
    if too_late := next((event for event in later if _filling(event, memory) and event.where not in latest), None):
        yield Label(too_late.where, f"only afterwards, {_filling(too_late, memory)}", "later")


def _upload_of_another_type(memory: Memory, launch: Launched) -> Iterator[Label]:
    copies = [event for event in memory.until(launch) if isinstance(event, Copied) and event.destination]
    for copy in copies[-1:]:
        if copy.host and copy.destination and copy.host.type.size not in (0, memory.element.size) and not copy.refused:
            sent = wording.elements(
                copy.destination.width * copy.destination.rows // copy.host.type.size, copy.host.type
            )
            yield Label(copy.where, f"the host sends {sent}, from {wording.name_of(copy.host)}", "earlier")


def _filling(event: Event, memory: Memory) -> str:
    name = quoted((memory.buffer and memory.buffer.name) or memory.name, "it")
    if isinstance(event, events.FilledNothing):
        return f"this memset is given a size of 0, and leaves {name} as it was"
    if isinstance(event, Launched):
        end = next((use.write_end for use in event.uses if use.buffer == memory.buffer), 0)
        unit = memory.element.size
        last = f"{'element' if unit > 1 else 'byte'} {(end - 1) // unit:,}"
        return f"{event.kernel} writes to {name}, as far as {last}" if end else ""
    if not (isinstance(event, Copied) and (span := event.destination) and span.target.buffer == memory.buffer):
        return ""
    actor = "this copy" if event.host or event.source else "this memset"
    if event.refused:
        return f"{actor} is refused, and leaves {name} as it was"
    if span.rows > 1:
        return f"{actor} fills {span.rows:,} rows of {span.width:,} bytes in {name}"
    covered = wording.labelled("byte", range(span.target.offset, span.target.offset + span.width))
    return f"{actor} fills {covered} of the {memory.size:,} in {name}"


def _stores(launch: Launched, memory: Memory) -> Iterable[Label]:
    pointers = (one for one in launch.arguments if one.target and memory.buffer and one.target.buffer == memory.buffer)
    names = {one.name for one in pointers} or {memory.name or ""}
    stores = {store.where: store.name for store in launch.stores if store.name in names}
    return [Label(where, f"`{name}` is written here", "store") for where, name in stores.items()][:_MOST_STORES]


def _of_reinterpretation(memory: Memory) -> Iterator[Label]:
    launch = next((event for event in memory.history if isinstance(event, Launched)), None)
    if launch and not launch.is_library_kernel:
        yield Label(launch.defined_at, f"the kernel has {memory.element.name} elements in `{memory.name}`", "kernel")
        yield from (label for label in _history(memory, launch) if label.role == "earlier")


def _of_unread(unread: evidence.LeakedOrUnread, launch: Launched) -> Iterator[Label]:
    written = [wording.name_of(memory.buffer or memory, launch.where) for memory in unread.memories]
    yield Label(launch.where, f"{launch.kernel} writes to {wording.listed(written)}", "launch")
    for copy in list({copy.where: copy for copy in unread.copies}.values())[-_MOST_EVENTS:]:
        if (span := copy.source or copy.destination) and span.target.buffer:
            name = wording.name_of(span.target.buffer, copy.where)
            fetches = f"fetches {count(span.extent, 'byte')} of {name}, which no kernel had written"
            yield Label(
                copy.where, "this copy " + (fetches if copy.source else f"goes to the device, into {name}"), "copy"
            )


def _of_conflict(conflict: evidence.StreamConflict) -> Iterator[Label]:
    earlier, later = conflict.race.earlier, conflict.race.later
    if not conflict.memory.name:
        yield from (label for label in _lifetime(conflict.memory, conflict.race) if label.role == "allocation")
    between = {step.where: step for step in conflict.race.history if earlier.number < step.number < later.number}
    steps = [step for step in between.values() if step.what in ("record", "wait")][-_MOST_EVENTS:]
    awaited = {step.name for step in steps if step.what == "wait"} - {""}
    records = {step.name: step for step in conflict.race.history if step.what == "record" and step.name in awaited}
    for step in (*records.values(), *steps):
        name, stream = quoted(step.name, "an event"), wording.stream(step.stream)
        if step.what == "record":
            yield Label(step.where, f"{name} is recorded on {stream}", "record")
        elif step.where not in (earlier.where, later.where):
            what = f" for {name}" if step.stream else ""
            yield Label(step.where, f"{stream} waits here{what}, but that does not put the two in order", "wait")
