"""Keeps a long loop of calls from exhausting the trace, by leaving out events that say nothing new."""

from collections import Counter
from dataclasses import replace

from checker.emulator import events

_KEPT_AT_FIRST, _KEPT_REPEATS = 20_000, 100


def _repeat_key(event: events.Event) -> object:
    """None for what must be kept."""
    match event:
        case events.Launched():
            faults = tuple(
                (fault.problem, fault.operation, fault.target and fault.target.buffer) for fault in event.faults
            )
            return event.kernel, event.abort, faults, tuple(use.buffer.number for use in event.uses)
        case events.Copied():
            return (
                event.source,
                event.destination,
                event.host and event.host.span,
                event.refused,
                bool(event.unset_bytes),
            )
        case events.StreamRace():
            return event.earlier.where
        case events.ArgumentsPassed() | events.Printed() | events.ApiError() | events.FilledNothing():
            return event
        case events.Synchronized() | events.WaitedToFree() | events.NotChecked():
            return event
        case events.LibraryReport() | events.OrderAssumed() | events.HostUnsetUse() | events.UnsetAvoided():
            return event
        case events.ClockReadEarly():
            return event.read_at
    return None


class Thinner:
    def __init__(self) -> None:
        self._seen = 0
        self._repeats: Counter[object] = Counter()
        self.left_out = events.RepeatsOmitted(None, 0, 0, 0)

    def keeps(self, event: events.Event) -> bool:
        self._seen += 1
        if self._seen <= _KEPT_AT_FIRST or (similar := _repeat_key(event)) is None:
            return True
        self._repeats[key := (event.where, similar)] += 1
        if self._repeats[key] <= _KEPT_REPEATS:
            return True
        so_far = self.left_out
        if isinstance(event, events.Launched):
            self.left_out = replace(so_far, launches=so_far.launches + 1, threads=so_far.threads + event.thread_count)
        elif isinstance(event, events.Copied) and (event.host or event.source):
            self.left_out = replace(so_far, copies=so_far.copies + 1)
        return False
