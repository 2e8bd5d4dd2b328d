"""Finds the student's line behind a call into the library, and the names that it uses."""

import ast
import inspect
import itertools
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, Literal, NamedTuple

from checker.frozen import frozen
from checker.source.texts import Location, locate, parse, text_of

_OURS = str(Path(__file__).parents[1] / "_")[:-1]
_disowned: set[str] = set()
_MOST_DESCRIBED = 4096
_items_made: dict[object, int] = {}  # by the comprehension that made the latest call
_described: dict[tuple[int, int], tuple[CodeType, "Call"]] = {}  # It keeps the code, so that no other gets its id.


class _Item(NamedTuple):
    collection: str
    how: Literal["comprehension", "append", "index"]
    subscript: str = ""  # a variable


@frozen
class Call:
    where: Location | None = None
    assigned_to: str | None = None
    arguments: tuple[str, ...] = ()
    item: "_Item | None" = None  # if the result goes into a collection

    def argument(self, position: int) -> str | None:
        return self.arguments[position] if position < len(self.arguments) else None


@cache
def is_students(file: str) -> bool:
    libraries = _OURS, *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), "<frozen", "<string>"
    return not (file.startswith(libraries) or "site-packages" in file or file in _disowned)


def is_ours(file: str) -> bool:
    return file.startswith(_OURS)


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
    if _items_made and not known[1].item:
        _items_made.clear()
    return known[1]


def name_of_result() -> str | None:
    """For what the current call makes, such as `streams[1]`. Ask once for each thing that is made."""
    call = current_call()
    if not (item := call.item):
        return call.assigned_to
    index: object
    if item.how == "comprehension":
        key = tuple((id(frame.f_code), frame.f_lasti) for frame in student_frames())
        index = _items_made[key] = _items_made.get(key, -1) + 1
    elif item.how == "append":
        collection = _variable(item.collection)
        index = len(collection) if isinstance(collection, list) else None
    else:
        index = _variable(item.subscript)
    return f"{item.collection}[{index!r}]" if isinstance(index, int | str) else call.assigned_to


def _variable(path: str) -> Any:
    """Of the student's running function. It runs none of their code, as a property would."""
    frame, (name, *attributes) = next(student_frames()), path.split(".")
    variables = frame.f_locals
    value = variables.get(name, frame.f_globals.get(name))
    if frame.f_code.co_flags & inspect.CO_OPTIMIZED and isinstance(variables, dict):
        variables.clear()  # Before Python 3.13 this is a copy, which would keep the function's allocations alive.
    for attribute in attributes:
        value = inspect.getattr_static(value, attribute, None)
    return value


def _describe(code: CodeType, instruction: int, line: int) -> Call:
    file = code.co_filename
    _, end_line, _, end_column = next(itertools.islice(code.co_positions(), instruction // 2, None))
    call, name, item = _calls_by_end(text_of(file)).get((end_line, end_column), (None, None, None))
    return Call(locate(file, line), name, tuple(map(ast.unparse, call.args)) if call else (), item)


@lru_cache(maxsize=64)
def _calls_by_end(text: str) -> dict[tuple[int | None, int | None], tuple[ast.Call, str | None, _Item | None]]:
    """Each call, with the name that its result is given."""
    nodes = list(ast.walk(parse(text)))
    names = {value: name for node in nodes if isinstance(node, ast.Assign) for value, name in _names_given(node)}
    items = dict(filter(None, map(_item_of, nodes)))
    calls = (node for node in reversed(nodes) if isinstance(node, ast.Call))
    return {(call.end_lineno, call.end_col_offset): (call, names.get(call), items.get(call)) for call in calls}


def _item_of(node: ast.AST) -> tuple[ast.expr, _Item] | None:
    match node:
        case ast.Assign(targets=[ast.Name() | ast.Attribute() as target], value=ast.ListComp(elt=made)):
            return made, _Item(ast.unparse(target), "comprehension")
        case ast.Assign(targets=[ast.Subscript(value=collection, slice=ast.Name(id=index))], value=made):
            return made, _Item(ast.unparse(collection), "index", index)
        case ast.Call(func=ast.Attribute(value=collection, attr="append"), args=[made]):
            return made, _Item(ast.unparse(collection), "append")
    return None


def _names_given(assignment: ast.Assign) -> list[tuple[ast.expr, str]]:
    target, value = assignment.targets[0], assignment.value
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return list(zip(value.elts, map(ast.unparse, target.elts), strict=False))
    if isinstance(value, ast.List | ast.Tuple):
        return [(made, f"{ast.unparse(target)}[{index}]") for index, made in enumerate(value.elts)]
    return [(value, ast.unparse(target.elts[0] if isinstance(target, ast.Tuple) and target.elts else target))]
