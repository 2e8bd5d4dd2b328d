"""Work on two streams, or on a stream and the host, that nothing puts in order."""

from collections.abc import Iterator

from checker.diagnosis.evidence import StreamConflict
from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.events import ClockReadEarly, ElapsedTimeQueried, StreamOp, StreamRace


def stream_race(race: StreamRace, state: RunState) -> Iterator[Finding]:
    earlier, later = race.earlier, race.later
    between = [step for step in race.history if earlier.number < step.number < later.number]
    record = next((step for step in between if step.what == "record" and step.stream == earlier.stream), None)
    if not (earlier.stream and later.stream):
        variant = "stream-ordered-free" if later.what == "free" else "host"
    elif earlier.what == "upload":
        variant = "upload"
    elif record:
        variant = "event-not-awaited"
    elif any(step.what == "wait" and step.stream == later.stream and _is_for_these(step, race) for step in between):
        variant = "misplaced-record"
    else:
        # Any other stream would have taken turns with the default one.
        variant = "non-blocking" if 0 in (earlier.stream.number, later.stream.number) else "no-event"
    yield Finding(f"unordered.{variant}", later.where, StreamConflict(race, state.memory(race.buffer), record))


def _is_for_these(wait: StreamOp, race: StreamRace) -> bool:
    """An event from a third stream may have a purpose of its own."""
    records = (step for step in race.history if (step.what, step.name) == ("record", wait.name))
    return all(record.stream in (race.earlier.stream, race.later.stream) for record in records)


def not_ready(state: RunState) -> Iterator[tuple[ElapsedTimeQueried, Finding]]:
    """A program that asks again until the answer is ready has handled the error."""
    waiting: dict[object, ElapsedTimeQueried] = {}
    for timed in (event for event in state.calls if isinstance(event, ElapsedTimeQueried)):
        if timed.is_ready:
            waiting.pop(timed.where, None)
        else:
            waiting.setdefault(timed.where, timed)
    return ((timed, Finding("not-ready", timed.where, timed)) for timed in waiting.values())


def early_clock(read: ClockReadEarly, state: RunState) -> Iterator[Finding]:
    yield Finding("early-clock", read.where, read)
