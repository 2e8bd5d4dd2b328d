"""Runs the system's make, with our toolchain in place of any that the makefile names by its full path."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from checker.backend import STAND_IN_MARK
from checker.toolchain import processes
from checker.toolchain.statuses import NOT_FOUND

_DEFAULT_NAMES = ("GNUmakefile", "makefile", "Makefile")
_ASSIGNMENT = re.compile(r"^[ \t]*(?:export +)?(\w+)[ \t]*([:?+]*)=[ \t]*([^\s#]+)([^#\n]*)", re.MULTILINE)
_INCLUDE = re.compile(r"^ *-?include[ \t]+([^#\n]+)", re.MULTILINE)
_TOOL = re.compile(r"(?:/.*/)?(nvcc|gcc|g\+\+|cc|c\+\+|clang|clang\+\+|ar|ranlib)(?:-[\d.]+)?")
_TOOLKIT = re.compile(r"/(?:.*/)?cuda(?:[-/]?[\d.]+)?(/bin)?/?", re.IGNORECASE)
# The variables that an outer make got from us. They would reach an inner makefile, where they may mean something else.
_OVERRIDDEN = "PITFALLS_MAKE_OVERRIDES"


def run(root: Path, words: Sequence[str]) -> int:
    others = [folder for folder in os.get_exec_path() if not os.path.exists(os.path.join(folder, STAND_IN_MARK))]
    if not (program := shutil.which("make", path=os.pathsep.join(others))):
        print("make: error: make is not installed. Your system's packages have it.", file=sys.stderr)
        return NOT_FOUND
    environment = dict(os.environ)
    for name in environment.get(_OVERRIDDEN, "").split():
        environment["MAKEFLAGS"] = re.sub(rf"(?<!\\) {name}=(?:\\.|\S)*", "", environment.get("MAKEFLAGS", ""))
    given = {word.partition("=")[0] for word in [*words, *environment.get("MAKEFLAGS", "").split()] if "=" in word}
    overrides = {name: ours for name, ours in _overrides(root, words).items() if name not in given}
    environment[_OVERRIDDEN] = " ".join(overrides)
    # Called by its bare name, it starts each inner make through us.
    processes.become(program, ["make", *words, *(f"{name}={ours}" for name, ours in overrides.items())], environment)


def _overrides(root: Path, words: Sequence[str]) -> dict[str, str]:
    """Only for a variable that comes to the same on every branch of the makefile, as we do not follow those."""
    values: dict[str, set[str | None]] = {}
    replaced = {}
    for text in _texts(*_makefiles(words)):
        for name, operator, first, rest in _ASSIGNMENT.findall(text):
            if ours := _replacement(root, first, rest := rest.rstrip()):
                replaced[name] = ours
            values.setdefault(name, set()).add(None if operator == "+" else ours or first + rest)
    return {name: ours for name, ours in replaced.items() if values[name] == {ours}}


def _replacement(root: Path, first: str, rest: str) -> str | None:
    """For a value that begins with the word `first`."""
    if (tool := _TOOL.fullmatch(first)) and first != tool[1] and not rest.endswith("\\"):
        return tool[1] + rest
    if (toolkit := _TOOLKIT.fullmatch(first)) and not rest and not _is_a_project(Path(first)):
        return root.as_posix() + (toolkit[1] or "") + ("/" if first.endswith("/") else "")
    return None


def _is_a_project(folder: Path) -> bool:
    """Students call their own folders cuda too."""
    return folder.is_dir() and not any((folder / place).exists() for place in ("bin/nvcc", "nvcc"))


def _makefiles(words: Sequence[str]) -> tuple[Path, list[str]]:
    """The folder that make will work in, and the files that it is to read."""
    values: dict[str, list[str]] = {"C": [], "f": []}
    remaining = iter(words)
    for word in remaining:
        word = re.sub(r"^--(?:make)?file=?", "-f", re.sub(r"^--directory=?", "-C", word))
        if word[:2] in ("-C", "-f"):
            values[word[1]].append(word[2:] or next(remaining, ""))
    folder = Path(*values["C"])
    return folder, values["f"] or [name for name in _DEFAULT_NAMES if (folder / name).is_file()][:1]


def _texts(folder: Path, names: list[str]) -> Iterator[str]:
    seen = set()
    while names:
        if (file := folder / names.pop(0)) not in seen and os.path.isfile(file):
            seen.add(file)
            yield (text := os.fsdecode(file.read_bytes()))
            names += [name for line in _INCLUDE.findall(text) for name in line.split()]
