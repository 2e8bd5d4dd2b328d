"""Lets cells run without packages that the student had and the grader lacks, such as `tqdm` or `google.colab`.

Their imports are left out, and so is each top-level statement that needs one. Lines keep their numbers.
"""

import ast
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.machinery import PathFinder
from importlib.util import find_spec

from checker.source.cell_analysis import Code, analyse

Import = ast.Import | ast.ImportFrom
_ALWAYS_THERE = {*sys.stdlib_module_names, "checker", "pycuda"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Runnable:
    texts: list[str]
    lacking: str  # a package that what remains depends on, so that a failure may be ours; or ""


def without_missing(cells: Sequence[Code], wanted: str, companions: Mapping[str, Callable[[], bytes]]) -> Runnable:
    """`cells` are in the order in which they run, to define the name `wanted`."""
    written = {file: bytes for cell in cells for file in cell.writes}
    finder = _Finder({**companions, **written})
    lost = {"get_ipython": "IPython"}  # each name that will not be bound, with the package that it comes from
    texts, reads = [], {wanted}
    for cell in cells:
        texts.append(_rewrite(cell.text, finder, lost) if cell.is_valid and cell.is_python else cell.text)
        reads |= analyse(texts[-1]).reads
    return Runnable(texts, next((package for name, package in lost.items() if name in reads or name == "*"), ""))


class _Finder:
    def __init__(self, files: Mapping[str, Callable[[], bytes]]) -> None:
        self._files, self._known = files, dict[str, str]()

    def lacking(self, module: str) -> str:
        """The package for want of which `module` cannot be imported, or ""."""
        if module not in self._known:
            self._known[module] = ""  # The student's modules may import each other.
            self._known[module] = self._look_for(module)
        return self._known[module]

    def _look_for(self, module: str) -> str:
        top, *inner = module.split(".")
        if not top or top in _ALWAYS_THERE or any(file.startswith(f"{top}/") for file in self._files):
            return ""
        if read := self._files.get(f"{top}.py"):
            code = analyse(read().decode("utf-8-sig", errors="replace"))
            imports = _imports(ast.parse(code.text), in_functions=False) if code.is_valid else ()
            needs = (self.lacking(_source(node, alias)) for node in imports for alias in node.names)
            return next(filter(None, needs), "")
        spec = find_spec(top)
        # A namespace such as `google` is there as soon as any one of its packages is.
        while spec and inner and not spec.origin:
            spec = PathFinder.find_spec(inner.pop(0), list(spec.submodule_search_locations or ()))
        return "" if spec else module


def _imports(node: ast.AST, in_functions: bool = True) -> Iterator[Import]:
    """Not those under a `try`, whose author has provided for their failing."""
    if isinstance(node, Import):
        yield node
    elif not isinstance(node, ast.Try) and (in_functions or not isinstance(node, _DEFINITIONS)):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _imports(child, in_functions)


def _source(node: Import, alias: ast.alias) -> str:
    return alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")


def _rewrite(text: str, finder: _Finder, lost: dict[str, str]) -> str:
    """Adds to `lost` what the cell will now fail to bind, and takes out what it binds after all."""
    changes: list[tuple[ast.stmt, str]] = []
    for statement in ast.parse(text).body:
        code = analyse(ast.unparse(statement))
        needs = [lost[name] for name in sorted(code.reads) if name in lost]
        if needs and not isinstance(statement, (*_DEFINITIONS, ast.Try)):
            changes.append((statement, ""))
            lost |= dict.fromkeys(code.defines, needs[0])
            continue
        for name in code.defines - {"*"}:
            lost.pop(name, None)
        for node in _imports(statement):
            missing = {alias: package for alias in node.names if (package := finder.lacking(_source(node, alias)))}
            if missing:
                lost |= {alias.asname or alias.name.partition(".")[0]: missing[alias] for alias in missing}
                kept = [alias for alias in node.names if alias not in missing]
                changes.append((node, ast.unparse(ast.Import(kept)) if kept else ""))
    lines = text.encode().split(b"\n")  # The tree counts columns in bytes.
    for statement, replacement in reversed(changes):
        first, last = statement.lineno - 1, (statement.end_lineno or statement.lineno) - 1
        before, after = lines[first][: statement.col_offset], lines[last][statement.end_col_offset :]
        # Empty brackets do nothing, and can span as many lines as the statement did.
        filler = (f"{replacement}; (" if replacement else "(") + "\n" * (last - first) + ")"
        lines[first : last + 1] = (before + filler.encode() + after).split(b"\n")
    return b"\n".join(lines).decode()
