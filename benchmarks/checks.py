"""Times checks and whole lessons in a real notebook kernel: python benchmarks/checks.py"""

import os
import statistics
import tempfile
from datetime import datetime
from typing import Any

import nbclient
import nbformat

from checker.course import catalogue


def seconds(cell: Any) -> float:
    times = cell.metadata.execution
    start, end = (datetime.fromisoformat(times[key]) for key in ("iopub.execute_input", "shell.execute_reply"))
    return (end - start).total_seconds()


def execute(cells: list[Any]) -> list[Any]:
    """With an empty cache, so that the emulator's runtime and every kernel are compiled afresh."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PITFALLS_HOME=folder, PITFALLS_CACHE=folder, PITFALLS_BACKEND="emulator")
        notebook = nbclient.NotebookClient(nbformat.v4.new_notebook(cells=cells), allow_errors=True).execute()
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def role(cell: Any) -> str:
    return str(cell.metadata.get("pitfalls", {}).get("role", ""))


def report(name: str, times: list[float]) -> None:
    print(f"{name}: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s, of {len(times)}")


def main() -> None:
    lessons, warm, failing = [], [], []
    for lesson in catalogue.lessons():
        cells = execute(nbformat.read(lesson.instructor_notebook, 4).cells)
        lessons.append(sum(map(seconds, cells)))
        warm += [seconds(cell) for cell in cells if role(cell) == "check" and "Right on" in str(cell.outputs)][1:]
    report("a solved lesson, top to bottom", lessons)
    report("a warm check of code that passes", warm)

    entry = catalogue.find_exercise("04_guard")
    setup = next(cell for cell in nbformat.read(entry.lesson.student_notebook, 4).cells if role(cell) == "setup")
    texts = [
        setup.source,
        *entry.preamble,
        entry.solution.replace("i < n", "i <= n"),
        *['check("04_guard", squares)'] * 4,
    ]
    first = []
    for _ in range(5):
        checks = [seconds(cell) for cell in execute([nbformat.v4.new_code_cell(text) for text in texts])[-4:]]
        first.append(checks[0])
        failing += checks[1:]
    report("the first check, straight after set-up, failing with a picture", first)
    report("a warm check that fails with a picture", failing)


if __name__ == "__main__":
    main()
