"""Pickles a lesson's data and functions for a student's machine, whose Python and numpy may be other versions.

A function of the lesson's travels as its source, with only the names that it uses. Whatever is installed on both sides
travels by name. Released notebooks call the functions here that begin with `rebuild`, so they may not be renamed.
"""

import ast
import dis
import importlib
import inspect
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from checker.errors import UsageError

_EVERYWHERE = {*sys.stdlib_module_names, "checker", "numpy"}
_FILE = "<the lesson>"


def rebuild_array(saved: bytes, is_scalar: bool) -> Any:
    array = np.load(io.BytesIO(saved))
    return array[()] if is_scalar else array


def rebuild_view(base: Any, offset: int, shape: Any, strides: Any, dtype: Any) -> Any:
    return np.ndarray(shape, dtype, base, offset, strides)


def rebuild_objects(items: list[Any], shape: Any) -> Any:
    return np.fromiter(items, object, len(items)).reshape(shape)


def rebuild_definition(source: str, names: dict[str, Any]) -> Any:
    """`source` is a lambda, or defines a function or a class."""
    (statement,) = ast.parse(source).body
    namespace = {**names, "__name__": "__lesson__"}
    if isinstance(statement, ast.Expr):
        return eval(compile(source, _FILE, "eval"), namespace)
    exec(compile(source, _FILE, "exec"), namespace)
    return namespace[vars(statement)["name"]]


def rebuild_surroundings(function: FunctionType, state: tuple[dict[str, Any], Any, Any]) -> None:
    """After the function exists, since it may use itself."""
    names, function.__defaults__, function.__kwdefaults__ = state
    function.__globals__.update(names)


def _is_everywhere(module: str | None) -> bool:
    """Our lessons' declarations have names such as `checker.exercises.lesson_04`, which are no modules on disk."""
    name = module or ""
    return name.partition(".")[0] in _EVERYWHERE and name != "__main__" and ".lesson_" not in name


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for inner in (constant for constant in code.co_consts if isinstance(constant, CodeType)):
        yield from _global_names(inner)


def _definition_of(function: FunctionType) -> ast.Lambda | ast.FunctionDef:
    code = function.__code__
    spans = [span for span in code.co_positions() if None not in span and span[2:] != (0, 0)]

    def fits(node: ast.AST) -> bool:
        if isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(part.lineno for part in node.decorator_list)])
            return (node.name, first) == (code.co_name, code.co_firstlineno)
        if not isinstance(node, ast.Lambda) or (code.co_name, node.lineno) != ("<lambda>", code.co_firstlineno):
            return False
        start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        return all(start <= (line, left) and (last, right) <= end for line, last, left, right in spans)

    file = Path(code.co_filename)
    fitting = list(filter(fits, ast.walk(ast.parse(file.read_bytes())))) if file.is_file() else []
    rebound = (
        name for node in fitting for part in ast.walk(node) if isinstance(part, ast.Nonlocal) for name in part.names
    )
    if not fitting or set(rebound) & set(code.co_freevars):
        raise UsageError(f"`{function.__qualname__}` has no source that can stand alone")
    innermost = fitting[-1]
    assert isinstance(innermost, ast.Lambda | ast.FunctionDef)
    return innermost


def _bare_source(node: ast.Lambda | ast.FunctionDef) -> str:
    """Without comments, or anything that is evaluated as the function is defined."""
    arguments = node.args
    arguments.defaults, arguments.kw_defaults = [], [None] * len(arguments.kwonlyargs)
    for part in ast.walk(node):
        if isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.FunctionDef):
            part.returns = None
            part.body = part.body[bool(ast.get_docstring(part)) :] or [ast.Pass()]
    if isinstance(node, ast.FunctionDef):
        node.decorator_list = []
    return ast.unparse(node)


class _Shipper(pickle.Pickler):
    def __init__(self, file: io.BytesIO, veto: Callable[[object], str | None]) -> None:
        super().__init__(file, protocol=4)
        self._veto = veto

    def reducer_override(self, value: Any) -> Any:
        if objection := self._veto(value):
            raise UsageError(objection)
        if isinstance(value, np.ndarray | np.generic):
            return self._reduce_array(value)
        if isinstance(value, ModuleType):
            if not _is_everywhere(value.__name__):
                raise UsageError(f"it uses the module `{value.__name__}`, which students may lack")
            return importlib.import_module, (value.__name__,)
        if isinstance(value, FunctionType) and not _is_everywhere(value.__module__):
            names = {
                name: value.__globals__[name] for name in _global_names(value.__code__) if name in value.__globals__
            }
            names |= inspect.getclosurevars(value).nonlocals
            state = names, value.__defaults__, value.__kwdefaults__
            return (
                rebuild_definition,
                (_bare_source(_definition_of(value)), {}),
                state,
                None,
                None,
                rebuild_surroundings,
            )
        if isinstance(value, type) and not _is_everywhere(value.__module__):
            return self._reduce_class(value)
        return NotImplemented

    def _reduce_array(self, value: Any) -> Any:
        if value.dtype == object:
            return rebuild_objects, (list(value.flat), value.shape)
        base = value.base
        if isinstance(base, np.ndarray) and base.flags.forc and not value.flags.forc:
            # That a view skips elements may be the very point of a case.
            offset = value.__array_interface__["data"][0] - base.__array_interface__["data"][0]
            return rebuild_view, (base.ravel("K"), offset, value.shape, value.strides, value.dtype)
        np.save(saved := io.BytesIO(), value, allow_pickle=False)
        return rebuild_array, (saved.getvalue(), isinstance(value, np.generic))

    def _reduce_class(self, kind: type) -> Any:
        module = vars(sys.modules[kind.__module__])
        statements = ast.parse(Path(module["__file__"]).read_bytes()).body
        node = next(
            (one for one in statements if isinstance(one, ast.ClassDef) and one.name == kind.__qualname__), None
        )
        if not node:
            raise UsageError(f"the class `{kind.__qualname__}` is not defined at the top level of its file")
        used = sorted({part.id for part in ast.walk(node) if isinstance(part, ast.Name)} - {node.name})
        return rebuild_definition, (ast.unparse(node), {name: module[name] for name in used if name in module})


def dumps(value: object, veto: Callable[[object], str | None]) -> bytes:
    """`veto` is shown each function and object on the way, and says why it may not travel, if it may not."""
    try:
        _Shipper(file := io.BytesIO(), veto).dump(value)
    except (pickle.PicklingError, TypeError, ValueError, AttributeError) as error:
        raise UsageError(f"part of it cannot be packed ({error})") from None
    return file.getvalue()
