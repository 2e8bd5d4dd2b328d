"""`%%observe`: runs a cell in the worker, so that whatever it does, the notebook lives on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from checker import figures
from checker.course.teaching import with_lessons
from checker.diagnosis.findings import Finding
from checker.errors import Interrupted, UsageError
from checker.notebook.reminders import current_lesson
from checker.notebook.session import is_being_graded, session, show
from checker.portable import pack
from checker.source.cell_analysis import analyse
from checker.source.texts import Cell, shell
from checker.steps import asking
from checker.views import panels, stepping
from checker.worker.jobs import MOST_DETAILED_THREADS, Job, RunCell
from checker.worker.process import RunInterrupted, Worker
from checker.worker.run import Run


def observe(line: str, text: str) -> None:
    """Run this cell in a separate process and show its output, ending, findings and picture.

    It can use what earlier cells defined, but not their device memory, and it leaves no names behind.
    Words after %%observe choose the pictures; `counters` adds the counts of memory requests.
    `profile` estimates each kernel's time on an H100, and says what would make it faster.
    `steps` adds a viewer that steps through the run; `block=N` and `launch=N` say where it opens.
    """
    request, wanted = asking.read(line.split())
    require_pictures("%%observe", wanted)
    if is_being_graded():
        return
    # The blank line stands in for the magic's own, so that line numbers match the editor's.
    cell = Cell("<observed cell>", "cell", "\n" + text)
    current = session()
    run = run_apart(
        current.judge.worker, RunCell(cell, pack(_needed_values(cell, shell().user_ns)), steps=request), wanted
    )
    place = "the emulator" if run.backend == "emulator" else f"{current.backend.gpu} (outputs only)"
    show(panels.observation(run, place, wanted, stepping.of_run(run, request)))


def require_pictures(magic: str, words: Sequence[str]) -> None:
    known = (*figures.NAMES, "counters")
    if unknown := [word for word in words if word not in known]:
        raise UsageError(f"{magic} does not know {unknown[0]!r}. It knows: {', '.join([*known, *asking.WORDS])}.")


def run_apart(worker: Worker, job: Job, wanted: Sequence[str] = ()) -> Run:
    counts = "counters" in wanted or "sectors" in wanted
    if list(wanted) == ["profile"]:  # It needs large launches, and no sample of their accesses.
        job = replace(job, most_detailed_threads=MOST_DETAILED_THREADS)
    try:
        run = worker.run(replace(job, follows_machine=True, counts=counts, profiles="profile" in wanted))
    except KeyboardInterrupt as interrupt:
        if isinstance(interrupt, RunInterrupted):
            interrupt.run.findings = list(taught(interrupt.run.findings))
            show(panels.observation(interrupt.run, "the emulator" if worker.backend == "emulator" else "the GPU", ()))
        raise Interrupted("The separate process was interrupted. Your notebook is as it was.") from None
    run.findings = list(taught(run.findings))
    return run


def taught(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Each with the lesson that teaches it, unless that is this notebook."""
    lesson = current_lesson() if findings else None
    return with_lessons(findings, lesson.name if lesson else None)


def _needed_values(cell: Cell, notebook: dict[str, Any]) -> dict[str, Any]:
    values = {name: notebook[name] for name in sorted(analyse(cell.text).inputs) if name in notebook}
    for name, value in values.items():
        try:
            pack(value)
        except Exception as error:
            raise UsageError(
                f"`{name}` comes from another cell and cannot go to a separate process ({error}). "
                "Make it inside this cell."
            ) from None
    return values
