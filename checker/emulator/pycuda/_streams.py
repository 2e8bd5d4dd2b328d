"""Streams and events. Work runs at the moment it is queued, which is one of the orders that a GPU may choose."""

import time
from typing import Self

from checker.emulator import device
from checker.emulator.exceptions import LogicError
from checker.emulator.pycuda._context import event_flags
from checker.emulator.pycuda._strict import missing_names, unsigned, wrong_types


class Stream:
    __getattr__ = missing_names("Stream", "handle")

    def __init__(self, flags: int = 0) -> None:
        unsigned("Stream", "`flags`", flags, 32)
        device.current().enter("cuStreamCreate")

    def synchronize(self) -> None:
        device.current().synchronize("cuStreamSynchronize")

    def is_done(self) -> bool:
        device.current().enter("cuStreamQuery", waits=True)
        return True

    def wait_for_event(self, event: "Event") -> None:
        if not isinstance(event, Event):
            wrong_types("wait_for_event", "the argument", event, "an Event")
        device.current().enter("cuStreamWaitEvent")


def check_stream(function: str, stream: object) -> None:
    if stream is not None and not isinstance(stream, Stream):
        kind = type(stream).__name__
        error = TypeError(f"a Stream is required, not '{kind}'")
        device.current().refuse(error, "python-type", function=function, role="`stream`", type=kind, wanted="a Stream")


class Event:
    """Times the emulator on this CPU, which says nothing about a GPU."""

    __getattr__ = missing_names("Event", "ipc_handle from_ipc_handle")

    def __init__(self, flags: int = 0) -> None:
        device.current().enter("cuEventCreate")
        self._time: float | None = None
        self._is_timed = not flags & event_flags.DISABLE_TIMING

    def record(self, stream: object = None) -> Self:
        check_stream("record", stream)
        device.current().enter("cuEventRecord")
        self._time = time.perf_counter() if self._is_timed else None
        return self

    def synchronize(self) -> Self:
        device.current().synchronize("cuEventSynchronize")
        return self

    def query(self) -> bool:
        device.current().enter("cuEventQuery", waits=True)
        return True

    def time_since(self, event: "Event") -> float:
        device.current().enter("cuEventElapsedTime")
        if self._time is None or event._time is None:
            raise LogicError("cuEventElapsedTime failed: invalid resource handle")
        return 1000 * (self._time - event._time)

    def time_till(self, event: "Event") -> float:
        return event.time_since(self)
