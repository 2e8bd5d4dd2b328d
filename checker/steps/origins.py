"""Says what last wrote some bytes of device memory, and what went into them."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from checker.diagnosis import wording
from checker.emulator.compiler.trace_points import COPIED, TraceOp
from checker.emulator.events import Copied, Launched, Span
from checker.emulator.recording.records import Watch
from checker.emulator.runtime.abi import Space
from checker.judging.comparing import Element
from checker.source.texts import Location
from checker.steps import values
from checker.steps.recording import Launch, Recording, TraceRecord, Variables

_MOST_LISTED = 8
_MOST_HOPS = 3
_WRITES = (TraceOp.WRITE, TraceOp.ATOMIC)


class Origin(NamedTuple):
    text: str
    watch: Watch | None = None
    event: object = None  # the copy or the launch that wrote it, or else the copy that fetched it


def trace(recording: Recording, element: Element, copy: int | None, watch: Watch) -> Origin | None:
    """`copy` is the number of the one that fetched the bytes."""
    events, layout = recording.run.events, recording.layouts[watch.buffer]
    fetch = None if copy is None else recording.run.of(Copied)[copy]
    end = next((position for position, event in enumerate(events) if event is fetch), len(events))
    names = [launch.names[watch.buffer] for launch in recording.launches if watch.buffer in launch.names]
    name = names[-1] if names and (layout.buffer.owner == "argument" or not layout.buffer.name) else layout.name
    here, cell = fetch.where if fetch else None, f"`{layout.label(name, watch.low)}`"
    came = f"`{element.name}` {'was copied from' if fetch else 'is'} {cell}"
    launches = 0
    for event in reversed(events[:end]):
        if isinstance(event, Launched) and (launch := recording.launch_of(event)):
            if any(fault.neighbour == layout.buffer for fault in event.faults):
                return None  # A stray store may have landed there, which a finding says.
            if launch.trace.hit:
                return Origin(_written(recording, launch, element, watch, here), watch, event)
            launches += 1
        elif isinstance(event, Copied) and not event.refused and _covers(event.destination, watch):
            later = f" No thread wrote it{' after that' if event.where else ''}." if launches else ""
            return Origin(f"{came}, which {_copied(recording, event, here)}.{later}", watch, event)
    if layout.buffer.is_host_accessible or layout.buffer.owner == "module":
        return Origin(f"{came}, which no thread and no copy wrote.", watch, fetch)
    ran = {0: "No kernel ran before the copy", 1: "No thread of the launch stored there"}
    why = ran.get(launches, "No thread of any launch stored there")
    return Origin(f"{came}, which nothing ever wrote. {why}, so it holds whatever was in that memory.", watch, fetch)


def _covers(span: Span | None, watch: Watch) -> bool:
    if not (span and span.target.buffer and span.target.buffer.number == watch.buffer):
        return False
    offset = watch.low - span.target.offset
    return 0 <= offset < span.extent and offset % (span.pitch or span.width) < span.width


def _copied(recording: Recording, copy: Copied, here: Location | None) -> str:
    if not copy.where:
        return "still held its value from before your code ran"
    place = wording.line(copy.where, here)
    if copy.host:
        return f"was last written by the copy from {wording.quoted(copy.host.name, 'the host')} {place}"
    if copy.source and copy.source.target.buffer:
        return f"was last written by the copy from `{recording.layouts[copy.source.target.buffer.number].name}` {place}"
    return f"was last written by the memset {place}"


def _listed(items: Sequence[str]) -> str:
    shown = list(items[:_MOST_LISTED])
    if len(items) > _MOST_LISTED:
        shown.append(f"{len(items) - _MOST_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _written(recording: Recording, launch: Launch, element: Element, watch: Watch, here: Location | None) -> str:
    hit, event = launch.trace.hit, launch.event
    assert hit
    which = f" (launch {launch.number} of {len(recording.launches)})" if len(recording.launches) > 1 else ""
    if not (event.where or hit.where):
        return f"`{element.name}` was worked out by the check, from what your code had left on the device."
    if event.is_library_kernel or not hit.where:
        return (
            f"`{element.name}` was written by a ready-made kernel, launched {wording.line(event.where, here)}{which}."
        )
    start = (
        f"`{element.name}` was written {wording.line(hit.where, here)} by {launch.who(hit.block, hit.thread)} "
        f"of `{event.kernel}`{which}"
    )
    end = f" That was the last of this launch's {hit.writes:,} writes to it." if hit.writes > 1 else ""
    if hit.where.text:
        end += f" The line is `{hit.where.text}`"
    if hit.block not in launch.blocks or launch.is_cut(hit.block):
        return f"{start}.{end}"
    records, request = launch.records(hit.block), recording.run.job.steps if recording.run.job else None
    position = _last_write(records, len(records), *watch)
    assert position is not None
    reads = _sources(records, position)
    sentences = [
        f"{start}{_variables(recording, launch, records, position)}{_from(recording, launch, records, reads)}.",
        _left(recording, launch, records[position], element, watch),
    ]
    shared = [read for read in reads if _is_shared(recording, records[read])]
    for read in shared if len(shared) <= _MOST_HOPS and not (request and request.thread is not None) else ():
        record = records[read]
        if (
            write := _last_write(records, read, record.buffer, record.offset, record.offset + len(record.raw))
        ) is not None:
            writer = launch.who(hit.block, records[write].thread).rpartition("thread ")[2]
            label = recording.accessed(launch, record)[0]
            sentences.append(
                f"`{label}` was written {wording.line(records[write].where, hit.where)} "
                f"by thread {writer}{_from(recording, launch, records, _sources(records, write))}."
            )
    return " ".join(sentences) + end


def _left(recording: Recording, launch: Launch, write: TraceRecord, element: Element, watch: Watch) -> str:
    write = next(piece for piece in recording.pieces(write) if piece.overlaps(*watch))
    (label, value), dtype = recording.accessed(launch, write), element.array.dtype
    left = f"It left {value or 'an unset value'} in `{label}`"
    if (write.offset, len(write.raw)) != (watch.low, watch.high - watch.low):
        written, read = wording.count(len(write.raw), "byte"), wording.count(watch.high - watch.low, "byte")
        return f"{left}. That takes {written}, but each element of the host's array takes {read}."
    if write.point.form and (write.point.form == "float") != (dtype.kind == "f") and dtype.itemsize == len(write.raw):
        return f"{left}, but the host has those bytes as {dtype}."
    return f"{left}, where {element.expected} was expected."


def _is_shared(recording: Recording, record: TraceRecord) -> bool:
    return record.buffer > 0 and recording.layouts[record.buffer].buffer.space == Space.SHARED


def _last_write(records: Sequence[TraceRecord], end: int, buffer: int, low: int, high: int) -> int | None:
    writes = (at for at in reversed(range(end)) if records[at].overlaps(buffer, low, high))
    return next((at for at in writes if records[at].point.op in _WRITES), None)


def _variables(recording: Recording, launch: Launch, records: Sequence[TraceRecord], position: int) -> str:
    variables = Variables(recording, launch)
    for record in records[:position]:
        if record.thread == records[position].thread:
            variables.follow(record)
    texts = ((local, variables.texts.get(local.number)) for local in variables.visible)
    told = [
        f"`{local.name}` = {text}"
        for local, text in sorted(texts, key=lambda pair: pair[0].is_parameter)
        if text and not (local.is_parameter and text.startswith("&") and text.endswith("[0]"))
    ]
    return f", with {_listed(told)}" if told else ""


def _sources(records: Sequence[TraceRecord], position: int) -> list[int]:
    """The reads, and the results of barriers and warp calls, that went into a write, through the thread's variables."""
    latest: dict[object, int] = {}
    parents: dict[int, list[int]] = {}
    copied: deque[int] = deque()
    for at, record in enumerate(records[: position + 1]):
        if record.thread == records[position].thread and record.point.op != TraceOp.BEFORE:
            point = record.point
            # One side of a `?:` counts only if it ran since this place was last passed.
            taken = [key for key in point.maybe if latest.get(key, -1) > latest.get(id(point), -1)]
            parents[at] = [latest[key] for key in (*point.sources, *taken) if key in latest]
            # A copy reads all its pieces, and then writes them in the same order.
            if point.key == COPIED:
                copied.append(at)
            elif COPIED in point.sources:
                parents[at] = [copied.popleft()] if copied else []
            else:
                copied.clear()
            own = [(record.buffer, offset) for offset in range(record.offset, record.offset + len(record.raw))]
            if record.buffer < 0 and point.op == TraceOp.READ:
                parents[at] += {latest[byte] for byte in own if byte in latest}
            latest |= dict.fromkeys(
                [point.key, id(point), *(own if record.buffer < 0 and point.op in _WRITES else ())], at
            )
    seen, pending = {position}, [position]
    while pending:
        fresh = set(parents[pending.pop()]) - seen
        seen |= fresh
        pending += fresh
    shown = (TraceOp.READ, TraceOp.ATOMIC, TraceOp.WARP_CALL, TraceOp.BARRIER)
    return sorted(at for at in seen if records[at].point.op in shown and records[at].buffer >= 0)


def _from(recording: Recording, launch: Launch, records: Sequence[TraceRecord], sources: Sequence[int]) -> str:
    told = []
    for record in (piece for at in sources for piece in recording.pieces(records[at])):
        if record.point.op in (TraceOp.WARP_CALL, TraceOp.BARRIER):
            told.append(f"what other threads gave it {wording.line(record.where, record.where)}")
            continue
        label, value = recording.accessed(launch, record)
        if record.point.op == TraceOp.ATOMIC:
            told.append(f"the earlier value of `{label}`")
        else:
            told.append(f"`{label}`" + {values.UNSET: " (unset)", values.UNKNOWN: ""}.get(value, f" = {value}"))
    return f", from {_listed(list(dict.fromkeys(told)))}" if told else ""
