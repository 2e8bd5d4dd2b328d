"""Judges an answer that is given as the text of notebook cells, which run only in the worker."""

from collections.abc import Sequence

from checker.exercises.model import Exercise, Question, Task
from checker.judging.judge import Judge, is_starter, verdict_on_ending
from checker.judging.questions import judge_question
from checker.judging.verdict import Verdict
from checker.portable import Parcel
from checker.source.texts import Cell
from checker.worker.jobs import CollectAnswer


def judge_cells(judge: Judge, exercise: Exercise, cells: Sequence[Cell], starter: str) -> Verdict:
    """The last cell holds the answer. An error in one before it is passed over, as a notebook would."""
    run = judge.worker.run(CollectAnswer(tuple(cells), exercise.name, as_data=isinstance(exercise, Question)))
    if not run.has_returned:
        if is_starter(cells[-1].text, starter):
            return Verdict(exercise.id, "not-attempted", "exception", run.ending)
        own = tuple(it for it in run.findings if it.where and it.where.file == cells[-1].file)
        verdict = verdict_on_ending(exercise.id, run, own)
        assert verdict
        return verdict
    if isinstance(exercise, Question):
        return judge_question(exercise, run.value)
    assert isinstance(exercise, Task) and isinstance(run.value, Parcel)
    return judge.judge(exercise, run.value, starter)
