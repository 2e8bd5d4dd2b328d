"""When each piece of work starts and ends, given what it must wait for and what else is using its engine."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

_MOST_BOOKINGS = 64


class Task(NamedTuple):
    """In seconds."""

    call: float = 0  # what the host spends on it
    duration: float = 0
    engine: str = ""  # "kernel", "upload" or "download". Work on different ones overlaps
    busy: float = 0  # for how long it keeps other work from its engine
    holds_host: bool = False  # its call returns only when it has ended


class Timeline:
    def __init__(self) -> None:
        self.now = 0.0  # the host's
        self._ends: dict[int, float] = {}  # of the steps that the host has not waited for, by number
        self._ready: dict[int, float] = {}  # by stream
        self._bookings: dict[str, list[tuple[float, float]]] = defaultdict(list)

    @property
    def end(self) -> float:
        return max([self.now, *self._ready.values()])

    def queue(self, step: int, stream: int, after: Iterable[int], task: Task) -> tuple[float, float]:
        """Returns its start and its end."""
        self.now += task.call
        start = max(self.now, self._ready.get(stream, 0), *(self._ends.get(other, 0) for other in after))
        if task.busy:
            start = self._book(task.engine, start, task.busy)
        self._ends[step] = self._ready[stream] = end = start + task.duration
        if task.holds_host:
            self.now = end
        return start, end

    def _book(self, engine: str, start: float, busy: float) -> float:
        """Takes the first gap that is long enough, so work that is ready overtakes work that is not."""
        bookings = self._bookings[engine] = [
            one for one in self._bookings[engine][-_MOST_BOOKINGS:] if one[1] > self.now
        ]
        for taken_from, taken_until in bookings:
            if start < taken_until and taken_from < start + busy:
                start = taken_until
        insort(bookings, (start, start + busy))
        return start

    def wait(self, steps: Iterable[int], delay: float) -> None:
        """The host takes `delay` to learn that they have ended."""
        if ends := [self._ends[step] for step in steps if step in self._ends]:
            self.now = max(self.now, max(ends) + delay)
            self._ends = {step: end for step, end in self._ends.items() if end > self.now}
