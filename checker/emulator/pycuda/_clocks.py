"""Tells the driver when the student's code reads a clock of the `time` module."""

import functools
import sys
import time
from collections.abc import Callable
from typing import Any

from checker.emulator import device, driver
from checker.source.calls import current_line, is_students

_CLOCKS = ("time", "perf_counter", "monotonic", "process_time")


class _WatchedClock:
    """Not a function, which would become a method where a class holds it."""

    def __init__(self, read: Callable[[], Any]) -> None:
        self._read, self._name = read, read.__name__
        functools.update_wrapper(self, read)

    def __call__(self) -> Any:
        caller = sys._getframe(1)
        if is_students(caller.f_code.co_filename) or caller.f_globals.get("__name__") == "timeit":
            current = device.current()
            driver.read_clock(driver.Call(current, self._name, current_line()), current.clock_readings)
            current.clock_readings += 1
        return self._read()

    def __reduce__(self) -> str:
        return self._name


@functools.cache
def watch() -> None:
    for name in (*_CLOCKS, *(f"{name}_ns" for name in _CLOCKS)):
        setattr(time, name, _WatchedClock(getattr(time, name)))
