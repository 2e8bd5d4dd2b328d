"""Copies and memsets. All of them are two-dimensional here; a plain one has a single row."""

import operator
from typing import Any, Literal

import numpy as np

from checker.emulator import datatypes, exceptions
from checker.emulator.device import Device
from checker.emulator.events import Array, Copied, HostData, Span
from checker.emulator.memory import Allocation
from checker.emulator.runtime.abi import ByteState
from checker.source.calls import current_call

_KEPT_BYTES = 8 << 20
_SCRAMBLE = 0x25  # Added, since an exclusive or would cancel out on data that comes down twice.


def rows_of(flat: Array, offset: int, width: int, rows: int, pitch: int) -> Array:
    return np.ndarray((rows, width), np.uint8, flat, offset, (pitch, 1))


class HostBuffer:
    """A Python object's bytes, under PyCUDA's conditions."""

    def __init__(self, device: Device, source: Any, name: str | None, writable: bool = False) -> None:
        self.name, self._keeps_values, self._memory = name, device.detailed, device.memory
        if isinstance(source, np.ndarray) and source.dtype.kind in "mM":
            source = source.view(np.int64)
        try:
            view = memoryview(source)
        except TypeError:
            kind = type(source).__name__
            error = TypeError(f"a bytes-like object is required, not '{kind}'")
            reason = "not-a-buffer" if isinstance(source, list | tuple) else "not-host-data"
            device.refuse(
                error, reason, name=name, type=kind, is_source=not writable, is_address=self._is_address(source)
            )
        if not view.contiguous:
            device.refuse(ValueError("ndarray is not contiguous"), "not-contiguous", name=name)
        if writable and view.readonly:
            is_array = isinstance(source, np.ndarray)
            raise ValueError("buffer source array is read-only") if is_array else BufferError("Object is not writable.")
        self.array: Array = np.asarray(source if isinstance(source, np.ndarray | np.generic) else view)
        flat = self.array.reshape(-1, order="A")
        # An object array holds the addresses of Python objects. Those are what get copied up; none come down.
        self.bytes: Array = (np.array([id(it) for it in flat], np.uintp) if flat.dtype.hasobject else flat).view(
            np.uint8
        )

    def _is_address(self, value: Any) -> bool:
        try:
            address = operator.index(value)
        except TypeError:
            return False
        return 0 < address < 1 << 63 and self._memory.owner_of(address) is not None

    def describe(self) -> HostData:
        array = self.array
        layout: Literal["rows", "columns", "objects"] = "rows" if array.flags.c_contiguous else "columns"
        holds_addresses = array.size > 0 and self._is_address(array.flat[0])
        if array.dtype.hasobject:
            return HostData(self.name, datatypes.from_numpy(array.dtype), array.shape, "objects", None, holds_addresses)
        values = array.flatten("A") if self._keeps_values and array.nbytes <= _KEPT_BYTES else None
        return HostData(self.name, datatypes.from_numpy(array.dtype), array.shape, layout, values, holds_addresses)


class DeviceRange:
    def __init__(self, device: Device, address: int, width: int, rows: int = 1, pitch: int = 0) -> None:
        self.span = Span(device.memory.describe(address), width, rows, pitch or width)
        self.allocation: Allocation | None = None
        reached = device.memory.reached_by(address)
        if reached and reached[0].buffer.owner != "kernel" and reached[1] + self.span.extent <= reached[0].buffer.size:
            self.allocation, self.offset = reached
            self.data, self.state = (
                rows_of(flat, self.offset, width, rows, self.span.pitch)
                for flat in (self.allocation.data, self.allocation.state)
            )


def _check(
    device: Device, call: str, source: DeviceRange | None, to: DeviceRange | None, host: HostBuffer | None
) -> None:
    if any(side and side.allocation is None for side in (source, to)):
        _record(device, call, source, to, host, refused=True)
        raise exceptions.LogicError(f"{call} failed: invalid argument")


def _record(
    device: Device, call: str, source: DeviceRange | None, to: DeviceRange | None, host: HostBuffer | None, **more: Any
) -> None:
    spans = source.span if source else None, to.span if to else None
    device.record(Copied(current_call().where, call, *spans, host.describe() if host else None, **more))


def upload(device: Device, call: str, to: DeviceRange, host: HostBuffer, rows: Array) -> None:
    if rows.size:
        _check(device, call, None, to, host)
        to.data[...], to.state[...] = rows, ByteState.WRITTEN
        _record(device, call, None, to, host)


def download(device: Device, call: str, source: DeviceRange, host: HostBuffer, rows: Array) -> None:
    if not rows.size:
        return
    _check(device, call, source, None, host)
    rows[...] = source.data
    if device.scramble:
        rows[(source.state & device.scramble.value) != 0] += _SCRAMBLE
    unset = _unset_offsets(source, host) if not source.state.all() else np.zeros(0, int)
    from_kernel = int(np.count_nonzero(source.state > ByteState.WRITTEN.value))
    first = int(unset[0]) if unset.size else 0
    _record(device, call, source, None, host, unset_bytes=unset.size, first_unset=first, kernel_bytes=from_kernel)


def _unset_offsets(source: DeviceRange, host: HostBuffer) -> Array:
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


def copy_on_device(device: Device, call: str, source: DeviceRange, to: DeviceRange) -> None:
    if to.span.width and to.span.rows:
        _check(device, call, source, to, None)
        to.data[...], to.state[...] = source.data, source.state
        _record(device, call, source, to, None)


def fill(device: Device, call: str, to: DeviceRange, pattern: bytes) -> None:
    if to.span.width and to.span.rows:
        _check(device, call, None, to, None)
        to.data[...] = np.tile(np.frombuffer(pattern, np.uint8), to.span.width // len(pattern))
        to.state[...] = ByteState.WRITTEN
        _record(device, call, None, to, None)
