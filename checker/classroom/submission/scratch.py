"""Gives one submission a worker and a folder of its own, and leaves nothing of either behind."""

import contextlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from checker.backend import Backend
from checker.course import catalogue
from checker.emulator import cache
from checker.errors import UsageError
from checker.judging.judge import Judge
from checker.worker import forkserver, trees
from checker.worker.confinement import Confinement, harmless

_MARK = "PITFALLS_SCRATCH"
# A repeatable order for sets, and one core for each of the workers that run side by side.
_REPEATABLE = {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}
# The files that lie beside a notebook: how to read each, by its name there.
Companions = Mapping[str, Callable[[], bytes]]


def expect_a_class() -> None:
    """Makes each later confined worker of this process start faster."""
    shared_cache = {"PITFALLS_CACHE": str(cache.folder().resolve())}
    forkserver.start(harmless(os.environ) | shared_cache | _REPEATABLE)


@contextlib.contextmanager
def private_judge(
    seed: str | None, companions: Companions, kept_from: Sequence[Path] | None = None, user: int | None = None
) -> Iterator[Judge]:
    """With `kept_from`, the worker is confined, and those folders are closed to it even if they lie in the install."""
    started = time.time()
    with tempfile.TemporaryDirectory(prefix="pitfalls-scratch-", ignore_cleanup_errors=True) as name:
        (work := Path(name, "work")).mkdir()
        for place, read in companions.items():
            with contextlib.suppress(OSError, UsageError):  # An answer that needs it will say so.
                (work / place).parent.mkdir(parents=True, exist_ok=True)
                (work / place).write_bytes(read())
        judge = Judge(Backend("emulator", None), seed)
        judge.worker.working_folder, judge.worker.temporary_folder = work, Path(name)
        judge.worker.environment = {_MARK: name, **_REPEATABLE}
        judge.worker.shows_progress = False
        if kept_from is not None:
            lessons = [folder for folder in catalogue.folders() if folder != catalogue.BUILT_IN]
            judge.worker.confinement = Confinement(Path(name), [*kept_from, *lessons, Path(name).parent], user)
        try:
            yield judge
        finally:
            judge.close()
            trees.end_marked(_MARK, name, started)
