"""Finds the loop in which the student's code is stuck, or how far it has come in one."""

import ast
import contextlib
import operator
import traceback
from collections.abc import Callable, Mapping, Sized
from types import FrameType
from typing import SupportsIndex

from checker.source.calls import is_students, student_frames
from checker.source.texts import Cell, Location, locate, parse, text_of

_ARITHMETIC: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}


def counted_loop() -> tuple[Location, int] | None:
    """The outermost running `for NAME in range(...)` with no other way out, and how many turns it has left."""
    for frame in reversed(list(student_frames())):
        file, names = frame.f_code.co_filename, {**frame.f_globals, **frame.f_locals}
        for loop in ast.walk(parse(text_of(file))):
            match loop:
                case ast.For(target=ast.Name(id=counter), iter=ast.Call(func=ast.Name(id="range"), args=bounds)):
                    is_running = frame.f_code.co_firstlineno <= loop.lineno <= frame.f_lineno <= (loop.end_lineno or 0)
                    if is_running and not any(isinstance(node, ast.Break | ast.Return) for node in ast.walk(loop)):
                        with contextlib.suppress(LookupError, ValueError, ArithmeticError, TypeError):
                            turns = range(*(_integer(bound, names) for bound in bounds))
                            return locate(file, loop.lineno), len(turns) - turns.index(_plain(names[counter]))
    return None


def _integer(node: ast.expr, names: Mapping[str, object]) -> int:
    """Its value, where that can be had without running any of the student's code. Otherwise, `ValueError`."""
    match node:
        case ast.Constant(value=value):
            return _plain(value)
        case ast.Name(id=name):
            return _plain(names[name])
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_integer(operand, names)
        case ast.BinOp(left=left, op=operation, right=right):
            return _ARITHMETIC[type(operation)](_integer(left, names), _integer(right, names))
        case ast.Call(func=ast.Name(id="len"), args=[ast.Name(id=name)]):
            if isinstance(held := names[name], Sized) and type(held).__module__ in ("builtins", "numpy"):
                return len(held)
        case ast.Attribute(value=ast.Name(id=name), attr=attribute):
            return _plain(vars(names[name])[attribute])
    raise ValueError


def _plain(value: object) -> int:
    if isinstance(value, SupportsIndex) and type(value).__module__ in ("builtins", "numpy"):
        return operator.index(value)
    raise ValueError


def stuck_at(frame: FrameType) -> Location | None:
    """The first line of the likeliest loop that is running, or with none, the student's innermost line."""
    stack = ((caller.f_code, line or caller.f_code.co_firstlineno) for caller, line in traceback.walk_stack(frame))
    places = [(code, line) for code, line in stack if is_students(code.co_filename)]
    loops = [
        (loop, code.co_filename)
        for code, line in places
        for loop in reversed(list(ast.walk(parse(text_of(code.co_filename)))))
        if isinstance(loop, ast.For | ast.While)
        and code.co_firstlineno <= loop.lineno <= line <= (loop.end_lineno or 0)
    ]
    if loops:
        loop, file = min(loops, key=lambda found: _termination_rank(found[0]))
        return locate(file, loop.lineno)
    return locate(places[0][0].co_filename, places[0][1]) if places else None


def while_around(place: Location, cell: Cell) -> Location | None:
    """The first line of the likeliest `while` loop that holds a line of this cell."""
    loops = (node for node in ast.walk(parse(cell.text)) if isinstance(node, ast.While) and cell.file == place.file)
    loop = min(
        (loop for loop in loops if loop.lineno <= place.line <= (loop.end_lineno or 0)),
        key=_termination_rank,
        default=None,
    )
    return (
        Location(cell.file, cell.label, loop.lineno, cell.text.split("\n")[loop.lineno - 1].strip()) if loop else None
    )


def _termination_rank(loop: ast.For | ast.While) -> int:
    """Lowest for a `while` whose body has no way out, and highest for a `for`, which usually ends by itself."""
    if isinstance(loop, ast.For):
        return 2
    tested = {node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)}
    return any(
        isinstance(node, ast.Break | ast.Return)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id in tested)
        for node in ast.walk(loop)
    )
