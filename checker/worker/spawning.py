"""Starts and ends a worker's process. It imports little, so that a caller can load the rest while the worker does."""

import codecs
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from checker import limits
from checker.worker import nursery, trees

if TYPE_CHECKING:
    from checker.worker.confinement import Confinement

# Starting a thread for each core would take longer than any sum in a lesson.
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
_SETTINGS = {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8"}
_SECONDS_TO_DIE = 5
Process = subprocess.Popen[bytes] | nursery.Forked
C_SUFFIXES = (".cu", ".cpp", ".cc", ".cxx")


class _Output:
    """Follows one of the worker's output files."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("w+b")
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.begin(None)

    def begin(self, echo: TextIO | None) -> None:
        self._echo, self._parts, self.size = echo, [""], 0

    def catch_up(self) -> None:
        data = self._file.read(max((limits.OUTPUT.value << 10) + 1 - self.size, 0))
        self.size += len(data)
        self._parts.append(text := self._decoder.decode(data).replace("\r\n", "\n"))
        if self._echo and text:
            print(text, end="", file=self._echo, flush=True)

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def close(self) -> None:
        self._file.close()


def _kill(process: Process, outputs: list[_Output], folder: Path) -> None:
    if process.poll() is None:
        trees.end(process.pid)
    if process.stdin:  # A script shares the terminal's group.
        trees.end_group(process.pid)
    # An interrupt inside `Popen.poll` can leave its lock held, and then a wait with no limit would never return.
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(_SECONDS_TO_DIE)
    with contextlib.suppress(OSError):
        if process.stdin:
            process.stdin.close()
    for output in outputs:
        output.close()
    shutil.rmtree(folder, ignore_errors=True)


def _python(statements: str) -> list[str]:
    # -P keeps a student's own checker.py, lying beside the notebook, from being imported in our place.
    # The worker must be this very checker, even where another is installed.
    start = f"import gc, sys; gc.disable(); sys.path.insert(0, {str(Path(__file__).parents[2])!r}); import checker; "
    start += "sys.path.append(sys.path.pop(0)); "
    return [sys.executable, "-P", "-u", "-X", "utf8", "-c", start + statements]


def start_nursery(environment: Mapping[str, str]) -> None:
    """From now on, confined workers are forked from it. `environment` may hold nothing that they must not see."""
    command = _python("from checker.worker.nursery import serve; serve()")
    nursery.start(command, {**environment, **ONE_BLAS_THREAD, **_SETTINGS})


class Spawned:
    """With a `script` (the worker's own arguments), it runs just that, on the caller's terminal."""

    def __init__(
        self,
        backend: str,
        environment: Mapping[str, str],
        script: Sequence[str] = (),
        within: Path | None = None,
        confinement: "Confinement | None" = None,
    ) -> None:
        self.runs_program = False
        self.folder = Path(tempfile.mkdtemp(prefix="pitfalls-", dir=within))
        self.outputs = [_Output(self.folder / name) for name in ("stdout", "stderr")]
        # A job that is stopped cannot tidy up, so its temporary files go where ours do. A script's are its own affair.
        temporary = {} if script else temporary_files_in(self.folder)
        inherited = confinement.environment(os.environ) if confinement else os.environ
        variables = {**ONE_BLAS_THREAD, **inherited, **_SETTINGS, **temporary, **environment}
        restrictions = confinement.restrictions() if confinement else ""
        forked = nursery.fork(self.folder, backend, variables, restrictions) if confinement else None
        first = confinement.first_statement(restrictions) if confinement else ""
        self.process: Process = forked or subprocess.Popen(
            [*_python(f"{first}from checker.worker.child import main; main()"), str(self.folder), backend, *script],
            stdin=None if script else subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=variables,
            cwd=self.folder if confinement else None,
            start_new_session=not script,
        )
        self.end = weakref.finalize(self, _kill, self.process, self.outputs, self.folder)


def temporary_files_in(folder: Path) -> dict[str, str]:
    return dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))


def limit_settings() -> dict[str, str]:
    return {limit.variable: str(limit.value) for limit in limits.ALL}


def announce(news: str) -> None:
    print(news, file=sys.stderr, flush=True)


def start_script(
    backend: str,
    files: Sequence[Path],
    options: Sequence[str],
    arguments: Sequence[str],
    detailed: bool,
    steps: Mapping[str, int | None] | None = None,
) -> Spawned:
    """One Python script, or the files of a CUDA C program with nvcc's `options`. `steps` are a `Request`'s fields."""
    order = {"files": list(map(str, files)), "options": options, "arguments": arguments, "detailed": detailed}
    spawned = Spawned(backend, limit_settings(), [json.dumps({**order, "steps": steps})])
    spawned.runs_program = files[0].suffix.lower() in C_SUFFIXES
    return spawned
