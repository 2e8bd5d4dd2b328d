"""Finds the loop in which the student's code is stuck."""

import ast
import traceback
from types import FrameType

from checker.source.calls import is_students
from checker.source.texts import Location, locate, parse, text_of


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
        loop, file = min(loops, key=lambda found: _innocence(found[0]))
        return locate(file, loop.lineno)
    return locate(places[0][0].co_filename, places[0][1]) if places else None


def _innocence(loop: ast.For | ast.While) -> int:
    """Lowest for a `while` whose body has no way out, and highest for a `for`, which usually ends by itself."""
    if isinstance(loop, ast.For):
        return 2
    tested = {node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)}
    return any(
        isinstance(node, ast.Break | ast.Return)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id in tested)
        for node in ast.walk(loop)
    )
