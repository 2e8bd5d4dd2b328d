"""Streams and events. Work runs at the moment it is queued, which is one of the orders that a GPU may choose."""

import time
from dataclasses import dataclass

from checker.emulator.driver.calls import Call, Status
from checker.emulator.events import Synchronized


class Stream:
    pass


@dataclass(eq=False)
class Marker:
    """What CUDA calls an event. It times the emulator on this CPU, which says nothing about a GPU."""

    is_timed: bool = True
    seconds: float | None = None


def record(call: Call, marker: Marker) -> Status:
    if not (status := call.queue()):
        call.device.in_flight.order(call.stream, marker)
        marker.seconds = time.perf_counter() if marker.is_timed else None
    return status


def wait_for_event(call: Call, marker: Marker) -> Status:
    """Makes the call's stream wait. The host goes on."""
    call.device.in_flight.order(marker, call.stream)
    return call.begin()


def poll(call: Call, waited_for: Stream | Marker | None) -> Status:
    return call.begin(waits=True, waited_for=waited_for)


def wait(call: Call, waited_for: Stream | Marker | None = None) -> Status:
    """Makes the host wait for one stream or event, or for the whole device."""
    if not (status := poll(call, waited_for)):
        call.device.record(Synchronized(call.where, call.name, None))
    return status


def elapsed(call: Call, start: Marker, end: Marker) -> tuple[Status, float]:
    """In milliseconds."""
    if start.seconds is None or end.seconds is None:
        return call.begin() or Status.INVALID_HANDLE, 0
    return call.begin(), 1000 * (end.seconds - start.seconds)
