"""Everything that a verdict follows from, other than the student's files. When any of it changes, we grade again."""

import contextlib
import importlib.metadata
import sys
from functools import cache
from pathlib import Path

from checker import limits
from checker.classroom.gradebook import records
from checker.classroom.gradebook.course import Course
from checker.classroom.submission.archives import files_in
from checker.classroom.submission.assignment import Assignment
from checker.course import catalogue, recordings
from checker.course.catalogue import Lesson
from checker.errors import UsageError

_PACKAGE = Path(__file__).parents[2]
_LIBRARIES = ("cloudpickle", "llvmlite", "numpy", "ziglang")
# How each part is named to the instructor when it has changed.
NAMES = {
    "cells": "the lesson's code or points",
    "handouts": "the files handed out with it",
    "key": "the lesson's declarations",
    "folder": "the assignment's files",
    "seed": "the seed",
    "checker": "the checker",
}


def of(course: Course, assignment: Assignment) -> dict[str, str]:
    source = course.folder("source", assignment.name)
    # Editing the prose changes no verdict, and nor does the set-up cell.
    cells = [(slot.id, slot.text) for slot in assignment.slots if slot.kind == "code" and slot.role in ("", "answer")]
    graded = [slot.id for slot in assignment.slots if slot.grading]
    own = {"cells": records.digest([cells, graded, assignment.points, assignment.partial_credit])}
    if not assignment.is_lesson:
        return own | {"folder": _programs_in(course.assignment_folder(assignment.name)), "checker": _checker()}
    return own | {
        "handouts": records.digest_of(source, (file for file in files_in(source) if file.suffix != ".ipynb")),
        "key": _programs_in(installed_lesson(course, assignment.name).source.parent),
        "seed": records.digest(course.seed),
        "checker": _checker(),
    }


def present_limits() -> dict[str, int]:
    return {limit.variable: limit.fixed for limit in limits.ALL}


def _programs_in(folder: Path) -> str:
    """Declarations may import their neighbours or read their data, so all but the lessons' texts count."""
    return records.digest_of(folder, (file for file in files_in(folder) if file.suffix not in (".md", ".ipynb")))


@cache
def _checker() -> str:
    """Its contents, since a version number stays the same from one commit to the next."""
    code = [_programs_in(folder) for folder in (_PACKAGE, catalogue.BUILT_IN / "source", recordings.FOLDER)]
    return records.digest([code, sys.version_info[:2], list(map(importlib.metadata.version, _LIBRARIES))])


def installed_lesson(course: Course, name: str) -> Lesson:
    """An instructor's copy has the name of our lesson, so forgetting PITFALLS_LESSONS would swap the key unseen."""
    note, own_folder = _note(course, name), None
    with contextlib.suppress(OSError, ValueError, KeyError):
        own_folder = records.load_json(note)["folder"]
    lesson = next((lesson for lesson in catalogue.lessons() if lesson.name == name), None)
    if own_folder and not (lesson and lesson.folder != catalogue.BUILT_IN):
        raise UsageError(
            f"{name} is your own lesson, from {own_folder}. Set PITFALLS_LESSONS to its folder."
            + (f" To go over to ours, delete {note}." if lesson else "")
        )
    return lesson or catalogue.find_lesson(name)


def note_origin(course: Course, lesson: Lesson) -> None:
    if lesson.folder != catalogue.BUILT_IN:
        records.save_json(_note(course, lesson.name), {"folder": str(lesson.folder)})


def _note(course: Course, lesson: str) -> Path:
    return course.results(lesson) / "origin.json"
