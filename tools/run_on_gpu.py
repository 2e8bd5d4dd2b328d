"""Runs the GPU tests with real PyCUDA: the corpus, every right answer, and every solved notebook.

    python tools/run_on_gpu.py [LESSON ...]

With lessons named, it runs only those, and no corpus.
The corpus holds programs that fault on purpose. Each runs in a process of its own, and none can hang.
Lessons that use managed memory are left out, since a mistake with it can hang a GPU that others share.
"""

import json
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import nbclient
import nbformat
from record_corpus import CORPORA, record
from traitlets.config import Config

from checker import backend
from checker.course import catalogue, verifying
from checker.errors import UsageError
from checker.judging.judge import Judge

# `auto` must also be confirmed by the GPU; `gpu` has no emulator to fall back on.
EVIDENCE = {"auto": "Confirmed on", "gpu": "on outputs only"}
Job = partial[Iterator[str]]
RECORDED = {
    program: outcome
    for folder, programs in CORPORA.items()
    for name, outcome in json.loads((folder / "h100.json").read_bytes()).items()
    for program in programs
    if program.stem == name
}
_MANAGED = re.compile(r"cudaMallocManaged|__managed__|managed_(empty|zeros)")


def corpus_program(program: Path) -> Iterator[str]:
    """It must end as it did on the H100. What a mistake prints is undefined, so only correct output is compared."""
    now, then = record(program), RECORDED[program]
    for field in ("exit", "exception", *["stdout"] * program.stem.endswith("_ok")):
        if now[field] != then[field]:
            yield f"{field} is {now[field]!r}, but the H100's was {then[field]!r}"


def right_answers(lesson: str) -> Iterator[str]:
    judge = Judge(backend.activate("gpu"))
    for entry in catalogue.find_lesson(lesson).entries:
        yield from (f"{entry.exercise.id}: {rule}" for rule in verifying.verify(judge, entry).broken_rules)
    judge.close()


def solved_notebook(name: str, choice: str) -> Iterator[str]:
    lesson = catalogue.find_lesson(name)
    notebook = nbformat.read(lesson.instructor_notebook, 4)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PITFALLS_BACKEND=choice, PITFALLS_HOME=folder)
        # Kernels that start together can pick the same TCP port.
        config = Config({"KernelManager": {"transport": "ipc", "ip": f"{folder}/kernel"}})
        resources = {"metadata": {"path": folder}}
        nbclient.NotebookClient(notebook, allow_errors=True, config=config, resources=resources).execute()
    passed = 0
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        shown = "\n".join(output.get("data", {}).get("text/plain", "") for output in outputs)
        passed += ": passed" in shown and cell.source.startswith("check(")
        yield from (f"{output.ename}: {output.evalue} {shown}" for output in outputs if output.output_type == "error")
        yield from (f"stderr: {output.text}" for output in outputs if output.get("name") == "stderr")
        if "Right on" in shown and EVIDENCE[choice] not in shown:
            yield shown
    if passed != len(lesson.entries):
        yield f"only {passed} of {len(lesson.entries)} checks passed"


def problems(job: Job) -> list[str]:
    return list(job())


def main(names: list[str]) -> None:
    try:
        print(backend.activate("gpu").gpu)
    except UsageError as error:
        sys.exit(str(error))
    lessons = []
    for lesson in map(catalogue.find_lesson, names) if names else catalogue.lessons():
        cells = nbformat.read(lesson.instructor_notebook, 4).cells
        if any(cell.cell_type == "code" and _MANAGED.search(cell.source) for cell in cells):
            print(f"Left out, for its managed memory: {lesson.name}")
        else:
            lessons.append(lesson.name)
    jobs = [
        *(partial(solved_notebook, lesson, choice) for lesson in lessons for choice in EVIDENCE),
        *(partial(right_answers, lesson) for lesson in lessons),
        *(partial(corpus_program, program) for program in RECORDED if not names),
    ]
    passed: Counter[str] = Counter()
    with ProcessPoolExecutor(max((os.cpu_count() or 2) // 2, 1), max_tasks_per_child=1) as pool:
        for job, found in zip(jobs, pool.map(problems, jobs), strict=True):
            passed[job.func.__name__] += not found
            if found:
                print("FAIL", job.func.__name__, *job.args, *(f"\n    {fault}" for fault in found), flush=True)
    for kind, total in Counter(job.func.__name__ for job in jobs).items():
        print(f"{kind}: {passed[kind]} of {total} passed")
    sys.exit(passed.total() != len(jobs))


if __name__ == "__main__":
    main(sys.argv[1:])
