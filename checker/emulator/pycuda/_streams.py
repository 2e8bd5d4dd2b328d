"""Streams and events."""

from typing import Self

from checker.emulator import driver
from checker.emulator.pycuda._calls import call_of, check, check_stream, perform
from checker.emulator.pycuda._enumerations import event_flags
from checker.emulator.pycuda._strict import missing_function, missing_names, unsigned, wrong_types


class Stream(driver.Stream):
    __getattr__ = missing_names("Stream", "handle")

    def __init__(self, flags: int = 0) -> None:
        unsigned("Stream", "`flags`", flags, 32)
        perform("cuStreamCreate")

    def synchronize(self) -> None:
        perform("cuStreamSynchronize", driver.wait, self)

    def is_done(self) -> bool:
        perform("cuStreamQuery", driver.poll, self)
        return True

    def wait_for_event(self, event: "Event", /) -> None:
        perform("cuStreamWaitEvent", driver.wait_for_event, _marker("wait_for_event", event), stream=self)


class Event:
    ipc_handle = from_ipc_handle = missing_function("events shared between processes")

    def __init__(self, flags: int = 0) -> None:
        self._marker = driver.Marker(is_timed=not unsigned("Event", "`flags`", flags, 32) & event_flags.DISABLE_TIMING)
        perform("cuEventCreate")

    def record(self, stream: object = None) -> Self:
        check_stream("record", stream)
        perform("cuEventRecord", driver.record, self._marker, stream=stream)
        return self

    def synchronize(self) -> Self:
        perform("cuEventSynchronize", driver.wait, self._marker)
        return self

    def query(self) -> bool:
        perform("cuEventQuery", driver.poll, self._marker)
        return True

    def time_since(self, event: "Event", /) -> float:
        status, milliseconds = driver.elapsed(call_of("cuEventElapsedTime"), _marker("time_since", event), self._marker)
        check("cuEventElapsedTime", status)
        return milliseconds

    def time_till(self, event: "Event", /) -> float:
        _marker("time_till", event)
        return event.time_since(self)


def _marker(function: str, event: object) -> driver.Marker:
    if not isinstance(event, Event):
        wrong_types(function, "the argument", event, "an Event")
    return event._marker
