"""Finds the objects and libraries that a link names."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from checker.emulator.cuda_c import objects
from checker.emulator.cuda_c.objects import Archive, Object
from checker.errors import UsageError
from checker.toolchain import layout
from checker.toolchain.invocation import Input

_IMPLIED = {*"c util atomic gcc gcc_s stdc++ stdc++fs c++ gomp omp".split(), *layout.RUNTIME_LIBRARIES}
_FILE_NAMES = ("lib{}.so", "lib{}.dylib", "lib{}.dll.a", "lib{}.a", "{}.lib")
_LIBRARY_FILE = re.compile(r"(?:lib)?(.+?)\.(?:so(?:\.\d+)*|dylib|tbd|(?:dll\.)?a|lib)")


@dataclass
class Libraries:
    """One that we did not build is left out. That matters only if the link then lacks a name."""

    folders: Sequence[str]
    shared: list[Path] = field(default_factory=list)
    foreign: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)

    def load(self, given: Input) -> Object | Archive:
        if given.name.startswith("-l"):
            name, file = given.name[2:], self._search(given.name[2:])
        else:
            file = Path(given.name)
            name = found[1] if (found := _LIBRARY_FILE.fullmatch(file.name)) else ""
        if file and (not name or objects.is_ours(file)):
            return self._read(file, given.is_whole)
        if name not in _IMPLIED:
            is_known = file or name in layout.LACKING_LIBRARIES
            (self.foreign if is_known else self.missing).append(given.name)
        return Archive(())

    def _search(self, name: str) -> Path | None:
        names = [name[1:]] if name.startswith(":") else [pattern.format(name) for pattern in _FILE_NAMES]
        folders = [*self.folders, *filter(None, os.environ.get("LIBRARY_PATH", "").split(os.pathsep))]
        files = [Path(folder, name) for folder in folders for name in names if os.path.isfile(Path(folder, name))]
        # A course may ship a library built, beside the sources to build it again.
        return next(filter(objects.is_ours, files), files[0] if files else None)

    def _read(self, file: Path, is_whole: bool) -> Object | Archive:
        built = objects.read(file)
        if isinstance(built, Object):
            return built
        if not isinstance(built, Archive):
            raise UsageError(f"{file} is a whole program, so it cannot be linked with other files.")
        if built.is_whole:
            self.shared.append(file)
        return replace(built, is_whole=built.is_whole or is_whole)
