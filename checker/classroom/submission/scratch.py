"""Gives one submission a worker and a folder of its own, and leaves nothing of either behind."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from checker.backend import Backend
from checker.errors import UsageError
from checker.judging.judge import Judge
from checker.worker import trees

_MARK = "PITFALLS_SCRATCH"
# The files that lie beside a notebook: how to read each, by its name there.
Companions = Mapping[str, Callable[[], bytes]]


@contextlib.contextmanager
def private_judge(seed: str | None, companions: Companions) -> Iterator[Judge]:
    started = time.time()
    with tempfile.TemporaryDirectory(prefix="pitfalls-scratch-", ignore_cleanup_errors=True) as name:
        for place, read in companions.items():
            with contextlib.suppress(OSError, UsageError):  # An answer that needs it will say so.
                Path(name, place).parent.mkdir(parents=True, exist_ok=True)
                Path(name, place).write_bytes(read())
        judge = Judge(Backend("emulator", None), seed)
        judge.worker.working_folder = Path(name)
        judge.worker.environment = {_MARK: name, "PYTHONHASHSEED": "0"}
        try:
            yield judge
        finally:
            judge.close()
            trees.end_marked(_MARK, name, started)
