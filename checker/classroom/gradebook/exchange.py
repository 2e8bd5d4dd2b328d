"""What nbgrader's exchange needs beside a feedback page in order to hand it back.

`release_feedback` files each page under a hash of the submission's secret and the page's name. `fetch_feedback` asks
for that hash with the name of each notebook that the student submitted.
"""

from collections.abc import Iterable

from checker.classroom import files
from checker.classroom.gradebook.course import Course

RECEIPTS = ("timestamp.txt", "submission_secret.txt")


def copy_receipts(course: Course, lesson: str, student: str, step: str) -> None:
    for name in RECEIPTS:
        if (receipt := course.folder("submitted", lesson, student) / name).is_file():
            files.write(course.folder(step, lesson, student) / name, receipt.read_bytes())


def _has_receipts(course: Course, lesson: str, student: str) -> bool:
    return all((course.folder("feedback", lesson, student) / name).is_file() for name in RECEIPTS)


def prepare(course: Course, lesson: str, student: str) -> None:
    """Makes the student's page one that they can fetch, even if they renamed the notebook."""
    copy_receipts(course, lesson, student, "feedback")
    if not _has_receipts(course, lesson, student):
        return
    page = course.feedback_page(lesson, student)
    submitted, handed_out = (
        {file.stem for file in folder.glob("*.ipynb")}
        for folder in (course.folder("submitted", lesson, student), course.folder("source", lesson))
    )
    for name in {lesson} | (submitted - handed_out):
        files.write(copy := page.with_stem(name), page.read_bytes())
        # The exchange keeps a page's permissions, and the student is another user.
        copy.chmod(0o664 if course.directory.groupshared else 0o644)


def outsiders(course: Course, lesson: str, students: Iterable[str]) -> list[str]:
    """In a class that uses the exchange, those who did not. `release_feedback` stops at the first of them."""
    is_inside = {student: _has_receipts(course, lesson, student) for student in students}
    return [student for student in is_inside if not is_inside[student]] if any(is_inside.values()) else []
