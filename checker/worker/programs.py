"""The job of running a whole CUDA C program."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from checker.errors import Unsupported
from checker.source.texts import Location
from checker.worker.jobs import Finished, Job


@dataclass(frozen=True)
class Typed:
    """A source with no file, such as a cell's. A line that the student did not type has no place."""

    text: str
    lines: tuple[Location | None, ...]


@dataclass(frozen=True)
class Exited(Finished):
    """A negative status is a signal's number."""

    has_compiled: bool = True


@dataclass(frozen=True)
class RunProgram(Job):
    sources: tuple[Path | Typed, ...]  # at most one of them typed
    options: tuple[str, ...] = ()  # nvcc's
    arguments: tuple[str, ...] = ()

    def run(self, is_emulated: bool, announce: Callable[[str], None] | None) -> Exited:
        """With no way to `announce` progress, it leaves the one-time build of the C++ library to the caller."""
        return self._emulate(announce) if is_emulated else self._run_on_gpu()

    def _emulate(self, announce: Callable[[str], None] | None) -> Exited:
        from checker.emulator import device
        from checker.emulator.compiler.options import clang_flags
        from checker.emulator.cuda_c import building, running

        texts = [source.text if isinstance(source, Typed) else source for source in self.sources]
        lines = next((source.lines for source in self.sources if isinstance(source, Typed)), ())
        try:
            executable = building.build(texts, clang_flags(self.options, ["."] * bool(lines)), announce)
        except Unsupported as error:
            device.current().unsupported(str(error), None)
        name = next((f"./{source.stem}" for source in self.sources if isinstance(source, Path)), "./program")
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
            return Exited(subprocess.run([program, *self.arguments]).returncode)


def running_program() -> Any:
    """Its `Process`, if one has started and not been unloaded. Python's jobs never load that front end."""
    return getattr(sys.modules.get("checker.emulator.cuda_c.running"), "current", None)
