"""Exercises as data. The names here are what a lesson's author needs."""

from checker.exercises.inputs import distinct
from checker.exercises.model import Case, CFunction, Complaint, CProgram, Edit, Exercise, Question, Rule, Task, Wrong

__all__ = [
    "CFunction",
    "CProgram",
    "Case",
    "Complaint",
    "Edit",
    "Exercise",
    "Question",
    "Rule",
    "Task",
    "Wrong",
    "distinct",
]
