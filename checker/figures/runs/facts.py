"""What several pictures need to know about a run: which events, buffer and accesses a finding is about."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from checker.diagnosis import evidence
from checker.diagnosis.findings import Finding
from checker.diagnosis.ledger import Ledger
from checker.emulator.datatypes import DataType
from checker.emulator.events import Argument, Array, Buffer, Copied, Event, Fault, Freed, HostFaulted, Launched, Target
from checker.emulator.runtime.abi import Action, Space
from checker.figures import words
from checker.worker.run import Run

POINTER_BYTES = 8


def table_length(table: Argument) -> int:
    """How many pointers there is room for. Only the first of them are recorded as entries."""
    if not (table.target and table.target.buffer):
        return 0
    return max(table.target.buffer.size - table.target.offset, 0) // POINTER_BYTES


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
        return finding.fault.target  # type: ignore[no-any-return]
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


def copies(run: Run, finding: Finding | None) -> list[Copied]:
    """The copies that a picture might be about."""
    if finding is None:
        return run.of(Copied)
    return [finding.event] if isinstance(finding.event, Copied) else []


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
            return View(words.quoted(argument.name), element.element or element)
        for row, entry in enumerate(argument.entries):
            if entry.buffer == buffer and element and element.target and element.target.size:
                return View(f"{words.quoted(argument.name)[:-1]}[{row}]`", element.target)
    declared = buffer.type and (buffer.type.element or buffer.type)
    return View(words.name_of(buffer), declared if declared and declared.size else evidence.BYTE)


def accesses(launch: Launched, buffers: Collection[Buffer], fault: Fault | None = None) -> Array | None:
    """The recorded accesses to these buffers: those of the fault's sort, or else the writes if there are any."""
    if launch.accesses is None:
        return None
    found: Array = launch.accesses[np.isin(launch.accesses["buffer"], [buffer.number for buffer in buffers])]
    writes = fault.operation.action != Action.READ if fault else found["writes"].any()
    chosen: Array = found[found["writes"] == writes]
    return chosen


def verb_for(found: Array, fault: Fault | None) -> str:
    """What the threads did in the accesses that `accesses` found."""
    if fault:
        return words.verb_of(fault.operation.action)
    return "wrote" if found["writes"].all() else "read"


def sampling_note(launch: Launched) -> str:
    if launch.access_stride == 1:
        return ""
    return f"This launch is large, so the picture rests on a random 1 in {launch.access_stride:,} of its accesses."
