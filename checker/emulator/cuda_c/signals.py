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


def wait_for_program(has_ended: threading.Event, device: Device, has_handler: Callable[[int], bool]) -> None:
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
                if has_handler(number):
                    unblock = signal.SIG_UNBLOCK, [number]
                    threading.Thread(target=signal.pthread_sigmask, args=unblock, daemon=True).start()
                else:
                    device.is_interrupted = True  # The launch reports what it has found, and returns.
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
