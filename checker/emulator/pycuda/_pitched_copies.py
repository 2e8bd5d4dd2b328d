"""`Memcpy2D` and `Memcpy3D`: one copy for many rows."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from checker.emulator import driver
from checker.emulator.driver import HostSide, Pitched
from checker.emulator.driver.copies import rows_of
from checker.emulator.pages import bytes_at
from checker.emulator.pycuda._calls import perform, refuse, unsupported
from checker.emulator.pycuda._exceptions import LogicError
from checker.emulator.pycuda._host import host_side, owner_of
from checker.emulator.pycuda._memory import address_of
from checker.emulator.pycuda._streams import Stream
from checker.emulator.pycuda._strict import missing_function, unsigned, wrong_types
from checker.source.calls import current_call

_RAW_FIELDS = ("src_device", "dst_device", "src_memory_type", "dst_memory_type")


class _Lent:
    """PyCUDA keeps only an array's address. We keep its owner too, so that reading it is safe, but no view of it."""

    def __init__(self, buffer: object, writable: bool) -> None:
        here = current_call()
        side = self._side = host_side(buffer, here.argument(0), writable)
        self._where, self._owner, array = here.where, owner_of(buffer), side.array
        if isinstance(buffer, np.generic) or array.dtype.hasobject or not array.size:
            return
        memory = bytes_at(array.ctypes.data, array.nbytes)
        alias = np.ndarray(array.shape, array.dtype, memory, strides=array.strides)
        self._side = replace(side, array=alias, rows=memory[None])

    def side(self) -> HostSide:
        is_gone = sys.getrefcount(self._owner) == 2  # ours, and the one that asks
        return replace(self._side, address_taken_at=self._where) if is_gone else self._side


class _PitchedCopy:
    set_src_array = set_dst_array = missing_function("CUDA arrays")
    set_src_unified = set_dst_unified = missing_function("copies by unified address")
    src_x_in_bytes = src_y = src_pitch = dst_x_in_bytes = dst_y = dst_pitch = width_in_bytes = height = 0
    _source: _Lent | int = 0
    _destination: _Lent | int = 0

    def __setattr__(self, name: str, value: Any) -> None:
        kind = type(self)
        if name in _RAW_FIELDS:
            unsupported(f"`{kind.__name__}.{name}`")
        if not name.startswith("_") and isinstance(getattr(kind, name, None), int):
            unsigned(kind.__name__, f"`{name}`", value)
        super().__setattr__(name, value)

    def set_src_host(self, buffer: object) -> None:
        self._source = _Lent(buffer, writable=False)

    def set_dst_host(self, buffer: object) -> None:
        self._destination = _Lent(buffer, writable=True)

    def set_src_device(self, pointer: object) -> None:
        self._source = address_of("set_src_device", "the pointer", pointer)

    def set_dst_device(self, pointer: object) -> None:
        self._destination = address_of("set_dst_device", "the pointer", pointer)

    def _copy_plane(self, call: str, stream: Stream | None, source_row: int, destination_row: int) -> None:
        source = self._side(call, "source", self._source, self.src_x_in_bytes, source_row, self.src_pitch)
        to = self._side(call, "destination", self._destination, self.dst_x_in_bytes, destination_row, self.dst_pitch)
        perform(call, driver.copy, to, source, self.width_in_bytes, self.height, stream is not None, stream=stream)

    def _side(self, call: str, side: str, memory: _Lent | int, x: int, y: int, pitch: int) -> Pitched | HostSide:
        width, rows = self.width_in_bytes, self.height
        if not (width and rows):
            return Pitched(0)
        pitch = pitch or x + width
        invalid = LogicError(f"{call} failed: invalid argument")
        if x + width > pitch and rows > 1:
            reason = "pitch-too-small" if width > pitch else "pitch-too-small.offset"
            refuse(invalid, reason, side=side, pitch=pitch, width=width, start=x, end=x + width)
        start = y * pitch + x
        if isinstance(memory, int):
            return Pitched(memory + start, pitch)
        host = memory.side()
        if (end := start + (rows - 1) * pitch + width) > host.rows.size:
            # The driver cannot know the array's size and would run over the host's memory; we must not.
            refuse(
                invalid,
                "host-overrun",
                side=side,
                name=host.name,
                end=end,
                size=host.rows.size,
                pitch=pitch,
                start=start,
                width=width,
                rows=rows,
            )
        return replace(host, rows=rows_of(host.rows, start, width, rows, pitch))


class Memcpy2D(_PitchedCopy):
    def __call__(self, aligned: bool | Stream | None = None) -> None:
        if not isinstance(aligned, int | Stream):
            wrong_types("Memcpy2D", "`aligned`", aligned, "True, False or a Stream")
        stream = aligned if isinstance(aligned, Stream) else None
        call = "cuMemcpy2DAsync" if stream else "cuMemcpy2D" if aligned else "cuMemcpy2DUnaligned"
        self._copy_plane(call, stream, self.src_y, self.dst_y)


class Memcpy3D(_PitchedCopy):
    src_z = src_height = src_lod = dst_z = dst_height = dst_lod = depth = 0

    def __call__(self, *streams: Stream) -> None:
        if len(streams) > 1 or not all(isinstance(stream, Stream) for stream in streams):
            wrong_types("Memcpy3D", "the argument", streams[-1], "a Stream, if there is one")
        stream = streams[0] if streams else None
        call = "cuMemcpy3DAsync" if stream else "cuMemcpy3D"
        sources = self._first_rows(call, "source", self.src_y, self.src_z, self.src_height)
        destinations = self._first_rows(call, "destination", self.dst_y, self.dst_z, self.dst_height)
        for rows in zip(sources, destinations, strict=True):
            self._copy_plane(call, stream, *rows)

    def _first_rows(self, call: str, side: str, y: int, z: int, plane_rows: int) -> list[int]:
        plane_rows = plane_rows or y + self.height
        if y + self.height > plane_rows:
            error = LogicError(f"{call} failed: invalid argument")
            refuse(error, "planes-overlap", side=side, given=plane_rows, needed=y + self.height)
        return [(z + plane) * plane_rows + y for plane in range(self.depth)]
