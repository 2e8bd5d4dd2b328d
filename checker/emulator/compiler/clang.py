"""Runs the clang inside the ziglang wheel."""

import errno
import importlib.util
import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from checker import limits
from checker.emulator.compiler.program import MAIN_FILE
from checker.errors import Unsupported, UsageError

if sys.platform == "linux":
    import resource

INCLUDE = Path(__file__).parents[1] / "include"
# Where clang works. It looks there for what a source with no file includes, and must find nothing.
_NO_HEADERS = Path(__file__).parent
# These would lead clang to the headers of another compiler or toolkit.
_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
_POLL_SECONDS = 0.25
_KILLED = -9
_SHORTAGES = {
    errno.ENOSPC: "No space left|NoSpaceLeft|not enough space on the disk",
    errno.EDQUOT: "[Qq]uota exceeded|DiskQuota",
    errno.ENOMEM: "out of memory|OutOfMemory|bad_alloc",
}
# With these flags, clang's output begins with a line for each `#include` that it followed.
LIST_HEADERS = "-Xclang --show-includes -Xclang -sys-header-deps -Xclang -fshow-skipped-includes".split()
_INCLUDING = re.compile(rb"Note: including file: +(.*?)\r?\n")


@cache
def zig() -> Path:
    package = importlib.util.find_spec("ziglang")
    if package is None or package.origin is None:
        raise UsageError("The emulator's compiler is missing. Install the ziglang package.")
    return Path(package.origin).with_name("zig.exe" if sys.platform == "win32" else "zig")


def is_library(file: str) -> bool:
    """Whether a file is one of our headers or of the C and C++ libraries', which the student cannot change."""
    return file.startswith((str(INCLUDE) + os.sep, str(zig().parent) + os.sep, "<"))


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


class Finished(NamedTuple):
    returncode: int
    output: bytes
    stderr: str
    included: tuple[str, ...]  # each header that it read, or passed over as read already, as it spelt the path

    @property
    def stdout(self) -> str:
        return self.output.decode(errors="replace").replace("\r\n", "\n")

    @property
    def headers(self) -> tuple[Path, ...]:
        """The student's own."""
        return tuple(Path(file) for file in self.included if not is_library(file))


class Running:
    """A process of clang's or of its linker's, which works while its caller does. Leaving the `with` block ends it.

    It is given and gives everything through pipes, so it leaves no files behind and a full disk cannot fail it.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        folder: Path = _NO_HEADERS,
        source: str = "",
        *,
        tool: str = "clang",
        is_limited: bool = True,
    ) -> None:
        """`source` is its standard input. Only the student's code `is_limited` in time."""
        self._limit = limits.COMPILE_TIME.value if is_limited else math.inf
        inherited = {name: value for name, value in os.environ.items() if name not in _SEARCH_VARIABLES}
        self._process = subprocess.Popen(
            [zig(), tool, *arguments],
            cwd=folder,
            env=inherited,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self._outputs, self._began = (b"", b""), time.monotonic()
        self._reader = threading.Thread(target=self._read, args=(source,), daemon=True)
        self._reader.start()
        if sys.platform == "linux" and is_limited:
            # For when this process is killed, and nobody is left to keep the limit.
            with suppress(OSError, ValueError, OverflowError):
                resource.prlimit(self._process.pid, resource.RLIMIT_CPU, (int(3 * self._limit + 10),) * 2)

    def _read(self, source: str) -> None:
        if sys.platform != "win32":
            # It may end before it has read its input. A C program's worker does not ignore this signal.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])
        self._outputs = self._process.communicate(source.encode(errors="replace"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._reader.join()

    def _cpu_seconds(self) -> float:
        import psutil  # Most builds end before anyone asks.

        try:
            return float(sum(psutil.Process(self._process.pid).cpu_times()[:2]))
        except psutil.Error:  # It has just ended.
            return 0

    def is_done(self, within: float) -> bool:
        self._reader.join(within)
        return not self._reader.is_alive()

    def finish(self) -> Finished:
        """Raises `OSError` if the machine failed it, which says nothing about the source."""
        while not self.is_done(_POLL_SECONDS):
            # It has one thread, so it cannot have worked for longer than it has lived.
            if time.monotonic() - self._began >= self._limit and self._cpu_seconds() >= self._limit:
                raise Unsupported(f"a build that passes {limits.COMPILE_TIME}")
        output, complaints = self._outputs
        returncode, stderr = self._process.returncode, complaints.decode(errors="replace")
        if returncode:
            _raise_for_shortage(returncode, stderr)
        included, position = [], 0
        while line := _INCLUDING.match(output, position):
            included.append(os.fsdecode(line[1]))
            position = line.end()
        return Finished(returncode, output[position:], stderr, tuple(dict.fromkeys(included)))


def _raise_for_shortage(returncode: int, stderr: str) -> None:
    if returncode == _KILLED:
        raise OSError(errno.ENOMEM, "The system killed the compiler, most likely for lack of memory")
    # A message about the source begins with its place, and may quote anything.
    for line in stderr.splitlines():
        for code, words in _SHORTAGES.items() if not re.match(r".+:\d+:\d+: ", line) else ():
            if re.search(words, line):
                raise OSError(code, os.strerror(code), tempfile.gettempdir() if code != errno.ENOMEM else None)


def run(arguments: Sequence[str], folder: Path = _NO_HEADERS, source: str = "", **options: Any) -> Finished:
    with Running(arguments, folder, source, **options) as process:
        return process.finish()


def from_text(source: str) -> str:
    """The standard input that makes clang take a source with no file for `MAIN_FILE`. Its argument is then `-`."""
    return f'#line 1 "{MAIN_FILE}"\n' + source.removeprefix("\ufeff")
