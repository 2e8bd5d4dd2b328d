"""Finds the student's line behind a call into the library, and the names that it uses."""

import ast
import itertools
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FrameType

from checker.frozen import frozen
from checker.source.texts import Location, locate, parse, text_of

_OURS = str(Path(__file__).parents[1] / "_")[:-1]
_disowned: set[str] = set()
_MOST_DESCRIBED = 4096
_described: dict[tuple[int, int], tuple[CodeType, "Call"]] = {}  # It keeps the code, so that no other gets its id.


@frozen
class Call:
    where: Location | None = None
    assigned_to: str | None = None
    arguments: tuple[str, ...] = ()

    def argument(self, position: int) -> str | None:
        return self.arguments[position] if position < len(self.arguments) else None


@cache
def is_students(file: str) -> bool:
    libraries = _OURS, *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), "<frozen", "<string>"
    return not (file.startswith(libraries) or "site-packages" in file or file in _disowned)


def disown_callers() -> None:
    """The code that is running now, such as the script that started a command, is not the student's."""
    _disowned.update([frame.f_code.co_filename for frame in student_frames()])
    is_students.cache_clear()


def student_frames() -> Iterator[FrameType]:
    """The running frames of the student's code, innermost first."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if is_students(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


def _innermost_frame() -> FrameType | None:
    frame: FrameType | None = sys._getframe(2)
    while frame and not is_students(frame.f_code.co_filename):
        frame = frame.f_back
    return frame


def current_line() -> Location | None:
    """Safe in a finalizer, which may run in the middle of a parse. Python 3.11 fails if one parse starts another."""
    frame = _innermost_frame()
    return locate(frame.f_code.co_filename, frame.f_lineno) if frame else None


def current_call() -> Call:
    frame = _innermost_frame()
    if frame is None:
        return Call()
    # Equal code may come from two versions of a cell, and hashing it takes as long as it is.
    code, instruction = frame.f_code, frame.f_lasti
    if (known := _described.get((id(code), instruction))) is None:
        if len(_described) > _MOST_DESCRIBED:
            _described.clear()
        known = _described[id(code), instruction] = code, _describe(code, instruction, frame.f_lineno)
    return known[1]


def _describe(code: CodeType, instruction: int, line: int) -> Call:
    file = code.co_filename
    _, end_line, _, end_column = next(itertools.islice(code.co_positions(), instruction // 2, None))
    call, name = _calls_by_end(text_of(file)).get((end_line, end_column), (None, None))
    return Call(locate(file, line), name, tuple(map(ast.unparse, call.args)) if call else ())


@lru_cache(maxsize=64)
def _calls_by_end(text: str) -> dict[tuple[int | None, int | None], tuple[ast.Call, str | None]]:
    """Each call, with the name that its result is given."""
    nodes = list(ast.walk(parse(text)))
    names = {value: name for node in nodes if isinstance(node, ast.Assign) for value, name in _names_given(node)}
    calls = (node for node in reversed(nodes) if isinstance(node, ast.Call))
    return {(call.end_lineno, call.end_col_offset): (call, names.get(call)) for call in calls}


def _names_given(assignment: ast.Assign) -> list[tuple[ast.expr, str]]:
    target, value = assignment.targets[0], assignment.value
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return list(zip(value.elts, map(ast.unparse, target.elts), strict=False))
    if isinstance(value, ast.ListComp):
        return [(value.elt, f"{target.id}[...]")] if isinstance(target, ast.Name) else []
    return [(value, ast.unparse(target.elts[0] if isinstance(target, ast.Tuple) and target.elts else target))]
