"""The runner for a lesson, which is handed in as a notebook."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from checker.classroom.submission import marking, reading, restoring
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.outcomes import Marked, Outcome
from checker.classroom.submission.reading import Contents, Written
from checker.classroom.submission.restoring import Placed
from checker.classroom.submission.runner import OURS, UNREADABLE, Content, Result, Runner
from checker.classroom.submission.scratch import Sandbox, private_judge
from checker.emulator import cache


class LessonRunner(Runner):
    def __init__(self, assignment: Assignment, source: Path, seed: str) -> None:
        """`source` is the instructor's notebook. The files beside it are handed out with it."""
        super().__init__(assignment)
        self._source, self._seed = source, seed

    def classify(self, submitted: Path) -> Content:
        with reading.contents(submitted) as found:
            if any(marking.is_lessons(self.assignment, notebook) for notebook in found.notebooks):
                return OURS
            if not found.notebooks:
                return UNREADABLE if found.problems else Content("no notebook")
            named = found.notebooks[0].about.get("lesson")
            is_named = named and named != self.assignment.name
            return Content(f"lesson {named}" if is_named else "some other notebook", is_other_work=True)

    def read(self, submitted: Path) -> Result:
        with reading.contents(submitted) as found:
            _, placed, marked = marking.choose(self.assignment, found)
        return self._result(placed, marked)

    def mark(self, submitted: Path, sandbox: Sandbox | None, with_pictures: bool = True) -> Result:
        with reading.contents(submitted) as found:
            written, placed, marked = marking.choose(self.assignment, found)
            if not marked.unreadable:
                marked = replace(marked, outcomes=self._outcomes(found, written, placed, sandbox, with_pictures))
        return self._result(placed, marked)

    def mark_solution(self, sandbox: Sandbox | None) -> dict[str, Outcome]:
        written = reading.read(self._source)
        return self._outcomes(Contents(), written, restoring.restore(self.assignment, written), sandbox, False)

    def _outcomes(
        self, found: Contents, written: Written, placed: Sequence[Placed], sandbox: Sandbox | None, with_pictures: bool
    ) -> dict[str, Outcome]:
        companions = marking.companions_of(found, written, self._source.parent)
        with private_judge(self._seed, companions, sandbox) as judge:
            return dict(marking.mark(self.assignment, placed, judge, with_pictures, companions))

    def warm_cache(self) -> None:
        code = (slot.text for slot in self.assignment.slots if slot.kind == "code")
        cache.remember(["warm", *code], lambda: bool(self.mark_solution(None)))

    def _result(self, placed: Sequence[Placed], marked: Marked) -> Result:
        assignment = self.assignment
        questions = (name for name in assignment.points if name not in assignment.answers)
        answers = {name: "\n\n".join(restoring.written_for(assignment, placed, name)) for name in questions}
        # Work that is graded from other files than the notebook is known only by the digest of them all.
        work = {} if marked.remarks else restoring.work_digests(assignment, placed)
        return Result(marked, placed, restoring.attempted(placed) | answers, work)
