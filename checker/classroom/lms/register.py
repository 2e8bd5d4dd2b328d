"""Remembers which student each sender is: `results/LESSON/senders.json`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from checker.classroom import files
from checker.classroom.gradebook import records
from checker.classroom.gradebook.course import Course
from checker.errors import UsageError

FILE = "senders.json"


@dataclass
class SenderRecord:
    student: str
    name: str  # as the download gives it
    upload: int = 0  # Canvas's number for the work that we hold
    is_late: bool = False
    is_made_up: bool = False  # whether we chose `student`, for want of a roster
    moving_from: str = ""  # the student's former id, until all of their work has moved
    doubt: str = ""  # why the work may not belong in this course


Register = dict[str, SenderRecord]  # by "canvas:ID", "anonymous:ID", "moodle:ID" or "folder:NAME"


def file(course: Course, lesson: str) -> Path:
    # One for each lesson, because Moodle's ids differ between assignments.
    return course.results(lesson) / FILE


def _known(key: str, stored: dict[str, Any]) -> SenderRecord:
    system, _, number = key.partition(":")
    plain = files.plain_name(stored["name"])
    # 0.1.0 did not say which ids it had made up.
    is_made_up = system in ("canvas", "moodle") and stored["student"] in (plain, f"{plain}_{number}")
    return SenderRecord(**{"is_made_up": is_made_up, **stored})


def load(course: Course, lesson: str) -> Register:
    path = file(course, lesson)
    try:
        stored = records.load_json(path)["senders"] if path.exists() else {}
        return {key: _known(key, sender) for key, sender in stored.items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} is damaged ({error!r}). Put it back from a copy.") from None


def save(path: Path, known: Register) -> None:
    records.save_json(path, {"senders": {key: asdict(sender) for key, sender in known.items()}})


def made_up_ids(course: Course) -> set[str]:
    return {
        sender.student for lesson in course.lessons() for sender in load(course, lesson).values() if sender.is_made_up
    }
