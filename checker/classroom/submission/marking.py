"""Marks one submission. `pitfalls grade`, `pitfalls check` and the Gradescope autograder all come through here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from checker.classroom import files
from checker.classroom.submission import archives, barriers, packages, reading, restoring
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.reading import Contents, Written
from checker.classroom.submission.restoring import Placed, attempted, restore
from checker.classroom.submission.scratch import Companions, private_judge
from checker.course import teaching
from checker.exercises.model import Exercise, Task
from checker.judging import endings, parts
from checker.judging.judge import Judge
from checker.judging.replay import Replay
from checker.judging.verdict import Verdict
from checker.source.cell_analysis import analyse
from checker.source.texts import Cell
from checker.steps.replaying import with_origin
from checker.views import panels
from checker.views.blocks import Aside, Panel
from checker.worker.process import Disturbed

# Feedback shows a run on these inputs, so that it gives away none of those that earn the points.
_EXAMPLE_SEED = "feedback"
_SLOW_CAUSES = ("time-limit", "memory-limit")
# The student's own machine had, or allowed, what these ask for.
_LACKS = ("ModuleNotFoundError", "FileNotFoundError", "PermissionError", "URLError")
GRADER_ERROR = "grader-error"


@dataclass(frozen=True)
class Outcome:
    status: str  # a verdict's
    cause: str = ""
    summary: str = ""  # one line
    text: str = ""
    html: str = ""
    # Only with partial credit: each part's share of the points, and the parts that it has earned.
    shares: dict[str, float] = field(default_factory=dict)
    parts: list[str] = field(default_factory=list)

    def earned(self, points: float) -> float:
        return (
            points
            if self.status == "passed"
            else round(sum(self.shares.get(part, 0) for part in self.parts) * points, 2)
        )

    def earned_for(self, part: str, points: float) -> float | None:
        return round(self.shares[part] * (part in self.parts) * points, 2) if part in self.shares else None


@dataclass(frozen=True)
class Marked:
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    file: str = ""
    unreadable: str = ""  # why nothing could be graded
    doubts: tuple[str, ...] = ()  # about the submission as a whole, for a person to settle

    @property
    def remarks(self) -> tuple[str, ...]:
        return *filter(None, [self.unreadable]), *self.doubts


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


def _companions(found: Contents, written: Written, handouts: Path | None) -> Companions:
    """Each file lies where it did beside the notebook. An LMS may have moved either, so it is also at the top."""
    places = {member.path.name: member.read for member in found.others}
    places |= {member.path.as_posix(): member.read for member in found.others}
    beside = (member for member in found.others if member.path.is_relative_to(written.folder))
    places |= {member.path.relative_to(written.folder).as_posix(): member.read for member in beside}
    if handouts:
        handed_out = (file for file in archives.files_in(handouts) if not reading.is_notebook(file.name))
        places |= {file.relative_to(handouts).as_posix(): file.read_bytes for file in handed_out}
    return {files.portable_path(place): read for place, read in places.items()}


def mark_folder(
    assignment: Assignment,
    folder: Path,
    seed: str,
    handouts: Path | None = None,
    with_pictures: bool = True,
    kept_from: Sequence[Path] | None = None,
) -> tuple[list[Placed], Marked]:
    """With `kept_from`, the student's code is confined, and cannot read those folders."""
    with reading.contents(folder) as found:
        written, placed, marked = choose(assignment, found)
        if marked.unreadable:
            return placed, marked
        companions = _companions(found, written, handouts)
        with private_judge(seed, companions, kept_from) as judge:
            return placed, replace(marked, outcomes=dict(mark(assignment, placed, judge, with_pictures, companions)))


def mark_solutions(
    assignment: Assignment, source: Path, seed: str, kept_from: Sequence[Path] | None
) -> dict[str, Outcome]:
    """The instructor's own answers, treated as a student's."""
    written = reading.read(source)
    companions = _companions(Contents(), written, source.parent)
    with private_judge(seed, companions, kept_from) as judge:
        return dict(mark(assignment, restore(assignment, written), judge, False, companions))


def mark(
    assignment: Assignment,
    placed: Sequence[Placed],
    judge: Judge,
    with_pictures: bool,
    companions: Companions | None = None,
) -> Iterator[tuple[str, Outcome]]:
    replay = Replay(judge)
    for name in assignment.answers:
        try:
            outcome = _mark_exercise(assignment, name, placed, companions or {}, judge, replay, with_pictures)
        except Exception as error:
            # Whatever an answer provokes in the grader, the other exercises and students go on.
            judge.close()
            outcome = failure(error.cause if isinstance(error, Disturbed) else f"{type(error).__name__}: {error}")
        yield name, _with_shares(assignment, name, outcome) if assignment.partial_credit else outcome


def _with_shares(assignment: Assignment, name: str, outcome: Outcome) -> Outcome:
    """Each part's points also go under the verdict, wherever that is shown."""
    task, points = assignment.exercises[name], assignment.points[name]
    if not isinstance(task, Task) or outcome.status == "unsupported":
        return outcome
    shares = parts.shares(task)
    outcome = replace(outcome, shares=shares, parts=list(shares) if outcome.status == "passed" else outcome.parts)
    each = (
        f"{part} {outcome.earned_for(part, points):g} of {round(share * points, 2):g}" for part, share in shares.items()
    )
    line = Panel("", "plain", [f"Points: {', '.join(each)}."])
    return replace(outcome, text=f"{outcome.text}\n{line!r}", html=outcome.html + line._repr_html_())


def failure(reason: str) -> Outcome:
    """For an exercise on which the grader itself failed."""
    return unjudged(GRADER_ERROR, f"the grader failed ({reason[:200]})")


def unjudged(cause: str, summary: str) -> Outcome:
    panel = Panel("This answer could not be judged. Your instructor will look at it.", "caution")
    return Outcome("unsupported", cause, summary, repr(panel), panel._repr_html_())


def _mark_exercise(
    assignment: Assignment,
    name: str,
    placed: Sequence[Placed],
    companions: Companions,
    judge: Judge,
    replay: Replay,
    with_pictures: bool,
) -> Outcome:
    exercise, (answer, positions) = assignment.exercises[name], restoring.cells_for(assignment, placed, name)
    if not placed[answer].written:
        return _outcome(Verdict(name, "not-attempted"), f"No cell defines `{exercise.name}`.")
    runnable = packages.without_missing([placed[position].code for position in positions], exercise.name, companions)
    cells = {
        position: Cell(f"<submitted cell {position}>", _label(placed[position]), text)
        for position, text in zip(positions, runnable.texts, strict=True)
    }

    def judge_as(task: Exercise, some_cells: Sequence[Cell]) -> Verdict:
        return replay.judge(task, some_cells, some_cells[positions.index(answer)], assignment.answers[name].text)

    def judge_answer() -> Verdict:
        """For feedback, which shows no hidden case."""
        visible = replace(exercise, hidden_cases=lambda rng: ()) if isinstance(exercise, Task) else exercise
        return judge_as(visible, list(cells.values()))

    judge.weighs_parts = assignment.partial_credit
    verdict = judge_as(exercise, list(cells.values()))
    if judge.weighs_parts:
        verdict = barriers.parts_when_mended(verdict, list(cells.values()), partial(judge_as, exercise))
    judge.weighs_parts = False
    if verdict.status == "passed":
        return _outcome(verdict, verdict.message)
    if runnable.lacking and name in attempted(placed):
        return unjudged("not-installed", f"it uses {runnable.lacking}, which is neither installed here nor handed in")
    if verdict.status == "not-attempted":
        return _outcome(verdict, "The starter is unchanged, or the answer is unfinished.")
    raised = verdict.run.raised if verdict.run else None
    if verdict.cause == "exception" and raised and raised.type in _LACKS:
        return unjudged(
            "not-installed", f"it needs something that the grader lacks or forbids ({raised.message[:200]})"
        )

    example = with_origin(_without_hidden_inputs(verdict, judge, judge_answer), judge.worker)
    example = replace(example, findings=teaching.with_lessons(example.findings, assignment.name))
    panel = panels.verdict(example, with_pictures)
    panel = replace(panel, title=_title(verdict), blocks=panel.blocks[:-1])  # Hints are over by now.
    cause, summary = verdict.cause, example.message
    # A finding says more about the mistake than the wrong result that it led to.
    if example.findings and example.cause in (example.findings[0].kind, "wrong-result"):
        cause, summary = example.findings[0].kind, example.findings[0].headline
    return Outcome(
        verdict.status,
        cause,
        summary.partition("\n")[0][:300],
        repr(panel),
        panel._repr_html_(),
        parts=sorted(verdict.parts),
    )


def _label(cell: Placed) -> str:
    return f"cell {cell.written.number}" if cell.written else "the lesson's cell"


def _without_hidden_inputs(verdict: Verdict, judge: Judge, judge_answer: Callable[[], Verdict]) -> Verdict:
    """A verdict that the student may see: the same failure on example inputs, or else only its cause."""
    if not (judge.seed and verdict.judged_by):  # It never ran on the hidden ones.
        return verdict
    if verdict.cause not in _SLOW_CAUSES:
        private, judge.seed = judge.seed, _EXAMPLE_SEED
        try:
            example = judge_answer()
        finally:
            judge.seed = private
        if example.status == verdict.status:
            return example
    run = verdict.run
    message = endings.explain(run) if run and run.stopped else f"It failed on a hidden input ({verdict.cause})."
    return Verdict(verdict.exercise, verdict.status, verdict.cause, message)


def _title(verdict: Verdict) -> str:
    words = {"passed": "✓ Passed", "failed": "✗ Not passed", "not-attempted": "Not attempted"}
    return words.get(verdict.status, "The emulator could not judge this answer. Your instructor will look at it.")


def _outcome(verdict: Verdict, message: str) -> Outcome:
    panel = Panel(
        _title(verdict), "good" if verdict.status == "passed" else "plain", [Aside(message)] if message else []
    )
    return Outcome(verdict.status, "", message, repr(panel), panel._repr_html_())
