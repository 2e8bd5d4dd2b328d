"""Follows the variables of a Python program that hold device addresses: line by line, or as an answer is called."""

import functools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import FrameType, FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from checker.emulator import device
from checker.emulator.events import BufferGiven
from checker.emulator.memory import Allocation
from checker.emulator.pycuda._memory import DeviceAllocation, PointerHolderBase
from checker.emulator.pycuda._streams import Event, Stream
from checker.source.calls import is_students
from checker.source.texts import locate

if TYPE_CHECKING:
    from checker.emulator.recording.recorder import Recorder

_MOST_LINES = 20_000
_MOST_ENTRIES = 8
_MOST_NAMED_ROWS = 2048


def _address(value: object) -> int | None:
    """Runs none of the student's code."""
    if isinstance(value, PointerHolderBase) or type(value).__module__.endswith((".gpuarray", "pycuda._array")):
        value = getattr(value, "__dict__", {}).get("gpudata")
    if isinstance(value, DeviceAllocation):
        return DeviceAllocation.__index__(value)
    return value if type(value) is int else None


def _addresses(frame: FrameType) -> Iterator[tuple[str, int]]:
    function = frame.f_code.co_name
    suffix = "" if function == "<module>" else f" in {function}()"
    for name, value in list(frame.f_locals.items()):
        is_list = type(value) in (list, tuple)
        for index, entry in enumerate(value[:_MOST_ENTRIES] if is_list else [value]):
            if address := _address(entry):
                yield f"{name}[{index}]{suffix}" if is_list else name + suffix, address


def naming_its_inputs(answer: FunctionType) -> Any:
    """No line of the student's names the memory, streams and events that a check makes, so its parameters do."""
    parameters = answer.__code__.co_varnames[: answer.__code__.co_argcount]

    @functools.wraps(answer)
    def call(*given: object, **named: object) -> object:
        for name, value in zip(parameters, given, strict=False):
            _name(value, name)
        return answer(*given, **named)

    return call


def _name(value: object, name: str) -> None:
    current = device.current()
    if isinstance(value, Stream):
        value._stream = replace(value._stream, name=value._stream.name or name)
    elif isinstance(value, Event):
        value._event.name = value._event.name or name
    address = _address(value)
    if isinstance(value, np.ndarray):  # It may be page-locked.
        address = current.memory.seen_by_device(value.__array_interface__["data"][0])
    entries = value if isinstance(value, list | tuple) else []
    if given := _made_by_check(address):
        current.record(BufferGiven(None, given.buffer, name))
        if not given.buffer.is_host_accessible:  # To look at that would count as the host's use of it.
            entries = np.frombuffer(given.data, np.uint64, min(given.buffer.size // 8, _MOST_NAMED_ROWS)).tolist()
    for index, entry in enumerate(entries[:_MOST_NAMED_ROWS]):
        if not (row := _made_by_check(_address(entry))):
            break  # It is no table.
        current.record(BufferGiven(None, row.buffer, f"{name}[{index}]"))


def _made_by_check(address: int | None) -> Allocation | None:
    owner = device.current().memory.owner_of(address) if address else None
    return owner if owner and owner.buffer.address == address and not owner.buffer.where else None


@contextmanager
def following(recorder: "Recorder") -> Iterator[None]:
    lines_left = _MOST_LINES

    def enter(frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if not is_students(code.co_filename) or (code.co_name[0] == "<" and code.co_name != "<module>"):
            return None
        line, known = frame.f_lineno, dict[str, int]()

        def follow(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal line, known, lines_left
            lines_left -= 1
            if lines_left < 0 or not recorder.follows_pointers:
                recorder.drop_pointers()
                sys.settrace(None)
                return None
            if (now := dict(_addresses(frame))) != known:
                recorder.point(locate(code.co_filename, line), dict.fromkeys(known) | now)
            if event == "return" and code.co_name != "<module>":
                recorder.point(None, dict.fromkeys(now))
            line, known = frame.f_lineno, now
            return follow

        return follow

    before = sys.gettrace()
    sys.settrace(enter)
    try:
        yield
    finally:
        sys.settrace(before)
