"""`Memcpy2D`: one copy for many rows."""

from typing import Any

from checker.emulator import copies, device
from checker.emulator.copies import DeviceRange, HostBuffer
from checker.emulator.events import Array
from checker.emulator.exceptions import LogicError
from checker.emulator.pycuda._memory import address_of
from checker.emulator.pycuda._streams import Stream
from checker.emulator.pycuda._strict import missing_names, unsigned, wrong_types
from checker.source.calls import current_call


class Memcpy2D:
    __getattr__ = missing_names("Memcpy2D", "set_src_array set_dst_array set_src_unified set_dst_unified")
    src_x_in_bytes = src_y = src_pitch = dst_x_in_bytes = dst_y = dst_pitch = width_in_bytes = height = 0
    _source: HostBuffer | int = 0
    _destination: HostBuffer | int = 0

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and isinstance(getattr(Memcpy2D, name, None), int):
            unsigned("Memcpy2D", f"`{name}`", value)
        super().__setattr__(name, value)

    def set_src_host(self, buffer: object) -> None:
        self._source = HostBuffer(device.current(), buffer, current_call().argument(0))

    def set_dst_host(self, buffer: object) -> None:
        self._destination = HostBuffer(device.current(), buffer, current_call().argument(0), writable=True)

    def set_src_device(self, pointer: object) -> None:
        self._source = address_of("set_src_device", "the pointer", pointer)

    def set_dst_device(self, pointer: object) -> None:
        self._destination = address_of("set_dst_device", "the pointer", pointer)

    def __call__(self, aligned: bool | Stream | None = None) -> None:
        if not isinstance(aligned, int | Stream):
            wrong_types("Memcpy2D", "`aligned`", aligned, "True, False or a Stream")
        gpu, waits = device.current(), not isinstance(aligned, Stream)
        call = "cuMemcpy2DAsync" if not waits else "cuMemcpy2D" if aligned else "cuMemcpy2DUnaligned"
        gpu.enter(call, waits)
        if not (self.width_in_bytes and self.height):
            return
        source = self._side(call, "source", self._source, self.src_x_in_bytes, self.src_y, self.src_pitch)
        to = self._side(call, "destination", self._destination, self.dst_x_in_bytes, self.dst_y, self.dst_pitch)
        if isinstance(source, DeviceRange) and isinstance(to, DeviceRange):
            copies.copy_on_device(gpu, call, source, to)
        elif isinstance(to, DeviceRange) and isinstance(source, tuple):
            copies.upload(gpu, call, to, *source)
        elif isinstance(source, DeviceRange) and isinstance(to, tuple):
            copies.download(gpu, call, source, *to)
        elif isinstance(source, tuple) and isinstance(to, tuple):
            to[1][...] = source[1]

    def _side(
        self, call: str, side: str, memory: HostBuffer | int, x: int, y: int, pitch: int
    ) -> DeviceRange | tuple[HostBuffer, Array]:
        gpu, width, rows = device.current(), self.width_in_bytes, self.height
        pitch = pitch or x + width
        invalid = LogicError(f"{call} failed: invalid argument")
        if x + width > pitch and rows > 1:
            gpu.refuse(invalid, "pitch-too-small", side=side, pitch=pitch, width=x + width)
        start = y * pitch + x
        if isinstance(memory, int):
            return DeviceRange(gpu, memory + start, width, rows, pitch)
        if (end := start + (rows - 1) * pitch + width) > memory.bytes.size:
            # The driver cannot know the array's size and would run over the host's memory; we must not.
            gpu.refuse(
                invalid, "host-overrun", side=side, name=memory.name, end=end, size=memory.bytes.size, pitch=pitch
            )
        return memory, copies.rows_of(memory.bytes, start, width, rows, pitch)
