"""What a worker sends to its caller, beside the emulator's events."""

from checker.frozen import frozen
from checker.source.texts import Location


@frozen
class Raised:
    type: str
    message: str
    where: Location | None
    traceback: str  # the student's frames only


@frozen
class LoggedCalls:
    """The next piece of the call log, which only an auditor unpickles."""

    data: bytes


@frozen
class ProgramRequest:
    """The caller is to leave a pickled `Program`, or nothing, in the worker's folder, and say "answered"."""

    origin: bytes


class Started:
    """The worker has loaded, and turns to the job."""


class Built:
    """A CUDA C program has been built, and none of it has run yet."""


@frozen
class Finished:
    exit: int  # a negative status is a signal's number
    value: object = None
    raised: Raised | None = None
    has_returned: bool = False
    has_compiled: bool = True
    is_reusable: bool = True  # whether the process can take another job
    machine_failure: str = ""  # such as a full disk, which says nothing about the job's code


class NeedsCppLibrary(Finished):
    """Asks the caller to do that one-time build, outside the job's limits, and then to send the job again."""


@frozen
class CurrentLine:
    """The reply to "where are you?", asked of a job that is about to be stopped."""

    where: Location | None
