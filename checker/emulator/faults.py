"""Handles each access to memory that is missing or protected. One that no handler resolves ends the process.

A fault is synchronous, so a handler runs on top of the Python frames that caused it.
"""

import ctypes
import os
import signal
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from checker.frozen import frozen

CAN_STEP = sys.platform == "win32" or (sys.platform == "linux" and os.uname().machine == "x86_64")
# Where a fault's context keeps an x86-64's flags, and on Linux the page fault's code.
_FLAGS_OFFSET, _CODE_OFFSET, _TRAP_FLAG, _WRITE_BIT = 68 if sys.platform == "win32" else 176, 192, 0x100, 2

_handlers: list[Callable[["Fault"], bool]] = []
_after_step: list[Callable[[], None]] = []


@frozen
class Fault:
    address: int
    is_write: bool | None = None  # None where the system does not say
    _context: int = 0

    def after_instruction(self, then: Callable[[], None]) -> None:
        """Lets the one instruction run and then calls `then`. Only where we `CAN_STEP`."""
        _after_step.append(then)
        _word(self._context + _FLAGS_OFFSET).value |= _TRAP_FLAG


def watch(handler: Callable[[Fault], bool]) -> None:
    """`handler` returns whether the access may be tried again. The latest to be added is asked first."""
    if handler not in _handlers:
        _handlers.insert(0, handler)
    _install()


def _word(address: int) -> ctypes.c_uint64:
    return ctypes.c_uint64.from_address(address)


def _end_step(context: int) -> None:
    _word(context + _FLAGS_OFFSET).value &= ~_TRAP_FLAG
    while _after_step:
        _after_step.pop()()


def _is_handled(fault: Fault) -> bool:
    return any(handler(fault) for handler in _handlers)


@cache
def _install() -> Any:
    """Returns what must stay alive for as long as the system may call it."""
    return _install_on_windows() if sys.platform == "win32" else _install_on_posix()


def _install_on_posix() -> Any:
    assert sys.platform != "win32"
    is_mac, system = sys.platform == "darwin", ctypes.CDLL(None)
    # The size of sigset_t, where siginfo_t keeps the address, and SA_SIGINFO.
    mask_bytes, address_offset, flags = (4, 24, 0x40) if is_mac else (128, 16, 4)
    handler_type = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_size_t, ctypes.c_size_t)

    class Action(ctypes.Structure):
        _fields_ = (
            ("handler", handler_type),
            ("mask", ctypes.c_char * mask_bytes),
            ("flags", ctypes.c_uint),
            ("restorer", ctypes.c_void_p),
        )

    trap, bus_error = signal.Signals["SIGTRAP"], signal.Signals["SIGBUS"]

    def handle(number: int, information: int, context: int) -> None:
        if number == trap:
            if _after_step or _word(context + _FLAGS_OFFSET).value & _TRAP_FLAG:
                _end_step(context)
                return
        else:
            is_write = bool(_word(context + _CODE_OFFSET).value & _WRITE_BIT) if CAN_STEP else None
            if _is_handled(Fault(_word(information + address_offset).value, is_write, context)):
                return
        system.sigaction(number, ctypes.byref(earlier[number]), None)
        signal.raise_signal(number)

    action = Action(handler_type(handle), b"", flags)
    numbers = [signal.SIGSEGV]
    if is_mac:
        numbers.append(bus_error)
    if CAN_STEP:
        numbers.append(trap)
    earlier: dict[int, Action] = {number: Action() for number in numbers}
    for number in numbers:
        system.sigaction(number, ctypes.byref(action), ctypes.byref(earlier[number]))
    return action


def _install_on_windows() -> Any:
    access_violation, single_step, way_offset, address_offset = 0xC0000005, 0x80000004, 32, 40
    # A breakpoint, an illegal instruction, a division by zero or its overflow, a privileged instruction, a full stack.
    other_crashes = {0x80000003, 0xC000001D, 0xC0000094, 0xC0000095, 0xC0000096, 0xC00000FD}
    keep_searching, try_again, kernel = 0, -1, ctypes.CDLL("kernel32")

    def handle(pointers: int) -> int:
        record, context = _word(pointers).value, _word(pointers + 8).value
        code = ctypes.c_uint32.from_address(record).value
        if code == single_step and _after_step:
            _end_step(context)
            return try_again
        if code == access_violation:
            if _is_handled(Fault(_word(record + address_offset).value, _word(record + way_offset).value == 1, context)):
                return try_again
        elif code not in other_crashes:
            return keep_searching
        # ctypes would turn the crash into an `OSError`, and go on with whatever it has damaged.
        this_process = ctypes.c_void_p(-1)
        return int(kernel.TerminateProcess(this_process, ctypes.c_uint32(code)))

    handler = ctypes.CFUNCTYPE(ctypes.c_long, ctypes.c_size_t)(handle)
    kernel.AddVectoredExceptionHandler(1, handler)
    return handler
