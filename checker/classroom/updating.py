"""Whatever reads a lesson's grades comes through here, so that it never reads one that is out of date."""

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from checker.classroom.gradebook import grading, standings
from checker.classroom.gradebook.course import Busy, Course
from checker.classroom.gradebook.standings import Standing
from checker.classroom.lms import downloads, register, roster, staging
from checker.classroom.submission.assignment import Assignment
from checker.classroom.tables import number
from checker.errors import UsageError
from checker.worker import confinement

_MOST_DEFAULT_JOBS = 8
Say = Callable[[str], object]


@dataclass(frozen=True)
class Request:
    """What `pitfalls grade` may ask for beyond bringing the grades up to date."""

    download: Path | None = None
    jobs: int | None = None
    force: bool = False
    again: Collection[str] = ()  # students to grade even if nothing has changed, by id or by name
    only: Collection[str] | None = None
    undo: bool = False  # take the download back


def read(course: Course, assignment: Assignment, say: Say) -> list[Standing]:
    """If nothing is due, nothing is written, so a course that has been made read-only can still be read."""
    lesson = assignment.name
    if staging.is_unfinished(course, lesson) or grading.due(course, assignment) or roster.pending(course, lesson):
        update(course, assignment, say)
    return _standings(course, assignment)


def grade(course: Course, assignment: Assignment, say: Say, request: Request) -> list[Standing]:
    update(course, assignment, say, request)
    everyone = _standings(course, assignment)
    standings.store_penalties(course, assignment, everyone)
    return everyone


def _standings(course: Course, assignment: Assignment) -> list[Standing]:
    senders = register.load(course, assignment.name).values()
    late = {one.student: "Canvas says so" for one in senders if one.is_late}
    return standings.of_class(course, assignment, late, {one.student: one.doubt for one in senders})


def follow_roster(course: Course, say: Say) -> None:
    for lesson in course.lessons():
        # A command that is at work on the lesson has done this, or the next one will.
        with contextlib.suppress(Busy):
            if roster.pending(course, lesson):
                with course.locked(lesson):
                    staging.finish(course, lesson)
                    for note in roster.reconcile(course, lesson):
                        say(f"  {lesson}: {note}")


def update(course: Course, assignment: Assignment, say: Say, request: Request | None = None) -> None:
    lesson, asked = assignment.name, request or Request()
    grading.require_ready(course, assignment)
    if asked.download:
        confinement.required()  # before the download changes anything
    follow_roster(course, say)
    with course.locked(lesson):
        staging.finish(course, lesson)
        if asked.download:
            for line in _take_or_undo(course, assignment, asked.download, asked):
                say(line)
        submitters, due = course.submitters(lesson), grading.due(course, assignment, retry=bool(request))
        if asked.force:
            due = {student: due.get(student, "--force") for student in submitters}
        due |= {_student_called(course, lesson, name): "asked for" for name in asked.again}
        due = {student: reason for student, reason in due.items() if asked.only is None or student in asked.only}
        if request or due:
            why = "; ".join(f"{reason}: {size}" for reason, size in Counter(due.values()).most_common())
            counts = f"{len(due)} to grade, {len(submitters) - len(due)} already graded."
            say(f"{counts} ({why})" if why else counts)
        if due and not confinement.required():
            say(f"Submissions run with your own rights, and are not confined: {confinement.SWITCH} is 0.")
        for line in _grade(course, assignment, list(due), asked.jobs or _default_jobs()):
            say(line)
        roster.describe_students(course, lesson)


def _take_or_undo(course: Course, assignment: Assignment, download: Path, asked: Request) -> Iterator[str]:
    if asked.undo:
        notes = downloads.undo(course, assignment, download)
        yield f"Took back {download}."
    else:
        got = downloads.collect(course, assignment, download, asked.force)
        yield f"From {download}: {got.new} new, {got.replaced} resubmitted, {got.unchanged} unchanged."
        notes = got.notes
    if roster.pending(course, assignment.name):  # A namesake may have gone.
        notes += roster.reconcile(course, assignment.name)
    yield from (f"  {note}" for note in notes)


def _student_called(course: Course, lesson: str, name: str) -> str:
    fitting = roster.called(course, lesson, name)
    if len(fitting) != 1:
        problem = f"could be {' or '.join(fitting)}" if fitting else f"is nobody who has submitted {lesson}"
        raise UsageError(f"{name!r} {problem}. Give the id that `pitfalls grade --csv` shows.")
    return fitting[0]


def _grade(course: Course, assignment: Assignment, students: list[str], jobs: int) -> Iterator[str]:
    """A change is told as soon as it is saved, since a run that is stopped would not find it again."""
    prompts = course.prompts(assignment)
    for done, (student, changes) in enumerate(grading.grade(course, assignment, students, jobs), 1):
        yield f"[{done}/{len(students)}] {student}"
        for change in changes:
            before, after = (number(score) or "no score" for score in (change.before, change.after))
            yield f"changed       {student}: {prompts[change.name].title}: {before} -> {after}"


def _default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_DEFAULT_JOBS)
