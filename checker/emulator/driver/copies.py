"""Copies and memsets. All of them are two-dimensional here; a plain one has a single row."""

import itertools
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from checker.emulator import datatypes
from checker.emulator.driver.calls import Call, Status
from checker.emulator.events import Array, Copied, HostData, Queued, Span
from checker.emulator.in_flight import HostCopy
from checker.emulator.memory import Allocation
from checker.emulator.runtime.abi import ByteState
from checker.source.texts import Location

_KEPT_BYTES = 8 << 20
_SCRAMBLE = 0x25  # Added, since an exclusive or would cancel out on data that comes down twice.
_copy_numbers = itertools.count()


def rows_of(flat: Array, offset: int, width: int, rows: int, pitch: int) -> Array:
    return np.ndarray((rows, width), np.uint8, flat, offset, (pitch, 1))


class Pitched(NamedTuple):
    """The device's side of a copy."""

    address: int
    pitch: int = 0


@dataclass(frozen=True)
class HostSide:
    array: Array  # as the program knows it
    rows: Array  # the bytes that are copied
    name: str | None
    is_pagelocked: bool = False
    lent_at: Location | None = None  # see HostData

    def describe(self, call: Call) -> HostData:
        array, device = self.array, call.device
        layout: Literal["rows", "columns", "objects"] = "columns" if array.flags.fnc else "rows"
        layout = "objects" if array.dtype.hasobject else layout
        is_kept = device.detailed and array.nbytes <= _KEPT_BYTES and layout != "objects"
        values, kind = array.flatten("A") if is_kept else None, datatypes.from_numpy(array.dtype)
        holds_addresses = array.size > 0 and device.memory.is_address(array.flat[0])
        return HostData(self.name, kind, array.shape, layout, values, holds_addresses, self.lent_at)


class _DeviceSide:
    def __init__(self, call: Call, place: Pitched, width: int, rows: int) -> None:
        self.span = Span(call.device.memory.describe(place.address), width, rows, place.pitch or width)
        self.allocation: Allocation | None = None
        reached = call.device.memory.reached_by(place.address)
        if reached and reached[0].buffer.owner != "kernel" and reached[1] + self.span.extent <= reached[0].buffer.size:
            self.allocation, self.offset = reached
            self.data, self.state = (
                rows_of(flat, self.offset, width, rows, self.span.pitch)
                for flat in (self.allocation.data, self.allocation.state)
            )


def _record(call: Call, source: _DeviceSide | None, to: _DeviceSide | None, host: HostSide | None, **more: Any) -> None:
    spans = source.span if source else None, to.span if to else None
    call.device.record(Copied(call.where, call.name, *spans, host.describe(call) if host else None, **more))


def copy(
    call: Call, to: Pitched | HostSide, source: Pitched | HostSide, width: int, rows: int = 1, is_async: bool = False
) -> Status:
    host = next((side for side in (to, source) if isinstance(side, HostSide)), None)
    if (status := call.queue(waits=bool(host) and not is_async)) or not (width and rows):
        return status
    if isinstance(to, HostSide) and isinstance(source, HostSide):
        to.rows[...] = source.rows
        return status
    written, read = (
        _DeviceSide(call, side, width, rows) if isinstance(side, Pitched) else None for side in (to, source)
    )
    if any(side and side.allocation is None for side in (written, read)):
        _record(call, read, written, host, refused=True)
        return Status.INVALID_VALUE
    if host:
        _cross(call, written, read, host, is_async)
    elif written and read:
        written.data[...], written.state[...] = read.data, read.state
        _record(call, read, written, None)
    return status


def _cross(call: Call, to: _DeviceSide | None, source: _DeviceSide | None, host: HostSide, is_async: bool) -> None:
    """Only page-locked memory lets a copy outlast its call."""
    in_flight, outlasts = call.device.in_flight, is_async and host.is_pagelocked
    if outlasts:
        in_flight.end_overlapping(host.rows)
        held = host.rows.copy()
    elif is_async:
        in_flight.wait(call.stream)
    if to:
        to.data[...], to.state[...] = host.rows, ByteState.WRITTEN
        _record(call, None, to, host)
    elif source:
        _download(call, source, host)
    if outlasts:
        if source:
            held, host.rows[...] = host.rows.copy(), held
        queued = Queued(call.where, next(_copy_numbers), host.name, bool(to))
        in_flight.add(HostCopy(queued, host.rows, held, {call.stream}))


def _download(call: Call, source: _DeviceSide, host: HostSide) -> None:
    host.rows[...] = source.data
    if scramble := call.device.scramble:
        host.rows[(source.state & scramble.value) != 0] += _SCRAMBLE
    unset = _unset_offsets(source, host) if not source.state.all() else np.zeros(0, int)
    from_kernel = int(np.count_nonzero(source.state > ByteState.WRITTEN.value))
    first = int(unset[0]) if unset.size else 0
    _record(call, source, None, host, unset_bytes=unset.size, first_unset=first, kernel_bytes=from_kernel)


def _unset_offsets(source: _DeviceSide, host: HostSide) -> Array:
    """The bytes that nothing wrote, leaving out the padding of structs and of pitched rows."""
    assert source.allocation
    rows, columns = np.nonzero(source.state == 0)
    offsets: Array = source.offset + rows * source.span.pitch + columns
    buffer = source.allocation.buffer
    if buffer.pitch:
        offsets = offsets[offsets % buffer.pitch < buffer.width]
    for element in (source.allocation.element, datatypes.from_numpy(host.array.dtype)):
        if element and element.size:
            offsets = offsets[element.used_bytes()[offsets % (buffer.pitch or buffer.size) % element.size]]
    return offsets


def fill(call: Call, place: Pitched, pattern: bytes, width: int, rows: int = 1) -> Status:
    if status := call.queue():
        return status
    if rows > 1 and place.pitch < width:
        return call.refuse("pitch-too-small", side="destination", pitch=place.pitch, width=width)
    if width and rows:
        to = _DeviceSide(call, place, width, rows)
        _record(call, None, to, None, refused=to.allocation is None)
        if to.allocation is None:
            return Status.INVALID_VALUE
        to.data[...] = np.tile(np.frombuffer(pattern, np.uint8), width // len(pattern))
        to.state[...] = ByteState.WRITTEN
    return status
