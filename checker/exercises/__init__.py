"""Exercises as data. The names here are what a lesson's author needs."""

from checker.exercises.inputs import distinct
from checker.exercises.model import Case, CFunction, Complaint, CProgram, Edit, Exercise, Question, Rule, Task, Wrong
from checker.exercises.rules import at_most, spreads_the_work, uses_shared_memory
from checker.exercises.speed import active_lanes, time_within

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
    "active_lanes",
    "at_most",
    "distinct",
    "spreads_the_work",
    "time_within",
    "uses_shared_memory",
]
