"""Changes the course's submissions all at once.

Everything is prepared in a staging folder, which is then committed by renaming it. So a download is either refused
with nothing changed, or else put in place by this command or the next.
"""

import contextlib
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from checker.classroom import files
from checker.classroom.gradebook import records
from checker.classroom.gradebook.course import Course
from checker.classroom.lms import history, register
from checker.classroom.pages import feedback

_WITHDRAWALS = "withdrawals.json"


@dataclass(frozen=True)
class Withdrawal:
    student: str
    keeps_grades: bool
    keeps_student: bool


@dataclass
class Stage:
    folder: Path
    known: register.Register
    history: history.History
    withdrawals: list[Withdrawal] = field(default_factory=list)

    def work(self, student: str) -> Path:
        """Whatever is put here becomes the student's submission."""
        return self.folder / "work" / student


def _staged(course: Course, lesson: str) -> Path:
    return course.results(lesson) / ".incoming"


def _committed(course: Course, lesson: str) -> Path:
    return course.results(lesson) / ".taken"


@contextlib.contextmanager
def transaction(course: Course, lesson: str) -> Iterator[Stage]:
    finish(course, lesson)
    stage = Stage(_staged(course, lesson), register.load(course, lesson), history.load(course, lesson))
    try:
        yield stage
        register.save(stage.folder / register.FILE, stage.known)
        history.save(stage.folder / history.FILE, stage.history)
        records.save_json(stage.folder / _WITHDRAWALS, {"withdrawals": list(map(asdict, stage.withdrawals))})
        files.move(stage.folder, _committed(course, lesson))
    finally:
        shutil.rmtree(stage.folder, ignore_errors=True)
    finish(course, lesson)


def is_unfinished(course: Course, lesson: str) -> bool:
    return _committed(course, lesson).exists()


def finish(course: Course, lesson: str) -> None:
    """Carries out what has been committed. It can be stopped anywhere, and run again."""
    shutil.rmtree(_staged(course, lesson), ignore_errors=True)
    committed = _committed(course, lesson)
    for name in (register.FILE, history.FILE):
        if (committed / name).exists():
            files.write(course.results(lesson) / name, (committed / name).read_bytes())
    for work in sorted(committed.glob("work/*")):
        _set_aside(course, lesson, work.name)
        files.move(work, course.folder("submitted", lesson, work.name))
    if (committed / _WITHDRAWALS).exists():
        for withdrawal in records.load_json(committed / _WITHDRAWALS)["withdrawals"]:
            _withdraw(course, lesson, Withdrawal(**withdrawal))
    shutil.rmtree(committed, ignore_errors=True)


def _set_aside(course: Course, lesson: str, student: str) -> None:
    """Submitted work is never deleted."""
    if (folder := course.folder("submitted", lesson, student)).exists():
        files.move(folder, files.next_numbered(course.replaced(lesson, student)))


def _withdraw(course: Course, lesson: str, withdrawal: Withdrawal) -> None:
    student = withdrawal.student
    _set_aside(course, lesson, student)
    feedback.handback_page(course, lesson, student).unlink(missing_ok=True)
    files.remove(course.folder("feedback", lesson, student))
    if not withdrawal.keeps_grades:
        with course.gradebook() as book:
            if any(work.student_id == student for work in book.assignment_submissions(lesson)):
                book.remove_submission(lesson, student)
            if not withdrawal.keeps_student and any(one.id == student for one in book.students):
                book.remove_student(student)
        course.record(lesson, student).unlink(missing_ok=True)
        files.remove(course.folder("autograded", lesson, student))
    for step in ("submitted", "autograded", "feedback"):
        with contextlib.suppress(OSError):
            course.folder(step, lesson, student).parent.rmdir()  # only if that was the last of the student's folders
