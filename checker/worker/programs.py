"""The job of running a whole CUDA C program."""

import ctypes
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from checker.errors import CppLibraryMissing, Unsupported
from checker.source.cuda_cells import CudaCell
from checker.source.texts import Location
from checker.worker.jobs import Finished, Job


@dataclass(frozen=True)
class Typed:
    """A source with no file, such as a cell's. A line that the student did not type has no place."""

    text: str
    lines: tuple[Location | None, ...]

    @classmethod
    def of(cls, cell: CudaCell, before: str = "", after: str = "") -> "Typed":
        """With lines of our own around it."""
        above, below = before.splitlines(), after.splitlines()
        return cls("\n".join([*above, cell.code, *below]), (*[None] * len(above), *cell.lines, *[None] * len(below)))


@dataclass(frozen=True)
class Exited(Finished):
    """A negative status is a signal's number."""

    has_compiled: bool = True


@dataclass(frozen=True)
class NeedsCppLibrary(Exited):
    """Asks the caller to do that one-time build, outside the job's limits, and then to send the job again."""


@dataclass(frozen=True)
class RunProgram(Job):
    sources: tuple[Path | Typed, ...]  # at most one of them typed
    options: tuple[str, ...] = ()  # nvcc's
    arguments: tuple[str, ...] = ()
    stdin: str | None = None  # with None, it reads the worker's own
    is_only_compiled: bool = False

    def run(self, is_emulated: bool, announce: Callable[[str], None] | None) -> Exited:
        """With no way to `announce` progress, it leaves the one-time build of the C++ library to the caller."""
        return self._emulate(announce) if is_emulated else self._run_on_gpu()

    def _emulate(self, announce: Callable[[str], None] | None) -> Exited:
        from checker.emulator import device, driver
        from checker.emulator.compiler.options import clang_flags
        from checker.emulator.compiler.trace_points import TRACED
        from checker.emulator.cuda_c import building, running

        texts = [source.text if isinstance(source, Typed) else source for source in self.sources]
        lines = next((source.lines for source in self.sources if isinstance(source, Typed)), ())
        try:
            flags = clang_flags(self.options, ["."] * bool(lines)) + [TRACED] * bool(device.current().recorder)
            executable = building.build(texts, flags, announce)
        except CppLibraryMissing:
            return NeedsCppLibrary(1, has_compiled=False)
        except Unsupported as error:
            device.current().unsupported(str(error), None)
        if self.is_only_compiled and executable.library:
            driver.load(driver.Call(device.current(), "", None), executable.programs[0], lines)  # for its warnings
            return Exited(0)
        name = next((f"./{source.stem}" for source in self.sources if isinstance(source, Path)), "./program")
        with _reading(self.stdin):
            status = running.Process(device.current(), executable, lines).run([name, *self.arguments])
        return Exited(status, is_spoilt=executable.has_threads, has_compiled=bool(executable.library))

    def _run_on_gpu(self) -> Exited:
        with tempfile.TemporaryDirectory() as folder:
            files, program = [], Path(folder, "program.exe" if sys.platform == "win32" else "program")
            for source in self.sources:
                files.append(Path(folder, "cell.cu") if isinstance(source, Typed) else source)
                if isinstance(source, Typed):
                    files[-1].write_text(source.text, encoding="utf-8")
            architecture = [] if any("-arch" in option for option in self.options) else ["-arch=native"]
            command = [
                "nvcc",
                *architecture,
                "--extended-lambda",
                "-I.",
                *self.options,
                "-o",
                *map(str, [program, *files]),
            ]
            if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
                return Exited(1, has_compiled=False)
            if self.is_only_compiled:
                return Exited(0)
            return Exited(subprocess.run([program, *self.arguments], input=self.stdin, encoding="utf-8").returncode)


@dataclass(frozen=True, kw_only=True)
class CallProgram(RunProgram):
    """A program whose arguments are a file that holds `case`, and a file for it to write. That is the job's value."""

    case: bytes

    def run(self, is_emulated: bool, announce: Callable[[str], None] | None) -> Exited:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            case, results = Path(folder, "case"), Path(folder, "results")
            case.write_bytes(self.case)
            results.touch()
            program = RunProgram(self.sources, self.options, (str(case), str(results)), "")
            return replace(program.run(is_emulated, announce), value=results.read_bytes())


def compile_only(cell: CudaCell) -> RunProgram:
    source = Typed.of(cell, before="" if cell.has_main else "int main() {}")
    return RunProgram((source,), cell.options, is_only_compiled=True)


@contextmanager
def _reading(text: str | None) -> Iterator[None]:
    """Gives C's `stdin` this text. Reopening it also drops what the last program left unread in its buffer."""
    if text is None:
        yield
        return
    library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    if sys.platform == "win32":
        stream = ctypes.c_void_p(ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_uint)(("__acrt_iob_func", library))(0))
    else:
        stream = ctypes.c_void_p.in_dll(library, "__stdinp" if sys.platform == "darwin" else "stdin")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "input").write_bytes(text.encode())
        library.freopen(os.fsencode(Path(folder, "input")), b"r", stream)
        try:
            yield
        finally:
            library.freopen(os.fsencode(os.devnull), b"r", stream)


def running_program() -> Any:
    """Its `Process`, if one has started and not been unloaded. Python's jobs never load that front end."""
    return getattr(sys.modules.get("checker.emulator.cuda_c.running"), "current", None)
