"""The job of running a whole CUDA C program."""

import ctypes
import itertools
import locale
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from checker.errors import CppLibraryMissing, Unsupported
from checker.frozen import frozen
from checker.source.texts import Location
from checker.worker.jobs import Job
from checker.worker.messages import Finished, NeedsCppLibrary

if TYPE_CHECKING:
    from checker.emulator.cuda_c.host.sites import Site
    from checker.source.cuda_cells import CudaCell

Announce = Callable[[str], None]
# macOS never unloads a library that has thread-local variables, and each keeps one of a process's 512 keys for them.
_MOST_RUNS_ON_MACOS = 200
_runs = itertools.count(1)


@frozen
class Typed:
    """A source with no file, such as a cell's. A line that the student did not type has no place."""

    text: str
    lines: tuple[Location | None, ...]
    names: Mapping[str, str] = field(default_factory=dict)  # the student's, for variables of the other lines

    @classmethod
    def of(cls, cell: "CudaCell", before: str = "", after: str = "") -> "Typed":
        """With lines of our own around it."""
        above, below = before.splitlines(), after.splitlines()
        return cls("\n".join([*above, cell.code, *below]), (*[None] * len(above), *cell.lines, *[None] * len(below)))

    def renamed(self, site: "Site") -> "Site":
        from checker.emulator.compiler.program import MAIN_FILE
        from checker.emulator.module import place

        def rename(text: str | None) -> str | None:
            return text and re.sub(r"^\w+", lambda variable: self.names.get(variable[0], variable[0]), text)

        if site.line.file != MAIN_FILE or place(site.line, self.lines):
            return site
        pointers = tuple(pointer._replace(text=rename(pointer.text)) for pointer in site.pointers)
        return replace(site, name=rename(site.name), pointers=pointers)


@frozen
class RunProgram(Job):
    sources: tuple[Path | Typed, ...]  # at most one of them typed
    options: tuple[str, ...] = ()  # nvcc's
    arguments: tuple[str, ...] = ()
    stdin: str | bytes | None = None  # with None, it reads the worker's own
    is_only_compiled: bool = False
    name: str = ""  # `argv[0]`, if not that of the first file

    def run(self, is_emulated: bool, announce: Announce | None, on_built: Callable[[], None]) -> Finished:
        """With no way to `announce` progress, it leaves the one-time build of the C++ library to the caller."""
        return self._emulate(announce, on_built) if is_emulated else self._run_on_gpu(on_built)

    @property
    def _input(self) -> bytes | None:
        return self.stdin.encode() if isinstance(self.stdin, str) else self.stdin

    def _emulate(self, announce: Announce | None, on_built: Callable[[], None]) -> Finished:
        from checker.emulator import device, driver
        from checker.emulator.compiler.options import clang_flags
        from checker.emulator.compiler.trace_points import TRACED
        from checker.emulator.cuda_c import building, running

        texts = [source.text if isinstance(source, Typed) else source for source in self.sources]
        typed = next((source for source in self.sources if isinstance(source, Typed)), None)
        lines = typed.lines if typed else ()
        try:
            flags = clang_flags(self.options, ["."] if lines else [])
            if device.current().recorder:
                flags.append(TRACED)
            executable = building.build(texts, flags, announce)
        except CppLibraryMissing:
            return NeedsCppLibrary(1, has_compiled=False)
        except Unsupported as error:
            device.current().unsupported(str(error), None)
        on_built()
        if self.is_only_compiled and executable.library:
            driver.load(driver.Call(device.current(), "", None), executable.programs[0], lines)  # for its warnings
            return _exited(0)
        if typed and typed.names:
            executable = replace(executable, sites=tuple(map(typed.renamed, executable.sites)))
        name = next((f"./{source.stem}" for source in self.sources if isinstance(source, Path)), "./program")
        if sys.platform == "win32":
            locale.setlocale(locale.LC_CTYPE, ".UTF-8")  # Its C library then takes file names as we give them.
        with _reading(self._input):
            status = running.Process(device.current(), executable, lines).run([self.name or name, *self.arguments])
        is_reusable = not executable.has_threads and (sys.platform != "darwin" or next(_runs) < _MOST_RUNS_ON_MACOS)
        return replace(_exited(status), is_reusable=is_reusable, has_compiled=bool(executable.library))

    def _run_on_gpu(self, on_built: Callable[[], None]) -> Finished:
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
                return Finished(1, has_compiled=False)
            on_built()
            if self.is_only_compiled:
                return _exited(0)
            return _exited(subprocess.run([program, *self.arguments], input=self._input).returncode)


@frozen(kw_only=True)
class CallProgram(RunProgram):
    """A program whose arguments are a file that holds `case`, and a file for it to write. That is the job's value."""

    case: bytes

    def run(self, is_emulated: bool, announce: Announce | None, on_built: Callable[[], None]) -> Finished:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            case, results = Path(folder, "case"), Path(folder, "results")
            case.write_bytes(self.case)
            results.touch()
            program = RunProgram(self.sources, self.options, (str(case), str(results)), "")
            return replace(program.run(is_emulated, announce, on_built), value=results.read_bytes())


def compile_only(cell: "CudaCell") -> RunProgram:
    source = Typed.of(cell, before="" if cell.has_main else "int main() {}")
    return RunProgram((source,), cell.options, is_only_compiled=True)


def _exited(status: int) -> Finished:
    return Finished(status, has_returned=status == 0)


@contextmanager
def _reading(data: bytes | None) -> Iterator[None]:
    """Gives C's `stdin` these bytes. Reopening it also drops what the last program left unread in its buffer."""
    if data is None:
        yield
        return
    library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    if sys.platform == "win32":
        stream = ctypes.c_void_p(ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_uint)(("__acrt_iob_func", library))(0))
    else:
        stream = ctypes.c_void_p.in_dll(library, "__stdinp" if sys.platform == "darwin" else "stdin")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "input").write_bytes(data)
        library.freopen(os.fsencode(Path(folder, "input")), b"rb", stream)
        try:
            yield
        finally:
            library.freopen(os.fsencode(os.devnull), b"r", stream)
