"""One call of the driver, and how it ended."""

from collections.abc import Callable, Collection, Iterable
from enum import IntEnum
from functools import wraps
from typing import Any, Concatenate, NoReturn, ParamSpec, TypeVar

from checker import limits
from checker.emulator.device import Device
from checker.emulator.events import NotChecked, Refused, Stream, StreamOp, Synchronized
from checker.emulator.footprints import BufferAccess
from checker.emulator.order import DEFAULT
from checker.emulator.runtime.abi import Abort
from checker.frozen import frozen
from checker.source.texts import Location

P = ParamSpec("P")
T = TypeVar("T")
# The functions that change the device's state, by name.
LOGGED: dict[str, Callable[..., Any]] = {}


class Status(IntEnum):
    """Numbered and worded as CUDA's are. Success is 0, so `if status:` tests for a failure."""

    text: str

    def __new__(cls, number: int, text: str) -> "Status":
        member = int.__new__(cls, number)
        member._value_, member.text = number, text
        return member

    SUCCESS = 0, "no error"
    INVALID_VALUE = 1, "invalid argument"
    OUT_OF_MEMORY = 2, "out of memory"
    NOT_INITIALISED = 3, "initialization error"
    INVALID_PITCH = 12, "invalid pitch argument"
    INVALID_SYMBOL = 13, "invalid device symbol"
    INVALID_CHANNEL_DESCRIPTOR = 20, "invalid channel descriptor"
    INVALID_DIRECTION = 21, "invalid copy direction for memcpy"
    INVALID_FILTER_SETTING = 26, "linear filtering not supported for non-float type"
    INVALID_NORM_SETTING = 27, "read as normalized float not supported for data type"
    UNAVAILABLE = 46, "CUDA-capable device(s) is/are busy or unavailable"
    INVALID_DEVICE = 101, "invalid device ordinal"
    NO_PEER_ACCESS = 217, "peer access is not supported between these two devices"
    INVALID_HANDLE = 400, "invalid resource handle"
    ILLEGAL_STATE = 401, "the operation cannot be performed in the present state"
    NOT_READY = 600, "device not ready"
    ILLEGAL_ADDRESS = 700, "an illegal memory access was encountered"
    ASSERT = 710, "device-side assert triggered"
    ALREADY_REGISTERED = 712, "part or all of the requested memory range is already mapped"
    NOT_REGISTERED = 713, "pointer does not correspond to a registered memory region"
    MISALIGNED = 716, "misaligned address"
    FAILURE = 719, "unspecified launch failure"
    TOO_LARGE_TO_COOPERATE = 720, "too many blocks in cooperative launch"
    NOT_PERMITTED = 800, "operation not permitted"
    NOT_CAPTURABLE = 900, "operation not permitted when stream is capturing"
    CAPTURE_UNMATCHED = 903, "capture was not ended in the same stream as it began"
    CAPTURE_UNJOINED = 904, "capturing stream has unjoined work"
    NOT_COMPILED = -1, "the module did not compile"  # no error of CUDA's, which never sees such a module


@frozen
class Call:
    device: Device
    name: str  # in the front end's own API
    where: Location | None
    stream: Stream = DEFAULT

    def begin(self, waits: bool = False) -> Status:
        """One that `waits` for the device learns of a failed launch, and so do all calls after it."""
        device = self.device
        if device.events_left < 0:
            self.unsupported(f"a program that passes {limits.TRACE}")
        device.release_collected()
        if waits:
            device.deliver_kernel_output(self.where)
        if not device.has_reported_abort:
            return Status.SUCCESS
        status = Status[Abort(device.abort).name]
        device.record(Synchronized(self.where, self.name, status.text))
        return status

    def queue(self, what: str, accesses: Iterable[BufferAccess] = (), name: str | None = None) -> StreamOp:
        """Puts work that has just been done in its place on the stream."""
        return self.device.order.queue(self.where, self.stream, what, self.name if name is None else name, accesses)

    @property
    def unfinished(self) -> Collection[int]:
        """The steps that work on its stream comes after."""
        return self.device.order.clock_of(self.stream).values()

    def set_up(self, what: str, size: int = 0) -> None:
        """The host spends time on it. See timing/tasks.py."""
        if self.device.clock:
            self.device.clock.set_up(what, size)

    def finish(self) -> None:
        """The host waits for the stream before the call returns."""
        self.device.order.wait(self.where, self.name, self.device.order.clock_of(self.stream))

    def refuse(self, reason: str, status: Status = Status.INVALID_VALUE, **facts: Any) -> Status:
        self.device.record(Refused(self.where, reason, facts))
        return status

    def not_checked(self, what: str) -> None:
        self.device.record(NotChecked(self.where, what))

    def unsupported(self, feature: str) -> NoReturn:
        self.device.unsupported(feature, self.where)


def logged(function: Callable[Concatenate[Call, P], T]) -> Callable[Concatenate[Call, P], T]:
    """Lets a grader replay its calls. See audit/."""
    LOGGED[function.__name__] = function

    @wraps(function)
    def intercepted(call: Call, /, *arguments: P.args, **options: P.kwargs) -> T:
        if call.device.interceptor is None:
            return function(call, *arguments, **options)
        result: T = call.device.interceptor(function, call, *arguments, **options)
        return result

    return intercepted
