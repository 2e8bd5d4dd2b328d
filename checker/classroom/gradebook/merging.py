"""Carries a lesson's corrections over into the course's copy of it, around the instructor's own edits."""

import copy
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from checker.classroom.gradebook import editing
from checker.classroom.gradebook.editing import Notebook
from checker.course.catalogue import METADATA_KEY

# A graded cell is known by its id, and any other by its text and which of its kind it is.
Key = tuple[str, int]
Cells = dict[Key, Any]


@dataclass(frozen=True)
class Merged:
    notebook: Notebook  # with the lesson's version wherever there is a clash
    clash: str = ""  # the first thing that both have changed


def merge(original: Notebook | None, course: Notebook, lesson: Notebook) -> Merged:
    """`original` is the lesson as the course last took it. Without one, nobody can tell who changed what."""
    base = _with_settings(original or _without_additions(course), course, original)
    theirs = _keyed(_with_settings(lesson, course, original))
    before, ours = _keyed(base), _keyed(course)
    if _contents(before) == _contents(theirs):
        return Merged(course)

    clashes = [] if original else ["the course does not record which of the two was changed"]
    if [key for key in before if key in ours] != [key for key in ours if key in before]:
        clashes.append("you moved cells, and the lesson has changed")
    additions = [key for key in theirs if key not in before]
    is_done_alike = bool(additions) and all(key in ours for key in additions)
    chosen: Cells = {}
    for key in {**theirs, **before}:
        was, mine, new = (_content(cells.get(key)) for cells in (before, ours, theirs))
        if new != was and (mine not in (was, new) or (was and not mine and additions and not is_done_alike)):
            clashes.append(f"both have changed {_describe(before.get(key) or theirs[key])}")
        if cell := (ours if new in (was, mine) else theirs).get(key):
            chosen[key] = cell
    rewritten = {cell.get("id") for key, cell in before.items() if key not in theirs} - {None}
    own = [key for key, cell in ours.items() if key not in {**before, **theirs} and cell.get("id") not in rewritten]
    order = _interleaved(list(chosen), own, list(ours))
    metadata = course["metadata"] | {METADATA_KEY: course["metadata"][METADATA_KEY] | lesson["metadata"][METADATA_KEY]}
    cells = [chosen.get(key) or ours[key] for key in order]
    return Merged(course | {"metadata": metadata, "cells": cells}, "".join(clashes[:1]))


def _without_additions(course: Notebook) -> Notebook:
    """`pitfalls build` marks a cell or names it by a digest. An editor's ids look otherwise."""
    built = (
        cell for cell in course["cells"] if editing.mark(cell) or re.fullmatch(r"[0-9a-f]{12}", cell.get("id", ""))
    )
    return course | {"cells": list(built)}


def _with_settings(notebook: Notebook, course: Notebook, original: Notebook | None) -> Notebook:
    """As `pitfalls course` would have left it, so that its own changes are no clash."""
    notebook = copy.deepcopy(notebook)
    editing.copy_setup(course, notebook)
    for exercise in editing.exercises(original) - editing.exercises(course) if original else ():
        editing.drop(notebook, exercise)
    return notebook


def _keyed(notebook: Notebook) -> Cells:
    cells: Cells = {}
    seen: Counter[str] = Counter()
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id") or "".join(cell["source"]).strip()
        seen[name] += 1
        cells[name, seen[name]] = cell
    return cells


def _content(cell: Any) -> object:
    """Without what running or saving a notebook adds."""
    points = cell and cell["metadata"].get("nbgrader", {}).get("points")
    return cell and (cell["cell_type"], "".join(cell["source"]).strip(), editing.mark(cell), points)


def _contents(cells: Cells) -> list[object]:
    return list(map(_content, cells.values()))


def _describe(cell: Any) -> str:
    mark = editing.mark(cell)
    if exercise := mark.get("exercise"):
        return f"the {'points' if mark['role'] == 'check' else 'answer'} of {exercise}"
    return f"the cell that begins {''.join(cell['source']).strip().partition(chr(10))[0][:50]!r}"


def _interleaved(order: list[Key], own: list[Key], was: list[Key]) -> list[Key]:
    """Each of the instructor's `own` cells follows the one that it followed, or else precedes what it preceded."""
    for key in own:
        place = was.index(key)
        if place and was[place - 1] in order:
            order.insert(order.index(was[place - 1]) + 1, key)
        else:
            order.insert(next((order.index(later) for later in was[place:] if later in order), len(order)), key)
    return order
