"""The changes that `pitfalls course` makes to an instructor's notebook, which is plain JSON here."""

import ast
import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from checker.course.catalogue import METADATA_KEY
from checker.errors import UsageError

Notebook = dict[str, Any]
_INSTALL_LINE = re.compile(r"^INSTALL_FROM *=(.*)", re.MULTILINE)
_SETUP_CALL = re.compile(r"^setup\(.*\)", re.MULTILINE)


def mark(cell: Any) -> dict[str, str]:
    return dict(cell["metadata"].get(METADATA_KEY, {}))


def _cells(notebook: Notebook, role: str) -> Iterator[Any]:
    return (cell for cell in notebook["cells"] if mark(cell).get("role") == role)


def exercises(notebook: Notebook) -> set[str]:
    return {mark(cell)["exercise"] for cell in _cells(notebook, "answer")}


def graded_cells(notebook: Notebook) -> dict[str, Any]:
    """nbgrader's metadata of each cell that has points, by its id."""
    gradings = (cell["metadata"].get("nbgrader", {}) for cell in notebook["cells"])
    return {grading.get("grade_id"): grading for grading in gradings if grading.get("grade") or grading.get("task")}


def set_points(notebook: Notebook, points: Mapping[str, float]) -> None:
    for name, grading in graded_cells(notebook).items():
        grading["points"] = points.get(name, grading["points"])


def drop(notebook: Notebook, exercise: str) -> None:
    cells = notebook["cells"]
    doomed = [number for number, cell in enumerate(cells) if mark(cell).get("exercise") == exercise]
    if doomed and re.match(r"#+ Exercise", "".join(cells[doomed[0] - 1]["source"])):
        doomed.append(doomed[0] - 1)
    notebook["cells"] = [cell for number, cell in enumerate(cells) if number not in doomed]


def _replace_in_setup(notebook: Notebook, line: re.Pattern[str], new: str) -> bool:
    """Whether the set-up cell has such a line."""
    for cell in _cells(notebook, "setup"):
        if found := line.search(text := "".join(cell["source"])):
            cell["source"] = (text[: found.start()] + new + text[found.end() :]).splitlines(keepends=True)
            return True
    return False


def copy_setup(source: Notebook, target: Notebook) -> None:
    """Copies the settings that the set-up cell holds."""
    for cell in _cells(source, "setup"):
        for line in (_INSTALL_LINE, _SETUP_CALL):
            if found := line.search("".join(cell["source"])):
                _replace_in_setup(target, line, found[0])


def has_partial_credit(notebook: Notebook) -> bool:
    return bool(notebook["metadata"][METADATA_KEY].get("partial_credit"))


def set_partial_credit(notebook: Notebook, is_on: bool) -> None:
    if is_on != has_partial_credit(notebook):
        notebook["metadata"][METADATA_KEY]["partial_credit"] = is_on


def offer_solutions(notebook: Notebook, is_on: bool) -> None:
    _replace_in_setup(notebook, _SETUP_CALL, "setup()" if is_on else "setup(solutions=False)")


def install_location(notebook: Notebook) -> str:
    for cell in _cells(notebook, "setup"):
        if found := _INSTALL_LINE.search("".join(cell["source"])):
            with contextlib.suppress(SyntaxError, ValueError):  # An instructor may have put any code there.
                return str(ast.literal_eval(found[1].strip()) or "")
    return ""


def set_install_location(notebook: Notebook, location: str) -> None:
    # JSON's escapes are all Python's too, and it keeps the cell's double quotes.
    line = f"INSTALL_FROM = {json.dumps(location, ensure_ascii=False)}"
    if not _replace_in_setup(notebook, _INSTALL_LINE, line) and location:
        lesson = notebook["metadata"][METADATA_KEY].get("lesson", "a lesson")
        raise UsageError(f'The set-up cell of {lesson} has lost its line INSTALL_FROM = "". Put that back in source/.')
