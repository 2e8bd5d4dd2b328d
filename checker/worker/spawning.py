"""Starts and ends a warm worker's process."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path

from checker.worker import forkserver, interpreter, trees
from checker.worker.confinement import Confinement
from checker.worker.log import log

_SECONDS_TO_DIE = 5
Process = subprocess.Popen[bytes] | forkserver.Forked


class _File:
    """A file in the worker's folder. It stays open, as an answer could put a link to any other file under its name."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("w+b")

    def replace(self, content: bytes) -> None:
        self._file.seek(0)
        self._file.write(content)
        self._file.truncate()
        self._file.flush()

    @property
    def unread(self) -> int:
        return os.fstat(self._file.fileno()).st_size - self._file.tell()

    def read(self, most: int) -> bytes:
        return self._file.read(most)

    def close(self) -> None:
        self._file.close()


def _kill(process: Process, files: list[_File], folder: Path) -> None:
    log.info("ending process %d", process.pid)
    if process.poll() is None:
        trees.end(process.pid)
    trees.end_group(process.pid)
    # An interrupt inside `Popen.poll` can leave its lock held, and then a wait with no limit would never return.
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(_SECONDS_TO_DIE)
    with contextlib.suppress(OSError):
        if process.stdin:
            process.stdin.close()
    for file in files:
        with contextlib.suppress(OSError):  # A full disk refuses what is left to write.
            file.close()
    shutil.rmtree(folder, ignore_errors=True)


class Spawned:
    def __init__(
        self, backend: str, environment: Mapping[str, str], within: Path | None, confinement: Confinement | None
    ) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="pitfalls-", dir=within))
        self.has_run = False  # whether it has been given a job
        self.outputs = [_File(self.folder / name) for name in ("stdout", "stderr")]
        self.job, self.program = _File(self.folder / "job"), _File(self.folder / "program")
        inherited = confinement.environment(os.environ) if confinement else os.environ
        # A job that is stopped cannot tidy up, so its temporary files go where ours do.
        ours = interpreter.SETTINGS | interpreter.OWN_VENV | temporary_files_in(self.folder)
        variables = {**interpreter.ONE_BLAS_THREAD, **inherited, **ours, **environment}
        restrictions = confinement.restrictions() if confinement else ""
        forked = forkserver.fork(self.folder, backend, variables, restrictions) if confinement else None
        first = confinement.first_statement(restrictions) if confinement else ""
        self.process: Process = forked or subprocess.Popen(
            [*interpreter.command("child", "serve", first), str(self.folder), backend],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=variables,
            cwd=self.folder if confinement else None,
            # Either keeps a terminal's Ctrl-C from it.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        log.info("%s process %d for the %s", "forked" if forked else "spawned", self.process.pid, backend)
        self.end = weakref.finalize(self, _kill, self.process, [*self.outputs, self.job, self.program], self.folder)


def temporary_files_in(folder: Path) -> dict[str, str]:
    return dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))
