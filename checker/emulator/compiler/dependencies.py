"""The files on which a compiler's result depends, so that a cache can tell when it is out of date."""

import hashlib
import os
import re
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from checker.emulator import cache, dump
from checker.emulator.compiler import clang, command_line
from checker.frozen import frozen

T = TypeVar("T")
# clang does not list the files that these look for.
_PROBED = r'(?:__has_(?:include|include_next|embed)\s*\(|#\s*embed)\s*["<](.+?)[">]'
_LIBRARY_FOLDER = r".*?[/\\](?:include[/\\](?:[\w-]+-(?:gnu|any|glibc)[/\\]|implied[/\\]|quick[/\\])?)"


@frozen
class Dependencies:
    # The digest of each file that was read. None for each place where a new file would be read instead of one of them.
    digests: dict[str, bytes | None]

    def are_unchanged(self) -> bool:
        return all(_digest(file) == digest for file, digest in self.digests.items())


class Recorder:
    """Collects what the runs of clang for one source have read."""

    def __init__(self, source: Path | str, flags: Sequence[str]) -> None:
        self._began, self._folders = time.time(), command_line.search_folders(flags)
        self._included = [str(source)] if isinstance(source, Path) else []
        self._text = source if isinstance(source, str) else ""

    def add(self, included: Iterable[str]) -> None:
        self._included += included

    @property
    def files(self) -> list[str]:
        """The source and the student's own headers."""
        return [file for file in dict.fromkeys(self._included) if not clang.is_library(file)]

    @cached_property
    def dependencies(self) -> Dependencies | None:
        """Ask once clang is done. None if a file was saved meanwhile, as nobody knows which version it read."""
        files = self.files
        folders = {*map(str, self._folders), *map(os.path.dirname, files)}
        # clang joins a folder and the name in the `#include`, so taking the folder off gives the name back.
        names = {file[len(folder) + 1 :] for file in files for folder in folders if file.startswith(folder + os.sep)}
        names.update(library_names(self._included))
        for text in [self._text, *(clang.read_text(Path(file)) for file in files if os.path.isfile(file))]:
            names.update(re.findall(_PROBED, text))
        places = {*files, *(os.path.join(folder, name) for folder in folders for name in names)}
        digests = {place: _digest(place) for place in sorted(places)}
        if not all(digests[file] for file in files):
            return None
        saved = [os.path.getmtime(place) for place, digest in digests.items() if digest]
        return None if any(self._began <= moment <= time.time() for moment in saved) else Dependencies(digests)


def library_names(included: Iterable[str]) -> set[str]:
    """How an `#include` names each of these that is a library's, but for the names that only a library may use."""
    roots = str(clang.INCLUDE.parent), str(clang.zig().parent)
    inside = (file.removeprefix(root) for file in included for root in roots if file.startswith(root + os.sep))
    names = (re.sub(_LIBRARY_FOLDER, "", file, count=1) for file in inside)
    return {name for name in names if not name.startswith("__")}


def _digest(file: str) -> bytes | None:
    try:
        with open(file, "rb") as opened:
            return hashlib.file_digest(opened, "sha256").digest()
    except (OSError, ValueError):
        return None


def cached(
    source: Path | str, flags: Sequence[str], kind: str, make: Callable[[Recorder], T], is_good: Callable[[T], bool]
) -> T:
    """Makes the result again only when a file has changed. A failure is not kept: its cure may be any new file."""
    key = [kind, repr(source), str(_digest(str(source)) if isinstance(source, Path) else None), *flags]
    known: tuple[Dependencies, T] | None = cache.recall(key, is_valid=lambda entry: entry[0].are_unchanged())
    if known and not dump.is_wanted():
        return known[1]
    result = make(recorder := Recorder(source, flags))
    if is_good(result) and (dependencies := recorder.dependencies):
        cache.store(key, (dependencies, result))
    return result
