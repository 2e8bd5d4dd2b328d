"""Copies and memsets. The runtime goes by what each address is, and only checks the direction against that."""

import ctypes
from ctypes import c_size_t
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from checker.emulator import driver, pages
from checker.emulator.cuda_c.api.runtime import WAITS, ApiCall, Failure, provided, require, signed, succeed
from checker.emulator.cuda_c.host.sites import Pointer
from checker.emulator.cuda_c.unset_memory import Rows
from checker.emulator.datatypes import DataType
from checker.emulator.driver import Call, HostSide, Pitched, Status
from checker.emulator.driver.allocations import HOSTS
from checker.emulator.driver.copies import rows_of
from checker.emulator.events import Array, Buffer, CopyDirectionMismatch, Span, Target
from checker.emulator.runtime.abi import Action

_LARGEST = 1 << 40


class Direction(IntEnum):
    HostToHost = 0
    HostToDevice = 1
    DeviceToHost = 2
    DeviceToDevice = 3
    Default = 4


class _Side(NamedTuple):
    address: int
    pitch: int
    written_as: Pointer


class _Volume(ctypes.Structure):
    _fields_ = tuple((name, c_size_t) for name in "array x y z address pitch width height".split())


class Parameters3D(ctypes.Structure):
    _fields_ = (
        *((side, _Volume) for side in ("source", "to")),
        *((size, c_size_t) for size in ("width", "height", "depth")),
        ("direction", ctypes.c_int),
    )


def _dtype(element: DataType | None, width: int) -> "np.dtype[Any]":
    if not (element and element.size and width % element.size == 0):
        return np.dtype(np.uint8)
    is_scalar = len(element.scalars) == 1 and element.scalars[0].size == element.size <= 8
    if not is_scalar:
        return np.dtype((np.void, element.size))
    kind = element.scalars[0].kind
    return np.dtype(
        ("f" if kind == "float" else "u" if kind == "pointer" or "unsigned" in element.name else "i")
        + str(element.size)
    )


class _HostRows:
    """The host's side. Rows that leave their block are staged, so that only the part inside it is used."""

    def __init__(self, api: ApiCall, side: _Side, target: Target, width: int, height: int, action: Action) -> None:
        span, memory = Span(target, width, height, side.pitch or width), target.buffer or target.block
        is_gone = target.kind == "freed" or (target.block and target.block.is_gone)
        start, end = 0, span.extent if target.kind != "null" else 0
        if memory:
            start, end = max(-target.offset, 0), 0 if is_gone else min(memory.size - target.offset, end)
        elif target.kind == "wild" or (
            end and api.runtime.device.memory.describe(side.address + end - 1).kind != "host"
        ):
            # The driver follows it on the host, and dies as the program would.
            api.runtime.host.may_use(side.address, span.extent, action)
            pages.bytes_at(side.address, span.extent).max()
        self._inside = pages.bytes_at(side.address + start, max(end - start, 0))
        is_whole = self._inside.size == span.extent
        self._flat: Array = self._inside if is_whole else pages.untouched_zeros(span.extent)
        self._part = None if is_whole else self._flat[start : start + self._inside.size]
        if self._part is not None:
            self._part[...] = self._inside
        rows = rows_of(self._flat, 0, width, height, span.pitch)
        element = side.written_as.target or (memory.type if memory else None)
        element = element and (element.element or element)
        array = rows.view(dtype := _dtype(element, width))
        name = side.written_as.spelling or (memory.name if memory else None)
        kind = element if element and element.size == dtype.itemsize else None
        self.side = HostSide(array if height > 1 else array[0], rows, name, span=span, type=kind)

    def deliver(self) -> None:
        if self._part is not None:
            self._inside[...] = self._part


def _is_on_device(target: Target) -> bool:
    return bool(target.buffer and target.buffer.owner not in HOSTS)


def _as_seen_by_device(call: Call, side: _Side) -> Target:
    """A `__managed__` variable or a registered array lies in the host's memory, but is the device's too."""
    memory = call.device.memory
    return memory.describe(memory.seen_by_device(side.address) or side.address)


def _note_direction(call: Call, direction: Direction, to: _Side, source: _Side, size: int, is_refused: bool) -> None:
    targets = _as_seen_by_device(call, to), _as_seen_by_device(call, source)
    names = to.written_as.spelling, source.written_as.spelling
    call.device.record(
        CopyDirectionMismatch(call.where, call.name, f"cudaMemcpy{direction.name}", *targets, *names, is_refused, size)
    )


def _copy(
    api: ApiCall, call: Call, to: _Side, source: _Side, width: int, height: int, kind: int, stream: int
) -> Status:
    succeed(call.begin())
    require(kind < len(Direction), Status.INVALID_DIRECTION)
    if not (width and height):
        return Status.SUCCESS
    memory, direction = call.device.memory, Direction(kind)
    targets = [memory.describe(side.address) for side in (to, source)]
    seen = [_as_seen_by_device(call, side) for side in (to, source)]
    declared = ["ToDevice" in direction.name, direction.name.startswith("Device")]
    pairs = list(zip(declared, seen, strict=True))
    is_refused = any(is_device and target.kind == "host" for is_device, target in pairs)
    is_odd = direction != Direction.Default and any(
        not is_device and target.buffer and target.buffer.owner == "raw" for is_device, target in pairs
    )
    if is_refused or is_odd:
        _note_direction(call, direction, to, source, width, is_refused)
        require(not is_refused)
    if (height - 1) * max(to.pitch, source.pitch) + width >= _LARGEST:
        return call.refuse("copy-too-large", size=signed(width * height))
    sides: list[Pitched | _HostRows] = [
        Pitched(reached.address, side.pitch)
        if _is_on_device(reached) or (is_device and not reached.buffer)
        else _HostRows(api, side, target, width, height, action)
        for side, target, (is_device, reached), action in zip(
            (to, source), targets, pairs, (Action.WRITE, Action.READ), strict=True
        )
    ]
    written, read = (side if isinstance(side, Pitched) else side.side for side in sides)
    status = driver.copy(call, written, read, width, height, stream != WAITS)
    if isinstance(sides[0], _HostRows):
        sides[0].deliver()
    if not status:
        to_rows, from_rows = (Rows(side.address, width, height, side.pitch or width) for side in (to, source))
        api.runtime.host.unset.follow_copy(
            call.where, to_rows, from_rows, to.written_as.target or source.written_as.target
        )
    return status


@provided
def copy(api: ApiCall, to: int, source: int, size: int, kind: int, stream: int) -> Status:
    return _copy(
        api, api.on(stream), _Side(to, 0, api.pointer(0)), _Side(source, 0, api.pointer(1)), size, 1, kind, stream
    )


def _check_pitches(call: Call, to_pitch: int, source_pitch: int, width: int, height: int) -> None:
    for side, pitch in (("destination", to_pitch), ("source", source_pitch)):
        if pitch < width and height:
            status = Status.INVALID_PITCH if height > 1 else Status.INVALID_VALUE
            raise Failure(call.begin() or call.refuse("pitch-too-small", status, side=side, pitch=pitch, width=width))


@provided
def copy_2d(
    api: ApiCall,
    to: int,
    to_pitch: int,
    source: int,
    source_pitch: int,
    width: int,
    height: int,
    kind: int,
    stream: int,
) -> Status:
    call = api.on(stream)
    _check_pitches(call, to_pitch, source_pitch, width, height)
    sides = _Side(to, to_pitch, api.pointer(0)), _Side(source, source_pitch, api.pointer(1))
    return _copy(api, call, *sides, width, height, kind, stream)


@provided
def copy_3d(api: ApiCall, parameters: int, stream: int) -> Status:
    require(parameters and api.runtime.host.may_use(parameters, ctypes.sizeof(Parameters3D), Action.READ))
    return copy_volume(api, Parameters3D.from_address(parameters), stream)


def copy_volume(api: ApiCall, given: Parameters3D, stream: int) -> Status:
    call = api.on(stream)
    if not (given.width and given.height and given.depth):
        return call.begin()
    _check_pitches(call, given.to.pitch, given.source.pitch, given.width, given.height * given.depth)
    for side, volume in (("destination", given.to), ("source", given.source)):
        if given.depth > 1 and volume.y + given.height > volume.height:
            facts = {"side": side, "given": volume.height, "needed": volume.y + given.height}
            return call.refuse("planes-overlap", Status.INVALID_PITCH, **facts)
    for plane in range(given.depth):
        to, source = (
            _Side(
                volume.address + ((volume.z + plane) * volume.height + volume.y) * volume.pitch + volume.x,
                volume.pitch,
                Pointer(),
            )
            for volume in (given.to, given.source)
        )
        succeed(_copy(api, call, to, source, given.width, given.height, given.direction, stream))
    return Status.SUCCESS


@provided
def fill(api: ApiCall, to: int, pitch: int, value: int, width: int, height: int, stream: int) -> Status:
    address = api.runtime.device.memory.seen_by_device(to) or to
    return driver.fill(api.on(stream), Pitched(address, pitch), bytes([value % 256]), width, height, stream != WAITS)


def _symbol(api: ApiCall, call: Call, address: int, position: int) -> Buffer:
    succeed(call.begin())
    if buffer := api.runtime.symbols.get(address):
        return buffer
    block = api.runtime.host.block_at(address)
    # Given `&variable`, the template passes on the address of a temporary that holds it.
    held = (
        c_size_t.from_address(address).value if not block and call.device.memory.describe(address).kind == "host" else 0
    )
    meant = api.runtime.symbols.get(held) or (block and api.runtime.symbols.get(block.address))
    how = (
        "address"
        if held in api.runtime.symbols
        else "inside"
        if meant
        else "string"
        if block and block.kind == "literal"
        else "other"
    )
    name = (
        meant.name
        if meant
        else ctypes.string_at(address).decode(errors="replace")
        if how == "string"
        else api.pointer(position).text
    )
    known = [buffer.name for buffer in api.runtime.symbols.values()]
    raise Failure(call.refuse("not-a-symbol", Status.INVALID_SYMBOL, how=how, name=name, known=known))


def _copy_symbol(
    api: ApiCall, symbol: int, other: int, size: int, offset: int, kind: int, stream: int, is_up: bool
) -> Status:
    call = api.on(stream)
    if not size:
        return call.begin()
    on_device = _Side(
        _symbol(api, call, symbol, not is_up).address + offset, 0, api.pointer(not is_up)._replace(is_address=False)
    )
    elsewhere = _Side(other, 0, api.pointer(is_up))
    to, source = (on_device, elsewhere) if is_up else (elsewhere, on_device)
    if kind in (Direction.HostToHost, Direction.DeviceToHost if is_up else Direction.HostToDevice):
        _note_direction(call, Direction(kind), to, source, size, is_refused=True)
        return Status.INVALID_DIRECTION
    return _copy(api, call, to, source, size, 1, kind, stream)


@provided
def copy_to_symbol(api: ApiCall, symbol: int, source: int, size: int, offset: int, kind: int, stream: int) -> Status:
    return _copy_symbol(api, symbol, source, size, offset, kind, stream, is_up=True)


@provided
def copy_from_symbol(api: ApiCall, to: int, symbol: int, size: int, offset: int, kind: int, stream: int) -> Status:
    return _copy_symbol(api, symbol, to, size, offset, kind, stream, is_up=False)


@provided
def symbol_address(api: ApiCall, result: int, symbol: int) -> Status:
    address = _symbol(api, api.on(), symbol, 1).address
    api.store(result, c_size_t(symbol if api.runtime.host_may_use(symbol) else address))
    return Status.SUCCESS


@provided
def symbol_size(api: ApiCall, result: int, symbol: int) -> Status:
    api.store(result, c_size_t(_symbol(api, api.on(), symbol, 1).size))
    return Status.SUCCESS
