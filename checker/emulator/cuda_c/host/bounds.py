"""Checks that the host's accesses, and the ranges that it gives to libraries, stay inside their memory."""

import re
from dataclasses import replace
from typing import NamedTuple

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import POINTER, Function, Instruction, Value
from checker.emulator.compiler.printer import print_value
from checker.emulator.cuda_c.host.writer import Writer
from checker.emulator.cuda_c.support.records import SCRATCH_BYTES
from checker.emulator.runtime.abi import Action

_READ, _WRITE = Action.READ, Action.WRITE
_SUBSCRIPT = re.compile(r"_ZNK?St3__1\w*ix(B\w+)?E[lmxy]")


class _Range(NamedTuple):
    """How a library function uses a run of items, by the positions of its arguments."""

    length: int
    item_size: int | None
    actions: dict[int, Action]


_RANGES = {
    r"(llvm\.)?mem(cpy|move)(\..*)?": _Range(2, None, {0: _WRITE, 1: _READ}),
    r"(llvm\.)?memset(\..*)?|strncpy": _Range(2, None, {0: _WRITE}),
    "memcmp": _Range(2, None, {0: _READ, 1: _READ}),
    "fread": _Range(2, 1, {0: _WRITE}),
    "fwrite": _Range(2, 1, {0: _READ}),
    "qsort": _Range(1, 2, {0: _WRITE}),
    r"read|_ZNSt3__113basic_istreamIc\w+4readEPc[lx]": _Range(2, None, {1: _WRITE}),
    r"write|_ZNSt3__113basic_ostreamIc\w+5writeEPKc[lx]": _Range(2, None, {1: _READ}),
}
_ANY_RANGE = re.compile("|".join(f"(?P<range{number}>{names})" for number, names in enumerate(_RANGES)))


def is_subscript(symbol: str) -> bool:
    """Whether it is the `operator[]` of one of the C++ library's containers."""
    return bool(_SUBSCRIPT.fullmatch(symbol))


def is_plain_subscript(function: Function) -> bool:
    """Whether it is worth inlining. Left in the library, its check would serve all vectors, and miss each time."""
    slots = {step.result for step in function.instructions if step.opcode == "alloca"}
    is_straight = len(function.blocks) == 1 and not any(step.callee or step.tokens for step in function.instructions)
    return is_subscript(function.name) and is_straight and slots <= analysis.fixed_slots(function)


def range_of(call: Instruction) -> _Range | None:
    if not ((found := _ANY_RANGE.fullmatch(call.detail)) and found.lastgroup):
        return None
    used = list(_RANGES.values())[int(found.lastgroup.removeprefix("range"))]
    fits = len(call.operands) > max(used.length, used.item_size or 0) and call.operands[used.length].type.name == "i64"
    return used if fits else None


class Bounds:
    def __init__(self, out: Writer, recorded: set[str]) -> None:
        """`recorded` are the local variables that have a record."""
        self._out, self._function, self._recorded = out, out.function, recorded
        self._containers: dict[str, str] = {}  # the array that each result of a library's `operator[]` should be in
        self._spans, self._span_count = f'@"pf.spans.{out.function.name}"', 0

    def finish(self) -> None:
        if self._span_count:
            self._out.globals.append(
                f"{self._spans} = internal global [{self._span_count} x [2 x i64]] zeroinitializer"
            )

    def access(self, step: Instruction) -> Instruction:
        """A load, a store or an atomic operation, as it is to be run."""
        checked = self._checked(step, step.pointer, step.type.size, _READ if step.opcode == "load" else _WRITE)
        if checked is step.pointer:
            return step
        operands = list(step.operands)
        operands[1 if step.opcode == "store" else 0] = checked
        return replace(step, operands=operands)

    def ranges(self, call: Instruction, used: _Range) -> Instruction:
        """The call, with arguments that keep it in bounds."""
        out, operands = self._out, list(call.operands)
        for position, action in used.actions.items():
            pointer, length = operands[position], operands[used.length]
            # As the assignment of a struct is.
            if call.detail.startswith("llvm.") and length.integer and 0 < length.integer <= SCRATCH_BYTES:
                operands[position] = self._checked(call, pointer, length.integer, action)
                continue
            size = "1" if used.item_size is None else print_value(operands[used.item_size])
            arguments = f"ptr {print_value(pointer)}", f"i64 {print_value(length)}", f"i64 {size}"
            operands[used.length] = Value(
                length.type, out.external("i64", "pf_check_range", *arguments, f"i32 {action.value}")
            )
        return replace(call, operands=operands)

    def subscript(self, call: Instruction) -> None:
        """Emits a call of a library's `operator[]`, and learns from it which array the element was meant to be in."""
        out = self._out
        out.emit(f"store ptr null, ptr {(field := self._container_field())}")
        out.keep(call)
        self._containers[call.result] = out.let(f"load ptr, ptr {field}") if call.opcode == "call" else "null"

    def tell_container(self, element: Value) -> None:
        """The other half of `subscript`, inside the `operator[]`."""
        base = analysis.address_chain(self._function, element)[0]
        self._out.emit(f"store ptr {print_value(base)}, ptr {self._container_field()}")

    def _container_field(self) -> str:
        return self._out.let(f"getelementptr i8, ptr {self._out.thread}, i64 8")

    def _is_safe(self, pointer: Value, size: int) -> bool:
        base, steps = analysis.address_chain(self._function, pointer)
        slot, known = self._function.definitions.get(base.text), self._out.unit.module.globals.get(base.text)
        if slot and slot.opcode == "alloca" and not (self._out.is_users and base.text in self._recorded):
            return not self._out.is_users or analysis.is_inside(self._function, pointer, size, slot.type.size)
        if slot and slot.opcode == "alloca":
            room = slot.type.size
        elif known and base.text not in self._out.unit.symbols and (known.initial or not self._out.is_users):
            room = known.type.size
        else:
            return False
        # The device may be using an array, as it can be registered.
        is_element = pointer.offset or any(step.type.name != "struct" for step in steps)
        return not is_element and analysis.is_inside(self._function, pointer, size, room)

    def _name(self, pointer: Value) -> str | None:
        """Of the pointer that an address was computed from."""
        base, steps = analysis.address_chain(self._function, pointer)
        named = next((step.result for step in steps if step.result in self._function.inlined), base.text)
        return self._out.names.of(Value(POINTER, named)).text or None

    def _checked(self, step: Instruction, pointer: Value, size: int, action: Action) -> Value:
        """The pointer to use in its place. For an invalid one, that leads to scratch memory."""
        if self._is_safe(pointer, size):
            return pointer
        out, address = self._out, print_value(pointer)
        base = analysis.address_chain(self._function, pointer)[0]
        span = f"getelementptr ([2 x i64], ptr {self._spans}, i64 {self._span_count})"
        self._span_count += 1
        origin = self._containers.get(base.text) or print_value(base)
        arguments = f"ptr {span}", f"ptr {address}", f"ptr {origin}", f"i64 {size}", f"i32 {action.value}"
        if not out.is_users:
            return replace(pointer, text=out.external("ptr", "pf_check", *arguments, "i32 0"), offset=0)
        # The site remembers the span that it is working in, so most accesses need no call.
        number, start = out.let(f"ptrtoint ptr {address} to i64"), out.let(f"load i64, ptr {span}")
        offset, length = out.let(f"sub i64 {number}, {start}"), f"getelementptr (i64, ptr {span}, i64 1)"
        fast = out.last_label
        with out.slow_path(out.let(f"icmp uge i64 {offset}, {out.let(f'load i64, ptr {length}')}")) as slow:
            site = out.site(step.debug, name=self._name(pointer))
            checked = out.external("ptr", "pf_check", *arguments, f"i32 {site}")
        return replace(pointer, text=out.let(f"phi ptr [{address}, {fast}], [{checked}, {slow}]"), offset=0)
