"""Builds the text of one rewritten host function: its sites, its thread's record, and its slow paths."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from checker.emulator.compiler.builder import RARELY, Builder
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.ir import Function, Instruction, Module, Value
from checker.emulator.compiler.naming import Names
from checker.emulator.compiler.printer import print_header, print_instruction
from checker.emulator.compiler.program import SourceLine
from checker.emulator.cuda_c.host.sites import Pointer, Site
from checker.emulator.datatypes import DataType

FIRST_SITE = "@pf.first_site"  # what the loader adds to the object's own site numbers
MOST_INLINE_BYTES = 32
CONSTRUCTS = re.compile(r"_ZN.*C[12][EI]")


def repeated(byte: int, count: int) -> int:
    return int.from_bytes(bytes([byte]) * count, signed=True)


def words_of(size: int) -> Iterator[tuple[int, int]]:
    """The start and width of each of the fewest words that make up so many bytes."""
    start = 0
    while start < size:
        yield start, (width := min(8, 1 << (size - start).bit_length() - 1))
        start += width


@dataclass
class Unit:
    """What the functions of one object share while they are rewritten."""

    module: Module
    debug: DebugInfo
    symbols: set[str]  # the host's stand-ins for the device's variables
    sites: list[Site] = field(default_factory=lambda: [Site(SourceLine("", 0))])
    declarations: dict[str, str] = field(default_factory=dict)

    @cached_property
    def exposed(self) -> set[str]:
        """The global variables that can change, other than by a store that names them."""
        names = {name for name, known in self.module.globals.items() if not known.initial}
        for function in self.module.functions.values():
            for step in function.instructions:
                is_access = step.opcode in ("load", "store") and not step.tokens
                names.update(value.text for value in step.operands if not (is_access and value is step.pointer))
        return {name for name, known in self.module.globals.items() if name in names and "global" in known.linkage}

    @cached_property
    def constructed(self) -> set[str]:
        """The program's classes that have a constructor here, as a mangled name holds each."""
        users = (function for function in self.module.functions.values() if self.is_users(function))
        names = (self.debug.fields(one.debug).get("name", "") for one in users if CONSTRUCTS.match(one.name))
        return {f"{len(name)}{name}" for name in names if name}

    def type(self, node: str) -> DataType | None:
        if (fields := self.debug.plain(node)).get("name", "").startswith("array<"):
            # Its user counts a std::array's elements, as with the plain array that is its only member.
            node = self.debug.member(node, "__elems_").get("baseType", node)
        kind = self.debug.type(node) if fields else None
        return kind if kind and kind.size and kind.name != "void" else None

    def is_users(self, function: Function) -> bool:
        # A kernel's stub has the kernel's line, but stands for its launch.
        return bool(self.debug.users_line(function.debug)) and "__device_stub__" not in function.name


class Writer(Builder):
    def __init__(self, unit: Unit, function: Function) -> None:
        super().__init__(function, unit.declarations)
        self.unit, self.is_users = unit, unit.is_users(function)
        self.names = Names(unit.module, unit.debug, function, shows_indices=True)
        self.globals: list[str] = []  # that only this function uses
        self.last_parts: dict[str, str] = {}  # of the blocks that checks have split, for a phi to name
        self.continuation = ""  # where the block is still to branch to
        self._phis: dict[int, Instruction] = {}
        self._slow_paths: list[str] = []  # put last, so that the fast path runs straight on

    @cached_property
    def thread(self) -> str:
        """The running thread's record. Asking for it also checks the depth of the stack."""
        self.entry.append(f"%pf.thread = {self.call_text('ptr', 'pf_enter')}")
        return "%pf.thread"

    def keep(self, step: Instruction) -> None:
        if step.opcode == "phi":
            self._phis[len(self.body)] = step
        self.emit(print_instruction(step))

    def keep_and_continue(self, call: Instruction) -> None:
        """So that more can be emitted after it, though an `invoke` ends its block."""
        if call.opcode != "invoke":
            self.keep(call)
            return
        self.keep(replace(call, labels=[returned := self.fresh(), call.labels[1]]))
        self.label(returned)
        self.continuation = call.labels[0]

    def fill(self, address: str, byte: int, size: int) -> None:
        if size > MOST_INLINE_BYTES:
            arguments = f"ptr {address}", f"i8 {repeated(byte, 1)}", f"i64 {size}", "i1 false"
            self.external("void", "llvm.memset.p0.i64", *arguments)
            return
        for start, width in words_of(size):
            place = self.let(f"getelementptr i8, ptr {address}, i64 {start}") if start else address
            self.emit(f"store i{8 * width} {repeated(byte, width)}, ptr {place}, align 1")

    def site(self, debug: str, **facts: Any) -> str:
        """The number that a new site has at run time. A library's code has none: it is at its caller's site."""
        if not (line := self.is_users and self.unit.debug.users_line(debug)):
            return "0"
        self.unit.sites.append(Site(line, **facts))
        return self.let(f"add i32 {self.let(f'load i32, ptr {FIRST_SITE}')}, {len(self.unit.sites) - 1}")

    def set_site(self, debug: str, **facts: Any) -> None:
        """Says where the thread is, for whatever it calls next."""
        if (site := self.site(debug, **facts)) != "0":
            self.emit(f"store i32 {site}, ptr {self.thread}")

    def count_loop_turns(self, turns: int) -> None:
        field = self.let(f"getelementptr i32, ptr {self.thread}, i64 1")
        before = self.let(f"load i32, ptr {field}")
        self.emit(f"store i32 {self.let(f'add i32 {before}, {turns}')}, ptr {field}")

    def pointer(self, value: Value) -> Pointer:
        expression = self.names.of(value)
        target = self.unit.type(self.names.target(expression))
        # An array is written without `&`.
        is_address = expression.is_address and not self.unit.debug.is_array(expression.type)
        return Pointer(expression.text or None, is_address, target and (target.element or target))

    @contextmanager
    def slow_path(self, conditions: str | Iterable[str]) -> Iterator[str]:
        """What is emitted inside runs only if one of the conditions holds. Gives its label.

        A comparison that is emitted just before its branch becomes one with it, so several come from a generator.
        """
        slow, after = self.fresh(), self.fresh()
        if isinstance(conditions, str):
            self.emit(f"br i1 {conditions}, label {slow}, label {after}{RARELY}")
        else:
            for condition in conditions:
                self.emit(f"br i1 {condition}, label {slow}, label {(following := self.fresh())}{RARELY}")
                self.label(following)
            self.emit(f"br label {after}")
        with self.apart(slow, after):
            yield slow

    @contextmanager
    def apart(self, label: str, after: str) -> Iterator[None]:
        """What is emitted inside is a block at the function's end. Both it and the code here go on at `after`."""
        body, self.body = self.body, self._slow_paths
        self.label(label)
        yield
        self.emit(f"br label {after}")
        self.body = body
        self.label(after)

    def text(self) -> str:
        for position, phi in self._phis.items():
            self.body[position] = print_instruction(replace(phi, labels=[self.last_parts[way] for way in phi.labels]))
        first_label, *rest = self.body
        header = f"{print_header(self.function)} {{"
        return "\n".join([*self.globals, header, first_label, *self.entry, *rest, *self._slow_paths, "}"])
