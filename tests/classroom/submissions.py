"""Makes the notebooks that a class hands in: right, wrong, and damaged in the ways that editors and people do."""

import copy
import json
import random
import zipfile
import zlib

from checker.course import catalogue
from checker.course.verifying import text_of

LESSON = "04_bounds_checks"
ENTRIES = {entry.exercise.id: entry for entry in catalogue.find_lesson(LESSON).entries}
POINTS = {name: entry.exercise.points for name, entry in ENTRIES.items()}
SOLUTIONS = {name: entry.solution for name, entry in ENTRIES.items()}
SEGFAULT = "import ctypes\nctypes.string_at(0)"


def wrong(exercise, mistake):
    entry = ENTRIES[exercise]
    return text_of(entry, next(known.answer for known in entry.exercise.wrong if known.mistake == mistake))


def code(text):
    return {"cell_type": "code", "metadata": {}, "source": text, "execution_count": None, "outputs": []}


def position(notebook, grade_id):
    ids = [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in notebook["cells"]]
    return ids.index(grade_id)


def answered(answers, release=None):
    """The student's notebook, with these answers typed in."""
    notebook = json.loads((release or catalogue.find_lesson(LESSON).student_notebook).read_bytes())
    for exercise, text in answers.items():
        notebook["cells"][position(notebook, f"{exercise}_answer")]["source"] = text
    return notebook


def with_cell(notebook, before, text):
    notebook["cells"].insert(position(notebook, before), code(text))
    return notebook


def saved(notebook):
    return json.dumps(notebook, indent=1).encode()


def zipped(file, members):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file


def stripped(notebook):
    cells = [
        {key: value for key, value in cell.items() if key != "id"} | {"metadata": {}} for cell in notebook["cells"]
    ]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}


def from_colab(notebook):
    notebook = stripped(notebook) | {"metadata": {"colab": {"provenance": []}}, "nbformat_minor": 0}
    for number, cell in enumerate(notebook["cells"]):
        cell["metadata"] = {"id": f"Xk{number}q"}
    notebook["cells"].insert(0, code("!pip install pycuda\n%cd /content\nfrom google.colab import drive"))
    return notebook


def from_vs_code(notebook):
    for cell in notebook["cells"]:
        cell["metadata"]["vscode"] = {"languageId": "python"}
        cell["source"] = "".join(cell["source"]).replace("\n", "\r\n").splitlines(keepends=True)
    notebook["metadata"]["kernelspec"] = {"name": "my-env", "display_name": ".venv"}
    return notebook


def duplicated(notebook):
    return notebook | {"cells": [copy.deepcopy(cell) for cell in notebook["cells"] for _ in range(2)]}


def only_answers(notebook):
    answers = [cell for cell in notebook["cells"] if cell["metadata"].get("nbgrader", {}).get("solution")]
    return notebook | {"cells": answers}


def shuffled(notebook):
    return notebook | {"cells": random.Random(4).sample(notebook["cells"], len(notebook["cells"]))}


def crashing_scratch(notebook):
    # It shares an import with the answers, so the grader does run cell.
    return with_cell(notebook, "04_guard_answer", f"import numpy as np\n{SEGFAULT}")


# None of these may change a score.
DAMAGE = (stripped, from_colab, from_vs_code, duplicated, only_answers, shuffled, crashing_scratch)


def question(grade_id, text, points=4, kind="markdown", **grading):
    """A cell that an instructor adds, to be graded by hand."""
    flags = {"grade": True, "solution": True, "locked": False, "task": False, "schema_version": 3}
    metadata = {"nbgrader": flags | {"grade_id": grade_id, "points": points} | grading}
    return (code(text) if kind == "code" else prose(text)) | {"metadata": metadata, "id": grade_id}


def prose(text):
    return {"cell_type": "markdown", "id": f"own-{zlib.crc32(text.encode())}", "metadata": {}, "source": text}
