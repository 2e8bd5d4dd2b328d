"""Runs every solved notebook with real PyCUDA, under both back ends that use a GPU: python tools/run_on_gpu.py"""

import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

import nbclient
import nbformat

from checker import backend
from checker.course import catalogue

# `auto` must also be confirmed by the GPU; `gpu` has no emulator to fall back on.
EVIDENCE = {"auto": "Confirmed on", "gpu": "on outputs only"}


def run(lesson: catalogue.Lesson, choice: str) -> tuple[str, list[str]]:
    notebook = nbformat.read(lesson.instructor_notebook, 4)
    # Deliberate faults are for the emulator to explain, and a shared GPU is better spared them.
    notebook.cells = [cell for cell in notebook.cells if choice == "auto" or not cell.source.startswith("%%observe")]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PITFALLS_BACKEND=choice, PITFALLS_HOME=folder)
        start = time.monotonic()
        nbclient.NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    problems, passed = [], 0
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        shown = "\n".join(it.get("data", {}).get("text/plain", "") for it in outputs)
        passed += ": passed" in shown and cell.source.startswith("check(")
        problems += [f"{it.ename}: {it.evalue} {shown}" for it in outputs if it.output_type == "error"]
        problems += [f"stderr: {it.text}" for it in outputs if it.get("name") == "stderr"]
        problems += [shown] if "Right on" in shown and EVIDENCE[choice] not in shown else []
    return f"{lesson.name} ({choice}): {passed} of {len(lesson.entries)} in {time.monotonic() - start:.0f} s", problems


def main() -> None:
    print(backend.activate("gpu").gpu)
    lessons = [catalogue.find_lesson(name) for name in sys.argv[1:]] or catalogue.lessons()
    jobs = [(lesson, choice) for lesson in lessons for choice in EVIDENCE]
    with ProcessPoolExecutor(max((os.cpu_count() or 2) // 2, 1), max_tasks_per_child=1) as pool:
        results = list(pool.map(run, *zip(*jobs, strict=True)))
    for summary, problems in results:
        print(summary, *problems, sep="\n    ")
    sys.exit(any(problems for _, problems in results))


if __name__ == "__main__":
    main()
