"""Turns a cell into plain Python, and finds which cells an answer depends on."""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from checker.source import cuda_cells

# IPython takes these commands with or without a `%`.
_BARE_MAGICS = "pip|conda|mamba|cd|ls|cat|mkdir|rm|cp|mv|env|load_ext|matplotlib|timeit"
_MAGIC_LINE = re.compile(
    rf"(?P<indent>\s*)(?:%time\s+(?P<timed>.*)|%run\s+(?:-i\s+)?(?P<script>[^\s'\"]+\.py)\s*"
    rf"|(?:[\w, ]+=\s*)?[%!?].*|[\w.]+\?+\s*|(?:{_BARE_MAGICS}) +[^\s=(\[].*)"
)
_TRANSPARENT_MAGICS = ("%%time", "%%capture", "%%prun")
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# Stands for the names of `from module import *`, or for a file that any cell might read.
_ANYTHING = "*"


@dataclass(frozen=True)
class Code:
    """Lines keep their numbers."""

    text: str
    is_valid: bool = True
    is_python: bool = True  # A cell magic may make it another language. `text` is then empty, unless it is CUDA C.
    defines: frozenset[str] = frozenset()
    imports: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    may_change: frozenset[str] = frozenset()  # in place, as `table[0] = 1`, `rows.append(x)` and `fill(rows)` do
    assigns_inside: frozenset[str] = frozenset()  # from a function, with `global`
    checks: frozenset[str] = frozenset()  # the exercise ids that it hands to `check`
    writes: frozenset[str] = frozenset()  # files, with `%%writefile`


def _without_cell_magic(text: str) -> tuple[str | None, str]:
    """The cell as Python, or None if it is in another language, and the file that it writes, if any."""
    header = re.match(r"(\s*)(%%\w+)(.*)", text)
    if not header:
        return text, ""
    body = text[header.end() :]
    if header[2] in ("%%writefile", "%%file") and header[3].split():
        file, mode = header[3].split()[-1], "a" if " -a" in header[3] else "w"
        return f"open({file!r}, {mode!r}, encoding='utf-8').write({body[1:]!r})", file
    return header[1] + body if header[2] in _TRANSPARENT_MAGICS else None, ""


def _replace_magic(lines: list[str], number: int, magic: re.Match[str]) -> None:
    if magic["timed"]:
        lines[number] = magic["indent"] + magic["timed"]
        return
    last = number
    while lines[last].rstrip().endswith("\\") and last + 1 < len(lines):
        last += 1
    script = magic["script"] and f"from {magic['script'].removeprefix('./').removesuffix('.py')} import *"
    is_importable = script and re.fullmatch(r"from \w+ import \*", script) and not magic["indent"]
    lines[number : last + 1] = [magic["indent"] + (script if is_importable else "pass"), *[""] * (last - number)]


def _parse(text: str) -> tuple[str, ast.Module | None]:
    """Only lines that Python refuses are taken for magics, so that a `%` inside a kernel's string is safe."""
    lines = text.split("\n")
    while True:
        try:
            return "\n".join(lines), ast.parse("\n".join(lines))
        except _UNPARSABLE as error:
            number = (getattr(error, "lineno", None) or 0) - 1
            if 0 <= number < len(lines) and (magic := _MAGIC_LINE.fullmatch(lines[number])):
                _replace_magic(lines, number, magic)
            elif (dedented := textwrap.dedent("\n".join(lines)).split("\n")) != lines:
                lines = dedented
            else:
                return "\n".join(lines), None


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    for child in table.get_children():
        yield child
        yield from _scopes(child)


def _top_level(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            yield child
            yield from _top_level(child)


def _changed_in_place(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        targets: list[ast.AST] = []
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            targets = [node]
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            if isinstance(call.func, ast.Attribute):
                targets = [call.func, *call.args, *call.keywords]
            elif ast.unparse(call.func) not in ("print", "display", "check"):
                targets = [*call.args, *call.keywords]
        yield from (part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name))


@lru_cache(maxsize=512)
def analyse(cell_text: str) -> Code:
    if cuda_cells.is_cuda(cell_text):
        name = cuda_cells.defined_name(cell_text)
        return Code(cell_text, is_python=False, defines=frozenset([name] if name else ()))
    python, written_file = _without_cell_magic(cell_text)
    if python is None:
        return Code("", is_python=False)
    with warnings.catch_warnings(action="ignore"):
        text, tree = _parse(python)
        try:
            table = symtable.symtable(text, "cell", "exec")
            nodes = list(_top_level(tree)) if tree else []
        except _UNPARSABLE:
            meant = re.findall(r"^\s*def\s+(\w+)|^(\w+)\s*=", text, re.MULTILINE)
            return Code(text, is_valid=False, defines=frozenset(map("".join, meant)))
    outer = table.get_symbols()
    inner = [symbol for scope in _scopes(table) for symbol in scope.get_symbols() if symbol.is_global()]
    is_open_ended = written_file or any(isinstance(node, ast.alias) and node.name == _ANYTHING for node in nodes)
    calls = (node for node in nodes if isinstance(node, ast.Call) and node.args)
    checked = (call.args[0] for call in calls if ast.unparse(call.func) in ("check", "checker.check"))
    defines = frozenset(symbol.get_name() for symbol in outer if symbol.is_assigned() or symbol.is_imported())
    return Code(
        text,
        defines=defines | {_ANYTHING} if is_open_ended else defines,
        imports=frozenset(symbol.get_name() for symbol in outer if symbol.is_imported()),
        reads=frozenset(symbol.get_name() for symbol in [*outer, *inner] if symbol.is_referenced()),
        may_change=frozenset(_changed_in_place(nodes)),
        assigns_inside=frozenset(symbol.get_name() for symbol in inner if symbol.is_assigned()),
        checks=frozenset(str(argument.value) for argument in checked if isinstance(argument, ast.Constant)),
        writes=frozenset(filter(None, [written_file])),
    )


def needed(cells: Sequence[Code], answer: int, end: int, name: str) -> list[int]:
    """The positions of the cells to run for `name`, in order.

    They come from those before `end`. A later cell is taken, and run before the answer, only for a name that no
    earlier one defines: the notebook was then run out of order.
    """
    modules = frozenset().union(*(cell.imports for cell in cells))
    defined_early = frozenset().union(*(cell.defines for cell in cells[:end]))
    chosen, wanted, setters = {answer}, {name, _ANYTHING}, set[str]()
    while True:
        size = len(chosen), len(wanted), len(setters)
        wanted.update(*(cells[position].reads for position in chosen))
        for position, cell in enumerate(cells):
            if position >= end:
                if cell.defines & (wanted - defined_early - {_ANYTHING}):
                    chosen.add(position)
            elif (cell.defines | cell.assigns_inside | (cell.may_change - modules)) & wanted or cell.reads & setters:
                chosen.add(position)
                setters |= cell.defines if cell.assigns_inside & wanted else set()
        if size == (len(chosen), len(wanted), len(setters)):
            early = [position for position in sorted(chosen) if position < end]
            before = [position for position in early if position < answer]
            return [*before, *(position for position in sorted(chosen) if position >= end), *early[len(before) :]]
