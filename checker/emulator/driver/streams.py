"""Streams, events and waits."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from checker.emulator.driver.calls import Call, Status, logged
from checker.emulator.events import ClockRead, ClockReadEarly, ElapsedTimeQueried, Stream, StreamOp, Synchronized
from checker.emulator.order import Clock, merged

if TYPE_CHECKING:
    from checker.emulator.timing.clock import DeviceClock, Instant


@dataclass(eq=False, repr=False)
class CudaEvent:
    """CUDA's, not one of the facts in events.py."""

    name: str | None = None
    is_timed: bool = True
    step: StreamOp | None = None  # its latest record
    clock: Clock = field(default_factory=dict)
    instant: "Instant | None" = None


_DELAY_SECONDS = 0.11  # enough to show in a time that is printed to a tenth of a second


def _clock_to_read(call: Call) -> "DeviceClock":
    clock = call.device.start_clock()
    if call.device.slows_clocks:
        clock.delay(_DELAY_SECONDS)
    return clock


def _note_reading(call: Call, is_hosts: bool) -> None:
    if is_hosts not in call.device.clocks_read:
        call.device.clocks_read.add(is_hosts)
        call.device.record(ClockRead(call.where, is_hosts))


def are_event_flags(flags: int) -> bool:
    """One that other processes can use (4) must have its timing disabled (2)."""
    return flags <= 7 and flags & 6 != 4


@logged
def record(call: Call, event: CudaEvent) -> Status:
    if not (status := call.begin()):
        event.step = call.queue("record", name=event.name or "")
        event.clock = call.device.order.clock_of(call.stream)
        if event.is_timed or call.device.clock:
            event.instant = _clock_to_read(call).record(event.step, call.unfinished)
    return status


@logged
def wait_for_event(call: Call, event: CudaEvent) -> Status:
    """Makes the call's stream wait. The host goes on."""
    if not (status := call.begin()):
        step = call.device.order.queue(call.where, call.stream, "wait", event.name or "", after=event.clock)
        if call.device.clock:
            call.device.clock.queue(step, call.unfinished)
    return status


@logged
def queue_callback(call: Call) -> StreamOp:
    step = call.queue("callback")
    if call.device.clock:
        call.device.clock.queue(step, call.unfinished)
    return step


def _covered(call: Call, waited_for: Stream | CudaEvent | None) -> Clock:
    return waited_for.clock if isinstance(waited_for, CudaEvent) else call.device.order.clock_of(waited_for)


@logged
def wait(call: Call, waited_for: Stream | CudaEvent | None = None) -> Status:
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


@logged
def poll(call: Call, waited_for: Stream | CudaEvent) -> Status:
    clock = _covered(call, waited_for)
    if call.device.order.has_ended(clock) or _is_asked_again(call, waited_for, clock):
        return call.begin(waits=True)
    return call.begin() or Status.NOT_READY


@logged
def elapsed(call: Call, start: CudaEvent, end: CudaEvent) -> tuple[Status, float]:
    """In milliseconds."""
    if status := call.begin():
        return status, 0
    if not (start.is_timed and end.is_timed):
        name = end.name if start.is_timed else start.name
        return call.refuse("event-not-timed", Status.INVALID_HANDLE, name=name), 0
    if not (start.step and end.step):
        return call.refuse("event-not-recorded", Status.INVALID_HANDLE, name=end.name if start.step else start.name), 0
    order = call.device.order
    if unfinished := [event for event in (end, start) if not order.has_ended(event.clock)]:
        question = call.where, start.step.number, end.step.number
        is_ready = _is_asked_again(call, question, merged(event.clock for event in unfinished))
        call.device.record(
            ElapsedTimeQueried(call.where, unfinished[0].step or end.step, is_ready, tuple(order.history))
        )
        if not is_ready:
            return Status.NOT_READY, 0
    assert start.instant and end.instant
    _note_reading(call, is_hosts=False)
    return status, 1000 * call.device.start_clock().between(start.instant, end.instant)


def read_clock(call: Call, earlier_readings: int, has_worked: bool = False) -> None:
    """The host reads a clock of its own. A program that polls, or records an event, knows that work goes on.

    It times the host instead if it `has_worked` since its last call, or if this reading and the next make a pair.
    """
    _clock_to_read(call)
    _note_reading(call, is_hosts=True)
    device, launch = call.device, call.device.order.last_launch
    device.host_readings += 1
    if device.has_pending(ClockReadEarly):
        _withdraw_early_reading(call)
    before, device.clock_read_after = device.clock_read_after, launch.number if launch else 0
    if before is None or not (launch and launch.stream) or launch.number <= before or device.polled or has_worked:
        return
    if not device.order.has_ended({launch.stream.number: launch.number}):
        _record_early_reading(call, may_begin_pair=earlier_readings % 2 == 0)


@logged
def _record_early_reading(call: Call, may_begin_pair: bool) -> None:
    if launch := call.device.order.last_launch:
        record = call.device.record_with_next if may_begin_pair else call.device.record
        record(ClockReadEarly(launch.where, launch, call.where))


@logged
def _withdraw_early_reading(call: Call) -> None:
    call.device.withdraw(ClockReadEarly)
