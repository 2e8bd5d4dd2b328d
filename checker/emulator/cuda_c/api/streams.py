"""Streams, events and callbacks."""

from ctypes import c_float, c_int, c_size_t

from checker.emulator import driver
from checker.emulator.cuda_c.api.runtime import ApiCall, Handle, provided, require, signed, succeed
from checker.emulator.driver import Status
from checker.emulator.events import Stream
from checker.emulator.runtime.abi import Abort

_NON_BLOCKING, _DISABLE_TIMING, _HIGHEST_PRIORITY = 1, 2, -5
# Fewer may be no more than the ends of the loops that hold a launch.
_TURNS_OF_WORK = 16


@provided
def new_stream(api: ApiCall, result: int, flags: int, priority: int) -> Status:
    order = api.begin().device.order
    require(flags <= _NON_BLOCKING)
    stream = order.new_stream(api.name_at(result), is_blocking=not flags, where=api.unchecked.where)
    handle = Handle(stream, min(max(signed(priority), _HIGHEST_PRIORITY), 0))
    api.store(result, c_size_t(api.runtime.new_handle(handle)))
    return Status.SUCCESS


@provided
def new_event(api: ApiCall, result: int, flags: int) -> Status:
    api.begin()
    require(driver.are_event_flags(flags))
    event = driver.CudaEvent(api.name_at(result), is_timed=not flags & _DISABLE_TIMING)
    api.store(result, c_size_t(api.runtime.new_handle(Handle(event))))
    return Status.SUCCESS


@provided
def stream_settings(api: ApiCall, stream: int, flags: int, priority: int) -> Status:
    api.store(flags, c_int(not api.stream(stream).is_blocking))
    api.store(priority, c_int(handle.priority if (handle := api.runtime.handles.get(stream)) else 0))
    return Status.SUCCESS


def _destroy(api: ApiCall, number: int, kind: type) -> Status:
    call, handle = api.begin(), api.handle(number, kind)
    handle.is_destroyed, handle.destroyed_at = True, call.where
    return Status.SUCCESS


@provided
def destroy_stream(api: ApiCall, stream: int) -> Status:
    return _destroy(api, stream, Stream)


@provided
def destroy_event(api: ApiCall, event: int) -> Status:
    return _destroy(api, event, driver.CudaEvent)


@provided
def wait_for_stream(api: ApiCall, stream: int) -> Status:
    return driver.wait(api.on(), api.stream(stream))


@provided
def wait_for_event(api: ApiCall, event: int) -> Status:
    return driver.wait(api.on(), api.event(event))


@provided
def poll_stream(api: ApiCall, stream: int) -> Status:
    return driver.poll(api.on(), api.stream(stream))


@provided
def poll_event(api: ApiCall, event: int) -> Status:
    return driver.poll(api.on(), api.event(event))


def _check_external(flags: int) -> None:
    """The only flag is for a stream that is being captured into a graph."""
    require(not flags, Status.ILLEGAL_STATE if flags == 1 else Status.INVALID_VALUE)


@provided
def record(api: ApiCall, event: int, stream: int, flags: int) -> Status:
    _check_external(flags)
    return driver.record(api.on(stream), api.event(event))


@provided
def stream_wait_event(api: ApiCall, stream: int, event: int, flags: int) -> Status:
    _check_external(flags)
    return driver.wait_for_event(api.on(stream), api.event(event))


@provided
def elapsed(api: ApiCall, result: int, start: int, end: int) -> Status:
    require(result)
    status, milliseconds = driver.elapsed(api.on(), api.event(start), api.event(end))
    succeed(status)
    api.store(result, c_float(milliseconds))
    return status


@provided
def begin_callback(api: ApiCall, stream: int, function: int, flags: int) -> Status:
    """Like all work, a callback runs as it is queued. What it does to shared memory counts as its stream's."""
    call = api.on(stream)
    succeed(call.begin())
    require(function and not flags)
    call.not_checked("whether the callback's use of ordinary host memory races with the host's own")
    call.device.flush_printf()
    call.device.order.enter_callback(driver.queue_callback(call))
    api.runtime.thread.is_in_callback = True
    return Status.SUCCESS


@provided
def earlier_error(api: ApiCall) -> int:
    """That of a kernel before the callback, even if no call has reported it yet."""
    abort = api.runtime.device.abort
    return int(Status[Abort(abort).name]) if abort else 0


@provided
def read_clock(api: ApiCall, earlier_readings: int, loop_turns: int) -> int:
    """No call of CUDA's: see `pf_read_clock` in support/process.c."""
    driver.read_clock(api.unchecked, earlier_readings, has_worked=loop_turns >= _TURNS_OF_WORK)
    return 0


@provided
def end_callback(api: ApiCall) -> Status:
    api.runtime.thread.is_in_callback = False
    api.runtime.device.order.enter_callback(None)
    return Status.SUCCESS
