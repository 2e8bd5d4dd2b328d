"""Finds the student's line behind a call into the library, and the names that it uses."""

import ast
import itertools
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FrameType

from checker.source.texts import Location, locate, parse, text_of

_LIBRARIES = (
    str(Path(__file__).parents[1] / "_")[:-1],
    *{sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")},
    "<frozen",
    "<string>",
)


@dataclass(frozen=True)
class Call:
    where: Location | None = None
    assigned_to: str | None = None
    arguments: tuple[str, ...] = ()

    def argument(self, position: int) -> str | None:
        return self.arguments[position] if position < len(self.arguments) else None


@cache
def is_students(file: str) -> bool:
    return not file.startswith(_LIBRARIES) and "site-packages" not in file


def student_frames() -> Iterator[FrameType]:
    """The running frames of the student's code, innermost first."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if is_students(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


def current_line() -> Location | None:
    """Safe in a finalizer, which may run in the middle of a parse. Python 3.11 fails if one parse starts another."""
    frame = next(student_frames(), None)
    return locate(frame.f_code.co_filename, frame.f_lineno) if frame else None


def current_call() -> Call:
    frame = next(student_frames(), None)
    if frame is None:
        return Call()
    file = frame.f_code.co_filename
    return _describe(file, text_of(file), frame.f_code, frame.f_lasti, frame.f_lineno)


@lru_cache(maxsize=4096)
def _describe(file: str, text: str, code: CodeType, instruction: int, line: int) -> Call:
    _, end_line, _, end_column = next(itertools.islice(code.co_positions(), instruction // 2, None))
    nodes = list(ast.walk(parse(text)))
    calls = (n for n in nodes if isinstance(n, ast.Call) and (n.end_lineno, n.end_col_offset) == (end_line, end_column))
    call = next(calls, None)
    if call is None:
        return Call(locate(file, line))
    names = (_name_given(call, node) for node in nodes if isinstance(node, ast.Assign))
    return Call(locate(file, line), next(filter(None, names), None), tuple(map(ast.unparse, call.args)))


def _name_given(call: ast.Call, assignment: ast.Assign) -> str | None:
    target, value = assignment.targets[0], assignment.value
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return next((ast.unparse(t) for t, v in zip(target.elts, value.elts, strict=False) if v is call), None)
    if value is call:
        return ast.unparse(target.elts[0] if isinstance(target, ast.Tuple) else target)
    if isinstance(value, ast.ListComp) and value.elt is call and isinstance(target, ast.Name):
        return f"{target.id}[...]"
    return None
