"""Takes back a download that was a mistake. No submitted file, manual grade or comment is lost."""

import shutil
from collections.abc import Collection, Iterator
from typing import Any

from checker.classroom.gradebook import records
from checker.classroom.gradebook.course import Course
from checker.classroom.lms import history, register
from checker.classroom.lms.history import Download, Work
from checker.classroom.lms.staging import Stage, Withdrawal


def undo(course: Course, lesson: str, stage: Stage, downloads: Collection[Download]) -> Iterator[str]:
    """Yields what becomes of each student."""
    for key, (work, before) in history.remove(stage.history, downloads).items():
        if key not in stage.known:
            continue
        sender = stage.known[key]
        folder = course.folder("submitted", lesson, sender.student)
        if folder.exists() and records.digest_of(folder) != work.digest:
            yield f"{sender.student}: the files have been changed since, and stay"
            continue
        sender.name, sender.upload, sender.is_late, sender.doubt = before.name, before.upload, before.is_late, ""
        versions = course.replaced(lesson, sender.student).glob("*")
        if earlier := next((one for one in versions if records.digest_of(one) == before.digest), None):
            shutil.copytree(earlier, stage.work(sender.student))
            yield f"{sender.student}: the earlier work is back"
        else:
            yield _withdraw(course, lesson, stage, key, before)
        offered = next((one for one in reversed(stage.history) if key in one.work), None)
        if offered and offered.work[key].digest != before.digest and not offered.before.get(key):
            yield f"{sender.student}: the work in {offered.name} was left out as older; grade that again to take it"


def _withdraw(course: Course, lesson: str, stage: Stage, key: str, before: Work) -> str:
    sender = stage.known[key]
    other_lessons = (register.load(course, other) for other in course.lessons() if other != lesson)
    is_elsewhere = any(one.student == sender.student for known in other_lessons for one in known.values())
    keeps_grades = is_enrolled = False
    with course.gradebook() as book:
        if student := next((one for one in book.students if one.id == sender.student), None):
            ours = [work for work in student.submissions if work.name == lesson]
            keeps_grades = any(map(_is_graded_by_hand, ours))
            is_elsewhere |= len(ours) < len(student.submissions)
            is_enrolled = not sender.is_made_up and bool(before.is_enrolled or student.email or student.lms_user_id)
    stage.withdrawals.append(Withdrawal(sender.student, keeps_grades, is_enrolled or is_elsewhere))
    if keeps_grades:
        return f"{sender.student}: withdrawn; your manual grades and comments stay, in case the work returns"
    del stage.known[key]
    return f"{sender.student}: withdrawn"


def _is_graded_by_hand(submission: Any) -> bool:
    return bool(submission.extension) or any(
        any(grade.manual_score is not None or grade.extra_credit for grade in notebook.grades)
        or any(comment.manual_comment for comment in notebook.comments)
        for notebook in submission.notebooks
    )


def put_in_doubt(stage: Stage, downloads: Collection[Download], right: Download) -> None:
    """Their students are `needs-review` until the instructor says which it is."""
    for key, download in history.supplied_by(stage.history, downloads):
        if key in stage.known:
            stage.known[key].doubt = (
                f"it came with {download.name}, and is not in {right.name}, which was forced. "
                f"Grade {download.name} again to keep it, or with --undo to withdraw it"
            )
