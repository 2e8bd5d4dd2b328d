"""Runs a notebook's cells in the worker, to get the value that they give a name."""

import tempfile
from pathlib import Path

from checker.source.texts import Cell
from checker.worker.jobs import CollectAnswer
from checker.worker.process import Worker
from checker.worker.run import Run


def collect(
    worker: Worker, cells: tuple[Cell, ...], answer: int, name: str, as_data: bool = False
) -> tuple[Run, tuple[int, int] | None]:
    """The run, and if a statement ended it, that cell's position and the line."""
    # The trail stays open, as an answer could put a link to any other file under its name.
    with (
        tempfile.TemporaryDirectory(dir=worker.temporary_folder) as folder,
        Path(folder, "trail").open("x+") as trail,
    ):
        run = worker.run(CollectAnswer(cells, answer, name, as_data, trail.name))
        return run, None if run.has_returned else CollectAnswer.culprit(trail)
