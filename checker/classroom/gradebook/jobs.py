"""What a grader process is asked to do for one submission, and what it sends back."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from checker.classroom.gradebook import review_copy
from checker.classroom.submission import outcomes, scratch
from checker.classroom.submission.outcomes import Marked, Outcome
from checker.classroom.submission.restoring import Placed
from checker.classroom.submission.runner import Result, Runner
from checker.classroom.submission.scratch import Sandbox


@dataclass(frozen=True)
class GradingJob:
    student: str
    folder: Path


@dataclass(frozen=True)
class Graded:
    marked: Marked
    answers: dict[str, str]
    work: dict[str, str]
    notebook: dict[str, Any]  # for Formgrader


class Grader:
    """Serves one run of one lesson. Each process has a copy."""

    def __init__(self, runner: Runner, sandbox: Sandbox | None) -> None:
        self._runner, self._sandbox = runner, sandbox
        self._solutions: dict[str, Outcome] = {}
        self._is_warm = False

    def grade(self, job: GradingJob) -> Graded:
        try:
            if self._sandbox and not self._is_warm:
                scratch.expect_a_class()
                self._runner.warm_cache()
                self._is_warm = True
            result = self._runner.mark(job.folder, self._sandbox)
            failed = [name for name, outcome in result.marked.outcomes.items() if outcome.status == "failed"]
            excused = {name: excuse for name in failed if (excuse := self._excuse(name))}
            return self._graded(result, result.marked.outcomes | excused)
        except Exception as error:
            return self.failed(job, f"{type(error).__name__}: {error}")

    def _excuse(self, name: str) -> Outcome | None:
        """A failure counts only where the solution passes. That rules out a wrong key and a broken machine alike."""
        if name not in self._solutions or self._solutions[name].cause == outcomes.GRADER_ERROR:
            self._solutions = self._runner.mark_solution(self._sandbox)
        solution = self._solutions[name]
        return None if solution.status == "passed" else outcomes.solution_fails(solution)

    def failed(self, job: GradingJob, reason: str) -> Graded:
        """It still shows the student's work if it can, so that there is something to grade by hand."""
        assignment = self._runner.assignment
        try:
            result = self._runner.read(job.folder)
        except Exception:
            result = Result(Marked(), [Placed(slot, None) for slot in assignment.slots])
        return self._graded(result, dict.fromkeys(assignment.answers, outcomes.failure(reason)))

    def _graded(self, result: Result, final: dict[str, Outcome]) -> Graded:
        marked = replace(result.marked, outcomes=final)
        notebook = review_copy.make(self._runner.assignment, result.placed, marked)
        return Graded(marked, result.answers, result.work, notebook)
