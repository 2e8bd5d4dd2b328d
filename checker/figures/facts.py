"""What the pictures need to know about a run, and the words that they put it in."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from checker.diagnosis import wording
from checker.diagnosis.findings import Finding
from checker.diagnosis.ledger import Ledger
from checker.emulator.datatypes import DataType
from checker.emulator.events import Argument, Array, Buffer, Copied, Event, Fault, Freed, HostFaulted, Launched, Target
from checker.emulator.runtime.abi import Action, Space
from checker.source.texts import Location
from checker.worker.run import Run

_LONGEST_NAME = 26


def quoted(name: str | None, otherwise: str = "") -> str:
    """A name from the student's code, cut to a length that leaves room for the words around it."""
    if name and len(name) > _LONGEST_NAME:
        name = name[: _LONGEST_NAME - 1] + "…"
    return wording.quoted(name, otherwise)


def name_of(buffer: Buffer) -> str:
    return quoted(buffer.name, f"the buffer of line {buffer.where.line}" if buffer.where else "the buffer")


def line_of(where: Location | None) -> str:
    return f"line {where.line}" if where else "the exercise"


def size_of(size: int, element: DataType | None) -> str:
    """Such as: 20 ints (80 bytes)."""
    in_bytes = wording.count(size, "byte")
    if element is None or element.size < 2 or size % element.size:
        return in_bytes
    return f"{wording.elements(size // element.size, element)} ({in_bytes})"


def span_of(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def labelled(noun: str, low: int, high: int) -> str:
    return f"{noun}{'' if low == high else 's'} {span_of(low, high)}"


def number(value: object, digits: int = 5) -> str:
    return f"{value:.{digits}g}" if isinstance(value, float | complex | np.inexact) else str(value)


def verb_of(action: Action) -> str:
    return {Action.READ: "read", Action.WRITE: "wrote", Action.ATOMIC: "updated"}.get(action, "used")


def participle(verb: str) -> str:
    return "written" if verb == "wrote" else verb


def table_length(table: Argument) -> int:
    """How many pointers there is room for. Only the first of them are recorded as entries."""
    return max(table.target.buffer.size - table.target.offset, 0) // 8 if table.target and table.target.buffer else 0


def until(run: Run, finding: Finding | None) -> list[Event]:
    """The events up to and including the finding's own."""
    last = next((at for at, event in enumerate(run.events) if finding and event is finding.event), len(run.events))
    return run.events[: last + 1]


def ledger_of(events: list[Event]) -> Ledger:
    ledger = Ledger()
    for event in events:
        ledger.update(event)
    return ledger


def target_of(finding: Finding | None) -> Target | None:
    """The address that a finding is about."""
    if finding and finding.fault:
        return finding.fault.target
    event = finding.event if finding else None
    if isinstance(event, Freed | HostFaulted):
        return event.target
    if not isinstance(event, Copied):
        return None
    spans = [span for span in (event.source, event.destination) if span]
    for span in spans:
        buffer = span.target.buffer
        if not buffer or span.target.kind != "device" or not 0 <= span.target.offset <= buffer.size - span.extent:
            return span.target
    return spans[0].target


def buffer_of(finding: Finding | None) -> Buffer | None:
    target = target_of(finding)
    return target.buffer if target else None


def launches(run: Run, finding: Finding | None) -> list[Launched]:
    """The launches that a picture might be about, the likeliest first."""
    if finding is None:
        return run.of(Launched)[::-1]
    if isinstance(finding.event, Launched):
        return [finding.event]
    buffer = buffer_of(finding)
    earlier = (event for event in reversed(until(run, finding)) if isinstance(event, Launched))
    return [launch for launch in earlier if any(use.buffer == buffer and use.write_end for use in launch.uses)]


def subject(launch: Launched, finding: Finding | None) -> Buffer | None:
    """The finding's buffer, or else the launch's output."""
    if finding and (finding.fault or finding.event is not launch):
        return buffer_of(finding)
    uses = [use for use in launch.uses if use.buffer.space == Space.GLOBAL]
    if uses:
        return max(uses, key=lambda use: (use.write_end > 0, use.buffer.size)).buffer
    pointers = [it for it in launch.arguments if it.target and it.target.buffer]
    writable = [it for it in pointers if not it.type.name.startswith("const")] or pointers
    return writable[0].target.buffer if writable and writable[0].target else None


@dataclass(frozen=True)
class View:
    """A buffer as a kernel sees it."""

    name: str
    element: DataType


def view(launch: Launched, buffer: Buffer) -> View:
    for argument in launch.arguments + launch.variables:
        element = argument.type.target
        if element and element.size and argument.target and argument.target.buffer == buffer:
            return View(quoted(argument.name), element.element or element)
        for row, entry in enumerate(argument.entries):
            if entry.buffer == buffer and element and element.target and element.target.size:
                return View(f"{quoted(argument.name)[:-1]}[{row}]`", element.target)
    declared = buffer.type and (buffer.type.element or buffer.type)
    return View(name_of(buffer), declared if declared and declared.size else wording.BYTE)


def accesses(launch: Launched, buffers: Collection[Buffer], fault: Fault | None = None) -> Array | None:
    """The recorded accesses to these buffers: those of the fault's sort, or else the writes if there are any."""
    if launch.accesses is None:
        return None
    found: Array = launch.accesses[np.isin(launch.accesses["buffer"], [buffer.number for buffer in buffers])]
    writes = fault.operation.action != Action.READ if fault else found["writes"].any()
    chosen: Array = found[found["writes"] == writes]
    return chosen


def sampling_note(launch: Launched) -> str:
    if launch.access_stride == 1:
        return ""
    return f"This launch is large, so the picture rests on a random 1 in {launch.access_stride:,} of its accesses."


def elide(count: int, most: int, keep: Collection[int] = ()) -> Iterator[int | range]:
    """Up to about `most` of the numbers below `count`, with a range for each stretch that is left out."""
    wanted = dict.fromkeys([0, count - 1, *(at for at in keep if 0 <= at < count), *range(min(count, most))])
    following = 0
    for at in range(count) if count <= most + 1 else sorted(list(wanted)[:most]):
        if at > following:
            yield following if at == following + 1 else range(following, at)
        yield at
        following = at + 1
