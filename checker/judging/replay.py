"""Judges an answer that is given as the text of notebook cells, which run only in the worker."""

from collections.abc import Sequence
from dataclasses import replace

from checker.errors import UsageError
from checker.exercises.model import CFunction, CProgram, Exercise, Question, Task
from checker.judging.collecting import collect
from checker.judging.endings import verdict_on_ending
from checker.judging.judge import Judge, is_starter
from checker.judging.questions import judge_question
from checker.judging.verdict import Verdict
from checker.portable import Parcel
from checker.source import cuda_cells
from checker.source.texts import Cell
from checker.worker.run import Run

_MOST_TRIES = 8


class Replay:
    """One notebook's replays. A statement that crashes, hangs or floods ends its cell, as an exception would."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        # By each cell's file: the line at which it must stop, and the run that showed it.
        self._cuts: dict[str, tuple[int, Run]] = {}
        self._collected: dict[object, Run] = {}  # A grader judges each answer twice, mostly in one process.

    def judge(self, exercise: Exercise, cells: Sequence[Cell], answer: Cell, starter: str) -> Verdict:
        """`answer` is the one of `cells` that should define the exercise's name."""
        if isinstance(exercise, CFunction | CProgram):
            return self._judge_cuda(exercise, cells, answer, starter)
        key = self._judge.worker.start(), exercise.name, answer, *cells
        self._collected[key] = run = self._collected.get(key) or self._collect(exercise, cells, cells.index(answer))
        if not run.has_returned:
            if answer.file in self._cuts:
                run = self._cuts[answer.file][1]
            if is_starter(answer.text, starter):
                return Verdict(exercise.id, "not-attempted", "exception")
            own = (
                finding
                for finding in run.findings
                if finding.severity == "unsupported" or (finding.where and finding.where.file == answer.file)
            )
            verdict = verdict_on_ending(exercise.id, run, tuple(own))
            assert verdict
            return verdict
        if isinstance(exercise, Question):
            return judge_question(exercise, run.value)
        assert isinstance(exercise, Task) and isinstance(run.value, Parcel)
        verdict = self._judge.judge(exercise, run.value, starter)
        # A helper that the emulator could not build is our limit, though the answer only sees a missing name.
        limits = tuple(finding for finding in run.findings if finding.severity == "unsupported")
        if limits and verdict.status == "failed" and verdict.cause == "exception":
            return replace(verdict, status="unsupported", cause=limits[0].kind, findings=limits)
        return verdict

    def _judge_cuda(self, task: Task, cells: Sequence[Cell], answer: Cell, starter: str) -> Verdict:
        if cuda_cells.defined_name(answer.text) != task.name:
            return Verdict(task.id, "failed", "unusable", f"The cell must begin with `%%cuda --name {task.name}`.")
        try:
            source = cuda_cells.read(answer)
        except UsageError as error:
            return Verdict(task.id, "failed", "unusable", str(error))
        if '#include "' in source.code:
            self._collect(task, cells, cells.index(answer))  # Another cell may write that header.
        return self._judge.judge(task, source, starter)

    def _collect(self, exercise: Exercise, cells: Sequence[Cell], answer: int) -> Run:
        for _ in range(_MOST_TRIES):
            runnable = tuple(map(self._before_cut, cells))
            run, culprit = collect(self._judge.worker, runnable, answer, exercise.name, isinstance(exercise, Question))
            if not culprit:
                break
            self._cuts[cells[culprit[0]].file] = culprit[1], run
        return run

    def _before_cut(self, cell: Cell) -> Cell:
        if cell.file not in self._cuts:
            return cell
        return replace(cell, text="\n".join(cell.text.split("\n")[: self._cuts[cell.file][0] - 1]))


def judge_cells(judge: Judge, exercise: Exercise, cells: Sequence[Cell], starter: str) -> Verdict:
    """The last cell holds the answer. An error in one before it is passed over, as a notebook would."""
    return Replay(judge).judge(exercise, cells, cells[-1], starter)
