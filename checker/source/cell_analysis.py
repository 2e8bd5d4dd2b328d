"""What a notebook cell defines and what it needs, for the notebook's own checks and for the grader."""

import ast
import dis
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from checker.source import cuda_cells, magics

# Stands for the names of `from module import *`, or for a file that any cell might read.
ANYTHING = "*"
_LOADS = ("LOAD_NAME", "LOAD_GLOBAL")
_STORES = ("STORE_NAME", "STORE_GLOBAL")
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_DEFINITION = re.compile(r"^\s*(?:def|class) +(\w+)|^ ?(\w+(?: *, *\w+)*)(?:\[.*\])? *(?:=(?!=)|[:{])", re.MULTILINE)

Names = frozenset[str]


@dataclass(frozen=True)
class Code:
    """A cell, or one of its statements. All the names are global ones."""

    text: str = ""  # a cell as plain Python, with its lines where they were; empty for other languages but CUDA C
    is_valid: bool = True
    is_python: bool = True
    statements: tuple["Code", ...] = ()
    last_line: int = 0  # of a statement
    defines: Names = frozenset()  # for code that does not compile, what it seems meant to
    imports: Names = frozenset()
    assigns_into: Names = frozenset()  # as `table[0] = 1` does
    may_change: Names = frozenset()  # those, and what `rows.append(x)` or `fill(rows)` may
    assigns_inside: Names = frozenset()  # from a function, with `global`
    reads_now: Names = frozenset()
    reads_later: Names = frozenset()  # inside the functions that it defines
    inputs: Names = frozenset()  # what it reads without having assigned it on an earlier line
    checks: Names = frozenset()  # the exercise ids that it hands to `check`
    writes: Names = frozenset()  # files, with `%%writefile`

    @property
    def reads(self) -> Names:
        return self.reads_now | self.reads_later


@lru_cache(maxsize=1024)
def analyse(typed: str) -> Code:
    if cuda_cells.is_cuda(typed):
        return Code(typed, is_python=False, defines=frozenset(filter(None, [cuda_cells.defined_name(typed)])))
    with warnings.catch_warnings(action="ignore"):  # The student saw them when the cell ran.
        text, written_file = magics.as_python(typed)
        if text is None:
            return Code(is_python=False)
        try:
            statements = tuple(map(_statement, ast.parse(text).body))
        except _UNPARSABLE:
            return Code(text, is_valid=False, defines=_meant_names(text))

    def all_of(field: str) -> Names:
        return Names().union(*(getattr(statement, field) for statement in statements))

    inputs, assigned = set[str](), set[str]()
    for statement in statements:
        inputs |= statement.inputs - assigned
        assigned |= statement.defines
    if written_file:
        assigned.add(ANYTHING)
    return Code(
        text,
        is_valid=all(statement.is_valid for statement in statements),
        statements=statements,
        defines=frozenset(assigned),
        imports=all_of("imports"),
        may_change=all_of("may_change"),
        assigns_inside=all_of("assigns_inside"),
        reads_now=all_of("reads_now"),
        reads_later=all_of("reads_later"),
        inputs=frozenset(inputs | (all_of("reads_later") - assigned)),
        checks=all_of("checks"),
        writes=frozenset(filter(None, [written_file])),
    )


def _statement(node: ast.stmt) -> Code:
    last_line = node.end_lineno or node.lineno
    try:
        code = compile(ast.Module([node], []), "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError:  # Such as a `return` outside a function. IPython still runs the statements before it.
        return Code(is_valid=False, last_line=last_line, defines=_meant_names(ast.unparse(node)))
    inputs, defines = set[str](), set[str]()
    for instruction in dis.get_instructions(code):
        if instruction.opname in _STORES:
            defines.add(instruction.argval)
        elif instruction.opname in _LOADS and instruction.argval not in defines:
            inputs.add(instruction.argval)
    nodes, functions = list(_outside_functions(node)), list(_inner_code(code))
    imports = {part.asname or part.name.partition(".")[0] for part in nodes if isinstance(part, ast.alias)}
    calls = (part for part in nodes if isinstance(part, ast.Call) and part.args)
    checked = (call.args[0] for call in calls if ast.unparse(call.func) in ("check", "checker.check"))
    return Code(
        last_line=last_line,
        defines=frozenset(defines | (imports & {ANYTHING})),
        imports=frozenset(imports),
        assigns_into=frozenset(_assigned_into(node)),
        may_change=frozenset(_changed_in_place(nodes)),
        assigns_inside=_operands(functions, ("STORE_GLOBAL",)),
        reads_now=_operands([code], _LOADS),
        reads_later=_operands(functions, _LOADS),
        inputs=frozenset(inputs),
        checks=frozenset(str(argument.value) for argument in checked if isinstance(argument, ast.Constant)),
    )


def _meant_names(text: str) -> Names:
    return frozenset(name for found in _DEFINITION.findall(text) for name in re.findall(r"\w+", " ".join(found)))


def _operands(codes: list[CodeType], operations: tuple[str, ...]) -> Names:
    return frozenset(step.argval for code in codes for step in dis.get_instructions(code) if step.opname in operations)


def _inner_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _inner_code(constant)


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _outside_functions(child)


def _assigned_into(node: ast.stmt) -> Iterator[str]:
    for target in node.targets if isinstance(node, ast.Assign) else ():
        while isinstance(target, ast.Subscript | ast.Attribute):
            target = target.value
            if isinstance(target, ast.Name):
                yield target.id


def _changed_in_place(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        targets: list[ast.AST] = []
        if isinstance(node, ast.Delete) or (
            isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)
        ):
            targets = [node]
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            if isinstance(call.func, ast.Attribute):
                targets = [call.func, *call.args, *call.keywords]
            elif ast.unparse(call.func) not in ("print", "display", "check"):
                targets = [*call.args, *call.keywords]
        yield from (part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name))
