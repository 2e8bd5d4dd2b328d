"""Tells who sent each file of a download."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from checker.classroom import files
from checker.classroom.gradebook import exchange
from checker.classroom.gradebook.course import Course
from checker.classroom.lms import canvas, moodle
from checker.classroom.submission import archives
from checker.classroom.submission.archives import Member
from checker.classroom.submission.assignment import Assignment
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


def is_work(assignment: Assignment, name: str) -> bool:
    """Whether a file is of the kind that is handed in."""
    if assignment.is_lesson:
        return is_notebook(name)
    return any(
        name.casefold().endswith(PurePosixPath(wanted).suffix.casefold() or wanted) for wanted in assignment.files
    )


def _from_lms(path: PurePosixPath, is_loose: bool, lesson: str) -> _Origin | None:
    for start in range(len(path.parts)):
        if found := moodle.FILE_NAME.fullmatch("/".join(path.parts[start:])):
            key = f"moodle:{found['id']}" if found["id"] else moodle.DEFAULT_GROUP
            return _Origin(key, found["name"], found["file"])
    return _from_canvas(path.name, lesson) if is_loose else None


def _notebooks_origin(path: PurePosixPath, depth: int, lesson: str, other_lessons: set[str]) -> _Origin | None:
    """`depth` folders wrap the whole download."""
    parts, is_loose = path.parts, len(path.parts) == depth + 1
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


def _source_files_origin(path: PurePosixPath, depth: int, assignment: Assignment, others: set[str]) -> _Origin | None:
    """A student's folder may be a whole repository, so no folder inside it is taken for a student's."""
    first, *inside = path.parts[depth:]
    if not inside:  # STUDENT.zip, or STUDENT.cu
        is_students = archives.is_archive(first) or (is_work(assignment, first) and len(assignment.files) == 1)
        name = archives.stem(first) if archives.is_archive(first) else path.stem
        return _from_folder(name, [first]) if is_students and first not in assignment.files else None
    if inside[0] == assignment.name and inside[1:] and inside[-1] in exchange.RECEIPTS:
        return _from_folder(first, inside[1:])
    is_wanted = any(path.as_posix().endswith(f"/{wanted}") and "/" in wanted for wanted in assignment.files)
    return _from_folder(first, inside) if is_wanted or others.isdisjoint(inside[:-1]) else None


def _wrapping(members: Sequence[Member]) -> int:
    """How many folders all of them lie in."""
    levels = zip(*(member.path.parts[:-1] for member in members), strict=False)
    same = [len(set(level)) == 1 for level in levels]
    return [*same, False].index(False)


def _depth(assignment: Assignment, members: Sequence[Member]) -> int:
    """How many folders wrap the students' own. A read-me beside them must not hide that."""
    if assignment.is_lesson:
        return _wrapping([member for member in members if is_notebook(member.path.name)] or members)
    depth = _wrapping([member for member in members if len(member.path.parts) > 1])
    # In a class of one, all the files also share the student's own folders.
    for member in members:
        for wanted in (wanted for wanted in assignment.files if member.path.as_posix().endswith(f"/{wanted}")):
            above = member.path.parts[: -len(PurePosixPath(wanted).parts)]
            depth = min(depth, len(above) - (2 if above[1:] and above[-1] == assignment.name else 1))
    return depth


def identify(course: Course, assignment: Assignment, members: Sequence[Member]) -> tuple[list[Sender], list[Member]]:
    """The senders with their files, and the files that belong to nobody."""
    lesson, wrapping = assignment.name, _depth(assignment, members)
    other_lessons = set(course.lessons()) - {lesson}
    senders: dict[str, Sender] = {}
    strays = []
    for member in members:
        path, depth = member.path, min(wrapping, len(member.path.parts) - 1)
        origin = _from_lms(path, len(path.parts) == depth + 1, lesson)
        if not origin and assignment.is_lesson:
            origin = _notebooks_origin(path, depth, lesson, other_lessons)
        elif not origin:
            origin = _source_files_origin(path, depth, assignment, other_lessons)
        if origin:
            sender = senders.setdefault(origin.key, Sender(origin.key, origin.name))
            sender.uploads.append(Upload(origin.number, files.portable_path(origin.file), member, origin.is_late))
        elif other_lessons.isdisjoint(path.parts):
            strays.append(member)
    return list(senders.values()), strays
