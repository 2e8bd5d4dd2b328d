"""Gives one submission a worker and a folder of its own, and leaves nothing of either behind."""

import contextlib
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from checker.backend import Backend
from checker.judging.judge import Judge
from checker.worker import trees

_MARK = "PITFALLS_SCRATCH"


@contextlib.contextmanager
def private_judge(seed: str | None, companions: Mapping[str, Path]) -> Iterator[Judge]:
    """`companions` are the files to copy in, by their names there."""
    started = time.time()
    with tempfile.TemporaryDirectory(prefix="pitfalls-scratch-", ignore_cleanup_errors=True) as name:
        for place, file in companions.items():
            with contextlib.suppress(OSError):  # An answer that needs it will say so.
                Path(name, place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, Path(name, place))
        judge = Judge(Backend("emulator", None), seed)
        judge.worker.working_folder = Path(name)
        judge.worker.environment = {_MARK: name, "PYTHONHASHSEED": "0"}
        try:
            yield judge
        finally:
            judge.close()
            trees.end_marked(_MARK, name, started)
