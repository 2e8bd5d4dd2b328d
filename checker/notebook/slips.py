"""Notices when `check` was given something other than the answer, so that the student's code is not blamed."""

import ast
from collections.abc import Mapping

from checker.course.catalogue import Entry
from checker.exercises.model import Task
from checker.source.texts import parse

_FUNCTION, _KERNEL, _MODULE = "a Python function", "a kernel from `get_function`", "a whole `SourceModule`"
# Equal values of these types may be one object, so a name that holds one says nothing.
_SHARED_TYPES = (int, str, type(None), type(...))


def slip(entry: Entry, answer: object, names: Mapping[str, object]) -> str | None:
    """For an answer that did not pass. `names` are the notebook's."""
    exercise = entry.exercise
    is_named_right = exercise.name in names and names[exercise.name] is answer
    remedy = f'Run `check("{exercise.id}", {exercise.name})`.'
    for other in () if is_named_right or isinstance(answer, _SHARED_TYPES) else entry.lesson.entries:
        if names.get(other.exercise.name) is answer:
            return f"`{other.exercise.name}` is the answer to `{other.exercise.id}`, another exercise. {remedy}"
    wanted, given = _wanted_kind(entry), _kind(answer)
    if wanted in (None, given):
        return None
    if is_named_right:
        return f"`{exercise.name}` should be {wanted}, but it is {given}. Look at the last line that assigns to it."
    if wanted == _FUNCTION and given not in (_KERNEL, _MODULE):
        remedy = f"Give it the function's bare name, with no quotes or call: the checker calls it for you. {remedy}"
    return f"This exercise checks `{exercise.name}`, {wanted}, but `check` was given {given}. {remedy}"


def _kind(value: object) -> str:
    if hasattr(value, "get_function"):
        return _MODULE
    if hasattr(value, "prepared_call"):
        return _KERNEL
    return _FUNCTION if callable(value) else f"a value ({type(value).__name__})"


def _wanted_kind(entry: Entry) -> str | None:
    """What the solution makes of the answer's name, where that is plain to see."""
    name = entry.exercise.name
    for node in reversed(parse(entry.solution).body) if isinstance(entry.exercise, Task) else ():
        match node:
            case ast.FunctionDef() if node.name == name:
                return _FUNCTION
            case ast.Assign(targets=[ast.Name(id=target)], value=ast.Call(func=called)) if target == name:
                return {"get_function": _KERNEL, "SourceModule": _MODULE}.get(ast.unparse(called).rpartition(".")[2])
    return None
