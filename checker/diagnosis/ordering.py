"""Work on two streams, or on a stream and the host, that nothing puts in order."""

from collections.abc import Iterator

from checker.diagnosis.evidence import Unordered
from checker.diagnosis.findings import Finding
from checker.diagnosis.ledger import Ledger
from checker.emulator.events import Clashed, Timed


def clashed(clash: Clashed, ledger: Ledger) -> Iterator[Finding]:
    earlier, later = clash.earlier, clash.later
    between = (step for step in clash.history if earlier.number < step.number < later.number)
    record = next((step for step in between if step.what == "record" and step.lane == earlier.lane), None)
    if not (earlier.lane and later.lane):
        variant = "host"
    elif record:
        variant = "event-not-awaited"
    else:
        # Any other stream would have taken turns with the default one.
        variant = "non-blocking" if 0 in (earlier.lane.number, later.lane.number) else "no-event"
    yield Finding(f"unordered.{variant}", later.where, Unordered(clash, ledger.memory(clash.buffer), record))


def not_ready(ledger: Ledger) -> Iterator[tuple[Timed, Finding]]:
    """A program that asks again until the answer is ready has handled the error."""
    waiting: dict[object, Timed] = {}
    for timed in (event for event in ledger.calls if isinstance(event, Timed)):
        if timed.is_ready:
            waiting.pop(timed.where, None)
        else:
            waiting.setdefault(timed.where, timed)
    return ((timed, Finding("not-ready", timed.where, timed)) for timed in waiting.values())
