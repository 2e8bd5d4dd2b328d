"""The global names that each statement of a cell sets and reads."""

import ast
import dis
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from checker.source import cuda_cells

_DEFINITION = re.compile(r"^ *(?:def|class) +(\w+)|^ ?(\w[\w, ]*)(?:\[.*\])? *[=:{]", re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    last_line: int
    sets: frozenset[str]  # `table[0] = 1` counts as setting `table`
    reads: frozenset[str]
    reads_later: frozenset[str]  # inside the functions that it defines
    is_import: bool


@lru_cache(maxsize=1024)
def of(python: str) -> tuple[Statement, ...]:
    """Empty if the text does not compile."""
    try:
        with warnings.catch_warnings(action="ignore"):  # The student saw them when the cell ran.
            return tuple(map(_statement, ast.parse(python).body))
    except (SyntaxError, ValueError):
        return ()


def _statement(node: ast.stmt) -> Statement:
    code = compile(ast.Module([node], []), "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    sets = _names(code, "STORE_NAME", "STORE_GLOBAL")
    for target in node.targets if isinstance(node, ast.Assign) else ():
        while isinstance(target, ast.Subscript | ast.Attribute):
            target = target.value
        sets |= {target.id} if isinstance(target, ast.Name) else set()
    later = frozenset[str]().union(*(_names(inner, "LOAD_NAME", "LOAD_GLOBAL") for inner in _inner_code(code)))
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    return Statement(node.end_lineno or node.lineno, sets, _names(code, "LOAD_NAME", "LOAD_GLOBAL"), later, is_import)


def _names(code: CodeType, *operations: str) -> frozenset[str]:
    return frozenset(step.argval for step in dis.get_instructions(code) if step.opname in operations)


def _inner_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _inner_code(constant)


@lru_cache(maxsize=1024)
def meant_names(typed: str) -> frozenset[str]:
    """What a cell seems meant to define in the notebook. By pattern, because it may be failing for its syntax."""
    if typed.lstrip().startswith("%%observe"):
        return frozenset()
    if cuda_cells.is_cuda(typed):
        return frozenset(filter(None, [cuda_cells.defined_name(typed)]))
    return frozenset(name for found in _DEFINITION.findall(typed) for name in re.findall(r"\w+", " ".join(found)))
