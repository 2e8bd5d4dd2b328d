"""Gives one submission a worker and a folder of its own, and leaves nothing of either behind."""

import contextlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from checker.backend import Backend
from checker.course import catalogue
from checker.emulator import cache
from checker.errors import UsageError
from checker.judging.auditing import Auditor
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


@dataclass(frozen=True)
class Sandbox:
    """How students' code is confined: by Landlock, or by running as `user`."""

    private: tuple[Path, ...] = ()  # closed to it, even if they lie in the install
    user: int | None = None

    def confinement(self, root: Path) -> Confinement:
        lessons = [folder for folder in catalogue.folders() if folder != catalogue.BUILT_IN]
        return Confinement(root, [*self.private, *lessons, root.parent], self.user)


class Scratch:
    """A judge whose worker starts in `work`. If it is confined, it can write only under `root`."""

    def __init__(self, root: Path, work: Path, sandbox: Sandbox | None, seed: str | None = None) -> None:
        self._root, self._sandbox, self._started = root, sandbox, time.time()
        self.judge = Judge(Backend("emulator", None), seed)
        self.judge.worker.working_folder, self.judge.worker.temporary_folder = work, root
        self.judge.worker.environment = {_MARK: str(root), **_REPEATABLE}
        self.judge.worker.shows_progress = False

    def confine(self) -> None:
        """Once its files are in place, since they do not count towards what it may write."""
        if self._sandbox:
            self.judge.worker.confinement = self._sandbox.confinement(self._root)

    def end_processes(self) -> None:
        self.judge.close()
        trees.end_marked(_MARK, str(self._root), self._started)


@contextlib.contextmanager
def private_auditor(sandbox: Sandbox | None) -> Iterator[Auditor]:
    """It runs a student's kernels, so it is confined too: in another folder than the answer, as another user."""
    with tempfile.TemporaryDirectory(prefix="pitfalls-audit-", ignore_cleanup_errors=True) as name:
        auditor, root = Auditor(), Path(name)
        auditor.worker.working_folder = auditor.worker.temporary_folder = root
        auditor.worker.environment = dict(_REPEATABLE)
        if sandbox:
            auditor.worker.confinement = replace(sandbox, user=sandbox.user and sandbox.user - 1).confinement(root)
        with contextlib.closing(auditor.worker):
            yield auditor


@contextlib.contextmanager
def private_judge(seed: str | None, companions: Companions, sandbox: Sandbox | None = None) -> Iterator[Judge]:
    with tempfile.TemporaryDirectory(prefix="pitfalls-scratch-", ignore_cleanup_errors=True) as name:
        (work := Path(name, "work")).mkdir()
        for place, read in companions.items():
            with contextlib.suppress(OSError, UsageError):  # An answer that needs it will say so.
                (work / place).parent.mkdir(parents=True, exist_ok=True)
                (work / place).write_bytes(read())
        scratch = Scratch(Path(name), work, sandbox, seed)
        scratch.confine()
        try:
            # With no seed it is the student's own judge, which gives no marks.
            with private_auditor(sandbox) if seed else contextlib.nullcontext() as auditor:
                scratch.judge.auditor, scratch.judge.worker.instrument = (
                    auditor,
                    auditor.instrument if auditor else None,
                )
                yield scratch.judge
        finally:
            scratch.end_processes()
