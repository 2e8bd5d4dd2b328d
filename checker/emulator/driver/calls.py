"""One call of the driver, and how it ended."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NoReturn

from checker import limits
from checker.emulator.device import Device
from checker.emulator.events import Refused, Synchronized
from checker.emulator.runtime.abi import Abort
from checker.source.texts import Location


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
    INVALID_PITCH = 12, "invalid pitch argument"
    INVALID_HANDLE = 400, "invalid resource handle"
    ILLEGAL_ADDRESS = 700, "an illegal memory access was encountered"
    ASSERT = 710, "device-side assert triggered"
    MISALIGNED = 716, "misaligned address"
    FAILURE = 719, "unspecified launch failure"
    # These two are no errors of CUDA's: the first never reaches it, and on a GPU the second would not end.
    NOT_COMPILED = -1, "the module did not compile"
    STOPPED = -2, "the kernel was stopped"


@dataclass(frozen=True)
class Call:
    device: Device
    name: str  # in the front end's own API
    where: Location | None
    stream: object = None  # None is the default stream

    def begin(self, waits: bool = False, waited_for: object = None) -> Status:
        """One that `waits` for the device learns of a failed launch, and so do all calls after it.

        It waits for everything, unless `waited_for` names one stream or event.
        """
        device = self.device
        if device.events_left < 0:
            self.unsupported(f"a program that passes {limits.TRACE}")
        device.release_collected()
        if waits:
            device.in_flight.wait(waited_for)
            device.hear_from_kernels(self.where)
        if not device.has_reported_abort:
            return Status.SUCCESS
        status = Status[Abort(device.abort).name]
        device.record(Synchronized(self.where, self.name, status.text))
        return status

    def queue(self, waits: bool = False) -> Status:
        """Begins a call that puts work on its stream."""
        if self.stream is None:
            self.device.in_flight.order(None, None)
        return self.begin(waits)

    def refuse(self, reason: str, status: Status = Status.INVALID_VALUE, **facts: Any) -> Status:
        self.device.record(Refused(self.where, reason, facts))
        return status

    def unsupported(self, feature: str) -> NoReturn:
        self.device.unsupported(feature, self.where)
