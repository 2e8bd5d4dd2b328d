"""Generates a lesson's two notebooks from its one text source.

In the source, an exercise is a code block marked `starter="ID"` followed by one marked `solution="ID"`.
The set-up cell and each check cell are added here.
"""

import copy
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jupytext
import nbformat

from checker.course.catalogue import METADATA_KEY, Lesson
from checker.course.editions import cell_id
from checker.errors import UsageError
from checker.exercises.model import CFunction, CProgram, Exercise
from checker.source.cuda_cells import defined_name

NOTEBOOK_FORMAT = 1
SETUP = """\
# @title Run this cell first. On Colab and other hosts, it also installs the course.
import glob, importlib.util, pathlib, subprocess, sys

INSTALL_FROM = ""
if not getattr(importlib.util.find_spec("checker"), "origin", None):
    home = pathlib.Path.home() / ".cuda-pitfalls" / sys.implementation.cache_tag
    if not (home / "checker").exists():
        wheel = max(glob.glob("cuda_pitfalls-*-any.whl"), default=INSTALL_FROM)
        assert wheel, (
            "Upload cuda_pitfalls-*-any.whl beside this notebook, under that name, and run"
            " this cell again. Ask your instructor, or in a clone run: pip wheel --no-deps ."
        )
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "-t", home, wheel]
        done = subprocess.run(pip, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    sys.path.insert(0, str(home))
    importlib.import_module("checker.hosting").complete()

from checker import check, hint, practice, progress, setup, solution, starter

setup()"""
Notebook = Any


def _cell(kind: str, text: str, name: str, mark: dict[str, str] | None = None, **grading: object) -> Any:
    # Ids come from names and not from chance, so that building twice gives the same file.
    cell = nbformat.from_dict({"cell_type": kind, "id": name, "metadata": {}, "source": text})
    if kind == "code":
        cell.update(execution_count=None, outputs=[])
    if mark:
        cell.metadata[METADATA_KEY] = mark
    if grading:
        flags = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
        cell.metadata["nbgrader"] = {**flags, "grade_id": name, **grading}
    return cell


def _exercise_cells(exercise: Exercise, starter: str, solution: str) -> Iterator[Any]:
    if isinstance(exercise, CFunction | CProgram) and set(map(defined_name, (starter, solution))) != {exercise.name}:
        raise UsageError(f"The starter and the solution of {exercise.id} must begin `%%cuda --name {exercise.name}`.")
    mark = {"role": "answer", "exercise": exercise.id, "starter": starter}
    yield _cell("code", solution, f"{exercise.id}_answer", mark, solution=True)
    check = f'check("{exercise.id}", {exercise.name})'
    mark = {"role": "check", "exercise": exercise.id}
    yield _cell("code", check, exercise.id, mark, grade=True, locked=True, points=exercise.points)


def instructor_notebook(lesson: Lesson) -> Notebook:
    layout = {"extension": ".md", "split_at_heading": True}
    written = jupytext.reads(lesson.source.read_text(encoding="utf-8-sig"), layout).cells
    if not (written and (title := re.match(r"# (?:\d+\W+)?(.+)", written[0].source))):
        raise UsageError(f"{lesson.source} must begin with a heading, such as `# 15. My lesson`.")
    cells: list[Any] = []
    starters, used = {}, []
    for cell in written:
        if "starter" in cell.metadata:
            starters[cell.metadata["starter"]] = cell.source
        elif name := cell.metadata.get("solution"):
            if name not in starters or name not in lesson.declared or not re.fullmatch(r"[\w-]{1,56}", name, re.ASCII):
                raise UsageError(f"In {lesson.source.name}, {name!r} needs a plain id, a starter and a declaration.")
            cells += _exercise_cells(lesson.declared[name], starters.pop(name), cell.source)
            used.append(name)
        else:
            earlier = sum(other.source == cell.source for other in cells)
            name = cell_id(cell.source, earlier)
            is_demonstration = cell.source.startswith(("%%observe", "%%cuda"))
            cells.append(_cell(cell.cell_type, cell.source, name, {"role": "observe"} if is_demonstration else None))
    if unfinished := [*starters, *(set(lesson.declared) - set(used))]:
        raise UsageError(f"In {lesson.source.name}, there is no solution for {', '.join(unfinished)}.")
    if any(cell.cell_type == "code" for cell in cells):
        cells.insert(1, _cell("code", SETUP, "setup", {"role": "setup"}, locked=True))
        cells[1].metadata.update(jupyter={"source_hidden": True}, cellView="form")  # folded, in JupyterLab and Colab
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
        "language_info": {"name": "python"},
        METADATA_KEY: {"format": NOTEBOOK_FORMAT, "lesson": lesson.name, "title": title[1]},
    }
    return nbformat.from_dict({"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells})


def put_back_starter(cell: Any) -> None:
    if "starter" in cell.metadata.get(METADATA_KEY, {}):
        cell.source = cell.metadata[METADATA_KEY].pop("starter")


def generate(lesson: Lesson) -> dict[Path, str]:
    """The text of each of the lesson's notebooks. A page with no exercises has only the student's."""
    solved = instructor_notebook(lesson)
    unsolved = copy.deepcopy(solved)
    for cell in unsolved.cells:
        put_back_starter(cell)
    # Tells `pitfalls lab` whether a student's copy is of this text.
    texts = "\0".join(cell.source for cell in unsolved.cells)
    unsolved.metadata[METADATA_KEY]["edition"] = hashlib.sha256(texts.encode()).hexdigest()[:12]
    notebooks = {lesson.student_notebook: unsolved} | ({lesson.instructor_notebook: solved} if lesson.declared else {})
    return {path: nbformat.writes(notebook) + "\n" for path, notebook in notebooks.items()}


def sources(folder: Path) -> list[Lesson]:
    return [Lesson(file.stem, folder) for file in sorted((folder / "source").glob("*.md"))]
