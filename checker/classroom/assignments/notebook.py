"""The notebook that stands for an assignment in nbgrader, whose gradebook and Formgrader know only cells.

It has a cell for each submitted file, which takes comments, and a graded cell for each case.
"""

from typing import Any

from checker.classroom.assignments.manifest import Manifest, grade_id
from checker.classroom.formats import COURSE_FORMAT
from checker.course.catalogue import METADATA_KEY

# Nothing runs it, but nbgrader knows only Python's way to leave an answer blank.
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def of(stated: Manifest) -> dict[str, Any]:
    cells = [_cell("markdown", f"# {stated.title}")]
    for name in stated.submit:
        mark = {"role": "file", "exercise": name}
        cells += [_cell("markdown", f"`{name}`"), _cell("code", "", mark, grade_id(f"file: {name}"), solution=True)]
    for case in stated.cases:
        mark = {"role": "answer", "exercise": case.id}
        cells.append(_cell("markdown", f"## {case.name}"))
        cells.append(_cell("code", "", mark, case.id, grade=True, solution=True, points=case.points))
    for name, points in stated.by_hand.items():
        cells.append(_cell("markdown", f"## {name}"))
        cells.append(_cell("markdown", "", None, grade_id(name), task=True, locked=True, points=points))
    about = {
        "format": COURSE_FORMAT,
        "title": stated.title,
        "partial_credit": stated.partial_credit,
        "shares": {case.id: case.shares for case in stated.cases if case.shares},
    }
    return {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": _KERNEL, METADATA_KEY: about},
        "cells": [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)],
    }


def _cell(
    kind: str, text: str, mark: dict[str, str] | None = None, name: str = "", **grading: object
) -> dict[str, Any]:
    metadata: dict[str, object] = {METADATA_KEY: mark} if mark else {}
    if name:
        unset = dict.fromkeys(("grade", "solution", "task", "locked"), False)
        metadata["nbgrader"] = {"schema_version": 3, "grade_id": name, **unset, **grading}
    cell = {"cell_type": kind, "metadata": metadata, "source": text}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell
