"""Streams, events and waits."""

import time
from dataclasses import dataclass, field

from checker.emulator.driver.calls import Call, Status
from checker.emulator.events import ElapsedTimeQueried, Stream, StreamOp, Synchronized
from checker.emulator.order import Clock, merged


@dataclass(eq=False)
class Marker:
    """What CUDA calls an event. It times the emulator on this CPU, which says nothing about a GPU."""

    name: str | None = None
    is_timed: bool = True
    step: StreamOp | None = None  # its latest record
    clock: Clock = field(default_factory=dict)
    seconds: float = 0


def record(call: Call, marker: Marker) -> Status:
    if not (status := call.begin()):
        marker.step = call.queue("record", name=marker.name or "")
        marker.clock, marker.seconds = call.device.order.behind(call.stream), time.perf_counter()
    return status


def wait_for_event(call: Call, marker: Marker) -> Status:
    """Makes the call's stream wait. The host goes on."""
    if not (status := call.begin()):
        call.device.order.queue(call.where, call.stream, "wait", marker.name or "", after=marker.clock)
    return status


def _covered(call: Call, waited_for: Stream | Marker | None) -> Clock:
    return waited_for.clock if isinstance(waited_for, Marker) else call.device.order.behind(waited_for)


def wait(call: Call, waited_for: Stream | Marker | None = None) -> Status:
    """Makes the host wait for one stream or event, or for the whole device."""
    call.device.order.wait(call.where, call.name, _covered(call, waited_for))
    if not (status := call.begin(waits=True)):
        call.device.record(Synchronized(call.where, call.name, None))
    return status


def _is_asked_again(call: Call, question: object, clock: Clock) -> bool:
    """Work that nothing has waited for is unfinished when first asked about, and finished the next time."""
    device = call.device
    # A loop may queue more work each time round, so it is the question that is remembered.
    if device.order.has_ended(device.polled.pop(question, {})):
        device.polled[question] = clock
        return False
    device.order.wait(call.where, call.name, clock)
    return True


def poll(call: Call, waited_for: Stream | Marker) -> Status:
    clock = _covered(call, waited_for)
    if call.device.order.has_ended(clock) or _is_asked_again(call, waited_for, clock):
        return call.begin(waits=True)
    return call.begin() or Status.NOT_READY


def elapsed(call: Call, start: Marker, end: Marker) -> tuple[Status, float]:
    """In milliseconds."""
    if status := call.begin():
        return status, 0
    if not (start.step and end.step and start.is_timed and end.is_timed):
        return Status.INVALID_HANDLE, 0
    order = call.device.order
    if unfinished := [marker for marker in (end, start) if not order.has_ended(marker.clock)]:
        question = call.where, start.step.number, end.step.number
        is_ready = _is_asked_again(call, question, merged(marker.clock for marker in unfinished))
        call.device.record(
            ElapsedTimeQueried(call.where, unfinished[0].step or end.step, is_ready, tuple(order.history))
        )
        if not is_ready:
            return Status.NOT_READY, 0
    return status, 1000 * (end.seconds - start.seconds)
