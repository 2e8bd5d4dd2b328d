"""Moves a student's work from their copy of a lesson into a new edition of it. Notebooks here are plain JSON."""

import copy
import difflib
import hashlib
import itertools
import json
import re
import shutil
import uuid
from collections import defaultdict
from datetime import date
from pathlib import Path
from typing import Any

from checker.course.catalogue import METADATA_KEY

Notebook = dict[str, Any]
Cell = dict[str, Any]
EARLIER = "earlier"  # the folder that keeps old copies
_MOST_REPEATS = 20  # of one text in a lesson
_INSTALL_FROM = re.compile(r"^INSTALL_FROM = .*", re.MULTILINE)
_CHANGED_NOTE = "*Your changed copy of a cell from the earlier edition of this lesson:*"


def cell_id(text: str, earlier: int) -> str:
    """For a lesson's own cell. It comes from the text, so a copy shows whether the student has changed that."""
    return hashlib.sha256(f"{earlier} {text}".encode()).hexdigest()[:12]


def _text(cell: Cell) -> str:
    return "".join(cell["source"]).replace("\r\n", "\n")


def _mark(part: Notebook | Cell) -> dict[str, Any]:
    return dict(part.get("metadata", {}).get(METADATA_KEY, {}))


def _ids(cell: Cell) -> list[str]:
    """Editors keep one or another: nbgrader's, the cell's own, or Colab's copy of that."""
    metadata = cell.get("metadata", {})
    return list(filter(None, (metadata.get("nbgrader", {}).get("grade_id"), cell.get("id"), metadata.get("id"))))


def _exercises(notebook: Notebook) -> set[str]:
    return {_mark(cell)["exercise"] for cell in notebook["cells"] if "exercise" in _mark(cell)}


def is_outdated(own: Notebook, edition: Notebook) -> bool:
    """False too for what only shares the file's name: another notebook, or an instructor's version or assignment."""
    is_assignment = any("checksum" in cell.get("metadata", {}).get("nbgrader", {}) for cell in own["cells"])
    if is_assignment or _mark(own).get("lesson") != _mark(edition).get("lesson") or not _mark(own):
        return False
    if _mark(own)["format"] > _mark(edition)["format"] or _exercises(own) - _exercises(edition):
        return False
    if "edition" in _mark(edition):
        return bool(_mark(own).get("edition") != _mark(edition)["edition"])
    # The first release did not number editions.
    return not {cell["id"] for cell in edition["cells"]} <= {name for cell in own["cells"] for name in _ids(cell)}


def _is_as_given(cell: Cell) -> bool:
    return any(cell_id(_text(cell), earlier) in _ids(cell) for earlier in range(_MOST_REPEATS))


def _as_students_own(cell: Cell) -> Cell:
    """A pasted copy of an answer cell has that cell's marks, and a grader must find them only once."""
    metadata = {key: value for key, value in cell.get("metadata", {}).items() if key not in (METADATA_KEY, "nbgrader")}
    return {**cell, "id": uuid.uuid4().hex[:16], "metadata": metadata}


def _rewritten_as(cell: Cell, cells: list[Cell], after: int) -> int:
    """The place of the new wording of an old cell, or else `after`."""
    places = {tuple(_text(other).split()): place for place, other in enumerate(cells) if place > after}
    close = difflib.get_close_matches(tuple(_text(cell).split()), places, 1, 0.5)
    return places[tuple(close[0])] if close else after


def carried_over(own: Notebook, edition: Notebook) -> Notebook:
    """The edition, with the student's answers and changes in their cells, and the cells that they added in between."""
    cells = copy.deepcopy(edition["cells"])
    unclaimed = {cell["id"]: place for place, cell in enumerate(cells)}
    added: dict[int, list[Cell]] = defaultdict(list)  # by the place that they follow
    place = -1
    for cell in own["cells"]:
        alike = (name for name, at in unclaimed.items() if at > place and _text(cells[at]) == _text(cell) != "")
        name = next((name for name in _ids(cell) if name in unclaimed), None) or next(alike, None)
        if name and cell["cell_type"] == cells[unclaimed[name]]["cell_type"]:
            place = unclaimed.pop(name)
            if _mark(cells[place]).get("role") != "setup":
                cells[place].update({key: value for key, value in cell.items() if key not in ("id", "metadata")})
            elif address := _INSTALL_FROM.search(_text(cell)):
                cells[place]["source"] = _text(cells[place]).replace('INSTALL_FROM = ""', address[0])
            continue
        was_given = any(re.fullmatch("[0-9a-f]{12}", name) for name in _ids(cell))
        place = _rewritten_as(cell, cells, place) if was_given else place
        if not _is_as_given(cell):
            note = {"cell_type": "markdown", "source": _CHANGED_NOTE}
            added[place] += map(_as_students_own, [note, cell] if was_given else [cell])

    # Where an answer's cell was deleted for one of the student's own, the starter would overwrite that answer.
    deleted = {unclaimed[f"{name}_answer"] for name in _exercises(own) if f"{name}_answer" in unclaimed}
    merged = list(added[-1])
    for place, cell in enumerate(cells):
        if place not in deleted:
            merged.append(cell)
        merged += added[place]
    return {**edition, "metadata": {**own["metadata"], METADATA_KEY: _mark(edition)}, "cells": merged}


def replace(file: Path, notebook: Notebook) -> Path:
    """Returns where the old file is kept. If this is stopped at any point, `file` is whole."""
    (folder := file.parent / EARLIER).mkdir(exist_ok=True)
    suffixes = itertools.chain([""], (f" ({number})" for number in itertools.count(2)))
    names = (f"{file.stem} {date.today()}{suffix}.ipynb" for suffix in suffixes)
    kept = next(folder / name for name in names if not (folder / name).exists())
    shutil.copy2(file, kept)
    draft = folder / f".{file.name}.new"
    draft.write_text(json.dumps(notebook, indent=1) + "\n", encoding="utf-8")
    draft.replace(file)
    return kept
