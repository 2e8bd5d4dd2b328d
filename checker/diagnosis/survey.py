"""Evidence of what a run did, right or wrong, for the pictures that are asked for by name. The likeliest is first."""

from collections.abc import Iterator, Sequence

from checker.diagnosis.copying import siblings
from checker.diagnosis.evidence import Calls, Inventory, Memory, Ordering, Reading, Table, Transfer, Usage
from checker.diagnosis.ledger import Ledger
from checker.emulator.events import Copied, Event, Launched
from checker.emulator.runtime.abi import Space

_MOST_LAUNCHES, _MOST_BUFFERS = 4, 16


def _ledger(events: Sequence[Event]) -> Ledger:
    ledger = Ledger()
    for event in events:
        ledger.update(event)
    return ledger


def _ledger_at_work(events: Sequence[Event]) -> Ledger:
    """The frees at a program's end would only hide what it built."""
    ends = [number for number, event in enumerate(events, 1) if isinstance(event, Copied | Launched)]
    return _ledger(events[: max(ends, default=len(events))])


def launches(events: Sequence[Event]) -> list[Launched]:
    return [event for event in reversed(events) if isinstance(event, Launched)][:_MOST_LAUNCHES]


def usages(events: Sequence[Event]) -> Iterator[Usage]:
    ledger = _ledger(events)
    for launch in launches(events):
        uses = [use for use in launch.uses if use.buffer.space == Space.GLOBAL]
        outputs_first = sorted(uses, key=lambda use: (not use.write_end, -use.buffer.size))
        yield from (ledger.usage(launch, use.buffer) for use in outputs_first[:_MOST_BUFFERS])


def readings(events: Sequence[Event]) -> Iterator[Reading]:
    for usage in usages(events):
        before = usage.memory.until(usage.launch)
        if host := next((copy.host for copy in before[::-1] if isinstance(copy, Copied) and copy.destination), None):
            yield Reading(usage.launch.kernel, usage.memory, host, is_upload=True)


def tables(events: Sequence[Event]) -> Iterator[Table]:
    ledger = _ledger_at_work(events)
    return (ledger.table(kernel, argument) for kernel, argument in reversed(ledger.tables.values()))


def transfers(events: Sequence[Event]) -> Iterator[Transfer]:
    ledger = _ledger_at_work(events)
    rows: dict[object, tuple[Memory, ...]] = {}
    for copy in (event for event in events if isinstance(event, Copied)):
        if (span := copy.destination or copy.source) and (buffer := span.target.buffer):
            if (origin := (buffer.where, buffer.name)) not in rows:
                is_row = (buffer.name or "").endswith("]")
                rows[origin] = tuple(map(ledger.memory, siblings(buffer, ledger))) if is_row else ()
            yield Transfer(copy, span, ledger.memory(buffer), rows[origin])


def orderings(events: Sequence[Event]) -> Iterator[Ordering]:
    return (Ordering(copy.host, copy.host.name) for copy in events if isinstance(copy, Copied) and copy.host)


def memories(events: Sequence[Event]) -> list[Memory]:
    found = _memories(_ledger(events))
    return sorted(found, key=lambda memory: -sum(isinstance(event, Copied) for event in memory.history))


def _memories(ledger: Ledger) -> Iterator[Memory]:
    return (ledger.memory(buffer) for buffer in ledger.buffers.values() if buffer.space != Space.SHARED)


def inventory(events: Sequence[Event]) -> list[Inventory]:
    return [Inventory(tuple(_memories(_ledger_at_work(events))))]


def calls(events: Sequence[Event]) -> list[Calls]:
    return [Calls(events, next((event for event in events if isinstance(event, Launched) and event.abort), None))]
