"""Makes the clocks that the student's code reads leave out the emulator's time, and show the device's in its place."""

import functools
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from checker.emulator import device, driver
from checker.source.calls import current_line, is_students

if TYPE_CHECKING:
    from checker.emulator.timing.clock import DeviceClock

P = ParamSpec("P")
T = TypeVar("T")
_WALL, _CPU = 0, 1
_CLOCKS = {"time": _WALL, "perf_counter": _WALL, "monotonic": _WALL, "process_time": _CPU, "thread_time": _CPU}
_REAL = time.perf_counter, time.process_time
# So much of the time beside each call is taken to be our own, spent on its arguments. The model has PyCUDA's.
_OWN_SECONDS = 100e-6
# A shorter pause beside a call, with no work or sleep in it, is taken to be this machine's doing.
_LONGEST_PREEMPTION = 0.05
_SECONDS_OF_WORK = 200e-6


class _Stopwatch:
    """Times the script's own work, by the wall clock and by the processor's."""

    def __init__(self, clock: "DeviceClock") -> None:
        self.clock, self.worked, self.origins = clock, [0.0, 0.0], dict[str, float]()
        self.has_worked = False  # since the latest call
        self._was_reading = False
        self.resume()

    def resume(self) -> None:
        self._resumed = [read() for read in _REAL]

    def pause(self, is_reading: bool) -> None:
        own = 0 if is_reading and self._was_reading else _OWN_SECONDS
        wall, cpu = (max(read() - since - own, 0) for read, since in zip(_REAL, self._resumed, strict=True))
        if own and not (cpu or self.has_worked) and wall < _LONGEST_PREEMPTION:
            wall = 0
        self.worked, self._was_reading = [self.worked[_WALL] + wall, self.worked[_CPU] + cpu], is_reading
        # A process that was only kept waiting has done no work.
        self.has_worked = is_reading and (self.has_worked or min(wall, cpu) > _SECONDS_OF_WORK)
        self.clock.host_worked(wall)


class _Emulating:
    """The time inside is the emulator's."""

    def __init__(self) -> None:
        self.stopwatch: _Stopwatch | None = None
        self._depth = 0

    def enter(self, is_reading: bool = False) -> None:
        self._depth += 1
        if self._depth == 1 and self.stopwatch and self.stopwatch.clock is device.current().clock:
            self.stopwatch.pause(is_reading)

    def leave(self) -> None:
        self._depth -= 1
        if not self._depth and (clock := device.current().clock):
            self.stopwatch_of(clock).resume()

    def stopwatch_of(self, clock: "DeviceClock") -> _Stopwatch:
        if not (self.stopwatch and self.stopwatch.clock is clock):
            self.stopwatch = _Stopwatch(clock)
            self.stopwatch.pause(is_reading=True)
        return self.stopwatch


_emulating = _Emulating()


def emulated(function: Callable[P, T]) -> Callable[P, T]:
    """For a function that may take the emulator longer than it takes PyCUDA."""

    @functools.wraps(function)
    def hidden(*arguments: P.args, **options: P.kwargs) -> T:
        _emulating.enter()
        try:
            return function(*arguments, **options)
        finally:
            _emulating.leave()

    return hidden


class Watched:
    """Stands in for a function where the student's code calls it.

    Not a function, which would become a method where a class holds it.
    """

    def __init__(self, real: Callable[..., Any], watched: Callable[..., Any]) -> None:
        self._real, self._watched = real, watched
        functools.update_wrapper(self, real)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        caller = sys._getframe(1)
        is_watched = is_students(caller.f_code.co_filename) or caller.f_globals.get("__name__") == "timeit"
        return self._watched(self._real, *arguments, **options) if is_watched else self._real(*arguments, **options)

    def __reduce__(self) -> str:
        return self._real.__name__


def _read(real: Callable[[], float]) -> float:
    name, gpu = real.__name__, device.current()
    _emulating.enter(is_reading=True)
    try:
        stopwatch = _emulating.stopwatch_of(gpu.start_clock())
        driver.read_clock(driver.Call(gpu, name, current_line()), gpu.clock_readings, stopwatch.has_worked)
        gpu.clock_readings += 1
        seconds = stopwatch.worked[_CLOCKS[name.removesuffix("_ns")]] + stopwatch.clock.added_seconds
        passed = round(seconds * 1e9) if name.endswith("_ns") else seconds
        return stopwatch.origins.setdefault(name, real() - passed) + passed
    finally:
        _emulating.leave()


def _sleep(real: Callable[[float], None], seconds: float) -> None:
    """A sleep often stands in for the host's work."""
    real(seconds)
    if _emulating.stopwatch:
        _emulating.stopwatch.has_worked = True


@functools.cache
def watch() -> None:
    for name in (*_CLOCKS, *(f"{name}_ns" for name in _CLOCKS)):
        setattr(time, name, Watched(getattr(time, name), _read))
    vars(time)["sleep"] = Watched(time.sleep, _sleep)
