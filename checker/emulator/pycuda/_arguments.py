"""Packs a launch's arguments into bytes, by their Python types alone, as PyCUDA does."""

import re
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from checker.emulator import datatypes
from checker.emulator.datatypes import DataType, Scalar, round_up
from checker.emulator.events import Array, PassedArgument
from checker.emulator.pycuda._calls import refuse
from checker.emulator.pycuda._memory import DeviceAllocation, allocate, copy_down, copy_up
from checker.emulator.pycuda._pagelocked import ManagedAllocation

_ADDRESS = DataType("a device pointer", 8, (Scalar(0, 8, "pointer"),))
_UNPACKABLE = np.float16, np.longdouble
# Where numpy spells a `struct` code differently.
_NUMPY_CODES = {"n": "q", "N": "Q", "c": "b"}


class ArgumentHandler:
    """A host array that a launch copies to and from a temporary allocation."""

    copies_up = copies_down = False

    def __init__(self, ary: Array) -> None:
        self.array = ary
        self.dev_alloc: DeviceAllocation | None = None
        self.name: str | None = None

    def get_device_alloc(self) -> DeviceAllocation:
        if not hasattr(self.array, "nbytes"):
            kind = type(self.array)
            error = TypeError(f"could not determine array length of '{kind}': unsupported array type or not an array")
            refuse(error, "not-a-buffer", name=self.name, type=kind.__name__)
        if self.dev_alloc is None:
            label = f"{type(self).__name__}({self.name if self.name and '(' not in self.name else '...'})"
            self.dev_alloc = DeviceAllocation(allocate("cuMemAlloc", self.array.nbytes, "argument", label))
        return self.dev_alloc

    def pre_call(self, stream: object) -> None:
        if self.copies_up:
            copy_up(int(self.get_device_alloc()), self.array, self.name)

    def post_call(self, stream: object) -> None:
        if self.copies_down:
            copy_down(self.array, int(self.get_device_alloc()), self.name)


class In(ArgumentHandler):
    copies_up = True


class Out(ArgumentHandler):
    copies_down = True


class InOut(In, Out):
    pass


_passed = lru_cache(maxsize=1024)(PassedArgument)  # A loop passes the same few over and over.


class Packed:
    def __init__(self) -> None:
        self.bytes = b""
        self.given: list[PassedArgument] = []

    def add(self, text: str | None, form: Any, kind: DataType, data: bytes, align: int) -> None:
        offset = round_up(len(self.bytes), align)
        self.given.append(_passed(text, form, kind, offset))
        self.bytes = self.bytes.ljust(offset, b"\0") + data

    def add_value(self, value: Any, text: str | None) -> None:
        if type(value) is DeviceAllocation:
            self.add(text, "address", _ADDRESS, int(value).to_bytes(8, "little"), 8)
        elif isinstance(value, _UNPACKABLE):
            refuse(struct.error("bad char in struct format"), "scalar-type", type=value.dtype.name)
        elif isinstance(value, np.number):
            self.add(text, "scalar", datatypes.from_numpy(dtype := value.dtype), bytes(value.data), dtype.alignment)
        elif isinstance(value, np.ndarray) and isinstance(value.base, ManagedAllocation):
            self.add_value(value.base, text)
        elif isinstance(value, np.ndarray | np.void):
            kind = datatypes.from_numpy(value.dtype)
            whole = DataType(kind.name, value.nbytes, datatypes.repeated(kind, value.shape))
            self.add(text, "array" if value.ndim and not value.dtype.fields else "record", whole, value.tobytes(), 1)
        elif (address := _address(value, text)) is not None:
            self.add(text, "address", _ADDRESS, address.to_bytes(8, "little"), 8)
            if hasattr(value, "gpudata") and getattr(value, "strides", None):
                layout = tuple(value.shape), tuple(value.strides)
                self.given[-1] = _passed(text, "address", _ADDRESS, self.given[-1].offset, *layout)
        else:
            self.add(text, "invalid", DataType(type(value).__name__, 0), b"", 1)


def _address(value: Any, text: str | None) -> int | None:
    if isinstance(value, ArgumentHandler):
        inner = re.fullmatch(r"[\w.]+\((.*)\)", text or "")
        value.name = inner[1] if inner else text
        return int(value.get_device_alloc())
    if isinstance(value, DeviceAllocation):
        return int(value)
    if interface := getattr(value, "__cuda_array_interface__", None):
        return int(interface["data"][0])
    return int(value.gpudata) if hasattr(value, "gpudata") else None


def pack_values(values: Sequence[Any], texts: Sequence[str]) -> Packed:
    packed = Packed()
    for index, value in enumerate(values):
        packed.add_value(value, texts[index] if len(texts) == len(values) else None)
    return packed


def format_code(kind: Any) -> str:
    """The `struct` code for one of the types given to `prepare`. What is no numpy type stands for a pointer."""
    if isinstance(kind, str):
        return kind
    if not (isinstance(kind, np.dtype) or (isinstance(kind, type) and issubclass(kind, np.number))):
        return "P"
    dtype = np.dtype(kind)
    return f"{dtype.itemsize}s" if dtype.kind == "V" else dtype.char


def pack_by_format(codes: str, values: Sequence[Any]) -> Packed:
    """For prepared calls, where a `struct` format gives the types."""
    fields = [
        field
        for count, code in re.findall(r"(\d*)(\S)", codes)
        for field in ([count + code] if code in "sx" else [code] * int(count or 1))
    ]
    wanted = sum(not field.endswith("x") for field in fields)
    if wanted != len(values):
        error = struct.error(f"pack requires exactly {wanted} arguments")
        refuse(error, "prepared-count", wanted=wanted, given=len(values))
    packed, remaining = Packed(), iter(values)
    for field in fields:
        if field.endswith("x"):
            packed.bytes += struct.pack(field)
        elif field.endswith("s"):
            data = struct.pack(field, memoryview(next(remaining)).tobytes())
            packed.add(None, "record", DataType("bytes", len(data)), data, 1)
        elif field in "FD":
            packed.add_value(np.dtype(field).type(next(remaining)), None)
        else:
            data = struct.pack(field, next(remaining))
            kind = _ADDRESS if field == "P" else datatypes.from_numpy(np.dtype(_NUMPY_CODES.get(field, field)))
            packed.add(None, "address" if field == "P" else "scalar", kind, data, len(data))
    return packed
