"""Makes a course, or brings one up to date, keeping the instructor's edits and every grade."""

import contextlib
import copy
import json
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from checker.classroom import files
from checker.classroom.gradebook import basis, editing, merging, releasing
from checker.classroom.gradebook.course import CONFIG_FILE, SEED_FILE, Course, enclosing_course, is_course
from checker.classroom.gradebook.editing import Notebook
from checker.classroom.submission.assignment import Assignment
from checker.course.catalogue import Lesson
from checker.errors import UsageError

_HOOK = "from checker.classroom.plugins import configure"
_CONFIG = """\
{hook}

c = get_config()  # noqa: F821
configure(c, __file__)
c.CourseDirectory.course_id = {name!r}

# Your own nbgrader settings go below, for example:
# c.LateSubmissionPlugin.penalty_method = "zero"
"""


@dataclass(frozen=True)
class Changes:
    """What the instructor asked for. None leaves a setting as it is."""

    points: Mapping[str, float]
    drop: Sequence[str]
    solutions: bool | None
    install_from: str | None
    prefer: str | None = None  # "lesson" or "course", where the two copies clash
    partial_credit: bool | None = None


@dataclass
class _Plan:
    """What is to become of one lesson."""

    name: str
    old: Notebook | None  # the course's copy, if it has one
    new: Notebook
    taken_from: Lesson | None = None  # the lesson, if the new copy is in step with it
    notes: list[str] = field(default_factory=list)


def require_place(root: Path) -> None:
    if not is_course(root) and (outer := enclosing_course(root)):
        raise UsageError(
            f"{root.resolve()} would be a second course inside {outer}, so nothing was done. "
            f"To bring that one up to date, run `pitfalls course {outer}`."
        )


def prepare(root: Path) -> Course:
    config = root / CONFIG_FILE
    if not config.exists():
        name = re.sub(r"[^\w-]+", "-", root.resolve().name)
        files.write(config, _CONFIG.format(hook=_HOOK, name=name))
    elif "checker.classroom.plugins" not in config.read_text(encoding="utf-8", errors="replace"):
        raise UsageError(
            f"{config} is your own, and was left as it is. Add these lines after `c = get_config()`, then run this "
            f"again:\n{_HOOK}\nconfigure(c, __file__)"
        )
    if not (root / SEED_FILE).exists():
        files.write(root / SEED_FILE, secrets.token_hex(16) + "\n")
        (root / SEED_FILE).chmod(0o600)
    return Course(root)


def update(course: Course, lessons: Sequence[Lesson], changes: Changes) -> Iterator[str]:
    """Adds the `lessons` that are new, carries corrections over, applies the changes, and renews each release."""
    course.require_writable()
    named = {lesson.name: lesson for lesson in lessons}
    present = {*course.lessons(), *(name for name in named if course.notebook("source", name).exists())}
    assignments = set(course.source_assignments())
    if taken := assignments & named.keys():
        raise UsageError(f"{course.root} already has an assignment called {min(taken)}.")
    present -= assignments
    with course.gradebook() as book:
        graded = {assignment.name for assignment in book.assignments if assignment.num_submissions}

    # Everything is edited before anything is written, so that a refusal changes nothing.
    plans = [
        _renewal(course, name, changes.prefer if name in named or not named else None)
        if name in present
        else _Plan(name, None, _read(named[name].instructor_notebook), named[name])
        for name in sorted({*present, *named})
    ]
    require_exercises(changes, [plan.new for plan in plans], _ever(course, present, lessons))
    locations = (editing.install_location(plan.old) for plan in plans if plan.old)
    location = next(filter(None, locations), "") if changes.install_from is None else changes.install_from
    for_new = replace(changes, solutions=bool(changes.solutions), install_from=location)
    if changes.partial_credit is None:
        for_new = replace(
            for_new, partial_credit=any(editing.has_partial_credit(plan.old) for plan in plans if plan.old)
        )
    for plan in plans:
        plan.new = _edit(plan.new, changes if plan.old else for_new, plan.name in graded)

    for plan in plans:
        with course.locked(plan.name):
            is_changed = _carry_out(course, plan)
        assignment = Assignment.load(course.notebook("source", plan.name))
        state = "added" if not plan.old else "released again" if is_changed else "kept"
        credit = ", with partial credit" if assignment.partial_credit else ""
        yield f"{plan.name}: {state}, {len(assignment.answers)} exercises, {assignment.most_points:g} points{credit}"
        yield from (f"  {note}" for note in (*plan.notes, *releasing.privacy(course, plan.name)))
        undroppable = (name for name in changes.drop if name in assignment.answers)
        yield from (f"  {name} has been graded, so it stays, with 0 points" for name in undroppable)
        if is_changed and plan.name in graded:
            yield f"  work has been graded: `pitfalls grade {plan.name}` will list any score that this changes"
    if location:
        yield f"Where the course is not installed, the first cell installs {location}"


def _read(file: Path) -> Notebook:
    Assignment.load(file)  # It names whatever is wrong with the file.
    return dict(json.loads(file.read_bytes()))


def _original_file(course: Course, name: str) -> Path:
    return course.results(name) / "original.ipynb"


def _renewal(course: Course, name: str, prefer: str | None) -> _Plan:
    old = _read(course.notebook("source", name))
    try:
        lesson = basis.installed_lesson(course, name)
    except UsageError as error:
        return _Plan(name, old, old, notes=[f"it was not compared with the lesson. {error}"])
    original = None
    with contextlib.suppress(UsageError):
        original = _read(_original_file(course, name))
    merged = merging.merge(original, old, _read(lesson.instructor_notebook))
    if prefer == "course" or merged.notebook == old:
        return _Plan(name, old, old, lesson)
    if merged.clash and not prefer:
        advice = f"To choose, add `--lessons {name} --prefer lesson`, or `--prefer course`."
        return _Plan(name, old, old, notes=[f"your copy differs from the lesson, and stays: {merged.clash}. {advice}"])
    earlier = course.results(name).relative_to(course.root) / "sources"
    return _Plan(
        name, old, merged.notebook, lesson, [f"the lesson's changes were carried over; {earlier} has the old copy"]
    )


def _ever(course: Course, present: Iterable[str], lessons: Sequence[Lesson]) -> set[str]:
    """Dropping an exercise for a second time is no mistake."""
    known = list(lessons)
    for name in present:
        with contextlib.suppress(UsageError):
            known.append(basis.installed_lesson(course, name))
    return {exercise for lesson in known for exercise in lesson.exercise_ids}


def require_exercises(changes: Changes, notebooks: Sequence[Notebook], dropped_before: Iterable[str] = ()) -> None:
    with_points = {name for notebook in notebooks for name in editing.graded_cells(notebook)}
    droppable = {*dropped_before, *(name for notebook in notebooks for name in editing.exercises(notebook))}
    if unknown := [*(set(changes.points) - with_points), *(set(changes.drop) - droppable)]:
        raise UsageError(
            f"The course has no exercise {min(unknown)!r}. `pitfalls list` shows the ids. An assignment's cases and "
            "points are set in its assignment.toml."
        )


def _edit(original: Notebook, changes: Changes, is_graded: bool) -> Notebook:
    notebook = copy.deepcopy(original)
    editing.set_points(notebook, changes.points)
    for exercise in changes.drop:
        if is_graded:  # Its feedback and comments stay, and giving it points again undoes this.
            editing.set_points(notebook, {exercise: 0.0})
        else:
            editing.drop(notebook, exercise)
    if changes.solutions is not None:
        editing.offer_solutions(notebook, changes.solutions)
    if changes.partial_credit is not None:
        editing.set_partial_credit(notebook, changes.partial_credit)
    if changes.install_from is not None:
        editing.set_install_location(notebook, changes.install_from)
    return notebook


def _carry_out(course: Course, plan: _Plan) -> bool:
    """Whether the source or the release has changed. If there can be no release, neither does."""
    source = course.notebook("source", plan.name)
    before = source.read_bytes() if plan.old else None
    if is_edited := plan.new != plan.old:
        if before:
            _keep_version(course, plan.name, before)
        files.write(source, json.dumps(plan.new, indent=1, ensure_ascii=False) + "\n")
    try:
        if plan.taken_from:
            basis.note_origin(course, plan.taken_from)
        is_released_anew = releasing.release(course, plan.name)
    except UsageError:
        if before and is_edited:
            files.write(source, before)
        raise
    _keep_version(course, plan.name, source.read_bytes())
    if plan.taken_from:
        files.write(_original_file(course, plan.name), plan.taken_from.instructor_notebook.read_bytes())
    return is_edited or is_released_anew


def _keep_version(course: Course, name: str, source: bytes) -> None:
    folder = course.results(name) / "sources"
    if not any(file.read_bytes() == source for file in folder.glob("*.ipynb")):
        files.write(files.next_numbered(folder, ".ipynb"), source)
