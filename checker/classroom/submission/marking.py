"""Marks one notebook. `pitfalls grade`, `pitfalls check` and the Gradescope autograder all come through here.

A grader runs every answer on example inputs before it runs any on the hidden ones, and feedback shows only the first
runs. So whatever an answer keeps of a hidden input, and wherever, it has no later run in which to print it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from checker.classroom import files
from checker.classroom.submission import archives, barriers, hidden, outcomes, packages, reading, restoring
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.outcomes import Marked, Outcome
from checker.classroom.submission.reading import Contents, Written
from checker.classroom.submission.restoring import Placed, attempted, restore
from checker.classroom.submission.scratch import Companions
from checker.course import teaching
from checker.exercises.model import Exercise, Task
from checker.judging.auditing import NOT_REPRODUCED
from checker.judging.judge import Judge
from checker.judging.replay import Replay
from checker.judging.verdict import Verdict
from checker.source.cell_analysis import analyse
from checker.source.texts import Cell
from checker.steps.replaying import with_origin
from checker.views.blocks import Block

_EXAMPLE_SEED = "feedback"
# The student's own machine had, or allowed, what these ask for.
_LACKS = ("ModuleNotFoundError", "FileNotFoundError", "PermissionError", "URLError")


def choose(assignment: Assignment, found: Contents) -> tuple[Written, list[Placed], Marked]:
    """The notebook to grade, restored: of several, the one with most exercises attempted."""
    options = [(notebook, restore(assignment, notebook)) for notebook in found.notebooks]
    if not options:
        held = ", ".join(member.path.name for member in found.others[:5])
        reason = "; ".join(found.problems) or f"there is no notebook among the files ({held or 'none'})"
        return (nothing := Written("", ())), restore(assignment, nothing), Marked(unreadable=reason)

    def rank(option: tuple[Written, list[Placed]]) -> tuple[int, ...]:
        notebook, placed = option
        return len(attempted(placed)), restoring.holds_answers(placed), notebook.name == f"{assignment.name}.ipynb"

    written, placed = max(options, key=rank)
    answers = attempted(placed).items()
    rivals = [notebook.name for notebook, other in options if not attempted(other).items() <= answers]
    doubts = [f"{written.name} was graded, but {problem}" for problem in found.problems]
    doubts += [f"{written.name} was graded, but {rival} holds different answers" for rival in rivals]
    if not is_lessons(assignment, written):
        other = written.about.get("lesson")
        hint = f"; it is lesson {other}" if other and other != assignment.name else ""
        doubts.append(f"{written.name} holds none of this lesson's exercises{hint}")
    elif isinstance(handed_out := written.about.get("points"), dict):
        unseen = (name for name in assignment.answers if name not in handed_out and name not in attempted(placed))
        doubts += [f"{written.name} was handed out before {name} was added" for name in unseen]
    return written, placed, Marked(file=written.name, doubts=tuple(doubts))


def is_lessons(assignment: Assignment, written: Written) -> bool:
    """Lessons may share a function's name, so a notebook that names or checks another needs a cell with our id."""
    if written.about.get("lesson") in (None, assignment.name):
        checked = {name for cell in written.cells for name in analyse(cell.text).checks}
        if not checked or checked & set(assignment.answers):
            return restoring.holds_answers(restore(assignment, written))
    ids = {slot.id for slot in assignment.answers.values()}
    return any(ids.intersection(cell.ids) for cell in written.cells)


def companions_of(found: Contents, written: Written, handouts: Path) -> Companions:
    """Each file lies where it did beside the notebook. An LMS may have moved either, so it is also at the top."""
    places = {member.path.name: member.read for member in found.others}
    places |= {member.path.as_posix(): member.read for member in found.others}
    beside = (member for member in found.others if member.path.is_relative_to(written.folder))
    places |= {member.path.relative_to(written.folder).as_posix(): member.read for member in beside}
    handed_out = (file for file in archives.files_in(handouts) if not reading.is_notebook(file.name))
    places |= {file.relative_to(handouts).as_posix(): file.read_bytes for file in handed_out}
    return {files.portable_path(place): read for place, read in places.items()}


def mark(
    assignment: Assignment,
    placed: Sequence[Placed],
    judge: Judge,
    with_pictures: bool,
    companions: Companions | None = None,
) -> Iterator[tuple[str, Outcome]]:
    """A judge with no seed is the student's own. It hides nothing, so one round of runs is enough."""
    replay = Replay(judge)
    answers = {
        name: _Answer(assignment, name, placed, companions or {}, judge, replay, with_pictures)
        for name in assignment.answers
    }
    on_examples = {name: outcomes.guarded(answer.on_examples, judge) for name, answer in answers.items()}
    for name, outcome in on_examples.items():
        is_task = isinstance(assignment.exercises[name], Task)
        if judge.seed and is_task and (outcome.status == "passed" or outcome.parts):
            outcome = outcomes.guarded(answers[name].on_hidden_inputs, judge)
        yield name, outcomes.with_shares(outcome, assignment.shares.get(name, {}), assignment.points[name])


@dataclass
class _Answer:
    """It earns what it earns both on the examples and on the hidden inputs."""

    assignment: Assignment
    name: str
    placed: Sequence[Placed]
    companions: Companions
    judge: Judge
    replay: Replay
    with_pictures: bool

    def on_examples(self) -> Outcome:
        exercise = self.assignment.exercises[self.name]
        answer, positions = restoring.cells_for(self.assignment, self.placed, self.name)
        if not self.placed[answer].written:
            return outcomes.plain(Verdict(self.name, "not-attempted"), f"No cell defines `{exercise.name}`.")
        written = [self.placed[position] for position in positions]
        runnable = packages.without_missing([cell.code for cell in written], exercise.name, self.companions)
        self._cells = [
            Cell(f"<submitted cell {position}>", _label(cell), text)
            for position, cell, text in zip(positions, written, runnable.texts, strict=True)
        ]
        self._position, self._lacking = positions.index(answer), runnable.lacking
        seed, auditor = self.judge.seed, self.judge.auditor
        if seed and isinstance(exercise, Task):
            exercise = replace(exercise, hidden_cases=lambda rng: ())
        # The examples alone earn nothing, so they need no audit.
        self.judge.seed, self.judge.auditor, self.judge.illustrates = seed and _EXAMPLE_SEED, None, True
        try:
            return self._on(exercise)
        finally:
            self.judge.seed, self.judge.auditor, self.judge.illustrates = seed, auditor, False

    def _on(self, exercise: Exercise) -> Outcome:
        self._example = verdict = self._verdict(exercise)
        if verdict.status == "passed":
            return outcomes.plain(verdict, verdict.message)
        if excuse := self._excuse(verdict, may_quote=True):
            return excuse
        if verdict.status == "not-attempted":
            return outcomes.plain(verdict, "The starter is unchanged, or the answer is unfinished.")
        verdict = with_origin(verdict, self.judge.worker)
        self._example = replace(verdict, findings=teaching.with_lessons(verdict.findings, self.assignment.name))
        return outcomes.of_failure(self._example, self.with_pictures, self._why_no_result(exercise, verdict))

    def on_hidden_inputs(self) -> Outcome:
        example, verdict = self._example, self._verdict(self.assignment.exercises[self.name])
        if example.status != "passed" and (verdict.status == "passed" or example.parts <= verdict.parts):
            return outcomes.of_failure(example, self.with_pictures)
        if verdict.status == "passed":
            return outcomes.plain(verdict, verdict.message)
        if verdict.cause == NOT_REPRODUCED:
            return outcomes.unjudged(verdict.cause, verdict.message)
        if excuse := self._excuse(verdict, may_quote=False):
            return excuse
        blocks = hidden.explain(verdict, self._cells, self.companions, self.judge.worker)
        if example.status != "passed":
            if "result" not in verdict.parts and not verdict.difference:
                blocks.append("There it also did not give the right result from the device.")
            both = replace(example, status=verdict.status, parts=example.parts & verdict.parts)
            return outcomes.of_failure(both, self.with_pictures, blocks)
        return outcomes.of_hidden_failure(verdict, blocks)

    def _judge_as(self, exercise: Exercise, cells: Sequence[Cell]) -> Verdict:
        return self.replay.judge(exercise, cells, cells[self._position], self.assignment.answers[self.name].text)

    def _verdict(self, exercise: Exercise) -> Verdict:
        self.judge.weighs_parts = self.assignment.partial_credit
        try:
            verdict = self._judge_as(exercise, self._cells)
            if self.assignment.partial_credit:
                verdict = barriers.parts_when_mended(verdict, self._cells, partial(self._judge_as, exercise))
        finally:
            self.judge.weighs_parts = False
        return verdict

    def _excuse(self, verdict: Verdict, may_quote: bool) -> Outcome | None:
        """A failure for want of something that the student's own machine had is not held against them."""
        if self._lacking and self.name in attempted(self.placed):
            return outcomes.unjudged(
                "not-installed", f"it uses {self._lacking}, which is neither installed here nor handed in"
            )
        raised = verdict.run.raised if verdict.run else None
        if verdict.status == "failed" and verdict.cause == "exception" and raised and raised.type in _LACKS:
            what = raised.message[:200] if may_quote else f"{raised.type}, on a hidden input"
            return outcomes.unjudged("not-installed", f"it needs something that the grader lacks or forbids ({what})")
        return None

    def _why_no_result(self, exercise: Exercise, verdict: Verdict) -> list[Block]:
        """The smallest failing case may have the right output, and so not show why the result earns nothing."""
        is_right_here = verdict.run and verdict.run.has_returned and not verdict.difference
        if not (self.assignment.partial_credit and verdict.status == "failed" and is_right_here) or verdict.parts:
            return []
        self.judge.outputs_only = True
        try:
            other = self._judge_as(exercise, self._cells)
        finally:
            self.judge.outputs_only = False
        if other.status == "passed":
            return ["The result earns no points, as it did not come from the device's work."]
        return [f"The result earns no points, because of the case `{other.case}`. {other.message}"]


def _label(cell: Placed) -> str:
    return f"cell {cell.written.number}" if cell.written else "the lesson's cell"
