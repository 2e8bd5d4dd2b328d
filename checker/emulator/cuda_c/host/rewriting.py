"""Rewrites one host function: a check before each access, the site before each call, and its arrays off the stack."""

import re
from functools import cached_property
from typing import Any

from checker.emulator.compiler.ir import DIVISIONS, Function, Instruction, Type, Value
from checker.emulator.compiler.printer import print_typed
from checker.emulator.cuda_c.host import bounds, launch_loops
from checker.emulator.cuda_c.host.escapes import Escapes
from checker.emulator.cuda_c.host.writer import Unit, Writer

_ACCESSES = ("load", "store", "atomicrmw", "cmpxchg")
_LARGEST_ON_STACK = 4096  # a larger variable gets a record, so that it can be named if the stack overflows
_ALLOCATES = re.compile(r"malloc|calloc|realloc|aligned_alloc|_Zn[wa][my]\w*")
_NAMES_ITS_POINTERS = re.compile(r"cuda[A-Z]|free|realloc|mem|f?read|f?write|qsort|strn")
_READS_A_CLOCK = re.compile(
    r"clock|clock_gettime|gettimeofday|timespec_get|omp_get_wtime|QueryPerformanceCounter|_ZNSt3__16chrono\w+_clock3nowEv"
)


def _filling(kind: Type) -> int:
    """An unset variable holds the same nonsense on every machine: no number, or no address."""
    if kind.name == "array":
        return _filling(kind.members[0])
    return 0xFF if kind.name in ("float", "double") else 0xAA


class FunctionRewriter:
    def __init__(self, unit: Unit, function: Function, escapes: Escapes) -> None:
        self.unit, self.function, self.out = unit, function, Writer(unit, function)
        variables = [step for step in function.instructions if step.result in function.variables]
        self._recorded = {
            slot.result
            for slot in (variables if self.out.is_users else ())
            if slot.opcode == "alloca"
            if slot.operands
            or slot.type.size > _LARGEST_ON_STACK
            or not escapes.stays_inside(function, slot.result, slot.type.size)
        }
        self._bounds = bounds.Bounds(self.out, self._recorded)
        loops = launch_loops.conditions(unit.module, function) if self.out.is_users else []
        self._loop_conditions = {test.result for test in loops}

    def text(self) -> str:
        out = self.out
        for label, block in self.function.blocks.items():
            out.block = label
            out.label(label or "%entry")
            for step in block:
                out.visit(step, self._rewrite)
            out.last_parts[label] = out.last_label
        self._bounds.finish()
        return out.text()

    def _rewrite(self, step: Instruction) -> None:
        out = self.out
        if step.tokens:
            out.keep(step)
        elif step.opcode in _ACCESSES:
            out.keep(self._bounds.access(step))
        elif step.callee:
            self._call(step)
        elif step.opcode == "alloca" and step.result in self._recorded:
            self._record(step)
        elif step.opcode == "alloca" and out.is_users and step.result in self.function.variables:
            out.keep(step)
            self._fill(step)
        elif step.result in self._loop_conditions:
            out.keep(step)
            self._count_loop(step)
        else:
            if step.opcode == "ret":
                self._return(step)
            elif out.is_users and (step.closes_loop or step.opcode in DIVISIONS):
                out.set_site(step.debug)
            out.keep(step)

    def _count_loop(self, test: Instruction) -> None:
        out, (counter, bound) = self.out, test.operands
        left = out.let(f"sub {print_typed(bound)}, {counter.text}")
        if bound.type.size < 8:
            left = out.let(f"sext {bound.type} {left} to i64")
        left = out.let(f"select i1 {test.result}, i64 {left}, i64 0")
        out.external("void", "pf_count_loop", f"i32 {out.site(test.debug)}", f"i64 {left}")

    def _fill(self, slot: Instruction) -> None:
        size, filling = slot.type.size, _filling(slot.type)
        if "arg" in self.unit.debug.fields(self.function.variables[slot.result]) or not size:
            return
        if size <= 8:
            self.out.emit(f"store i{8 * size} {int.from_bytes(bytes([filling]) * size)}, ptr {slot.result}, align 1")
        else:
            arguments = f"ptr {slot.result}", f"i8 {filling}", f"i64 {size}", "i1 false"
            self.out.external("void", "llvm.memset.p0.i64", *arguments)

    @cached_property
    def _mark(self) -> str:
        """The last local variable of the callers'."""
        self.out.entry.append(f"%pf.mark = {self.out.call_text('ptr', 'pf_mark', f'ptr {self.out.thread}')}")
        return "%pf.mark"

    def _record(self, slot: Instruction) -> None:
        """Moves a variable off the stack, to where it has a record and a gap around it."""
        out, node, size = self.out, self.function.variables[slot.result], str(slot.type.size)
        fields = self.unit.debug.fields(node)
        if slot.operands:
            size = out.let(f"mul {print_typed(slot.operands[0])}, {size}")
        site = out.site(
            node, name=fields.get("name"), type=self.unit.type(fields["type"]), is_parameter="arg" in fields
        )
        arguments = f"ptr {out.thread}", f"i64 {size}", f"i64 {slot.align}", f"i32 {site}", f"i32 {_filling(slot.type)}"
        out.emit(f"{slot.result} = {out.call_text('ptr', 'pf_local', *arguments)}")

    def _call(self, call: Instruction) -> None:
        out = self.out
        if self._recorded and call.detail.startswith("llvm.stacksave"):
            out.emit(f"{call.result} = {out.call_text('ptr', 'pf_mark', f'ptr {out.thread}')}")
            return
        if self._recorded and call.detail.startswith("llvm.stackrestore"):
            out.external("void", "pf_leave", f"ptr {out.thread}", print_typed(call.operands[0]))
            return
        used = None if call.detail in self.unit.module.functions else bounds.range_of(call)
        if out.is_users and (used or not call.detail.startswith("llvm.")):
            out.set_site(call.debug, **self._facts(call))
            if _READS_A_CLOCK.fullmatch(call.detail):
                out.external("void", "pf_read_clock")
        if out.is_users and bounds.is_subscript(call.detail):
            self._bounds.subscript(call)
        else:
            out.keep(self._bounds.ranges(call, used) if used else call)

    def _facts(self, call: Instruction) -> dict[str, Any]:
        out, callee, users = self.out, self.out.names.callee(call), self.function.users.get(call.result, [])
        pointers = [operand for operand in call.operands if operand.type.name == "ptr"]
        facts: dict[str, Any] = {"callee": callee or None, "is_discarded": not users}
        if _NAMES_ITS_POINTERS.match(callee) or call.detail.startswith("_Zd"):
            facts["pointers"] = tuple(map(out.pointer, pointers))
        if _ALLOCATES.fullmatch(call.detail):
            homes = (use.pointer for use in users if use.opcode == "store" and use.operands[0].text == call.result)
            if (home := next(map(out.pointer, homes), None)) and home.is_address:
                facts |= {"name": home.text, "type": home.target and home.target.target}
        elif call.detail.startswith("_ZNSt") and pointers:
            facts |= self._container(pointers[0])
        return facts

    def _container(self, pointer: Value) -> dict[str, Any]:
        """Its name goes to what it allocates, and so does the type that a vector holds."""
        expression, debug = self.out.names.of(pointer), self.unit.debug
        fields = debug.plain(self.out.names.target(expression))
        parameters = debug.listed(fields.get("templateParams", ""))
        is_vector = fields.get("name", "").startswith("vector<") and parameters
        held = self.unit.type(debug.fields(parameters[0]).get("type", "")) if is_vector else None
        return {"name": expression.text or None, "type": held}

    def _return(self, step: Instruction) -> None:
        out = self.out
        if self._recorded:
            out.external("void", "pf_leave", f"ptr {out.thread}", f"ptr {self._mark}")
        if not out.is_users:
            if bounds.is_subscript(self.function.name) and self.function.returns.name == "ptr":
                self._bounds.tell_container(step.operands[0])
        elif any(
            other.callee or other.closes_loop or other.opcode in DIVISIONS for other in self.function.instructions
        ):
            # A library that called this function goes on at its own caller's line.
            out.entry.append(f"{(site := out.fresh())} = load i32, ptr {out.thread}")
            out.emit(f"store i32 {site}, ptr {out.thread}")
