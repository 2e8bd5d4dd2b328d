"""A lesson or an assignment as the gradebook knows it: its cells, and which of them count for how much."""

import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from checker.classroom import formats
from checker.course import catalogue
from checker.course.catalogue import METADATA_KEY
from checker.errors import UsageError
from checker.exercises.model import Exercise, Task
from checker.judging import parts


@dataclass(frozen=True, eq=False)
class Slot:
    """One of the instructor's cells. An answer's `text` is its starter, so no solution goes further than here."""

    id: str
    kind: str
    text: str
    role: str  # "answer", "check", "setup", "observe", "file", or "" for prose and ordinary code
    exercise: str  # or the name of a file to hand in
    grading: dict[str, Any]  # nbgrader's metadata

    @property
    def has_points(self) -> bool:
        return bool(self.grading.get("grade") or self.grading.get("task"))

    @property
    def is_editable(self) -> bool:
        return bool(self.grading.get("solution"))


def _slot(number: int, cell: dict[str, Any]) -> Slot:
    mark, grading = cell["metadata"].get(METADATA_KEY, {}), cell["metadata"].get("nbgrader", {})
    text = mark.get("starter", "" if grading.get("solution") else "".join(cell["source"]))
    name = grading.get("grade_id") or cell.get("id") or f"cell-{number}"
    return Slot(name, cell["cell_type"], text, mark.get("role", ""), mark.get("exercise", ""), grading)


def _require_sound(file: Path, slots: tuple[Slot, ...]) -> None:
    """Copying a cell copies its id, and a grade could then belong to either."""
    first: dict[str, int] = {}
    for number, slot in enumerate(slots, 1):
        if slot.grading.get("grade_id") and first.setdefault(slot.id, number) != number:
            raise UsageError(
                f"In {file}, cells {first[slot.id]} and {number} have the same ID, {slot.id!r}. Delete the copy, or "
                "give it an ID of its own in JupyterLab's Create Assignment panel."
            )
        if slot.has_points and not isinstance(slot.grading.get("points"), int | float):
            raise UsageError(f"In {file}, cell {number} is graded but has no points. Give it some.")


@dataclass(frozen=True)
class Assignment:
    name: str
    title: str
    slots: tuple[Slot, ...]
    kernelspec: dict[str, str]
    partial_credit: bool = False
    case_shares: dict[str, dict[str, float]] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        """Without what is cached, since an exercise's functions cannot be sent to another process."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    @classmethod
    def load(cls, file: Path) -> "Assignment":
        try:
            return cls.of(json.loads(file.read_bytes()), file)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise UsageError(f"{file} is not a lesson's notebook with its metadata ({error!r}).") from None

    @classmethod
    def of(cls, notebook: Any, file: Path) -> "Assignment":
        about, kernelspec = notebook["metadata"][METADATA_KEY], notebook["metadata"]["kernelspec"]
        formats.require_known(file, about.get("format", 1))
        slots = tuple(_slot(number, cell) for number, cell in enumerate(notebook["cells"]))
        _require_sound(file, slots)
        return cls(
            file.stem, about["title"], slots, kernelspec, bool(about.get("partial_credit")), about.get("shares", {})
        )

    @cached_property
    def points(self) -> dict[str, float]:
        """By the id of each graded cell, in order. It includes cells that the instructor added to grade by hand."""
        return {slot.id: float(slot.grading["points"]) for slot in self.slots if slot.has_points}

    @property
    def most_points(self) -> float:
        return float(sum(self.points.values()))

    @cached_property
    def files(self) -> dict[str, Slot]:
        """The source files to hand in, by name."""
        return {slot.exercise: slot for slot in self.slots if slot.role == "file"}

    @property
    def is_lesson(self) -> bool:
        return not self.files

    @property
    def unit(self) -> str:
        """What each of its `answers` is called."""
        return "exercise" if self.is_lesson else "case"

    @cached_property
    def answers(self) -> dict[str, Slot]:
        """The exercises that still have both of their cells."""
        return {slot.exercise: slot for slot in self.slots if slot.role == "answer" and slot.exercise in self.points}

    @cached_property
    def own_tests(self) -> set[str]:
        """The test cells that the instructor added. Only `nbgrader autograde` runs them."""
        tests = (slot for slot in self.slots if slot.grading.get("grade") and not slot.is_editable)
        return {slot.id for slot in tests if slot.kind == "code" and slot.id not in self.answers}

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        declared = catalogue.find_lesson(self.name).exercises
        if unknown := [name for name in self.answers if name not in declared]:
            raise UsageError(f"The installed {self.name} has no exercise {unknown[0]}. Is PITFALLS_LESSONS set?")
        return {name: declared[name] for name in self.answers}

    @cached_property
    def shares(self) -> dict[str, dict[str, float]]:
        """For each exercise that can earn partial credit, each part's share of its points."""
        if not self.is_lesson:
            return self.case_shares
        exercises = self.exercises.items() if self.partial_credit else ()
        return {name: parts.shares(task) for name, task in exercises if isinstance(task, Task)}

    def cells_of(self, name: str) -> list[Slot]:
        """The cells in which the graded cell `name` is answered: itself, or the answer cells that it tests."""
        if name in self.answers:
            return [self.answers[name]]
        above: list[Slot] = []
        for slot in self.slots:
            if slot.id == name:
                return [slot] if slot.is_editable or slot.grading.get("task") else above
            if slot.has_points:
                above = []
            elif slot.is_editable:
                above.append(slot)
        return []
