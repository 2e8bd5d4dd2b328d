"""The student's verbs."""

from collections.abc import Mapping, Sequence

from checker import figures
from checker.course import catalogue, hunts, recordings, sealing
from checker.course import progress as saved
from checker.emulator.events import Array
from checker.errors import Interrupted, UsageError
from checker.judging.questions import is_blank
from checker.judging.verdict import Verdict
from checker.notebook import hooks, practising
from checker.notebook.checking import CheckFailed as CheckFailed
from checker.notebook.checking import examine
from checker.notebook.cuda import cuda
from checker.notebook.observe import observe
from checker.notebook.practising import practice as practice
from checker.notebook.session import is_being_graded, save, session, show
from checker.source.texts import shell
from checker.toolchain import toolkit
from checker.views import panels
from checker.views.blocks import Aside, Block, Code, Panel, Table
from checker.worker.jobs import plain

_HINT_LEVELS = ("a question", "the concept", "the place")
_NOT_GIVEN = object()
_TIMINGS = "layout_timings"


def setup(solutions: bool = True, lesson: str = "") -> None:
    """Choose the back end, say which it is, and start the worker. Run it before importing PyCUDA.

    A notebook of an instructor's own passes its exercises as `lesson`.
    """
    if lesson:
        sealed = sealing.unseal(lesson)
        catalogue.handed_out[sealed.name] = sealed
    current = session()
    current.offers_solutions = solutions
    current.judge.start()
    if shell() and not current.is_hooked:
        current.is_hooked = True
        shell().register_magic_function(observe, "cell")
        shell().register_magic_function(cuda, "cell")
        hooks.install(shell(), is_emulated=current.backend.gpu is None)
        if not is_being_graded():
            # Not on a thread: it would change matplotlib's settings under the student's cells, and before
            # Python 3.11.8 two threads cannot safely parse code at once. The worker is starting meanwhile.
            figures.warm_up()
            toolkit.offer_to_notebooks()
    print(current.backend)


def check(exercise_id: str | None = None, answer: object = _NOT_GIVEN) -> None:
    """Judge an answer and show why it passes or fails. Raises `CheckFailed` unless it passes.

    With no arguments, it judges the hunt that `practice()` gave last.
    """
    if exercise_id is None and answer is _NOT_GIVEN:
        if is_being_graded():
            return
        hunt = practising.current()
        exercise_id, answer = hunt.id, practising.answer_to(hunt)
    entry = _entry(exercise_id := _plain_id(exercise_id))
    if answer is _NOT_GIVEN:
        raise UsageError(f'`check` needs your answer too: `check("{exercise_id}", {entry.exercise.name})`.')
    session().last_checked = exercise_id
    if isinstance(entry.exercise, sealing.Withheld):
        show(_withheld(exercise_id, answer))
        return
    try:
        verdict, about, cells = examine(entry, answer)
    except KeyboardInterrupt:
        raise Interrupted(f"{exercise_id}: the check was interrupted, so there is no verdict.") from None
    if isinstance(entry.lesson, sealing.Sealed) and verdict.status == "passed":
        about = [*about, Aside("These were the visible cases. The grader uses other values, and may add cases.")]
    is_hunt = hunts.is_id(exercise_id)
    offers_solution = session().offers_solutions and not is_hunt
    show(panels.verdict(verdict, bool(shell()) and not is_being_graded(), offers_solution, about), judged=cells)
    if verdict.cause != "unusable":
        _record(verdict, is_hunt)
    if verdict.status != "passed":
        raise CheckFailed(verdict)
    if is_hunt:
        show(practising.conclusion(hunts.find(exercise_id)))


def _withheld(exercise_id: str, answer: object) -> Panel:
    later = "Only your instructor has this question's key, so it is marked after you hand the notebook in."
    if is_blank(plain(answer)):
        return Panel(f"{exercise_id}: not attempted", "plain", ["Fill in your answer, and run its cell.", later])
    given = f"Your answer is `{answer!r:.200}`. This check cannot say whether it is right or wrong."
    return Panel(f"{exercise_id}: judged when it is graded", "plain", [given, f"{later} Save the notebook first."])


def _record(verdict: Verdict, is_hunt: bool) -> None:
    record = saved.read(verdict.exercise)
    changes: dict[str, object] = {"is_revealed": True} if is_hunt else {}
    if verdict.status != "not-attempted":
        changes.update(attempts=record["attempts"] + 1, passed=record["passed"] or verdict.status == "passed")
    if verdict.status == "failed":
        kind, failures = hunts.kind_of(verdict), record.get("failures", {})
        changes.update(failures={**failures, kind: failures.get(kind, 0) + 1})
    if changes:
        save(verdict.exercise, **changes)


def _entry(exercise_id: str) -> catalogue.Entry:
    return hunts.find(exercise_id).entry if hunts.is_id(exercise_id) else catalogue.find_exercise(exercise_id)


def _plain_id(exercise_id: object) -> str:
    if not isinstance(exercise_id, str):
        raise UsageError("The first argument is the exercise's id, in quotes, as its check cell gives it.")
    return exercise_id


def _meant(exercise_id: str | None) -> str:
    """With no id, a verb is about the exercise that was checked last."""
    if exercise_id is None and session().last_checked is None:
        raise UsageError("No exercise has been checked yet. Run its check first, or give its id, in quotes.")
    return _plain_id(session().last_checked if exercise_id is None else exercise_id)


def hint(exercise_id: str | None = None, level: int | None = None) -> None:
    """Show the next of three hints: a question, then the concept, then the place. `level` picks one."""
    exercise_id = _meant(exercise_id)
    hints = _entry(exercise_id).exercise.hints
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
    save(exercise_id, hints=max(seen, levels[-1]))


def solution(exercise_id: str | None = None, anyway: bool = False) -> None:
    """Show the worked solution, once the exercise is passed or if you ask for it `anyway`."""
    exercise_id = _meant(exercise_id)
    entry = _entry(exercise_id)
    if not session().offers_solutions:
        show(Panel(f"{exercise_id}: your instructor has turned solutions off", "plain"))
    elif anyway or saved.read(exercise_id)["passed"]:
        show(Panel(f"{exercise_id}: one solution", "plain", [Code(entry.solution)]))
    else:
        advice = f'Try `hint("{exercise_id}")` first. To see it now, run `solution("{exercise_id}", anyway=True)`.'
        show(Panel(f"{exercise_id}: the solution opens when you pass", "plain", [advice]))


def starter(exercise_id: str | None = None) -> None:
    """Show the exercise's cell as it was at first, to copy from. Your own cell is left alone."""
    exercise_id = _meant(exercise_id)
    show(Panel(f"{exercise_id}: the starter", "plain", [Code(_entry(exercise_id).starter)]))


def progress() -> None:
    """Show what you have passed in each lesson, what comes next, and how each kind of mistake is going."""
    rows: list[Sequence[object]] = [("lesson", "exercises", "points", "next")]
    earned = possible = 0
    for lesson in catalogue.lessons():
        exercises = [entry.exercise for entry in lesson.entries]
        passed = [exercise for exercise in exercises if saved.read(exercise.id)["passed"]]
        points, total = (sum(exercise.points for exercise in group) for group in (passed, exercises))
        marks = "".join("●" if exercise in passed else "○" for exercise in exercises)
        upcoming = next((exercise.id for exercise in exercises if exercise not in passed), "done")
        rows.append((lesson.name.replace("_", " "), marks, f"{points}/{total}", upcoming))
        earned, possible = earned + points, possible + total
    blocks = [Table(rows), *practising.by_kind()]
    show(Panel(f"Progress: {earned} of {possible} points", "good" if earned == possible else "plain", blocks))


def recording(name: str) -> None:
    """Show output that was recorded on a real GPU."""
    label, text = recordings.read(name)
    show(Panel(f"Recording: {name}", "plain", [Code(text), Aside(label)]))


def timings() -> None:
    """Show how long different layouts take: measured now if there is a GPU, and otherwise as recorded on one."""
    if is_being_graded():
        return
    if session().backend.gpu is None:
        recording(_TIMINGS)
    else:
        how, text = recordings.measure(_TIMINGS)
        show(Panel("Timings on your GPU", "plain", [Code(text), Aside(f"Measured just now on {how}.")]))


def animate(
    frames: Sequence[Array], caption: str = "The lattice, step by step.", names: Mapping[int, str] | None = None
) -> None:
    """Show 2D arrays one after another. With `names`, each state has a colour of its own, and a name in the key."""
    if not is_being_graded():
        show(Panel("", "plain", [figures.animate(frames, caption, names)]))
