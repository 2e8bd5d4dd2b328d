"""Learns which address a segmentation fault touched, and then lets it end the process as it would have."""

import ctypes
import signal
import sys
from collections.abc import Callable
from typing import Any

_handlers: list[Any] = []  # kept alive for as long as the system may call them


def watch(on_fault: Callable[[int], None]) -> None:
    """The fault is synchronous, so `on_fault` runs on top of the Python frames that caused it."""
    if sys.platform == "win32":
        _watch_windows(on_fault)
    else:
        _watch_posix(on_fault)


def _watch_posix(on_fault: Callable[[int], None]) -> None:
    is_mac = sys.platform == "darwin"
    # The size of sigset_t, where siginfo_t keeps the address, and SA_SIGINFO | SA_RESETHAND.
    mask_bytes, address_offset, flags = (4, 24, 0x44) if is_mac else (128, 16, 0x80000004)
    handler_type = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_size_t, ctypes.c_size_t)

    class Action(ctypes.Structure):
        _fields_ = (
            ("handler", handler_type),
            ("mask", ctypes.c_char * mask_bytes),
            ("flags", ctypes.c_uint),
            ("restorer", ctypes.c_void_p),
        )

    def handle(number: int, information: int, context: int) -> None:
        on_fault(ctypes.c_uint64.from_address(information + address_offset).value)
        signal.raise_signal(number)

    _handlers.append(action := Action(handler_type(handle), b"", flags))
    ctypes.CDLL(None).sigaction(signal.SIGSEGV, ctypes.byref(action), None)


def _watch_windows(on_fault: Callable[[int], None]) -> None:
    access_violation, address_offset, keep_searching = 0xC0000005, 40, 0

    def handle(pointers: int) -> int:
        record = ctypes.c_size_t.from_address(pointers).value
        if ctypes.c_uint32.from_address(record).value == access_violation:
            on_fault(ctypes.c_uint64.from_address(record + address_offset).value)
        return keep_searching

    _handlers.append(handler := ctypes.CFUNCTYPE(ctypes.c_long, ctypes.c_size_t)(handle))
    ctypes.CDLL("kernel32").AddVectoredExceptionHandler(1, handler)
