"""Chooses the runner for each kind of submission."""

from pathlib import Path

from checker.classroom.assignments.marking import SourceRunner
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.lessons import LessonRunner
from checker.classroom.submission.runner import Runner


def of(assignment: Assignment, source: Path, folder: Path, seed: str) -> Runner:
    """`source` is its notebook. One that is handed in as source files also has a `folder`."""
    return LessonRunner(assignment, source, seed) if assignment.is_lesson else SourceRunner(assignment, folder)
