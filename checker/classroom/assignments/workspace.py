"""The folder in which submissions are built and run, one after another.

It keeps its path, so what the compiler has made of the course's own files serves every submission. Before each step it
is put back to exactly the files that the step may have, and confined code gets a new process. So nothing is carried
from one case or student to the next.
"""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, Self

from checker.classroom.assignments.folder import File, Folder, Tree
from checker.classroom.submission import scratch
from checker.classroom.submission.scratch import Sandbox
from checker.emulator.cuda_c import cpp_library
from checker.toolchain import toolkit
from checker.worker import shell
from checker.worker.progress import announce
from checker.worker.run import Run

_WORK, _CACHE, _TOOLKIT = "work", "cache", "toolkit"
TRUSTED_BUILD_SECONDS = 3600  # for the course's skeleton, or a student's own work on their own machine


class _Stamp(NamedTuple):
    """It changes whenever a file does. No program can set the time of the last change."""

    inode: int
    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, path: Path) -> "_Stamp":
        found = path.lstat()
        return cls(found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)


class Workspace:
    def __init__(self, root: Path, sandbox: Sandbox | None) -> None:
        """`root` is a folder that nothing else uses."""
        self._root, self._sandbox = root.resolve(), sandbox
        self.folder = self._root / _WORK
        self._placed: dict[Path, tuple[File, _Stamp]] = {}
        self._scratch = scratch.Scratch(self._root, self.folder, sandbox)
        self.judge = self._scratch.judge

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._scratch.end_processes()

    def reset(self, files: Tree, cache: Tree | None = None) -> None:
        """`cache` is what a confined worker's own cache is to hold."""
        wanted = {self.folder / name: file for name, file in files.items()}
        if self._sandbox:
            self._scratch.end_processes()
            wanted |= {self._root / _CACHE / name: file for name, file in (cache or {}).items()}
        self.folder.mkdir(parents=True, exist_ok=True)
        self.judge.worker.working_folder = self.folder
        needed = {self.folder, *(parent for path in wanted for parent in path.parents)}
        self._remove_others(self._root if self._sandbox else self.folder, wanted, needed)
        for path, file in wanted.items():
            if not path.exists():
                file.write(path)
                self._placed[path] = file, _Stamp.of(path)
        self._scratch.confine()

    def enter(self, directory: str) -> None:
        """Jobs start there until the next reset."""
        (self.folder / directory).mkdir(parents=True, exist_ok=True)
        self.judge.worker.working_folder = self.folder / directory

    def _remove_others(self, folder: Path, wanted: Mapping[Path, File], needed: set[Path]) -> None:
        for path in list(folder.iterdir()):
            if not stat.S_ISDIR(path.lstat().st_mode):
                if self._placed.get(path) != (wanted.get(path), _Stamp.of(path)):
                    path.unlink()
            elif path in needed:
                self._remove_others(path, wanted, needed)
            else:
                shutil.rmtree(path)

    def shell(self, command: str, seconds: float | None, stdin: bytes = b"", **variables: str) -> Run:
        """With our toolchain. The run's `exit` is the command's."""
        variables |= toolkit.environment(shell.base_environment(), self._root / _TOOLKIT)
        job = shell.RunShell(command, variables, stdin, seconds=seconds, needs_context=False)
        run = self.judge.worker.run(job)
        if run.has_returned and isinstance(run.value, int):
            run.exit, run.has_returned = run.value, run.value == 0
        run.stdout = self.without_folder(run.stdout)
        return run

    def without_folder(self, text: str) -> str:
        return text.replace(f"{self.folder}{os.sep}", "")

    def read(self, name: str) -> File | None:
        """A file that a step has left, but not one that it has only linked to."""
        path = self.folder / name
        with contextlib.suppress(OSError):
            if path.resolve().is_relative_to(self.folder) and path.is_file():
                return File.read(path)
        return None

    def made(self) -> Tree:
        """What is new or has changed since the last reset."""
        paths = (path for path in _files(self.folder) if self._placed.get(path, (None, None))[1] != _Stamp.of(path))
        names = (path.relative_to(self.folder).as_posix() for path in paths)
        return {name: file for name in names if (file := self.read(name))}

    def cache(self) -> Tree:
        folder = self._root / _CACHE
        paths = (path for path in _files(folder) if path.resolve() == path and path.is_file())
        return {path.relative_to(folder).as_posix(): File.read(path) for path in paths}


def clear(root: Path) -> bool:
    """Whether it could. A program can leave a folder that we may not open, or one that is nested too deeply."""
    with contextlib.suppress(OSError, RecursionError):
        for path in list(root.iterdir()):
            if stat.S_ISDIR(path.lstat().st_mode):
                shutil.rmtree(path)
            else:
                path.unlink()
        return True
    return False


def warm_cache(folder: Folder, root: Path) -> None:
    """Compiles the course's own files for the confined builds that follow in `root`, which cannot add to the cache.

    It builds the skeleton, so nothing made from the solution is there for them to find.
    """
    cpp_library.build(announce)
    empty = dict.fromkeys(folder.manifest.submit, File(b""))
    with Workspace(root, None) as workspace:
        for command, case in {case.build: case for case in folder.manifest.cases}.items():
            if folder.has_public_build(case):
                workspace.reset(empty | folder.for_build(case))
                # `k` goes on if the skeleton does not compile.
                workspace.shell(command, TRUSTED_BUILD_SECONDS, MAKEFLAGS="k")


def _files(folder: Path) -> Iterator[Path]:
    return (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
