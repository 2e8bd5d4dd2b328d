"""The outcome of a check, apart from how it is shown."""

from dataclasses import dataclass
from typing import Literal

from checker.diagnosis.findings import Finding
from checker.judging.comparing import Difference
from checker.worker.run import Run

Status = Literal["passed", "failed", "not-attempted", "unsupported"]


@dataclass(frozen=True)
class Verdict:
    """`cause` is the leading finding's kind, or one of: wrong-result, wrong-value, not-on-device, technique,
    complaint, exception, crash, time-limit, output-limit, memory-limit, unusable, not-reproduced.
    """

    exercise: str
    status: Status
    cause: str = ""
    message: str = ""
    case: str = ""  # the inputs on which it failed
    findings: tuple[Finding, ...] = ()
    run: Run | None = None
    difference: Difference | None = None
    judged_by: str = ""
    note: str = ""  # what the GPU had to add
    printed: tuple[tuple[str, str], ...] = ()  # the inputs and the output of each case that is worth showing
    parts: frozenset[str] = frozenset()  # those that a failed answer has earned, if the judge `weighs_parts`
    origin: str = ""  # where the first wrong element came from, once `checker.steps` has found out
