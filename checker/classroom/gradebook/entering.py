"""Enters a submission's verdicts in the gradebook, around the manual grades that are there.

A manual grade is never changed. We note what it was given for, and it needs review for just as long as the answer, its
points or its automatic score differ from that. So a resubmission that is undone leaves no trace.
"""

import warnings
from dataclasses import replace
from typing import Any

from nbgrader.api import Comment, Grade
from sqlalchemy.exc import SAWarning

from checker.classroom.gradebook import records
from checker.classroom.gradebook.course import Course
from checker.classroom.gradebook.records import ManualGradeBasis, Record
from checker.classroom.submission.assignment import Assignment


def auto_score(record: Record, name: str, points: float) -> float | None:
    """None where a person has to decide."""
    outcome = record.marked.outcomes.get(name)
    return outcome.earned(points) if outcome and outcome.status != "unsupported" else None


def enter(course: Course, book: Any, assignment: Assignment, student: str, timestamp: Any, record: Record) -> None:
    file = course.record(assignment.name, student)
    old = records.load(file)
    book.update_or_create_student(student)
    with warnings.catch_warnings(action="ignore", category=SAWarning):  # nbgrader's own, at each new submission
        submission = book.update_or_create_submission(assignment.name, student, timestamp=timestamp)
    notebook = next(notebook for notebook in submission.notebooks if notebook.name == assignment.name)
    _add_missing_rows(book, notebook)
    by_hand = {grade.name: _given_for(grade, old, record) for grade in notebook.grades if _given(grade)}
    record = _with_flag(replace(record, by_hand=by_hand), old, bool(notebook.flagged))

    # The record goes first, so that however the run ends, the next one knows what each manual grade was for.
    records.save(file, replace(record, is_entered=False))
    is_same_run = (
        old
        and old.is_entered
        and (old.submission, old.basis.get("cells")) == (record.submission, record.basis["cells"])
    )
    for grade in notebook.grades:
        if not (grade.name in assignment.own_tests and is_same_run):
            grade.auto_score = auto_score(record, grade.name, record.points[grade.name])
        is_outdated = grade.name in by_hand and _is_outdated(grade, by_hand[grade.name], record)
        grade.needs_manual_grade = is_outdated or (grade.manual_score is None and grade.auto_score is None)
    notebook.flagged = record.is_flagged
    book.db.commit()
    records.save(file, record)


def _add_missing_rows(book: Any, submitted: Any) -> None:
    """For cells that were added to the lesson after this work was first graded."""
    lesson = submitted.notebook
    for row, rows, cells in (
        (Grade, submitted.grades, [*lesson.grade_cells, *lesson.task_cells]),
        (Comment, submitted.comments, [*lesson.solution_cells, *lesson.task_cells]),
    ):
        present = {existing.cell_id for existing in rows}
        book.db.add_all([row(cell_id=cell.id, notebook_id=submitted.id) for cell in cells if cell.id not in present])
    book.db.commit()


def _given(grade: Any) -> str:
    is_by_hand = grade.manual_score is not None or grade.extra_credit
    return f"{grade.manual_score} + {grade.extra_credit or 0}" if is_by_hand else ""


def _given_for(grade: Any, old: Record | None, new: Record) -> ManualGradeBasis:
    """Formgrader clears `needs_manual_grade` whenever the instructor gives or confirms a grade."""
    name, given = grade.name, _given(grade)
    noted = old.by_hand.get(name) if old else None
    if old and noted and noted.given == given and (grade.needs_manual_grade or not old.is_entered):
        return noted
    if grade.needs_manual_grade and not (old and old.basis):
        return ManualGradeBasis(given=given)  # It was in doubt before we kept such notes.
    seen = old or new
    points = seen.points.get(name, new.points[name])
    is_same_text = name in new.marked.outcomes and seen.answers.get(name) == new.answers.get(name)
    work = seen.work.get(name) or (new.work.get(name, "") if is_same_text and not seen.basis else "")
    return ManualGradeBasis(seen.submission, work, points, auto_score(seen, name, points), given)


def _is_outdated(grade: Any, subject: ManualGradeBasis, record: Record) -> bool:
    points = record.points[grade.name]
    is_same_work = subject.submission == record.submission or subject.work == record.work.get(grade.name)
    # A corrected key may now give more than the partial credit that stands in its place.
    is_same_verdict = auto_score(record, grade.name, points) in (subject.auto, None, grade.manual_score)
    return not (is_same_work and is_same_verdict and subject.points == points)


def _with_flag(record: Record, old: Record | None, is_flagged: bool) -> Record:
    """We flag doubtful work once, for the instructor to clear. A flag of the instructor's own stays."""
    if old and not old.is_entered:
        is_flagged = old.is_flagged
    may_be_ours = old and old.marked.doubts and not old.is_flagged_by_hand
    by_hand = is_flagged and not may_be_ours
    if not old or (old.submission, old.marked.doubts) != (record.submission, record.marked.doubts):
        is_flagged = by_hand or bool(record.marked.doubts)
    return replace(record, is_flagged=is_flagged, is_flagged_by_hand=by_hand)
