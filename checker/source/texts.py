"""The text and display name of each file or notebook cell that holds the student's code."""

import ast
import linecache
import os
import sys
from dataclasses import field
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from checker.frozen import frozen

_MOST_LINES = 4  # of one call
_labels: dict[str, str] = {}


@frozen
class Location:
    file: str
    label: str
    line: int
    text: str
    rest: tuple[str, ...] = field(default=(), compare=False, repr=False)  # the lines on which its call goes on

    def __str__(self) -> str:
        return f"{self.label} line {self.line}"


@frozen
class Cell:
    """Code that has no file on disk, in a form that can travel to another process."""

    file: str
    label: str
    text: str

    def register(self) -> None:
        linecache.cache[self.file] = (len(self.text), None, self.text.splitlines(keepends=True), self.file)
        _labels[self.file] = self.label


def shell() -> Any:
    """IPython's, in a notebook."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def latest_cell_number() -> int:
    """Versions of IPython differ on when they count a cell, but all keep cell 3's text as `_i3`."""
    numbers = (shell().execution_count, shell().execution_count - 1)
    return int(next((number for number in numbers if f"_i{number}" in shell().user_ns), 0))


def cell_label(file: str) -> str | None:
    """`cell [3]` for a notebook cell, None for a real file."""
    if file in _labels:
        return _labels[file]
    # Each host names a cell's file in its own way. All put its text in linecache, and none needs it on disk.
    cached = linecache.cache.get(file, ())
    if not shell() or len(cached) != 4 or (cached[1] is not None and os.path.exists(file)):
        return None
    text = text_of(file).strip()
    inputs = shell().history_manager
    newest_first = zip(reversed(inputs.input_hist_parsed), reversed(inputs.input_hist_raw), strict=False)
    for age, (python, typed) in enumerate(newest_first):
        inside_magic = typed.partition("\n")[2] if typed.startswith("%%") else ""
        if text and text in (python.strip(), inside_magic.strip()):
            return f"cell [{latest_cell_number() - age}]"
    return None


def text_of(file: str) -> str:
    return "".join(linecache.getlines(file))


def cells() -> list[Cell]:
    """Every cell that has run, oldest first."""
    return [Cell(file, label, text_of(file)) for file in list(linecache.cache) if (label := cell_label(file))]


def locate(file: str, line: int) -> Location:
    lines = [linecache.getline(file, line).strip()]
    while len(lines) < _MOST_LINES and sum(text.count("(") - text.count(")") for text in lines) > 0:
        lines.append(linecache.getline(file, line + len(lines)).strip())
    is_closed = sum(text.count("(") - text.count(")") for text in lines) <= 0
    rest = tuple(lines[1:]) if is_closed else ()
    return Location(file, cell_label(file) or PurePath(file).name, line, lines[0], rest)


@lru_cache(maxsize=256)
def parse(text: str) -> ast.Module:
    """The syntax tree of `text`, or an empty one if it is not Python, as a cell with a magic is not."""
    try:
        return ast.parse(text)
    except SyntaxError:
        return ast.Module([], [])
