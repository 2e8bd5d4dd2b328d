"""Finds the loop in which the student's code is stuck."""

import ast
import traceback
from types import FrameType

from checker.source.calls import is_students
from checker.source.texts import Cell, Location, locate, parse, text_of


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
