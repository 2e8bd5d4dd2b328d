"""Builds the text of one rewritten device function: its values, calls into the runtime, and coroutine plumbing."""

from dataclasses import dataclass, field
from typing import Any

from checker.emulator.compiler.builder import Builder
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.ir import Function, Module, Type, Value
from checker.emulator.compiler.program import Site, Variable
from checker.emulator.runtime.abi import MAX_SITES, Action
from checker.errors import Unsupported

# The time that LLVM takes over a coroutine grows with the square of its suspensions.
_MOST_SUSPENSIONS = 1000


@dataclass
class Unit:
    """What the functions of one module share while they are rewritten."""

    module: Module
    debug: DebugInfo
    variables: dict[str, Variable]
    coroutines: set[str]
    sites: list[Site] = field(default_factory=list)
    declarations: dict[str, str] = field(default_factory=dict)

    def host_name(self, function: str) -> str:
        # Numbered, so that a kernel called `main` or `sin` clashes with nothing.
        return f"function{list(self.module.functions).index(function)}"


def block_label(label: str, part: str = "") -> str:
    """Checks split a block, so its branch gets a `part` of its own for a phi to name: ".exit"."""
    name = label[1:].strip('"')
    return f'%"block.{name}{part}"'


class Writer(Builder):
    def __init__(self, unit: Unit, function: Function) -> None:
        super().__init__(function, unit.declarations)
        self.unit, self.debug = unit, function.debug
        self.is_coroutine = function.name in unit.coroutines
        self.suspensions = 0
        # Variables that are in use around a suspension that seldom comes, each by its address, with its type.
        self.in_registers: dict[str, Type | str] = {}
        self._saved: dict[str, str] = {}
        self._line_sites: dict[object, int] = {}
        self._addresses: dict[tuple[str, int], str] = {}

    def site(self, action: Action, **details: Any) -> int:
        if len(self.unit.sites) == MAX_SITES:
            raise Unsupported(f"a module with more than {MAX_SITES:,} checked operations")
        self.unit.sites.append(Site(action, self.unit.debug.line(self.debug), **details))
        return len(self.unit.sites) - 1

    def line_site(self, action: Action, **details: Any) -> int:
        """One that all such operations of a line share, so that a long formula does not use up the sites."""
        key = self.unit.debug.line(self.debug), action, *details.items()
        if key not in self._line_sites:
            self._line_sites[key] = self.site(action, **details)
        return self._line_sites[key]

    def value(self, value: Value) -> str:
        if value.parts:
            inner = ", ".join(map(self.typed, value.parts))
            return f"[{inner}]" if value.type.name == "array" else f"{{{inner}}}"
        if value.text.startswith("@"):
            return self._address(value)
        # Numbered registers must count up without gaps, which they no longer would.
        return "%r." + value.text[1:] if value.text[1:2].isdigit() and value.text[0] == "%" else value.text

    def typed(self, value: Value) -> str:
        return f"{value.type.lowered} {self.value(value)}"

    def _address(self, value: Value) -> str:
        if value.text not in self.unit.variables:
            return "0"
        key = value.text, value.offset
        if key not in self._addresses:
            table, cell, start, self._addresses[key] = (self.fresh() for _ in range(4))
            self.entry += [
                f"{table} = load ptr, ptr @pf_variables",
                f"{cell} = getelementptr i64, ptr {table}, i64 {list(self.unit.variables).index(value.text)}",
                f"{start} = load i64, ptr {cell}",
                f"{self._addresses[key]} = add i64 {start}, {value.offset}",
            ]
        return self._addresses[key]

    def runtime(self, name: str, *arguments: str | int, returns: str = "void") -> str:
        """Calls the runtime. Arguments are 64-bit integers unless they start with `ptr`."""
        typed = (text if text.startswith("ptr ") else f"i64 {text}" for text in map(str, arguments))
        return self.external(returns, f"pf_{name}", *typed)

    def widen(self, value: Value, signed: bool = False) -> str:
        """Any scalar's bits as an i64."""
        text, bits = self.value(value), value.type.bits
        if value.type.name in ("float", "double"):
            text = self.let(f"bitcast {value.type} {text} to i{bits}")
        return text if bits == 64 else self.let(f"{'sext' if signed else 'zext'} i{bits} {text} to i64")

    def narrow(self, bits: str, kind: Type) -> str:
        if kind.bits < 64:
            bits = self.let(f"trunc i64 {bits} to i{kind.bits}")
        return self.let(f"bitcast i{kind.bits} {bits} to {kind}") if kind.name in ("float", "double") else bits

    def give_up_if(self, condition: str) -> None:
        after = self.fresh()
        self.emit(f"br i1 {condition}, label %pf.return, label {after}")
        self.label(after)

    def suspend(self) -> None:
        self.suspensions += 1
        if self.suspensions > _MOST_SUSPENSIONS:
            raise Unsupported(f"a function with more than {_MOST_SUSPENSIONS:,} barriers, warp calls and atomics")
        # LLVM would keep these in the frame all along, and so store and load them whether or not the thread stops.
        for variable, kind in self.in_registers.items():
            if variable not in self._saved:
                self._saved[variable] = self.temporary(kind)
            self.emit(f"store volatile {kind} {self.let(f'load {kind}, ptr {variable}')}, ptr {self._saved[variable]}")
        state, resumed = self.external("i8", "llvm.coro.suspend", "token none", "i1 false"), self.fresh()
        self.emit(f"switch i8 {state}, label %pf.suspended [i8 0, label {resumed}]")
        self.label(resumed)
        for variable, kind in self.in_registers.items():
            self.emit(f"store {kind} {self.let(f'load volatile {kind}, ptr {self._saved[variable]}')}, ptr {variable}")

    def let_others_run(self, site: int) -> None:
        self.runtime("yield", site)
        self.suspend()
