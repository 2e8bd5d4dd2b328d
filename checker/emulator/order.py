"""What orders the host and the streams, and which pieces of work nothing orders.

Work runs at the moment it is queued, which is one of the orders that a GPU may choose. Each stream has a vector clock,
and each new piece of work is compared with all that is unfinished, so a mistake is found whichever order ran.
"""

import itertools
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from checker.emulator.events import Buffer, Event, NotChecked, Stream, StreamOp, StreamRace
from checker.emulator.footprints import BufferAccess, conflict
from checker.source.texts import Location

DEFAULT = Stream(0)
# For each stream, by its number: the last of its steps that is known to have ended.
Clock = dict[int, int]
_HISTORY = 64
# For each buffer and stream. A GPU's queue is about this long too; beyond it, a call waits.
_MOST_UNFINISHED = 1024


class Unfinished(NamedTuple):
    step: StreamOp
    access: BufferAccess


class Watcher:
    """A front end's way of noticing the host's own accesses to memory that it shares with the device."""

    def pause(self) -> None:
        """The device is about to use that memory."""

    def resume(self) -> None:
        """Work has been queued, or waited for."""


def merged(clocks: Iterable[Clock]) -> Clock:
    latest: Clock = {}
    for clock in clocks:
        latest.update((stream, number) for stream, number in clock.items() if number > latest.get(stream, 0))
    return latest


class Order:
    def __init__(self, record: Callable[[Event], None]) -> None:
        self._record, self.watcher = record, Watcher()
        self.on_wait: Callable[[Collection[int]], None] | None = None  # is told the steps that the host waits for
        self.history: deque[StreamOp] = deque(maxlen=_HISTORY)
        self.has_non_blocking_stream = False
        self.last_launch: StreamOp | None = None  # since the latest record of an event
        self._inexact_until = 0  # up to this step, a launch on the default stream may be known only by its last bytes
        self._forgotten: dict[tuple[int, int], int] = {}  # by buffer and stream: the latest step that was dropped
        self._step_numbers, self._stream_numbers = itertools.count(1), itertools.count(1)
        self._host: Clock = {}
        self._callback: StreamOp | None = None
        self._busy: dict[Stream, Clock] = {}
        # By buffer, then by stream. Of work that repeats a access, only the latest counts.
        self._unfinished: dict[int, dict[int, dict[object, Unfinished]]] = {}

    def new_stream(self, name: str | None, is_blocking: bool, where: Location | None = None) -> Stream:
        if not (is_blocking or self.has_non_blocking_stream):
            self.has_non_blocking_stream = True
            self._inexact_until = self.history[-1].number if self.history else 0
        return Stream(next(self._stream_numbers), name, is_blocking, where)

    def clock_of(self, stream: Stream | None) -> Clock:
        """What a wait for this stream covers. None is the whole device."""
        if stream is None or stream == DEFAULT:
            return merged(clock for other, clock in self._busy.items() if stream is None or other.is_blocking)
        return self._busy.get(stream, {})

    def has_ended(self, clock: Clock) -> bool:
        return not self._unseen(clock, {})

    @property
    def has_busy_stream(self) -> bool:
        """Other than the default one."""
        return any(stream != DEFAULT for stream in self._busy)

    def _unseen(self, clock: Clock, known: Clock) -> Clock:
        return {
            stream: last
            for stream, last in clock.items()
            if last > max(known.get(stream, 0), self._host.get(stream, 0))
        }

    def _step(self, where: Location | None, stream: Stream | None, what: Any, name: str, awaited: Clock) -> StreamOp:
        self.history.append(
            step := StreamOp(next(self._step_numbers), where, stream, what, name, tuple(awaited.values()))
        )
        return step

    def queue(
        self,
        where: Location | None,
        stream: Stream,
        what: str,
        name: str,
        accesses: Iterable[BufferAccess] = (),
        after: Clock | None = None,
    ) -> StreamOp:
        """Adds a step to a stream. `after` holds more that it must wait for."""
        clock = self._busy.get(stream, {})
        if len(self._busy) > (stream in self._busy):
            clock = merged([self.clock_of(stream), self._busy.get(DEFAULT, {}) if stream.is_blocking else {}])
        awaited = self._unseen(after or {}, clock)
        step, accesses = self._step(where, stream, what, name, awaited), list(accesses)
        self._busy[stream] = clock = self._unseen(clock | awaited, {}) | {stream.number: step.number}
        if what in ("launch", "record"):
            self.last_launch = step if what == "launch" else None
        if len(self._busy) > 1:
            self._compare(step, clock, accesses)
        for access in accesses:
            self._keep(step, stream, access)
        self.watcher.resume()
        return step

    def _keep(self, step: StreamOp, stream: Stream, access: BufferAccess) -> None:
        kept = self._unfinished.setdefault(access.buffer.number, {}).setdefault(stream.number, {})
        kept.pop(key := (access.action, access.bytes), None)
        kept[key] = Unfinished(step, access)
        if len(kept) > _MOST_UNFINISHED:
            self._forgotten[access.buffer.number, stream.number] = kept.pop(next(iter(kept))).step.number

    def enter_callback(self, callback: StreamOp | None) -> None:
        """While a stream's callback runs, the host's accesses are that step's."""
        self._callback = callback
        self.watcher.resume()

    def wait(self, where: Location | None, name: str, clock: Clock) -> None:
        """The host learns that everything in `clock` has ended. Finalizers may call it: it records nothing."""
        unseen = self._unseen(clock, {})
        self._step(where, None, "wait", name, unseen)
        if self.on_wait:
            self.on_wait(unseen.values())
        self._host.update(unseen)
        self._busy = {stream: known for stream, known in self._busy.items() if not self.has_ended(known)}
        if not self._busy:
            self._unfinished, self._forgotten = {}, {}
        self.watcher.resume()

    def access(self, where: Location | None, access: BufferAccess) -> bool:
        """The host itself uses these bytes. Returns whether that conflicts with unfinished work."""
        clock, callback = self._own_clock(), self._callback
        conflicts = next(self._conflicts(clock, access), None) is not None
        if callback and callback.stream:
            self._compare(callback := replace(callback, where=where), clock, [access])
            self._keep(callback, callback.stream or DEFAULT, access)
        elif conflicts:
            self._compare(self._step(where, None, "access", "", {}), clock, [access])
        else:
            self._report_unchecked(where, clock, access)
        return conflicts

    def free_at_once(self, where: Location | None, name: str, whole: BufferAccess) -> None:
        """The host frees a buffer, and waits for nothing."""
        if any(work.step.what != "allocation" for work in self.unfinished(whole.buffer)):
            self._compare(self._step(where, None, "free", name, {}), {}, [whole])

    def _report_unchecked(self, where: Location | None, clock: Clock, access: BufferAccess) -> None:
        """Says so if this could conflict with unfinished work whose exact bytes are not known."""
        if not (self._forgotten or self._inexact_until):
            return
        forgotten = {
            stream: step for (buffer, stream), step in self._forgotten.items() if buffer == access.buffer.number
        }
        if self._unseen(forgotten, clock):
            self._record(NotChecked(where, f"races with more than the last {_MOST_UNFINISHED:,} steps of a stream"))
        if any(
            work.step.number <= self._inexact_until
            and (work.step.what, work.step.stream) == ("launch", DEFAULT)
            and conflict(work.access.action, access.action)
            and access.bytes.start < work.access.bytes.end
            for work in self.unfinished(access.buffer, clock)
        ):
            what = "races with a kernel that was launched before the first non-blocking stream was created"
            self._record(NotChecked(where, what))

    def _own_clock(self) -> Clock:
        return self.clock_of(self._callback.stream) if self._callback else {}

    def unfinished(self, buffer: Buffer, clock: Clock | None = None) -> Iterator[Unfinished]:
        """The work on a buffer that neither the host nor `clock` knows to have ended. Each stream's latest first."""
        clock = self._own_clock() if clock is None else clock
        for stream, kept in list(self._unfinished.get(buffer.number, {}).items()):
            ended = max(self._host.get(stream, 0), clock.get(stream, 0))
            for work in reversed(kept.values()):
                if work.step.number <= ended:
                    break
                yield work

    def _conflicts(self, clock: Clock, access: BufferAccess) -> Iterator[tuple[Unfinished, int, int]]:
        for work in self.unfinished(access.buffer, clock):
            if conflict(work.access.action, access.action) and (shared := work.access.bytes.shared_with(access.bytes)):
                yield work, shared.start, shared.end - 1

    def _compare(self, step: StreamOp, clock: Clock, accesses: list[BufferAccess]) -> None:
        """Records, for each buffer, the latest step that this one conflicts with."""
        latest: dict[int, tuple[Unfinished, int, int, BufferAccess]] = {}
        for access in accesses:
            for work, low, high in self._conflicts(clock, access):
                known = latest.get(access.buffer.number)
                if not known or work.step.number > known[0].step.number:
                    latest[access.buffer.number] = work, low, high, access
            if access.buffer.number not in latest:
                self._report_unchecked(step.where, clock, access)
        for work, low, high, access in latest.values():
            actions = work.access.action, access.action
            self._record(
                StreamRace(step.where, work.step, step, actions, access.buffer, low, high, tuple(self.history))
            )
