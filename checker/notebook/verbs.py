"""The student's verbs."""

import threading
from collections.abc import Sequence

from checker import figures
from checker.course import catalogue, layout_timings, recordings
from checker.course import progress as saved
from checker.emulator.events import Array
from checker.errors import UsageError
from checker.exercises.model import Question, Task
from checker.judging.questions import judge_question
from checker.judging.verdict import Verdict
from checker.notebook import hooks
from checker.notebook.observe import observe
from checker.notebook.session import is_being_graded, session, shell, show
from checker.portable import pack
from checker.views import panels
from checker.views.blocks import Aside, Block, Code, Panel, Table
from checker.worker.jobs import plain

_HINT_LEVELS = ("a question", "the concept", "the place")


class CheckFailed(AssertionError):
    """Raised by a check that did not pass, so that a grader scores it zero. `verdict` says why."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(panels.headline(verdict))
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        # The diagnosis is already on the page; a traceback through our code would only bury it.
        return [str(self)]


def setup(solutions: bool = True) -> None:
    """Choose the back end, say which it is, and start the worker. Run it before importing PyCUDA."""
    current = session()
    current.offers_solutions = solutions
    current.judge.start()
    if shell() and not current.is_hooked:
        current.is_hooked = True
        shell().register_magic_function(observe, "cell")
        hooks.install(shell(), is_emulated=current.backend.gpu is None)
        if not is_being_graded():
            threading.Thread(target=figures.warm_up, daemon=True).start()
    print(current.backend)


def check(exercise_id: str, answer: object) -> None:
    """Judge an answer and show why it passes or fails. Raises `CheckFailed` unless it passes."""
    verdict = _judge(catalogue.find_exercise(exercise_id), answer)
    show(panels.verdict(verdict, bool(shell()) and not is_being_graded(), session().offers_solutions))
    if verdict.status != "not-attempted":
        record = saved.read(exercise_id)
        _save(exercise_id, attempts=record["attempts"] + 1, passed=record["passed"] or verdict.status == "passed")
    if verdict.status != "passed":
        raise CheckFailed(verdict)


def _judge(entry: catalogue.Entry, answer: object) -> Verdict:
    exercise = entry.exercise
    if isinstance(exercise, Question):
        return judge_question(exercise, plain(answer))
    assert isinstance(exercise, Task)
    if any(answer is value for value in session().stale.values()):
        message = (
            "The cell with your answer raised an error, so this is still its earlier version. Mend that error first."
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


def _save(exercise_id: str, **changes: object) -> None:
    try:
        if not is_being_graded():
            saved.update(exercise_id, **changes)
    except OSError as error:
        show(Panel("", "plain", [Aside(f"Progress was not saved: {error}. Set PITFALLS_HOME to a writable folder.")]))


def hint(exercise_id: str, level: int | None = None) -> None:
    """Show the next of three hints: a question, then the concept, then the place. `level` picks one."""
    hints = catalogue.find_exercise(exercise_id).exercise.hints
    if level not in (None, 1, 2, 3):
        raise UsageError(f"A hint's level is 1, 2 or 3, not {level!r}.")
    seen = saved.read(exercise_id)["hints"]
    levels = [level] if level else range(1, min(seen + 1, len(hints)) + 1)
    blocks: list[Block] = [
        f"{number}. {_HINT_LEVELS[number - 1].capitalize()}: {hints[number - 1]}" for number in levels
    ]
    if levels[-1] < len(hints) and not level:
        blocks.append(Aside("Run this again for the next hint."))
    show(Panel(f"{exercise_id}: hint {levels[-1]} of {len(hints)}", "plain", blocks))
    _save(exercise_id, hints=max(seen, levels[-1]))


def solution(exercise_id: str, anyway: bool = False) -> None:
    """Show the worked solution, once the exercise is passed or if you ask for it `anyway`."""
    entry = catalogue.find_exercise(exercise_id)
    if not session().offers_solutions:
        show(Panel(f"{exercise_id}: your instructor has turned solutions off", "plain"))
    elif anyway or saved.read(exercise_id)["passed"]:
        show(Panel(f"{exercise_id}: one solution", "plain", [Code(entry.solution)]))
    else:
        advice = f'Try `hint("{exercise_id}")` first. To see it now, run `solution("{exercise_id}", anyway=True)`.'
        show(Panel(f"{exercise_id}: the solution opens when you pass", "plain", [advice]))


def starter(exercise_id: str) -> None:
    """Show the exercise's cell as it was at first, to copy from. Your own cell is left alone."""
    show(Panel(f"{exercise_id}: the starter", "plain", [Code(catalogue.find_exercise(exercise_id).starter)]))


def progress() -> None:
    """Show what you have passed in each lesson, and what comes next."""
    rows: list[Sequence[object]] = [("lesson", "exercises", "points", "next")]
    earned = possible = 0
    for lesson in catalogue.lessons():
        exercises = [entry.exercise for entry in lesson.entries]
        passed = [it for it in exercises if saved.read(it.id)["passed"]]
        points, total = (sum(it.points for it in group) for group in (passed, exercises))
        marks = "".join("●" if it in passed else "○" for it in exercises)
        rows.append(
            (lesson.name, marks, f"{points}/{total}", next((it.id for it in exercises if it not in passed), "done"))
        )
        earned, possible = earned + points, possible + total
    show(Panel(f"Progress: {earned} of {possible} points", "good" if earned == possible else "plain", [Table(rows)]))


def recording(name: str) -> None:
    """Show output that was recorded on a real GPU."""
    label, text = recordings.read(name)
    show(Panel(f"Recording: {name}", "plain", [Code(text), Aside(label)]))


def timings() -> None:
    """Show how long lesson 12's layouts take: measured now if there is a GPU, and otherwise as recorded on one."""
    if is_being_graded():
        return
    if session().backend.gpu is None:
        recording(layout_timings.RECORDING)
    else:
        how, text = layout_timings.measure()
        show(Panel("Timings on your GPU", "plain", [Code(text), Aside(f"Measured just now on {how}.")]))


def animate(frames: Sequence[Array], caption: str = "The lattice, step by step.") -> None:
    """Show 2D arrays one after another."""
    if not is_being_graded():
        show(Panel("", "plain", [figures.animate(frames, caption)]))
