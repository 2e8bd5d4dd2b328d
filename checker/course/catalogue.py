"""Finds the lessons: those in the package, then those in the folder that PITFALLS_LESSONS names.

A lesson folder holds `NAME.ipynb` for students, `instructor/NAME.ipynb`, and in `source` the text `NAME.md` and the
declarations `NAME.py`.
"""

import difflib
import importlib.abc
import json
import os
import re
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from checker.errors import UsageError
from checker.exercises.model import Exercise, Task

METADATA_KEY = "pitfalls"
_PACKAGE = Path(__file__).parents[1]


def packaged(in_wheel: str, in_checkout: str) -> Path:
    return _PACKAGE / in_wheel if (_PACKAGE / in_wheel).is_dir() else _PACKAGE.parent / in_checkout


BUILT_IN = packaged("notebooks", "notebooks")


def load_declarations(file: Path, name: str) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    # Not through a .pyc, which would hide a correction made within the same second.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    cloudpickle.register_pickle_by_value(module)  # The worker cannot import it.
    return module


class _Originals(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """A lesson that extends our lesson 04 imports its declarations as `checker.exercises.lesson_04`."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        number = re.fullmatch(r"checker\.exercises\.lesson_(\d\d)\w*", name)
        file = next(BUILT_IN.glob(f"source/{number[1]}_*.py"), None) if number else None
        return ModuleSpec(name, self, loader_state=file) if file else None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        load_declarations(module.__spec__.loader_state, module.__name__)


sys.meta_path.append(_Originals())


@dataclass(frozen=True)
class Entry:
    """An exercise with the texts that its lesson gives it."""

    exercise: Exercise
    lesson: "Lesson"
    starter: str
    solution: str
    preamble: tuple[str, ...]  # the lesson's ordinary cells above it

    def __post_init__(self) -> None:
        if isinstance(task := self.exercise, Task) and task.rules and not task.solution_cells:
            object.__setattr__(self, "exercise", replace(task, solution_cells=(*self.preamble, self.solution)))


@dataclass(frozen=True)
class Lesson:
    name: str
    folder: Path

    @property
    def student_notebook(self) -> Path:
        return self.folder / f"{self.name}.ipynb"

    @property
    def instructor_notebook(self) -> Path:
        return self.folder / "instructor" / f"{self.name}.ipynb"

    @property
    def source(self) -> Path:
        return self.folder / "source" / f"{self.name}.md"

    @property
    def support_files(self) -> dict[Path, Path]:
        """What lies among an instructor's sources and is no lesson, such as a header. By its path from there."""
        folder = self.source.parent
        texts = {text.with_suffix(suffix) for text in folder.glob("*.md") for suffix in (".md", ".py")}
        files = {file.relative_to(folder): file for file in folder.rglob("*") if file.is_file() and file not in texts}
        is_hidden = re.compile(r"\.|__pycache__$").match
        shown = {name: file for name, file in files.items() if not any(map(is_hidden, name.parts))}
        return {} if self.folder == BUILT_IN else shown

    @cached_property
    def _notebook(self) -> Any:
        # Plain JSON, because nbformat takes longer to import than a check takes to run.
        return json.loads(self.instructor_notebook.read_bytes())

    @property
    def title(self) -> str:
        return str(self._notebook["metadata"][METADATA_KEY]["title"])

    @property
    def exercise_ids(self) -> list[str]:
        return [mark["exercise"] for mark, _ in self._code_cells() if mark.get("role") == "answer"]

    @cached_property
    def openings(self) -> set[str]:
        """The lines with which its cells begin to define a function or a kernel. A student's copy has them too."""
        cells = "\n".join(text for _, text in self._code_cells())
        return set(re.findall(r"^(?:def \w+\(|__global__ void \w+\(.*)", cells, re.MULTILINE))

    def _code_cells(self) -> list[tuple[dict[str, str], str]]:
        cells = (cell for cell in self._notebook["cells"] if cell["cell_type"] == "code")
        return [(cell["metadata"].get(METADATA_KEY, {}), "".join(cell["source"])) for cell in cells]

    @cached_property
    def declared(self) -> dict[str, Exercise]:
        # A copy of one of our lessons that changes only the text needs no declarations of its own.
        files = (folder / "source" / f"{self.name}.py" for folder in (self.folder, BUILT_IN))
        file = next(filter(Path.exists, files), None)
        return (
            {exercise.id: exercise for exercise in load_declarations(file, f"pitfalls_lesson_{self.name}").EXERCISES}
            if file
            else {}
        )

    @cached_property
    def entries(self) -> list[Entry]:
        entries = []
        preamble: list[str] = []
        for mark, text in self._code_cells():
            if mark.get("role") == "answer":
                if mark["exercise"] not in self.declared:
                    raise UsageError(f"{self.name} has no declaration for {mark['exercise']}. Run `pitfalls build`.")
                entries.append(Entry(self.declared[mark["exercise"]], self, mark["starter"], text, tuple(preamble)))
            elif not mark:
                preamble.append(text)
        return entries

    @property
    def exercises(self) -> dict[str, Exercise]:
        """As they are judged: those that the lesson uses know their solutions."""
        return self.declared and self.declared | {entry.exercise.id: entry.exercise for entry in self.entries}


# The lessons that this process has been given by released notebooks, by name.
handed_out: dict[str, Lesson] = {}


def folders() -> list[Path]:
    own = os.environ.get("PITFALLS_LESSONS")
    if own and not Path(own).is_dir():
        raise UsageError(f"PITFALLS_LESSONS is {own}, but there is no folder {Path(own).absolute()}.")
    if own and not Path(own, "instructor").is_dir():
        raise UsageError(f"PITFALLS_LESSONS is {own}, which holds no built lessons. Run `pitfalls build {own}`.")
    return [BUILT_IN, *([Path(own).resolve()] if own else [])]


def lessons() -> list[Lesson]:
    """In order. A lesson in the instructor's folder takes the place of ours with the same name."""
    found = {file.stem: Lesson(file.stem, folder) for folder in folders() for file in folder.glob("instructor/*.ipynb")}
    found |= {
        name: lesson for name, lesson in handed_out.items() if name not in found or found[name].folder == BUILT_IN
    }
    return [found[name] for name in sorted(found)]


def _own_first() -> list[Lesson]:
    """A number or an id that the instructor used before we did stays theirs."""
    return sorted(lessons(), key=lambda lesson: lesson.folder == BUILT_IN)


def _unknown(what: str, name: object, known: list[str]) -> UsageError:
    # A name with another lesson's number is no typing slip: that lesson is missing.
    number = re.match(r"\d*", str(name).zfill(2))
    rivals = [other for other in known if number and other.startswith(number[0])]
    close = difflib.get_close_matches(str(name), rivals, 1, 0.75 if number and number[0] else 0.6)
    advice = f"Did you mean {close[0]!r}?" if close else "`pitfalls list` shows them all."
    if own := os.environ.get("PITFALLS_LESSONS"):
        source = f"If it is your instructor's own, it is not among those built in {own} (PITFALLS_LESSONS)."
    else:
        source = (
            "If it is your instructor's own, PITFALLS_LESSONS must name the folder of their lessons, and it is not "
            "set. Set it before you start JupyterLab."
        )
    return UsageError(f"There is no {what} {name!r}. {advice} {source}")


def names_lesson(name: str, lesson: str) -> bool:
    """Whether `name` is the lesson's full name or its number."""
    return name == lesson or name.zfill(2) == lesson.partition("_")[0]


def find_lesson(name: str) -> Lesson:
    known = _own_first()
    for lesson in known:
        if names_lesson(name, lesson.name):
            return lesson
    raise _unknown("lesson", name, [lesson.name for lesson in known])


def find_exercise(exercise_id: str) -> Entry:
    known = _own_first()
    for lesson in known:
        if exercise_id in lesson.exercise_ids:
            return lesson.entries[lesson.exercise_ids.index(exercise_id)]
    raise _unknown("exercise", exercise_id, [name for lesson in known for name in lesson.exercise_ids])
