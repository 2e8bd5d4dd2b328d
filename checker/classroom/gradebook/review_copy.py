"""The notebook that Formgrader shows: the student's cells in the lesson's order, with our verdicts as outputs."""

import html
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from checker.classroom import markup
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.outcomes import Marked
from checker.classroom.submission.restoring import Placed

_STAMP = "pitfalls_verdicts"
# What nbgrader itself shows for a check that earned nothing.
_FAILED = {"output_type": "error", "ename": "CheckFailed", "evalue": "", "traceback": ["No points for this check."]}


def make(assignment: Assignment, placed: Sequence[Placed], marked: Marked) -> dict[str, Any]:
    """Formgrader would run any HTML in a student's Markdown, so that is rendered here, safely."""
    cells: list[dict[str, Any]] = []
    if marked.remarks:
        remarks = "".join(f"<li>{html.escape(' '.join(remark.split()))}</li>" for remark in marked.remarks)
        text = f'<div class="tex2jax_ignore"><b>This submission needs a look.</b><ul>{remarks}</ul></div>'
        cells.append({"cell_type": "markdown", "id": "remarks", "metadata": {}, "source": text})
    for number, cell in enumerate(placed):
        metadata = {"nbgrader": dict(cell.slot.grading)} if cell.slot and cell.slot.grading else {}
        made: dict[str, Any] = {"id": f"cell-{number}", "metadata": metadata, "source": cell.text}
        if cell.kind == "code":
            outputs = _verdict(marked, cell.slot.id) if cell.slot else []
            made |= {"cell_type": "code", "execution_count": None, "outputs": outputs}
        else:
            made |= {"cell_type": "markdown", "source": markup.as_html(cell.text) if cell.written else cell.text}
        cells.append(made)
    metadata = {
        "kernelspec": assignment.kernelspec,
        "language_info": {"name": "python" if assignment.is_lesson else "cuda"},
    }
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}


def _verdict(marked: Marked, name: str) -> list[dict[str, Any]]:
    if not (outcome := marked.outcomes.get(name)):
        return []
    shown = {"text/plain": outcome.text, "text/html": outcome.html}
    if outcome.status == "unsupported":  # The student's page leaves the reason out.
        shown["text/html"] += f'<pre style="white-space:pre-wrap">{html.escape(outcome.summary)}</pre>'
    display = {"output_type": "display_data", "metadata": {}, "data": shown}
    return [display] if outcome.earned(1) else [display, _FAILED]


def stamped(notebook: dict[str, Any], stamp: str) -> str:
    return json.dumps(notebook | {"metadata": notebook["metadata"] | {_STAMP: stamp}}, indent=1)


def has_stamp(file: Path, stamp: str) -> bool:
    return file.is_file() and f'"{_STAMP}": "{stamp}"'.encode() in file.read_bytes()
