"""How PyCUDA calls the driver: from a line of Python, in a context, and with an exception for each failure."""

import threading
from collections.abc import Callable
from typing import Any, NoReturn

from checker.emulator import device
from checker.emulator.driver import Call, Status
from checker.emulator.events import Refused, Stream
from checker.emulator.order import DEFAULT
from checker.emulator.pycuda._clocks import emulated
from checker.emulator.pycuda._exceptions import LaunchError, LogicError, MemoryError, RuntimeError
from checker.source.calls import current_call

_ERRORS = {Status.OUT_OF_MEMORY: MemoryError, Status.FAILURE: LaunchError, Status.NOT_READY: RuntimeError}


class Session:
    """What PyCUDA keeps for one run of a program."""

    def __init__(self) -> None:
        self.is_initialised, self.cache_preference = False, 0
        self.memos: dict[object, Any] = {}  # what is made once for each context, such as generated kernels
        self._per_thread = threading.local()

    @property
    def contexts(self) -> list[Any]:
        """This host thread's stack of contexts. A new thread starts with none."""
        stack: list[Any] = vars(self._per_thread).setdefault("contexts", [])
        return stack


session = Session()


def refuse(error: Exception, reason: str, **facts: Any) -> NoReturn:
    device.current().record(Refused(current_call().where, reason, facts))
    raise error


def unsupported(feature: str) -> NoReturn:
    device.current().unsupported(feature, current_call().where)


class Queue:
    """What a `Stream` holds."""

    _stream: Stream


def check_stream(function: str, stream: object) -> None:
    if not isinstance(stream, Queue | None):
        kind = type(stream).__name__
        error = TypeError(f"a Stream is required, not '{kind}'")
        refuse(error, "python-type", function=function, role="`stream`", type=kind, wanted="a Stream")


def call_of(name: str, stream: object = None, suffix: str = "") -> Call:
    if not session.contexts:
        cause = "invalid device context" if session.is_initialised else "initialization error"
        is_other_thread = session.is_initialised and threading.current_thread() is not threading.main_thread()
        refuse(LogicError(f"{name} failed: {cause}{suffix}"), "no-context.thread" if is_other_thread else "no-context")
    return Call(device.current(), name, current_call().where, stream._stream if isinstance(stream, Queue) else DEFAULT)


def check_context(name: str, what: str, made_in: object) -> None:
    """A module and an event belong to the context that was current when they were made."""
    if session.contexts and session.contexts[-1] is not made_in:
        refuse(LogicError(f"{name} failed: {Status.INVALID_HANDLE.text}"), "other-context", what=what)


def check(name: str, status: Status, suffix: str = "") -> None:
    if status:
        raise _ERRORS.get(status, LogicError)(f"{name} failed: {status.text}{suffix}")


@emulated
def perform(name: str, work: Callable[..., Status] = Call.begin, *arguments: Any, stream: object = None) -> None:
    """With no `work`, it only fails as any call would."""
    check(name, work(call_of(name, stream), *arguments))
