"""Reaches a verdict on an answer in a notebook, and says which run of which cell it is about."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from checker.course.catalogue import Entry
from checker.course.teaching import with_lessons
from checker.diagnosis.wording import count
from checker.exercises.model import CFunction, CProgram, Question, Task
from checker.judging.questions import judge_question
from checker.judging.verdict import Verdict
from checker.notebook.history import Origin, history
from checker.notebook.reminders import where_to_get
from checker.notebook.session import is_being_graded, session
from checker.notebook.slips import slip
from checker.portable import pack
from checker.source.cuda_cells import CudaCell
from checker.source.texts import shell
from checker.views import panels, stepping
from checker.views.blocks import Aside, Block, Caution, Code, Folded, Outdated
from checker.worker.jobs import plain

_OUTDATED = "This verdict is about older code than the page now shows. Run the cell that you edited, then this check."


class CheckFailed(AssertionError):
    """Raised by a check that did not pass, so that a grader scores it zero. `verdict` says why."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(panels.headline(verdict))
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        # The diagnosis is already on the page; a traceback through our code would only bury it.
        return [str(self)]


class Examined(NamedTuple):
    verdict: Verdict
    about: Sequence[Block] = ()  # what to say about the code that was judged
    cells: Mapping[str, str] = {}  # the text of that code, by each cell's id


def examine(entry: Entry, answer: object) -> Examined:
    names = shell().user_ns if shell() else {}
    name = _name_of(entry, answer, names)
    origin = history.names().origin(name) if name else Origin()
    # A grader runs the page from the top, so only the answer's own cell can leave an old version behind.
    obstacles = [text for about, text in origin.obstacles.items() if about == name or not is_being_graded()]
    if obstacles:
        reason = f"What would run is not the code on the page. {obstacles[0]}"
        return Examined(Verdict(entry.exercise.id, "failed", "unusable", reason))
    verdict = _judge(entry, answer)
    if verdict.status != "passed" and (message := slip(entry, answer, names)):
        return Examined(Verdict(entry.exercise.id, "failed", "unusable", message))
    raised = verdict.run and verdict.run.raised
    missing = raised and raised.type == "NameError" and re.match(r"name '(\w+)'", raised.message)
    if missing and missing[1] not in names and (advice := where_to_get(missing[1], entry.lesson)):
        verdict = replace(verdict, message=f"{verdict.message}. {advice}")
    verdict = replace(verdict, findings=with_lessons(verdict.findings, entry.lesson.name))
    if is_being_graded():
        return Examined(verdict)
    verdict, steps = stepping.of_verdict(verdict, session().judge.worker) if verdict.run else (verdict, [])
    runs = sorted((definition.run for definition in origin.definitions), key=lambda run: run.number)
    cells = {run.place: run.typed for run in runs if run.place}
    return Examined(verdict, [*steps, *(_about(origin) if runs else [])], cells)


def _name_of(entry: Entry, answer: object, names: Mapping[str, object]) -> str | None:
    others = [name for name in names if not name.startswith("_")] if isinstance(entry.exercise, Task) else []
    return next((name for name in (entry.exercise.name, *others) if name in names and names[name] is answer), None)


def _judge(entry: Entry, answer: object) -> Verdict:
    exercise = entry.exercise
    if isinstance(exercise, Question):
        return judge_question(exercise, plain(answer))
    assert isinstance(exercise, Task)
    if isinstance(exercise, CFunction | CProgram):
        if isinstance(answer, CudaCell):
            return session().judge.judge(exercise, answer, entry.starter)
        message = (
            f"This exercise checks the cell that begins with `%%cuda --name {exercise.name}`. "
            f'Run that cell, and then `check("{exercise.id}", {exercise.name})`.'
        )
        return Verdict(exercise.id, "failed", "unusable", message)
    try:
        parcel = pack(answer)
    except Exception as error:
        message = (
            f"Your answer uses something from outside itself that cannot go to a separate process ({error}). "
            "Helpers, arrays and kernels can; device memory cannot, so allocate it inside your function."
        )
        return Verdict(exercise.id, "failed", "unusable", message)
    return session().judge.judge(exercise, parcel, entry.starter)


def _about(origin: Origin) -> list[Block]:
    own = origin.definitions[0]
    # The first name that each run gave is the one nearest to the answer.
    names = {definition.run: definition.name for definition in reversed(origin.definitions)}
    runs = sorted(names, key=lambda run: run.number)
    others = ", ".join(f"`{names[run]}` from {run}" for run in runs if run is not own.run)
    summary = (
        f"Checked `{own.name}` from {own.run}, run {_age(time.time() - own.run.started)} before this check"
        f"{f', with {others}' if others else ''}. An edit counts only once you have run its cell."
    )
    code = [block for run in runs for block in (Aside(f"{run}:"), Code(run.typed))]
    doubts = [Caution(doubt) for doubt in origin.doubts[:1]]
    return [*doubts, Outdated(_OUTDATED), Folded(summary, [Aside("This is the code that ran."), *code])]


def _age(seconds: float) -> str:
    size, unit = (3600, "hour") if seconds >= 7200 else (60, "minute") if seconds >= 120 else (1, "second")
    return count(max(int(seconds // size), 1), unit)
