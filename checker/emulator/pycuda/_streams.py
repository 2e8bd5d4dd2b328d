"""Streams and events."""

from typing import Self

from checker.emulator import device, driver, events
from checker.emulator.pycuda._calls import Queue, call_of, check, check_context, check_stream, perform, session
from checker.emulator.pycuda._clocks import emulated
from checker.emulator.pycuda._enumerations import event_flags
from checker.emulator.pycuda._strict import missing_function, missing_names, unsigned, wrong_types
from checker.source.calls import current_call, name_of_result

_NON_BLOCKING = 1


class Stream(Queue):
    __getattr__ = missing_names("Stream", "handle")

    def __init__(self, flags: int = 0) -> None:
        if unsigned("Stream", "`flags`", flags, 32) > _NON_BLOCKING:
            check("cuStreamCreate", driver.Status.INVALID_VALUE)
        perform("cuStreamCreate")
        self._stream = device.current().order.new_stream(name_of_result(), not flags, current_call().where)

    def synchronize(self) -> None:
        perform("cuStreamSynchronize", driver.wait, self._stream)

    def is_done(self) -> bool:
        return _is_ready("cuStreamQuery", self._stream)

    def wait_for_event(self, event: "Event", /) -> None:
        perform("cuStreamWaitEvent", driver.wait_for_event, _event("wait_for_event", event), stream=self)


class Event:
    ipc_handle = from_ipc_handle = missing_function("events shared between processes")

    def __init__(self, flags: int = 0) -> None:
        self._event = driver.CudaEvent(
            name_of_result(),
            is_timed=not unsigned("Event", "`flags`", flags, 32) & event_flags.DISABLE_TIMING,
        )
        if not driver.are_event_flags(flags):
            check("cuEventCreate", driver.Status.INVALID_VALUE)
        perform("cuEventCreate")
        self._context = session.contexts[-1]

    def record(self, stream: object = None) -> Self:
        check_stream("record", stream)
        check_context("cuEventRecord", "event", self._context)
        perform("cuEventRecord", driver.record, self._event, stream=stream)
        return self

    def synchronize(self) -> Self:
        perform("cuEventSynchronize", driver.wait, self._event)
        return self

    def query(self) -> bool:
        return _is_ready("cuEventQuery", self._event)

    @emulated
    def time_since(self, event: "Event", /) -> float:
        status, milliseconds = driver.elapsed(call_of("cuEventElapsedTime"), _event("time_since", event), self._event)
        check("cuEventElapsedTime", status)
        return milliseconds

    def time_till(self, event: "Event", /) -> float:
        _event("time_till", event)
        return event.time_since(self)


@emulated
def _is_ready(function: str, waited_for: events.Stream | driver.CudaEvent) -> bool:
    if (status := driver.poll(call_of(function), waited_for)) != driver.Status.NOT_READY:
        check(function, status)
    return not status


def _event(function: str, event: object) -> driver.CudaEvent:
    if not isinstance(event, Event):
        wrong_types(function, "the argument", event, "an Event")
    return event._event
