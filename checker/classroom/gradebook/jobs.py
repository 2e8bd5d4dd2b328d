"""What a grader process is asked to do for one submission, and what it sends back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from checker.classroom.gradebook import review_copy
from checker.classroom.submission import marking, reading, restoring, scratch
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.marking import Marked, Outcome
from checker.classroom.submission.restoring import Placed
from checker.emulator import cache


@dataclass(frozen=True)
class GradingJob:
    student: str
    folder: Path
    source: Path  # the instructor's notebook
    seed: str
    kept_from: tuple[Path, ...] | None = None  # if the code is to be confined: the folders that are private


@dataclass(frozen=True)
class Graded:
    marked: Marked
    answers: dict[str, str]
    work: dict[str, str]
    notebook: dict[str, Any]  # for Formgrader


class Grader:
    """Serves one run of one lesson."""

    def __init__(self) -> None:
        self._solutions: dict[str, Outcome] = {}
        self._is_warm = False

    def grade(self, job: GradingJob) -> Graded:
        try:
            assignment = Assignment.load(job.source)
            if job.kept_from is not None and not self._is_warm:
                self._warm_cache(assignment, job)
            placed, marked = marking.mark_folder(
                assignment, job.folder, job.seed, job.source.parent, kept_from=job.kept_from
            )
            failed = [name for name, outcome in marked.outcomes.items() if outcome.status == "failed"]
            excused = {name: excuse for name in failed if (excuse := self._excuse(assignment, job, name))}
            return _graded(assignment, placed, replace(marked, outcomes=marked.outcomes | excused))
        except Exception as error:
            return self.failed(job, f"{type(error).__name__}: {error}")

    def _warm_cache(self, assignment: Assignment, job: GradingJob) -> None:
        """Confined workers cannot add to the shared cache, so we put there what each of them would compile."""

        def run_solutions() -> bool:
            return bool(marking.mark_solutions(assignment, job.source, job.seed, kept_from=None))

        scratch.expect_a_class()
        cache.remember(["warm", *(slot.text for slot in assignment.slots if slot.kind == "code")], run_solutions)
        self._is_warm = True

    def _excuse(self, assignment: Assignment, job: GradingJob, name: str) -> Outcome | None:
        """A failure counts only where the solution passes. That rules out a wrong key and a broken machine alike."""
        if name not in self._solutions or self._solutions[name].cause == marking.GRADER_ERROR:
            self._solutions = marking.mark_solutions(assignment, job.source, job.seed, job.kept_from)
        if (solution := self._solutions[name]).status == "passed":
            return None
        why = solution.summary or solution.status
        return marking.unjudged("solution-fails", f"the solution in {job.source.name} does not pass either ({why})")

    @staticmethod
    def failed(job: GradingJob, reason: str) -> Graded:
        """It still shows the student's work if it can, so that there is something to grade by hand."""
        assignment = Assignment.load(job.source)
        outcomes = dict.fromkeys(assignment.answers, marking.failure(reason))
        try:
            with reading.contents(job.folder) as found:
                _, placed, marked = marking.choose(assignment, found)
            return _graded(assignment, placed, replace(marked, outcomes=outcomes))
        except Exception:
            return Graded(Marked(outcomes), {}, {}, review_copy.make(assignment, _blank(assignment), Marked(outcomes)))


def _blank(assignment: Assignment) -> list[Placed]:
    return [Placed(slot, None) for slot in assignment.slots]


def _graded(assignment: Assignment, placed: Sequence[Placed], marked: Marked) -> Graded:
    questions = (name for name in assignment.points if name not in assignment.answers)
    answers = {name: "\n\n".join(restoring.written_for(assignment, placed, name)) for name in questions}
    # Work that is graded from other files than the notebook is known only by the digest of them all.
    work = {} if marked.remarks else restoring.work_digests(assignment, placed)
    return Graded(marked, restoring.attempted(placed) | answers, work, review_copy.make(assignment, placed, marked))
