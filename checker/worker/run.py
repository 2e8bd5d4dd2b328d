"""Everything that one run of student code produced. Verdicts, reports and pictures are views of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeVar

from checker.diagnosis.diagnose import diagnose
from checker.diagnosis.findings import Finding
from checker.diagnosis.wording import count
from checker.emulator.events import ClockRead, Copied, Event, Launched, NotChecked, RepeatsOmitted
from checker.frozen import frozen
from checker.source.texts import Location
from checker.worker.jobs import Job
from checker.worker.messages import Raised

if TYPE_CHECKING:
    from checker.emulator.timing.records import Profile

E = TypeVar("E", bound=Event)


@frozen
class Stopped:
    cause: str  # "time-limit", "output-limit" or "memory-limit"
    limit: str
    where: Location | None


@dataclass
class Run:
    backend: str
    exit: int | str = 0  # the status, or the name of the signal that ended it
    stdout: str = ""
    stderr: str = ""
    value: object = None
    raised: Raised | None = None
    stopped: Stopped | None = None
    has_returned: bool = False  # false when it raised, or left by any other way
    events: list[Event] = field(default_factory=list)
    language: Literal["pycuda", "cuda-c"] = "pycuda"
    has_compiled: bool = True  # of a C program
    call_log: list[bytes] = field(default_factory=list, repr=False, compare=False)  # if the job `logs_calls`
    job: Job | None = field(default=None, repr=False, compare=False)
    solution_times: dict[str, float] | None = None  # on the same case, for a rule that compares them
    stdout_bytes: bytes = field(default=b"", repr=False)

    def set_output(self, stdout: bytes, stderr: bytes) -> None:
        self.stdout_bytes = stdout
        self.stdout, self.stderr = (data.decode(errors="replace").replace("\r\n", "\n") for data in (stdout, stderr))

    def stop(self, stopped: Stopped) -> None:
        self.stopped, self.exit, self.has_returned = stopped, "SIGKILL", False

    @cached_property
    def findings(self) -> list[Finding]:
        return diagnose(self.events, is_complete=self.exit == 0, language=self.language)

    def of(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def profile(self) -> "Profile | None":
        """Only if the job `profiles`."""
        from checker.emulator.timing.records import Profile  # Most runs have none.

        return next(reversed(self.of(Profile)), None)

    @property
    def has_read_a_time(self) -> bool:
        """One that the device's work went into."""
        return bool(self.of(ClockRead) and (self.of(Launched) or self.of(Copied)))

    @property
    def not_checked(self) -> list[NotChecked]:
        return list(dict.fromkeys(self.of(NotChecked)))

    def copy_totals(self) -> dict[str, dict[str, int]]:
        totals = {way: {"copies": 0, "bytes": 0} for way in ("to_device", "to_host", "on_device")}
        for copy in self.of(Copied):
            span = copy.source or copy.destination
            if span and not copy.refused and (copy.host or copy.source):
                total = totals["on_device" if not copy.host else "to_host" if copy.source else "to_device"]
                total["copies"] += 1
                total["bytes"] += span.width * span.rows
        return totals

    @property
    def checked(self) -> str:
        """What the findings, or the lack of them, are about."""
        kept, more = self.of(Launched), [RepeatsOmitted(None, 0, 0, 0), *self.of(RepeatsOmitted)][-1]
        launches, copies = (
            len(kept) + more.launches,
            sum(way["copies"] for way in self.copy_totals().values()) + more.copies,
        )
        copied = "1 copy" if copies == 1 else f"{copies:,} copies"
        if not launches:
            return "No kernel was launched, so none was checked" + (f"; only {copied}." if copies else ".")
        threads = count(sum(launch.thread_count for launch in kept) + more.threads, "thread")
        whose = ", counting the work of libraries" if any(launch.is_library_kernel for launch in kept) else ""
        return f"Checked {launches:,} {'launches' if launches > 1 else 'launch'}, {threads} and {copied}{whose}."

    @property
    def ending(self) -> str:
        """How it ended, in a sentence."""
        if self.stopped:
            return f"It was stopped{_at(self.stopped.where)}, at {self.stopped.limit}."
        if self.exit == "SIGINT":
            return f"It was interrupted{_at(self.raised.where if self.raised else None)}."
        if not self.has_compiled:
            return "It did not compile."
        if self.raised and self.language == "cuda-c":
            return f"It was stopped: {self.raised.message.rstrip('.')}."
        if self.raised:
            first_line = self.raised.message.replace(" in\n    ", " in ").partition("\n")[0]
            error = f"{self.raised.type}: {first_line}" if first_line else self.raised.type
            return f"It raised {error}{_at(self.raised.where, ' ({})')}"
        if self.exit == "SIGSEGV":
            return "The process died of a segmentation fault (SIGSEGV)."
        if self.exit == "SIGABRT" and self.language == "cuda-c":
            return "The process aborted (SIGABRT)."
        if isinstance(self.exit, str):
            return f"The process was killed by {self.exit}."
        if self.has_returned:
            return "It ran to its end."
        return f"It {'ended' if self.language == 'cuda-c' else 'made the process exit,'} with status {self.exit}."


def _at(where: Location | None, form: str = " in {}") -> str:
    return form.format(where) if where else ""
