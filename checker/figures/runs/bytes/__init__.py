"""The same bytes, divided in two ways: by whoever wrote them, and by whoever reads them."""

from checker.diagnosis import sizes as guesses
from checker.diagnosis.findings import Finding
from checker.emulator.events import ArgumentsPassed, Copied, Launched
from checker.emulator.runtime.abi import Problem
from checker.figures.picture import Picture
from checker.figures.runs import facts
from checker.figures.runs.bytes import arguments, element_types, sizes
from checker.worker.run import Run

_MOST_LAUNCHES = 4


def draw(run: Run, finding: Finding | None) -> Picture | None:
    events = facts.until(run, finding)
    if finding is None:
        ends = [at + 1 for at, event in enumerate(events) if isinstance(event, Launched)]
        pictures = (element_types.draw(events[:end], wants_mismatch=False) for end in ends[::-1][:_MOST_LAUNCHES])
        return next(filter(None, pictures), None)
    event, fault, buffer = finding.event, finding.fault, facts.buffer_of(finding)
    if isinstance(event, ArgumentsPassed):
        return arguments.draw(event)
    if finding.kind == "dtype-mismatch":
        return element_types.of_reading(event)
    if isinstance(event, Copied) and finding.kind == "copy-overrun":
        span = next((it for it in (event.source, event.destination) if it and it.target.buffer == buffer), None)
        is_short = span and span.target.offset == 0 and ".table" not in finding.cause
        return sizes.draw_short_copy(event, span) if span and is_short else None
    if isinstance(event, Launched) and fault and buffer:
        view = facts.view(event, buffer)
        if fault.problem == Problem.MISALIGNED:
            return sizes.draw_misaligned(fault, view.name)
        is_miscounted = finding.cause in ("overrun.units", "overrun.narrow-type") or (
            view.element.target and buffer.size in guesses.given(event)
        )
        if fault.problem == Problem.PAST_END and is_miscounted and fault.high < buffer.size * view.element.size:
            needed = fault.high + fault.operation.size
            return sizes.draw_too_small(view.name, buffer.size, needed, view.element, "the kernel")
    return None
