"""The calls of a run in order, with a failed launch and the later call that reports it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from checker.diagnosis import wording
from checker.diagnosis.evidence import Access, CallHistory
from checker.emulator.events import Allocated, Copied, Freed, Launched, Printed, Synchronized
from checker.emulator.runtime.abi import Abort
from checker.figures import looks, words
from checker.figures.picture import Picture
from checker.figures.scales import elide
from checker.figures.sheet import LEFT, RIGHT, Sheet
from checker.source.texts import Location

_RESULT_X, _DEVICE_X = 252, 360  # where each column starts
_ROW_HEIGHT, _MOST_CALLS = 26, 10
_CAUSES = {
    Abort.ILLEGAL_ADDRESS: "illegal access",
    Abort.MISALIGNED: "misaligned",
    Abort.ASSERT: "failed assert",
    Abort.FAILURE: "launch failure",
    Abort.STOPPED: "still running",
}


@dataclass(frozen=True)
class Call:
    where: Location | None
    name: str
    role: Literal["plain", "launch", "faulty", "fails"] = "plain"
    note: str = ""


def scene_of(evidence: object) -> list[Call] | None:
    calls = evidence.calls if isinstance(evidence, Access) else evidence
    return list(_calls(calls)) if isinstance(calls, CallHistory) else None


def _calls(calls: CallHistory) -> Iterator[Call]:
    """One call of the student's can make several events, as a launch with `In` and `Out` does."""
    previous = None
    for event in calls.events:
        call = None
        if isinstance(event, Launched):
            call = Call(event.where, event.kernel, "launch")
            call = replace(call, role="faulty", note=_CAUSES[event.abort]) if event is calls.aborted else call
        elif isinstance(event, Synchronized):
            call = Call(event.where, event.call, "fails" if event.error else "plain", event.error or "")
        elif isinstance(event, Copied) and (side := event.source or event.destination):
            if not (side.target.buffer and side.target.buffer.owner == "argument"):
                call = Call(event.where, event.call, note="is refused" if event.refused else "")
        elif isinstance(event, Allocated) and event.buffer.owner in ("pycuda", "raw"):
            call = Call(event.where, "an allocation")
        elif isinstance(event, Freed) and event.how == "call":
            call = Call(event.where, "a free", note="" if event.released else "is refused")
        elif isinstance(event, Printed):
            call = Call(event.where, "printf", note="printf's output")
        # A further, uneventful step of the same line is left out, such as the copy after the allocation in `to_device`.
        is_same_line = call and previous and previous.where == call.where and previous.name != call.name
        # So is one of a check's own, which has no line.
        if call and not ((is_same_line or not call.where) and call.role == "plain" and not call.note):
            previous = call
            yield call


def draw(calls: list[Call]) -> Picture:
    faulty = next((number for number, call in enumerate(calls) if call.role == "faulty"), None)
    failures = [number for number, call in enumerate(calls) if call.role == "fails"]
    is_hung = faulty is not None and calls[faulty].note == _CAUSES[Abort.STOPPED]
    story = (
        "No launch failed."
        if faulty is None
        else ("" if is_hung else "No later call waited, so nothing reported the error.")
    )
    if faulty is not None and failures:
        reporter = calls[failures[0]]
        story = f"The launch is on {words.line_of(calls[faulty].where)}, and its error surfaces on "
        story += f'{words.line_of(reporter.where)}, where {reporter.name} reports "{reporter.note}".'
    sheet = Sheet("The host's calls, beside the device's state", story)
    for x, heading in ((LEFT, "Line"), (_RESULT_X, "The host sees"), (_DEVICE_X, "On the device")):
        sheet.text(x, sheet.y + 4, heading, looks.BOLD)
    sheet.y += 16
    keep = [] if faulty is None else [faulty, *failures[:3], faulty - 1, faulty + 1, faulty - 2]
    failed_at = None
    for row in elide(len(calls), _MOST_CALLS, keep):
        sheet.line([(LEFT, sheet.y), (_DEVICE_X - 24, sheet.y)], looks.DIVIDER)
        if isinstance(row, range):
            sheet.omission(LEFT + 8, sheet.y + _ROW_HEIGHT / 2, f"{len(row):,} more calls")
        else:
            _draw_call(sheet, calls[row], row in failures[:1], failed_at is not None)
        sheet.y += _ROW_HEIGHT
        failed_at = sheet.y if row == faulty else failed_at
    if failed_at and failed_at < sheet.y:
        label = "never finishes" if is_hung else "the error stays"
        sheet.labelled_box(_DEVICE_X, failed_at, RIGHT - _DEVICE_X, sheet.y - failed_at - 2, looks.WRONG, label)
    told = f"{wording.count(len(failures), 'call')} reported an error."
    return sheet.finish("timeline", "Time runs down the page. A launch returns before its kernel has run.", told)


def _draw_call(sheet: Sheet, call: Call, is_reporter: bool, is_late: bool) -> None:
    y = sheet.y + _ROW_HEIGHT / 2
    sheet.text(LEFT, y, words.code_of(call.where) or call.name, looks.SMALL_CODE, room=_RESULT_X - LEFT - 8)
    if call.role == "fails":
        end = sheet.text(_RESULT_X, y, "✗ the error" if is_reporter else "✗ the same", looks.BOLD, looks.RED)
        sheet.arrow([(_DEVICE_X, y), (end + 6, y)], looks.RED, 2 if is_reporter else 1)
    elif call.role == "plain":
        sheet.text(_RESULT_X, y, call.note or ("✓ no error yet" if is_late else "✓ success"), colour=looks.MUTED)
    else:
        end = sheet.text(_RESULT_X, y, "✓ queued", colour=looks.MUTED)
        sheet.arrow([(end + 6, y), (_DEVICE_X - 1, y)], looks.BLUE)
        look, label = (looks.ALERT, f"✗ {call.note}") if call.role == "faulty" else (looks.HELD, f"`{call.name}` runs")
        if not is_late:
            sheet.labelled_box(_DEVICE_X, sheet.y + 2, RIGHT - _DEVICE_X, _ROW_HEIGHT - 4, look, label)
