"""Steers signals such as Ctrl-C to the program's own thread, where they would arrive if it had a process to itself.

Every thread of ours blocks them. So does the program's while it is in Python (see `ask` in support/process.c), since a
handler that calls `exit` could not unwind from there.
"""

import signal
import sys
import threading
from collections.abc import Callable

from checker.emulator.device import Device

_POLL_SECONDS = 0.1


def wait_for_program(
    program: threading.Thread, has_ended: threading.Event, device: Device, has_handler: Callable[[int], bool]
) -> None:
    if sys.platform == "win32":
        while not has_ended.wait(_POLL_SECONDS):
            pass
        return
    steered = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGALRM}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, steered)
    try:
        while not has_ended.wait(_POLL_SECONDS):
            # One stays pending while the program is in a long call, such as a launch.
            for number in steered & signal.sigpending():
                if sys.platform == "darwin":  # There it is pending for this thread alone, so it must be passed on.
                    signal.sigwait([number])
                if has_handler(number):
                    threading.Thread(target=_receive, args=(number,), daemon=True).start()
                else:
                    device.is_interrupted = True  # The launch reports what it has found, and returns.
                    if sys.platform == "darwin" and program.ident and program.is_alive():
                        signal.pthread_kill(program.ident, number)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _receive(number: int) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    if sys.platform == "darwin":
        signal.raise_signal(number)
