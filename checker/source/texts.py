"""The text and display name of each file or notebook cell that holds the student's code."""

import ast
import linecache
import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath

_labels: dict[str, str] = {}


@dataclass(frozen=True)
class Location:
    file: str
    label: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.label} line {self.line}"


@dataclass(frozen=True)
class Cell:
    """Code that has no file on disk, in a form that can travel to another process."""

    file: str
    label: str
    text: str

    def register(self) -> None:
        linecache.cache[self.file] = (len(self.text), None, self.text.splitlines(keepends=True), self.file)
        _labels[self.file] = self.label


def cell_label(file: str) -> str | None:
    """`cell [3]` for a notebook cell, None for a real file."""
    if file in _labels:
        return _labels[file]
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    name = shell and shell.compile.format_code_name(file)
    return "cell " + name[1].removeprefix("In").strip() if name else None


def text_of(file: str) -> str:
    return "".join(linecache.getlines(file))


def cells() -> list[Cell]:
    """Every cell that has run, oldest first."""
    return [Cell(file, label, text_of(file)) for file in list(linecache.cache) if (label := cell_label(file))]


def locate(file: str, line: int) -> Location:
    return Location(file, cell_label(file) or PurePath(file).name, line, linecache.getline(file, line).strip())


@lru_cache(maxsize=256)
def parse(text: str) -> ast.Module:
    """The syntax tree of `text`, or an empty one if it is not Python, as a cell with a magic is not."""
    try:
        return ast.parse(text)
    except SyntaxError:
        return ast.Module([], [])
