"""Checks that the host's accesses stay inside their memory, and marks the bytes that its stores set."""

import re
from dataclasses import replace

from checker.emulator.compiler import analysis
from checker.emulator.compiler.builder import RARELY
from checker.emulator.compiler.ir import POINTER, Function, Instruction, Value
from checker.emulator.compiler.printer import print_value
from checker.emulator.cuda_c.host.writer import Writer
from checker.emulator.cuda_c.support.records import SET, SHADOW_OFFSET
from checker.emulator.runtime.abi import Action

_READ, _WRITE = Action.READ, Action.WRITE
_SUBSCRIPT = re.compile(r"_ZNK?St3__1\w*ix(B\w+)?E[lmxy]")
_VECTOR = re.compile(r"_ZNK?St3__16vectorI")


def is_subscript(symbol: str) -> bool:
    """Whether it is the `operator[]` of one of the C++ library's containers."""
    return bool(_SUBSCRIPT.fullmatch(symbol))


def is_plain_subscript(function: Function) -> bool:
    """Whether it is worth inlining. Left in the library, its check would serve all vectors, and miss each time."""
    slots = {step.result for step in function.instructions if step.opcode == "alloca"}
    is_straight = len(function.blocks) == 1 and not any(step.callee or step.tokens for step in function.instructions)
    return is_subscript(function.name) and is_straight and slots <= analysis.fixed_slots(function)


class Bounds:
    def __init__(self, out: Writer, recorded: set[str]) -> None:
        """`recorded` are the local variables that have a record."""
        self._out, self._function, self._recorded = out, out.function, recorded
        self._containers: dict[str, str] = {}  # the array that each result of a library's `operator[]` should be in
        self._spans, self._span_count = f'@"pf.spans.{out.function.name}"', 0

    def finish(self) -> None:
        if self._span_count:
            self._out.globals.append(
                f"{self._spans} = internal global [{self._span_count} x [3 x i64]] zeroinitializer"
            )

    def access(self, step: Instruction) -> Instruction:
        """A load, a store or an atomic operation, as it is to be run."""
        checked = self.checked(step, step.pointer, step.type.size, _READ if step.opcode == "load" else _WRITE)
        if checked is step.pointer:
            return step
        operands = list(step.operands)
        operands[1 if step.opcode == "store" else 0] = checked
        return replace(step, operands=operands)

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

    def _is_safe(self, pointer: Value, size: int, action: Action) -> bool:
        base, steps = analysis.address_chain(self._function, pointer)
        slot, known = self._function.definitions.get(base.text), self._out.unit.module.globals.get(base.text)
        if slot and slot.opcode == "alloca" and not (self._out.is_users and base.text in self._recorded):
            return not self._out.is_users or analysis.is_inside(self._function, pointer, size, slot.type.size)
        if slot and slot.opcode == "alloca":
            room = slot.type.size
        elif known and base.text not in self._out.unit.symbols and (known.initial or not self._out.is_users):
            if base.text in self._out.unit.exposed and action == _WRITE:
                return False  # Only the check knows whether it has been given a shadow.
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

    def _check_subscripts(self, access: Instruction, pointer: Value) -> None:
        """An index can leave a row, a member or a vector's size, and stay inside the block."""
        out, steps = self._out, analysis.address_chain(self._function, pointer)[1] if self._out.is_users else []
        for step in steps:  # from the access back to its base
            call, (start, *indices) = self._function.inlined.get(step.result), step.operands
            if call and _VECTOR.match(call.detail) and step.type.size:
                field = out.let(f"getelementptr ptr, ptr {print_value(call.operands[0])}, i64 1")
                end = out.let(f"load ptr, ptr {field}")
                with out.slow_path(out.let(f"icmp uge ptr {step.result}, {end}")):
                    last, first = (out.let(f"ptrtoint ptr {side} to i64") for side in (end, print_value(start)))
                    length = out.let(f"sdiv i64 {out.let(f'sub i64 {last}, {first}')}, {step.type.size}")
                    self._report_index(access, pointer, step, length, vector=call.operands[0])
            if len(indices) < 2:
                return  # Pointer arithmetic may come back from an array's end.
            # Arrays of 0 or 1 elements are C's way to declare one of unknown length.
            if step.type.count > 1 and step is not steps[-1] and indices[-1].type.name == "i64":
                with out.slow_path(out.let(f"icmp uge i64 {print_value(indices[-1])}, {step.type.count}")):
                    self._report_index(access, pointer, step, str(step.type.count))

    def _report_index(
        self, access: Instruction, pointer: Value, subscript: Instruction, length: str, vector: Value | None = None
    ) -> None:
        out, start, index = self._out, subscript.operands[0], subscript.operands[-1]
        site = out.site(access.debug, name=out.names.of(vector or start).text or None)
        facts = f"ptr {print_value(pointer)}", f"ptr {print_value(start)}", f"i64 {print_value(index)}", f"i64 {length}"
        out.external("void", "pf_bad_index", *facts, f"i32 {int(vector is not None)}", f"i32 {site}")

    def _mark_set(self, address: str, size: int, shadow_offset: str | int) -> None:
        shadow = self._out.let(f"getelementptr i8, ptr {address}, i64 {shadow_offset}")
        self._out.fill(shadow, SET, size)

    def checked(self, step: Instruction, pointer: Value, size: int, action: Action) -> Value:
        """The pointer to use in its place. For an invalid one, that leads to scratch memory."""
        out, address, marks = self._out, print_value(pointer), action == _WRITE
        base = analysis.address_chain(self._function, pointer)[0]
        if self._is_safe(pointer, size, action):
            if marks and base.text in self._recorded:
                self._mark_set(address, size, SHADOW_OFFSET)
            return pointer
        self._check_subscripts(step, pointer)
        span = f"getelementptr ([3 x i64], ptr {self._spans}, i64 {self._span_count})"
        self._span_count += 1
        origin = self._containers.get(base.text) or print_value(base)
        arguments = f"ptr {span}", f"ptr {address}", f"ptr {origin}", f"i64 {size}", f"i32 {action.value}"
        if not out.is_users:
            return replace(pointer, text=out.external("ptr", "pf_check", *arguments, "i32 0"), offset=0)
        # The site remembers the span that it is working in, so most accesses need no call.
        number, start = out.let(f"ptrtoint ptr {address} to i64"), out.let(f"load i64, ptr {span}")
        offset, length = out.let(f"sub i64 {number}, {start}"), f"getelementptr (i64, ptr {span}, i64 1)"
        is_outside = out.let(f"icmp uge i64 {offset}, {out.let(f'load i64, ptr {length}')}")
        slow, after = out.fresh(), out.fresh()
        fast = [out.fresh(), out.fresh()] if marks else [out.last_label]
        out.emit(f"br i1 {is_outside}, label {slow}, label {fast[0] if marks else after}{RARELY}")
        if marks:
            out.label(fast[0])
            shadow_offset = out.let(f"load i64, ptr getelementptr (i64, ptr {span}, i64 2)")
            out.emit(f"br i1 {out.let(f'icmp ne i64 {shadow_offset}, 0')}, label {fast[1]}, label {after}")
            out.label(fast[1])
            self._mark_set(address, size, shadow_offset)
            out.emit(f"br label {after}")
        with out.apart(slow, after):
            site = out.site(step.debug, name=self._name(pointer))
            checked = out.external("ptr", "pf_check", *arguments, f"i32 {site}")
        ways = ", ".join(f"[{address}, {label}]" for label in fast)
        return replace(pointer, text=out.let(f"phi ptr {ways}, [{checked}, {slow}]"), offset=0)
