"""Finds the submissions whose grades do not follow from what is there now, and grades them.

That is all it takes to resume a run, to correct a key, or to mend what another tool has overwritten.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from checker.classroom import files
from checker.classroom.gradebook import basis, entering, exchange, pool, publishing, records, review_copy, standings
from checker.classroom.gradebook.course import Course
from checker.classroom.gradebook.jobs import Grader, GradingJob
from checker.classroom.gradebook.records import Record
from checker.classroom.gradebook.standings import Entry
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.scratch import Sandbox
from checker.worker import confinement


@dataclass(frozen=True)
class Change:
    """An automatic score that a new grading has moved."""

    name: str
    before: float | None
    after: float | None


def require_ready(course: Course, assignment: Assignment) -> None:
    """A bad limit, or a lesson that is not installed or not released, should stop us here and not fail everyone."""
    basis.present_limits()
    if assignment.is_lesson:
        basis.installed_lesson(course, assignment.name)
        assignment.exercises  # noqa: B018
    else:
        publishing.require_released(course, assignment.name)
    with course.gradebook() as book:
        standings.require_release(course, assignment, book)


def due(course: Course, assignment: Assignment, retry: bool = False) -> dict[str, str]:
    """The students to grade, with the reason. To `retry` is to add those with an answer that could not be judged."""
    require_ready(course, assignment)
    with course.gradebook() as book:
        entries = standings.entries(book, assignment)
    present = basis.of(course, assignment)
    reasons = {
        student: _why_due(course, assignment, student, entries.get(student), present, retry)
        for student in course.submitters(assignment.name)
    }
    return {student: reason for student, reason in reasons.items() if reason}


def _why_due(
    course: Course, assignment: Assignment, student: str, entry: Entry | None, present: dict[str, str], retry: bool
) -> str:
    lesson, record = assignment.name, records.load(course.record(assignment.name, student))
    if not (entry and record and record.is_entered):
        return "not graded yet"
    if record.submission != records.digest_of(course.folder("submitted", lesson, student)):
        return "the files changed"
    if changed := [part for part in present if record.basis.get(part) != present[part]]:
        return f"{basis.NAMES[changed[0] if record.basis else 'checker']} changed"
    # Only upwards, or a limit that was raised for one command would fail those answers again in the next.
    is_roomier = any(value > record.limits.get(name, 0) for name, value in basis.present_limits().items())
    if is_roomier and any(outcome.cause for outcome in record.marked.outcomes.values()):
        return "a limit was raised"
    scores = _auto_scores(assignment, record)
    is_shown = review_copy.has_stamp(course.notebook("autograded", lesson, student), record.stamp)
    if not (is_shown and scores.items() <= entry.auto.items()):
        return "another tool had changed the results"
    if retry and any(scores[name] is None and name in entry.unsettled for name in record.marked.outcomes):
        return "an answer could not be judged before"
    return ""


def grade(
    course: Course, assignment: Assignment, students: list[str], processes: int
) -> Iterator[tuple[str, list[Change]]]:
    """Yields each student as the grade is saved."""
    if not students:
        return
    lesson, runner = assignment.name, course.runner(assignment)
    if assignment.is_lesson:
        basis.note_origin(course, basis.installed_lesson(course, lesson))
    sandbox = Sandbox((course.root,)) if confinement.required() else None
    folders = {student: course.folder("submitted", lesson, student) for student in students}
    jobs = [GradingJob(student, folder) for student, folder in folders.items()]
    # Taken first, so that whatever changes while it is being graded is found stale.
    digests = {job.student: records.digest_of(job.folder) for job in jobs}
    present, limits = basis.of(course, assignment), basis.present_limits()
    with (
        course.gradebook() as book,
        contextlib.closing(pool.grade_all(Grader(runner, sandbox), jobs, processes)) as results,
    ):
        entries = standings.entries(book, assignment)
        for job, graded in results:
            student, marked = job.student, graded.marked
            try:
                timestamp = course.directory.get_existing_timestamp(str(job.folder))
            except Exception:  # nbgrader raises an AttributeError on its way to reporting a bad date.
                timestamp, marked = None, replace(marked, doubts=(*marked.doubts, "timestamp.txt holds no date"))
            record = Record(digests[student], marked, graded.answers, present, limits, assignment.points, graded.work)
            copy = review_copy.stamped(graded.notebook, record.stamp)
            files.write(course.notebook("autograded", lesson, student), copy)
            exchange.copy_receipts(course, lesson, student, "autograded")
            entering.enter(course, book, assignment, student, timestamp, record)
            yield student, _changes(assignment, entries.get(student), record)


def _auto_scores(assignment: Assignment, record: Record) -> dict[str, float | None]:
    ours = (name for name in assignment.points if name not in assignment.own_tests)
    return {name: entering.auto_score(record, name, assignment.points[name]) for name in ours}


def _changes(assignment: Assignment, before: Entry | None, record: Record) -> list[Change]:
    if not before or all(score is None for score in before.auto.values()):
        return []
    scores = _auto_scores(assignment, record)
    return [Change(name, before.auto.get(name), new) for name, new in scores.items() if new != before.auto.get(name)]
