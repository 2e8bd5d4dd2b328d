"""Tells who sent each file of a download."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from checker.classroom import files
from checker.classroom.gradebook.course import Course
from checker.classroom.lms import canvas, moodle
from checker.classroom.submission.archives import Member
from checker.classroom.submission.reading import is_notebook


class Upload(NamedTuple):
    number: int  # Canvas's, which rises with time; otherwise 0
    name: str
    member: Member
    is_late: bool


@dataclass
class Sender:
    key: str  # "canvas:ID", "anonymous:ID", "moodle:ID" or "folder:NAME"
    name: str
    uploads: list[Upload] = field(default_factory=list)

    @property
    def latest(self) -> Upload:
        return max(self.uploads, key=lambda upload: upload.number)


class _Origin(NamedTuple):
    key: str
    name: str
    file: str
    number: int = 0
    is_late: bool = False


def _from_canvas(name: str, lesson: str) -> _Origin | None:
    for system, pattern in (("anonymous", canvas.ANONYMOUS_FILE_NAME), ("canvas", canvas.FILE_NAME)):
        found = pattern.fullmatch(name)
        # In ada_2027_04_bounds_checks.ipynb, the last number is the lesson's and the first is nobody's id.
        if found and not (found["upload"] and name.startswith(lesson, found.start("upload"))):
            key, number = f"{system}:{found['id']}", int(found["upload"] or 0)
            return _Origin(key, found["name"], found["file"], number, bool(found["late"]))
    return None


def _from_folder(name: str, inside: Sequence[str]) -> _Origin:
    return _Origin(f"folder:{name}", name, "/".join(inside))


def _origin(path: PurePosixPath, depth: int, lesson: str, other_lessons: set[str]) -> _Origin | None:
    """`depth` folders wrap the whole download."""
    parts = path.parts
    for start in range(len(parts)):
        if found := moodle.FILE_NAME.fullmatch("/".join(parts[start:])):
            return _Origin(
                f"moodle:{found['id']}" if found["id"] else moodle.DEFAULT_GROUP, found["name"], found["file"]
            )
    is_loose = len(parts) == depth + 1
    if is_loose and (origin := _from_canvas(path.name, lesson)):
        return origin
    # STUDENT/LESSON/FILE, unless the folder with the lesson's name is the one that wraps everything.
    place = max((at for at, part in enumerate(parts[:-1]) if part == lesson), default=0)
    if place and (place >= depth or (is_loose and (path.stem == lesson or parts[place - 2] == "submitted"))):
        return _from_folder(parts[place - 1], parts[place + 1 :])
    # STUDENT/FILE
    if not is_loose and other_lessons.isdisjoint(parts[depth:]):
        return _from_folder(parts[depth], parts[depth + 1 :])
    # STUDENT.ipynb, or a class of one
    if is_loose and is_notebook(path.name):
        name = parts[-2] if depth and path.stem == lesson else re.sub(r"(?i)\.ipynb(\.\w+)?$", "", path.name)
        return _from_folder(name, [path.name])
    return None


def _wrapping(members: Sequence[Member]) -> int:
    """How many folders all of them lie in."""
    levels = zip(*(member.path.parts[:-1] for member in members), strict=False)
    same = [len(set(level)) == 1 for level in levels]
    return [*same, False].index(False)


def identify(course: Course, lesson: str, members: Sequence[Member]) -> tuple[list[Sender], list[Member]]:
    """The senders with their files, and the files that belong to nobody."""
    # A read-me beside the wrapping folder must not hide the wrapping.
    depth = _wrapping([member for member in members if is_notebook(member.path.name)] or members)
    other_lessons = set(course.lessons()) - {lesson}
    senders: dict[str, Sender] = {}
    strays = []
    for member in members:
        if origin := _origin(member.path, min(depth, len(member.path.parts) - 1), lesson, other_lessons):
            sender = senders.setdefault(origin.key, Sender(origin.key, origin.name))
            sender.uploads.append(Upload(origin.number, files.portable_path(origin.file), member, origin.is_late))
        elif other_lessons.isdisjoint(member.path.parts):
            strays.append(member)
    return list(senders.values()), strays
