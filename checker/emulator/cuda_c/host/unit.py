"""Rewrites the host IR of one source file."""

import re

from checker.emulator.cuda_c.host import noting
from checker.emulator.cuda_c.host.borrowing import Borrowing
from checker.emulator.cuda_c.host.naming import Types
from checker.emulator.cuda_c.host.rewriting import DECLARATIONS, FunctionRewriter
from checker.emulator.cuda_c.host.sites import Entry, Site
from checker.emulator.cuda_c.host.text import NAME, Module, leading_type, size_of, value_of, without_metadata
from checker.emulator.cuda_c.support.records import GAP_BYTES

# The support code has its own of each, as `pf_NAME`.
_REPLACED = "malloc calloc realloc free aligned_alloc posix_memalign getline getdelim fclose".split()
_REPLACED_IN_LIBRARIES_TOO = "main exit _exit _Exit quick_exit atexit __cxa_atexit".split()
_DEFINITION = re.compile(
    rf"(@{NAME}) = ((?:(?!external|thread_local)\w+ )*(?:global|constant)) (.*?)"
    r"((?:, (?:section|comdat)[^,]*)*, align \d+)"
)
_REGISTRATION = re.compile(r"@__cuda(_|Register|Unregister)")


def _renaming(names: list[str]) -> re.Pattern[str]:
    return re.compile(rf'"[^"]*"|@({"|".join(names)})(?![-\w.$])')


def _renamed(text: str, names: re.Pattern[str]) -> str:
    return names.sub(lambda found: f"@pf_{found[1]}" if found[1] else found[0], text)


class Unit:
    def __init__(self, text: str, number: int, sites: list[Site], is_traced: bool = False) -> None:
        """Adds to `sites`, which all of a program's files share."""
        self._module, self._number, self._sites = Module(text), number, sites
        self._is_traced = is_traced
        self._others = [without_metadata(line) for line in self._module.others]
        globals_ = {line.partition(" ")[0]: node for line, node in self._others if node}
        self._types = Types(self._module, globals_)
        self.entries: list[Entry] = []
        self._rows: list[str] = []
        self._symbols = self._registered("@__cudaRegisterVar")

    def _add(self, entry: Entry, address: str, size: str = "0") -> None:
        self.entries.append(entry)
        self._rows.append(f"{{ ptr, i64 }} {{ ptr {address}, i64 {size} }}")

    def _registered(self, how: str) -> dict[str, str]:
        """The device's name for each kernel's stub, or for each variable's stand-in."""
        function = self._module.functions.get("@__cuda_register_globals")
        names = dict(
            re.findall(r'^(@[\w.]+) = .* c"(.*)\\00"', "\n".join(line for line, _ in self._others), re.MULTILINE)
        )
        calls = [call for call in function.statements if call.callee == how] if function else []
        return {value_of(call.operands[1]): names[value_of(call.operands[2])] for call in calls}

    def text(self) -> str:
        for stub, symbol in self._registered("@__cudaRegisterFunction").items():
            self._add(Entry("kernel", symbol), stub)
        own = [name for name in _REPLACED if f"@{name}" not in self._module.functions]
        everywhere, students = _renaming(_REPLACED_IN_LIBRARIES_TOO), _renaming(own + _REPLACED_IN_LIBRARIES_TOO)
        parts: list[str] = []
        for line, node in self._others:
            if line.startswith("@llvm.global_ctors"):
                for constructor in re.findall(rf"ptr (@{NAME})", line):
                    self._add(Entry("constructor"), constructor) if not _REGISTRATION.match(constructor) else None
            elif line.startswith("declare"):
                parts += dict.fromkeys([_renamed(line, everywhere), _renamed(line, students)])
            elif not (_REGISTRATION.match(line) or "fatbin" in line[-50:] or line.startswith("@llvm.global.annot")):
                parts.append(_renamed(self._padded(line, node), students))
        borrowing = Borrowing(self._module)
        for function in self._module.functions.values():
            if not _REGISTRATION.match(function.name):
                kind = noting.TracingRewriter if self._is_traced else FunctionRewriter
                rewriter = kind(self._types, borrowing, function, self._sites, set(self._symbols))
                parts.append(_renamed(rewriter.text(), students if rewriter.is_students else everywhere))
        rows = f"[{len(self._rows)} x {{ ptr, i64 }}] [{', '.join(self._rows)}]"
        exported = "dllexport " * (
            "windows" in next(line for line, _ in self._others if line.startswith("target triple"))
        )
        parts.append(f"@pf_addresses_{self._number} = {exported}constant {rows}")
        if self._is_traced:
            is_declared = any(part.startswith("declare") and "@pf_api(" in part for part in parts)
            parts += [noting.DEFINITIONS, "declare i32 @pf_api(ptr, ptr)" * (not is_declared)]
        return "\n".join([*parts, DECLARATIONS])

    def _padded(self, line: str, node: str) -> str:
        """Lists a variable of the student's, and leaves a gap after it so that its end is no other's start."""
        definition, variable = _DEFINITION.fullmatch(line), self._module.debug.variable(node)
        where = self._module.students_line(self._types.fields(node).get("var", ""))
        if not definition or not (where or definition[1] in self._symbols):
            return line
        name, linkage, value, placing = definition.groups()
        kind = leading_type(value)
        if where:
            self._sites.append(Site(where, variable.get("name"), self._types.described(variable["type"])))
        role = "symbol" if name in self._symbols else "static" if "name" in variable else "literal"
        self._add(Entry(role, self._symbols.get(name, ""), len(self._sites) - 1 if where else 0), name, size_of(kind))  # type: ignore[arg-type]
        gap = f"[{GAP_BYTES} x i8]"
        placing = re.sub(r", section [^,]*", "", placing)
        return f"{name} = {linkage} <{{ {kind}, {gap} }}> <{{ {value}, {gap} zeroinitializer }}>{placing}"
