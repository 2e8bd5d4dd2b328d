"""The caller's end of a worker's messages. The student's code can write them, so only plain data is unpickled."""

import contextlib
import pickle
import signal
from collections.abc import Iterator
from types import SimpleNamespace
from typing import IO, Any

from checker.emulator.events import Event, LaunchProgress
from checker.worker.log import log
from checker.worker.messages import Finished, LoggedCalls
from checker.worker.progress import Progress
from checker.worker.run import Run
from checker.worker.sending import NEW_SHARED_MEMO, OWN_MEMO

# The status of a Windows process that ends as one would on that signal.
_WINDOWS_SIGNALS = {
    0x20474343: "SIGABRT",  # a C++ exception that nothing caught
    0x80000003: "SIGTRAP",
    0xC0000005: "SIGSEGV",
    0xC000001D: "SIGILL",
    0xC0000094: "SIGFPE",
    0xC0000095: "SIGFPE",
    0xC0000096: "SIGILL",
    0xC00000FD: "SIGSEGV",
    0xC000013A: "SIGINT",
    0xC0000374: "SIGABRT",  # a damaged heap
    0xC0000409: "SIGABRT",
}
_DATA_MODULES = {
    "checker.emulator.audit.entries",
    "checker.emulator.compiler.trace_points",
    "checker.emulator.datatypes",
    "checker.emulator.events",
    "checker.emulator.recording.records",
    "checker.emulator.runtime.abi",
    "checker.emulator.timing.records",
    "checker.portable",
    "checker.source.texts",
    "checker.worker.jobs",
    "checker.worker.messages",
}
_NUMPY_NAMES = {"dtype", "ndarray", "_reconstruct", "_frombuffer", "scalar"}


class DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("builtins", "getattr"):
            # The first releases of Python 3.11 pickle an enum's member this way. Nothing else may use it.
            return lambda enum, member: enum.__members__[member]
        if module in _DATA_MODULES or (module.partition(".")[0] == "numpy" and name in _NUMPY_NAMES):
            found = super().find_class(module, name)
            if module not in _DATA_MODULES or (isinstance(found, type) and found.__module__ == module):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not data")


def read(channel: IO[bytes]) -> Iterator[object]:
    with contextlib.suppress(Exception), channel:  # A dying worker may leave half a message.
        # Given a way to peek, an unpickler would keep the bytes that follow its message.
        source: Any = SimpleNamespace(read=channel.read, readline=channel.readline)
        shared = DataUnpickler(source)
        while memo := channel.read(1):
            if memo == NEW_SHARED_MEMO:
                shared = DataUnpickler(source)
            yield (DataUnpickler(source) if memo == OWN_MEMO else shared).load()


def receive(message: object, run: Run, progress: Progress | None) -> None:
    """Fills in the run."""
    if isinstance(message, LaunchProgress):
        if progress:
            progress.show(message)
    elif isinstance(message, Event):
        log.debug("%s at %s", type(message).__name__, message.where)
        run.events.append(message)
    elif isinstance(message, LoggedCalls):
        run.call_log.append(message.data)
    elif isinstance(message, Finished):
        log.info("%s with status %s, after %d events", type(message).__name__, message.exit, len(run.events))
        run.exit, run.value, run.raised = exit_status(message.exit), message.value, message.raised
        run.has_returned, run.has_compiled = message.has_returned, message.has_compiled


def exit_status(code: int) -> int | str:
    """The status itself, or the name of the signal that it stands for."""
    if code >= 0:
        return _WINDOWS_SIGNALS.get(code, code)
    return next((number.name for number in signal.Signals if number == -code), f"signal {-code}")
