"""Follows the variables of a Python program that hold device addresses, line by line."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from checker.emulator.pycuda._memory import DeviceAllocation, PointerHolderBase
from checker.emulator.recording.recorder import Recorder
from checker.source.calls import is_students
from checker.source.texts import locate

_MOST_LINES = 20_000
_MOST_ENTRIES = 8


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


@contextmanager
def following(recorder: Recorder) -> Iterator[None]:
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
