"""Evidence of what a run did, right or wrong, for the pictures that are asked for by name. The likeliest is first."""

from collections.abc import Iterator, Sequence

from checker.diagnosis.copying import family, siblings
from checker.diagnosis.evidence import (
    ArrayLayout,
    CallHistory,
    DeviceAllocations,
    KernelArrayUse,
    Memory,
    Reinterpretation,
    Table,
    Transfer,
)
from checker.diagnosis.state import RunState
from checker.emulator.events import Copied, Event, Launched
from checker.emulator.runtime.abi import Space

_MOST_LAUNCHES, _MOST_BUFFERS = 4, 16


def _state(events: Sequence[Event]) -> RunState:
    state = RunState()
    for event in events:
        state.update(event)
    return state


def _state_before_cleanup(events: Sequence[Event]) -> RunState:
    """The frees at a program's end would only hide what it built."""
    ends = [number for number, event in enumerate(events, 1) if isinstance(event, Copied | Launched)]
    return _state(events[: max(ends, default=len(events))])


def launches(events: Sequence[Event]) -> list[Launched]:
    return [event for event in reversed(events) if isinstance(event, Launched)][:_MOST_LAUNCHES]


def usages(events: Sequence[Event]) -> Iterator[KernelArrayUse]:
    state = _state(events)
    for launch in launches(events):
        uses = [use for use in launch.uses if use.buffer.space == Space.GLOBAL]
        outputs_first = sorted(uses, key=lambda use: (not use.write_end, -use.buffer.size))
        yield from (state.usage(launch, use.buffer) for use in outputs_first[:_MOST_BUFFERS])


def readings(events: Sequence[Event]) -> Iterator[Reinterpretation]:
    for usage in usages(events):
        before = usage.memory.until(usage.launch)
        if host := next((copy.host for copy in before[::-1] if isinstance(copy, Copied) and copy.destination), None):
            yield Reinterpretation(usage.launch.kernel, usage.memory, host, is_upload=True)


def tables(events: Sequence[Event]) -> Iterator[Table]:
    state = _state_before_cleanup(events)
    return (state.table(kernel, argument) for kernel, argument in reversed(state.tables.values()))


def transfers(events: Sequence[Event]) -> Iterator[Transfer]:
    state = _state_before_cleanup(events)
    rows: dict[object, tuple[Memory, ...]] = {}
    for copy in (event for event in events if isinstance(event, Copied)):
        if (span := copy.destination or copy.source) and (buffer := span.target.buffer):
            if (origin := family(buffer)) not in rows:
                is_row = (buffer.name or "").endswith("]")
                rows[origin] = tuple(map(state.memory, siblings(buffer, state))) if is_row else ()
            yield Transfer(copy, span, state.memory(buffer), rows[origin])


def orderings(events: Sequence[Event]) -> Iterator[ArrayLayout]:
    return (ArrayLayout(copy.host, copy.host.name) for copy in events if isinstance(copy, Copied) and copy.host)


def memories(events: Sequence[Event]) -> list[Memory]:
    found = _memories(_state(events))
    return sorted(found, key=lambda memory: -sum(isinstance(event, Copied) for event in memory.history))


def _memories(state: RunState) -> Iterator[Memory]:
    return (state.memory(buffer) for buffer in state.buffers.values() if buffer.space != Space.SHARED)


def inventory(events: Sequence[Event]) -> list[DeviceAllocations]:
    return [DeviceAllocations(tuple(_memories(_state_before_cleanup(events))))]


def calls(events: Sequence[Event]) -> list[CallHistory]:
    return [CallHistory(events, next((event for event in events if isinstance(event, Launched) and event.abort), None))]
