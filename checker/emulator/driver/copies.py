"""Copies and memsets. All of them are two-dimensional here; a plain one has a single row."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from checker.emulator import datatypes
from checker.emulator.datatypes import DataType
from checker.emulator.driver import passed_values
from checker.emulator.driver.allocations import HOSTS
from checker.emulator.driver.calls import Call, Status, logged
from checker.emulator.events import Array, Copied, FilledNothing, HostData, Span, UnsetOrigin, UnsetUploaded
from checker.emulator.footprints import BufferAccess, Footprint
from checker.emulator.memory import Allocation
from checker.emulator.runtime.abi import Action, ByteState, Space
from checker.emulator.unset_arrays import matching_bytes, unset_bytes, without_padding
from checker.frozen import frozen
from checker.source.texts import Location

_KEPT_BYTES = 8 << 20


def rows_of(flat: Array, offset: int, width: int, rows: int, pitch: int) -> Array:
    return np.ndarray((rows, width), np.uint8, flat, offset, (pitch, 1))


class Pitched(NamedTuple):
    """The device's side of a copy."""

    address: int
    pitch: int = 0


@frozen
class HostSide:
    array: Array  # as the program knows it
    rows: Array  # the bytes that are copied
    name: str | None
    # See HostData.
    address_taken_at: Location | None = None
    span: Span | None = None
    type: DataType | None = None  # where numpy has no such type
    unset: tuple[bytes, UnsetOrigin] | None = None  # of an `_empty` array: the word that it began as, and its origin

    @property
    def element(self) -> DataType:
        return self.type or datatypes.from_numpy(self.array.dtype)

    def describe(self, call: Call) -> HostData:
        array, device = self.array, call.device
        layout: Literal["rows", "columns", "objects"] = "columns" if array.flags.fnc else "rows"
        layout = "objects" if array.dtype.hasobject else layout
        is_kept = device.detailed and array.nbytes <= _KEPT_BYTES and layout != "objects"
        values = array.flatten("A") if is_kept else None
        holds_addresses = array.size > 0 and device.memory.is_address(array.flat[0])
        return HostData(
            self.name, self.element, array.shape, layout, values, holds_addresses, self.address_taken_at, self.span
        )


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
        self.is_shared_with_host = bool(self.allocation and self.allocation.buffer.is_host_accessible)


def _record(call: Call, source: _DeviceSide | None, to: _DeviceSide | None, host: HostSide | None, **more: Any) -> None:
    spans = source.span if source else None, to.span if to else None
    call.device.record(Copied(call.where, call.name, *spans, host.describe(call) if host else None, **more))


def _access(call: Call, side: _DeviceSide | HostSide, action: Action) -> BufferAccess | None:
    """None for ordinary host memory, which a call has done with when it returns."""
    if isinstance(side, _DeviceSide):
        assert side.allocation
        span = side.span
        return BufferAccess(
            side.allocation.buffer, action, Footprint.of_rows(side.offset, span.width, span.rows, span.pitch)
        )
    memory, (rows, width) = call.device.memory, side.rows.shape
    reached = memory.reached_by(
        memory.seen_by_device(side.span.target.address if side.span else side.rows.ctypes.data) or 0
    )
    return reached and BufferAccess(
        reached[0].buffer, action, Footprint.of_rows(reached[1], width, rows, side.rows.strides[0])
    )


def _is_known(side: _DeviceSide | HostSide) -> bool:
    """A GPU refuses a null host address, and knows where page-locked memory ends. Of the rest it knows nothing."""
    if not (isinstance(side, HostSide) and side.span):
        return True
    target = side.span.target
    return target.kind == "host" or bool(
        target.kind == "device" and target.buffer and 0 <= target.offset <= target.buffer.size - side.span.extent
    )


@logged
def copy(
    call: Call, to: Pitched | HostSide, source: Pitched | HostSide, width: int, rows: int = 1, is_async: bool = False
) -> Status:
    host = next((side for side in (to, source) if isinstance(side, HostSide)), None)
    call.device.unset_arrays.latest_download = None
    if (status := call.begin(waits=bool(host) and not is_async)) or not (width and rows):
        return status
    call.device.order.watcher.pause()
    sides = [_DeviceSide(call, side, width, rows) if isinstance(side, Pitched) else side for side in (to, source)]
    written, read = (side if isinstance(side, _DeviceSide) else None for side in sides)
    if any(side and side.allocation is None for side in (written, read)) or not all(map(_is_known, sides)):
        _record(call, read, written, host, refused=True)
        return Status.INVALID_VALUE
    if host and (side := written or read):
        _follow_round_trips(call, side, host, is_upload=bool(written))
    if isinstance(to, HostSide) and isinstance(source, HostSide):
        to.rows[...] = source.rows
    elif read and host:
        _download(call, read, host)
    elif written:
        if host:
            written.data[...], written.state[...] = host.rows, ByteState.WRITTEN
        elif read:
            # What the host can reach always counts as written.
            written.data[...], written.state[...] = read.data, read.state | written.is_shared_with_host
        _record(call, read, written, host)
        call.device.generators.rewind(written.data)
        if host and host.unset and not written.is_shared_with_host:
            _carry_empty(call, written, host)
        elif call.device.unset_arrays.followed and not written.is_shared_with_host:
            _carry_unset(call, written, sides[1])
        if call.device.is_checking and read and read.allocation and written.allocation:
            allocations = written.allocation, read.allocation
            passed_values.after_copy(call.device, call.where, *allocations, written.data, written.state)
    accesses = _access(call, sides[0], Action.WRITE), _access(call, sides[1], Action.READ)
    is_hosts = any(side is None or side.is_shared_with_host for side in (written, read))
    if written and not (written.is_shared_with_host or accesses[1] or is_async):
        # The call returns once the bytes are in the driver's own buffer, and may leave the last on their way.
        call.finish()
        _queue(call, "upload", accesses, width * rows)
        return status
    _queue(call, "copy", accesses, width * rows)
    # The host waits for bytes that it must find in place: ordinary memory is never filled behind its back.
    if accesses[0] is None or not (written or read) or (is_hosts and not is_async):
        call.finish()
    return status


def _follow_round_trips(call: Call, side: _DeviceSide, host: HostSide, is_upload: bool) -> None:
    if not (call.device.clock and (profiler := call.device.clock.profiler)):
        return
    if not is_upload:
        profiler.downloaded.add(side.span)
    elif side.span in profiler.downloaded and np.array_equal(side.data, host.rows):
        profiler.add_round_trip(call.where, side.data.size)


def _queue(call: Call, what: str, sides: Sequence[BufferAccess | None], size: int) -> None:
    """The side that is written comes first."""
    step = call.queue(what, filter(None, sides))
    if clock := call.device.clock:
        on_host = [not side or side.buffer.owner in HOSTS for side in sides]
        way = "memset" if what == "memset" else "download" if on_host[0] else "upload" if on_host[1] else "device_copy"
        clock.copy(step, call.unfinished, way, size, is_pinned=all(sides))


def _carry_unset(call: Call, to: _DeviceSide, source: _DeviceSide | HostSide) -> None:
    """From one of Python's page-locked or managed arrays."""
    rows, memory = source.data if isinstance(source, _DeviceSide) else source.rows, call.device.memory
    allocation, offset = memory.reached_by(memory.seen_by_device(rows.ctypes.data) or 0) or (None, 0)
    if not (allocation and to.allocation and allocation in call.device.unset_arrays.followed):
        return
    (height, width), pitch, buffer = rows.shape, rows.strides[0], allocation.buffer
    if (unset := unset_bytes(allocation, offset, offset + (height - 1) * pitch + width)) is not None:
        to.state[rows_of(unset, 0, width, height, pitch) > 0] = 0
        origin = UnsetOrigin(buffer.name, buffer.where, buffer=buffer)
        call.device.record(UnsetUploaded(call.where, to.allocation.buffer, origin))


def _carry_empty(call: Call, to: _DeviceSide, host: HostSide) -> None:
    assert host.unset and to.allocation
    word, origin = host.unset
    if (unset := matching_bytes(host.rows, word)) is not None and without_padding(unset, host.element) is not None:
        np.copyto(to.state, 0, where=unset)
        call.device.record(UnsetUploaded(call.where, to.allocation.buffer, origin))


def _download(call: Call, source: _DeviceSide, host: HostSide) -> None:
    host.rows[...] = source.data
    if call.device.scramble:
        passed_values.scramble(host.rows, source.state, call.device.scramble)
    call.device.unset_arrays.has_sent_unset = has_unset = not source.state.all()
    unset = _unset_offsets(source, host) if has_unset else np.zeros(0, int)
    from_kernel = int(np.count_nonzero(source.state > ByteState.WRITTEN.value))
    first = int(unset[0]) if unset.size else 0
    if from_kernel and host.array.size == 1 and host.array.dtype.kind in "iu":
        call.device.unset_arrays.fetched_counts.add(int.from_bytes(source.data.tobytes(), "little"))
    if unset.size and source.allocation and source.span.rows == 1 and not host.span:
        (marks := np.zeros(source.span.width, bool))[unset - source.offset] = True
        call.device.unset_arrays.latest_download = source.allocation.buffer, marks, int(np.count_nonzero(source.state))
    _record(call, source, None, host, unset_bytes=unset.size, first_unset=first, kernel_bytes=from_kernel)


def _unset_offsets(source: _DeviceSide, host: HostSide) -> Array:
    """The bytes that nothing wrote, leaving out the padding of structs and of pitched rows."""
    assert source.allocation
    unset = source.state == 0
    # What comes back as it went up is no news, where the host's array goes on showing it.
    if host.unset and (returned := matching_bytes(source.data, host.unset[0])) is not None:
        unset &= ~returned
    rows, columns = np.nonzero(unset)
    offsets: Array = source.offset + rows * source.span.pitch + columns
    buffer = source.allocation.buffer
    if buffer.pitch:
        offsets = offsets[offsets % buffer.pitch < buffer.width]
    for element in (source.allocation.element, host.element):
        if element and element.size:
            offsets = offsets[element.used_bytes()[offsets % (buffer.pitch or buffer.size) % element.size]]
    return offsets


@logged
def store_record(call: Call, address: int, record: bytes) -> Status:
    """Fills in a record that a library keeps for its kernels. It is no copy of the program's, and on no stream."""
    allocation = call.device.memory.owner_of(address)
    if not allocation or (allocation.buffer.owner, allocation.buffer.space) != ("library", Space.CONSTANT):
        return Status.INVALID_VALUE
    allocation.data[:], allocation.state[:] = np.frombuffer(record, np.uint8), ByteState.WRITTEN
    return Status.SUCCESS


@logged
def fill(call: Call, place: Pitched, pattern: bytes, width: int, rows: int = 1, is_async: bool = False) -> Status:
    if status := call.begin():
        return status
    if rows > 1 and place.pitch < width:
        return call.refuse("pitch-too-small", side="destination", pitch=place.pitch, width=width)
    if width and rows:
        to = _DeviceSide(call, place, width, rows)
        if to.allocation is None:
            _record(call, None, to, None, refused=True, pattern=pattern)
            return Status.INVALID_VALUE
        call.device.order.watcher.pause()
        to.data[...] = np.tile(np.frombuffer(pattern, np.uint8), width // len(pattern))
        to.state[...] = ByteState.WRITTEN
        _record(call, None, to, None, pattern=pattern)
        _queue(call, "memset", [_access(call, to, Action.WRITE)], width * rows)
        if to.is_shared_with_host and not is_async:
            call.finish()
    elif buffer := call.device.memory.describe(place.address).buffer:
        call.device.record(FilledNothing(call.where, buffer))
    return status
