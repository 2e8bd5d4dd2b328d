"""The one rule for the files that a command is told to write.

An output may replace an empty file, or an earlier output of its own kind, which is known by its content. So a slip in
the order of the arguments can destroy no source, notebook or input, whether or not the command line names that too.
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from checker.errors import UsageError
from checker.frozen import frozen

OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cu", ".cuh", ".cxx", ".h", ".hpp", ".ipynb", ".py")


@frozen
class Output:
    path: Path
    kind: str  # completes "is not ...", as in "an earlier report"
    is_of_kind: Callable[[Path], bool]

    def check(self) -> None:
        """Call it before the work, to refuse quickly. Call it again before writing, if code has run in between."""
        path = self.path
        if path.suffix.lower() in _SOURCE_SUFFIXES:
            raise UsageError(f"{path} is the name of a source or a notebook, so nothing was written there.")
        is_stream = Path(os.path.abspath(path)).parent in (Path("/dev"), Path("/dev/fd")) or not path.is_file()
        if not is_stream and path.stat().st_size and not self.is_of_kind(path):
            raise UsageError(f"{path} exists and is not {self.kind}, so it was left as it is. Choose another name.")


def check_all(outputs: Iterable[Output], inputs: Iterable[Path | str] = ()) -> None:
    taken = list(inputs)
    for output in outputs:
        if any(_is_same_file(output.path, other) for other in taken):
            raise UsageError(f"{output.path} is an input or another output of this command. Choose another name.")
        output.check()
        taken.append(output.path)


def starts_with(start: str) -> Callable[[Path], bool]:
    """An editor may have added a byte-order mark, or changed the line ends."""

    def matches(path: Path) -> bool:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(len(start)) == start

    return matches


def _is_same_file(first: Path, second: Path | str) -> bool:
    try:
        return os.path.samefile(first, second)
    except (OSError, ValueError):
        return os.path.realpath(first) == os.path.realpath(second)
