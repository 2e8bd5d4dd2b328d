"""The device's clock. It keeps two timelines of the same work.

The device's leaves out what the host does between its calls, so event times and profiles are the same on every machine.
The host's includes that, and gives the program's own clocks.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from typing import TYPE_CHECKING, NamedTuple

from checker.emulator.compiler.program import SourceLine
from checker.emulator.events import Launched, StreamOp
from checker.emulator.timing import model, tasks
from checker.emulator.timing.launches import KernelHistory, Measurement
from checker.emulator.timing.timeline import Task, Timeline
from checker.emulator.timing.work import Work
from checker.source.texts import Location

if TYPE_CHECKING:
    from checker.emulator.timing.profiling import Profiler

_LEAST_HOST_WORK = 20e-6


class Instant(NamedTuple):
    """When an event was reached."""

    seconds: float
    host_work: float  # so far, in seconds
    device_tasks: int  # so far


class Ran(NamedTuple):
    """A launch that the emulator has finished."""

    kernel: Hashable
    event: Launched
    steps: int
    work: Work | None  # if it was counted,
    traced: int  # and how much that took
    locate: Callable[[SourceLine], Location | None]
    call: str
    is_tuned: bool  # see `model.library_seconds`


class DeviceClock:
    def __init__(self, profiler: "Profiler | None" = None) -> None:
        self.profiler, self._device, self._host = profiler, Timeline(), Timeline()
        self._host_work = self._delay = self._set_up = 0.0
        self._device_tasks = 0
        self._kernels: dict[Hashable, KernelHistory] = defaultdict(KernelHistory)
        self._latest_launch: Hashable = None  # if nothing else has run since

    @property
    def added_seconds(self) -> float:
        """What the host has spent in its calls and waits. Its clocks show this in place of the emulator's time."""
        return self._host.now - self._host_work + self._delay

    @property
    def device_seconds(self) -> float:
        """Until all that is queued has ended, without what it took to set up."""
        return self._device.end - self._set_up

    def host_worked(self, seconds: float) -> None:
        self._host.now += seconds
        self._host_work += seconds

    def delay(self, seconds: float) -> None:
        """Makes each later reading later, and changes no profile."""
        self._delay += seconds

    def set_up(self, what: str, size: int = 0) -> None:
        seconds = tasks.set_up(what, size)
        self._set_up += seconds
        self._device.now += seconds
        self._host.now += seconds

    def wait(self, steps: Collection[int]) -> None:
        for timeline in (self._device, self._host):
            timeline.wait(steps, model.h100()["wait.seconds"])

    def queue(self, step: StreamOp, after: Collection[int], task: Task | None = None) -> float:
        """Returns when it ends."""
        assert step.stream
        task = task or Task()
        self._host.queue(step.number, step.stream.number, after, task)
        start, end = self._device.queue(step.number, step.stream.number, after, task)
        if task.engine:
            self._device_tasks += 1
            if self.profiler:
                self.profiler.add_span(step, task.engine, start - self._set_up, end - self._set_up)
        return end

    def record(self, step: StreamOp, after: Collection[int]) -> Instant:
        return Instant(self.queue(step, after, tasks.record()) + self._delay, self._host_work, self._device_tasks)

    @staticmethod
    def between(start: Instant, end: Instant) -> float:
        """Two events with no work for the device between them time the host."""
        worked = end.host_work - start.host_work
        times_host = start.device_tasks == end.device_tasks and abs(worked) > _LEAST_HOST_WORK
        return end.seconds - start.seconds + (worked if times_host else 0)

    def copy(self, step: StreamOp, after: Collection[int], way: str, size: int, is_pinned: bool = False) -> None:
        """`way` is "upload", "download", "device_copy" or "memset"."""
        is_transfer, self._latest_launch = way in ("upload", "download"), None
        task = tasks.transfer(way, size, is_pinned) if is_transfer else tasks.on_device(way, size)
        self.queue(step, after, task)
        if self.profiler and is_transfer:
            self.profiler.add_transfer(step.where, way, size, is_pinned)

    def wants_count(self, kernel: Hashable, shape: Hashable, arguments: bytes) -> bool:
        is_repeat, self._latest_launch = self._latest_launch == (kernel, shape, arguments), (kernel, shape, arguments)
        return self._kernels[kernel].wants_count(shape, arguments, is_repeat)

    def launch(self, step: StreamOp, after: Collection[int], ran: Ran) -> None:
        event, measurement = ran.event, None
        if ran.is_tuned:
            seconds = busy = model.library_seconds(event, ran.steps)
            self._latest_launch = None
        else:
            history, shape = self._kernels[ran.kernel], (event.grid, event.block, event.shared_bytes)
            if ran.work:
                history.add(shape, Measurement(model.Estimate(ran.work), ran.steps), ran.traced)
            measurement, factor = history.like(shape, ran.steps)
            seconds, busy = factor * measurement.estimate.seconds, factor * measurement.busy_seconds
            if factor != 1:
                self._latest_launch = None
        self.queue(step, after, task := tasks.launch(seconds, busy, ran.call))
        if self.profiler:
            self.profiler.add_launch(ran, measurement, task)
