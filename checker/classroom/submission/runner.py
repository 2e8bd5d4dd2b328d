"""What a grader needs from a kind of submission. Notebooks and source files each have a `Runner`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.outcomes import Marked, Outcome
from checker.classroom.submission.restoring import Placed
from checker.classroom.submission.scratch import Sandbox


class Content(NamedTuple):
    """What a student's folder holds."""

    description: str
    is_other_work: bool = False  # It answers some other assignment.


OURS, UNREADABLE = Content("work on this assignment"), Content("something unreadable")


@dataclass(frozen=True)
class Result:
    marked: Marked
    placed: Sequence[Placed]  # the work, as the cells that Formgrader shows
    answers: dict[str, str] = field(default_factory=dict)  # the student's text, by the id of each cell
    work: dict[str, str] = field(default_factory=dict)  # a digest of the work on each graded cell


class Runner(ABC):
    """It is sent to each grader process, so it loads nothing until it is used."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment

    @abstractmethod
    def classify(self, submitted: Path) -> Content: ...

    @abstractmethod
    def read(self, submitted: Path) -> Result:
        """With no outcomes, since it runs nothing."""

    @abstractmethod
    def mark(self, submitted: Path, sandbox: Sandbox | None, with_pictures: bool = True) -> Result: ...

    @abstractmethod
    def mark_solution(self, sandbox: Sandbox | None) -> dict[str, Outcome]:
        """The instructor's own answers, treated as a student's."""

    @abstractmethod
    def warm_cache(self) -> None:
        """Confined workers cannot add to the shared cache, so this puts there what each of them would compile."""
