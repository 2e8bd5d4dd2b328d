"""Rewrites one host function: a check before each access, the site before each call, and its arrays off the stack."""

import re
from functools import cached_property
from typing import Any

from checker.emulator.compiler import analysis
from checker.emulator.compiler.clang import INCLUDE
from checker.emulator.compiler.ir import BINARY, Function, Instruction, Value
from checker.emulator.compiler.mangling import source_name
from checker.emulator.compiler.printer import print_typed
from checker.emulator.cuda_c.host import arithmetic, bounds, clocks, launch_loops, library
from checker.emulator.cuda_c.host.escapes import Escapes
from checker.emulator.cuda_c.host.initialization import LARGEST, Initialization
from checker.emulator.cuda_c.host.unset import UnsetValues, is_result_slot
from checker.emulator.cuda_c.host.writer import CONSTRUCTS, Unit, Writer
from checker.emulator.cuda_c.support.records import SCRATCH_BYTES, SHADOW_OFFSET
from checker.emulator.runtime.abi import POISON

_OUR_LIBRARIES = str(INCLUDE / "libraries")
_ACCESSES = ("load", "store", "atomicrmw", "cmpxchg")
_ALLOCATES = re.compile(r"malloc|calloc|realloc|aligned_alloc|_Zn[wa][my]\w*")
_NAMES_ITS_POINTERS = re.compile(r"cuda[A-Z]|free|realloc")
# A sleep often stands in for the host's work.
_SLEEPS, _TURNS_IN_A_SLEEP = re.compile(r"(u|nano)?sleep|Sleep|_ZNSt3__111this_thread9sleep_for.*"), 1000


class FunctionRewriter:
    def __init__(self, unit: Unit, function: Function, escapes: Escapes, initialization: Initialization) -> None:
        self.unit, self.function, self.out = unit, function, Writer(unit, function)
        self._recorded: set[str] = set()  # the variables that are moved off the stack
        self._filled: set[str] = set()  # those that stay, and whose first contents could be seen
        private = analysis.private_slots(function)
        for slot in function.instructions if self.out.is_users else ():
            if slot.opcode != "alloca":
                continue
            if slot.result not in function.variables:
                if slot.type.name == "struct" and self._is_unset_temporary(slot, escapes, initialization):
                    self._recorded.add(slot.result)
            elif slot.result in private:
                if initialization.may_be_unset(function, slot):
                    self._filled.add(slot.result)
            elif (
                slot.operands
                or slot.type.size > LARGEST
                or not escapes.stays_inside(function, slot.result, slot.type.size)
                or initialization.may_be_unset(function, slot)
            ):
                self._recorded.add(slot.result)
            elif "arg" not in unit.debug.fields(function.variables[slot.result]):
                self._filled.add(slot.result)
        self._bounds = bounds.Bounds(self.out, self._recorded)
        loops = launch_loops.conditions(unit.module, function) if self.out.is_users else []
        self._loop_conditions = {test.result for test in loops}
        self._unset = UnsetValues(self.out, self._recorded, self._filled & private)
        self._library = library.LibraryCalls(self.out, self._bounds, self._unset)

    def _is_unset_temporary(self, slot: Instruction, escapes: Escapes, initialization: Initialization) -> bool:
        """Whether one of the program's functions or constructors makes it, and may leave a part of it out."""
        function, unit = self.function, self.unit
        makers = (
            unit.module.functions.get(use.detail)
            for use in function.users.get(slot.result, ())
            if use.callee and (is_result_slot(use.operands[0]) or CONSTRUCTS.match(use.detail))
        )
        if slot.type.size > LARGEST or not any(maker and unit.is_users(maker) for maker in makers):
            return False
        is_proved = escapes.stays_inside(function, slot.result, slot.type.size)
        return (
            initialization.may_be_unset(function, slot) if is_proved else not initialization.is_filled(function, slot)
        )

    def text(self) -> str:
        out = self.out
        for label, block in self.function.blocks.items():
            out.block = label
            out.label(label or "%entry")
            for step in block:
                out.visit(step, self._rewrite)
            if out.continuation:
                out.emit(f"br label {out.continuation}")
            out.last_parts[label], out.continuation = out.last_label, ""
        self._bounds.finish()
        return out.text()

    def _rewrite(self, step: Instruction) -> None:
        out = self.out
        for slot in step.declares if step.opcode != "phi" else ():
            self._declare_again(self.function.definitions.get(slot))
        if "@llvm.experimental.noalias.scope.decl" in step.tokens:
            return  # A hint from inlining a function that returns a struct. It names metadata, which we leave out.
        if step.tokens:
            out.keep(step)
        elif step.opcode in _ACCESSES:
            out.keep(checked := self._bounds.access(step))
            if step.opcode == "load":
                self._unset.after_load(step, checked.pointer)
            elif step.opcode == "store":
                self._unset.after_store(step, checked.pointer)
        elif step.callee:
            self._call(step)
        elif step.opcode == "alloca" and step.result in self._recorded:
            self._record(step)
        elif step.opcode == "alloca":
            out.keep(step)
            self._unset.declare(step)
            if step.result in self._filled:
                out.fill(step.result, POISON, step.type.size)
        elif step.opcode in BINARY:
            arithmetic.rewrite(out, step)
        elif step.opcode in ("fptosi", "fptoui") and out.is_users:
            arithmetic.check_conversion(out, step)
            out.keep(step)
        elif step.result in self._loop_conditions:
            out.keep(step)
            self._count_loop(step)
        else:
            if step.opcode == "ret":
                self._return(step)
            elif out.is_users and step.closes_loop:
                out.set_site(step.debug)
                out.count_loop_turns(1)
            out.keep(step)

    def _declare_again(self, slot: Instruction | None) -> None:
        """A variable that is declared in a loop is unset at each turn."""
        if not slot or slot.operands or "arg" in self.unit.debug.fields(self.function.variables.get(slot.result, "")):
            return
        self._unset.declare(slot)
        if slot.result not in self._recorded or self.out.block not in analysis.repeated_blocks(self.function):
            return
        if slot.type.size > SCRATCH_BYTES:
            self.out.external("void", "pf_declare_again", f"ptr {slot.result}", f"i64 {slot.type.size}")
        else:
            self.out.fill(slot.result, POISON, slot.type.size)
            self.out.fill(self.out.let(f"getelementptr i8, ptr {slot.result}, i64 {SHADOW_OFFSET}"), 0, slot.type.size)

    def _count_loop(self, test: Instruction) -> None:
        out, (counter, bound) = self.out, test.operands
        left = out.let(f"sub {print_typed(bound)}, {counter.text}")
        if bound.type.size < 8:
            left = out.let(f"sext {bound.type} {left} to i64")
        left = out.let(f"select i1 {test.result}, i64 {left}, i64 0")
        out.external("void", "pf_count_loop", f"i32 {out.site(test.debug)}", f"i64 {left}")

    @cached_property
    def _mark(self) -> str:
        """The last local variable of the callers'."""
        self.out.entry.append(f"%pf.mark = {self.out.call_text('ptr', 'pf_mark', f'ptr {self.out.thread}')}")
        return "%pf.mark"

    def _record(self, slot: Instruction) -> None:
        """Moves a variable off the stack, to where it has a record and a gap around it."""
        out, size = self.out, str(slot.type.size)
        if slot.operands:
            size = out.let(f"mul {print_typed(slot.operands[0])}, {size}")
        if node := self.function.variables.get(slot.result):
            fields = self.unit.debug.fields(node)
            facts = {
                "name": fields.get("name"),
                "type": self.unit.type(fields["type"]),
                "is_parameter": "arg" in fields,
            }
            site = out.site(node, **facts)
        else:
            site = out.site(next((use.debug for use in self.function.users[slot.result] if use.debug), ""))
        arguments = f"ptr {out.thread}", f"i64 {size}", f"i64 {slot.align}", f"i32 {site}"
        out.emit(f"{slot.result} = {out.call_text('ptr', 'pf_local', *arguments)}")

    def _call(self, call: Instruction) -> None:
        out = self.out
        if self._recorded and call.detail.startswith("llvm.stacksave"):
            out.emit(f"{call.result} = {out.call_text('ptr', 'pf_mark', f'ptr {out.thread}')}")
            return
        if self._recorded and call.detail.startswith("llvm.stackrestore"):
            out.external("void", "pf_leave", f"ptr {out.thread}", print_typed(call.operands[0]))
            return
        is_defined = call.detail in self.unit.module.functions
        model = None if is_defined and not call.detail.startswith("_ZNSt") else library.model_of(call)
        arithmetic.check_magnitude(out, call)
        # An assignment's checks have sites of their own.
        if out.is_users and (model or not call.detail.startswith("llvm.")) and not library.assigned_bytes(call):
            out.set_site(call.debug, **self._facts(call))
            if _SLEEPS.fullmatch(call.detail):
                out.count_loop_turns(_TURNS_IN_A_SLEEP)
            if not is_defined:
                library.check_file(out, call)
        for operand in call.operands:
            if operand.by_value:
                self._unset.pass_by_value(operand, operand, operand.by_value.size)
        if out.is_users and bounds.is_subscript(call.detail):
            self._bounds.subscript(call)
        elif out.is_users and clocks.is_reading(call):
            clocks.rewrite(out, self._library, call)
        elif out.is_users and library.RESERVES.fullmatch(call.detail):
            self._library.reserve(call)
        elif model:
            self._library.modelled(call, model)
        elif call.detail and not is_defined:
            self._library.unmodelled(call)
        else:
            out.keep(call)

    def _facts(self, call: Instruction) -> dict[str, Any]:
        out, callee, users = self.out, self.out.names.callee(call), self.function.users.get(call.result, [])
        pointers = [operand for operand in call.operands if operand.type.name == "ptr"]
        defined = self.unit.module.functions.get(call.detail)
        is_scoped = defined and call.detail.startswith("_ZN")
        if is_ours := defined and is_scoped and self.unit.debug.line(defined.debug).file.startswith(_OUR_LIBRARIES):
            callee = source_name(call.detail)
        facts: dict[str, Any] = {"callee": callee or None, "is_discarded": not users}
        if _NAMES_ITS_POINTERS.match(callee) or call.detail.startswith("_Zd"):
            facts["pointers"] = tuple(map(out.pointer, pointers))
            facts["is_in_destructor"] = self.unit.debug.fields(self.function.debug).get("name", "").startswith("~")
        if _ALLOCATES.fullmatch(call.detail):
            homes = (use.pointer for use in users if use.opcode == "store" and use.operands[0].text == call.result)
            if (home := next(map(out.pointer, homes), None)) and home.is_address:
                facts |= {"name": home.text, "type": home.target and home.target.target}
        elif (is_ours or call.detail.startswith("_ZNSt")) and pointers:
            facts |= self._container(pointers[0])
        return facts

    def _container(self, pointer: Value) -> dict[str, Any]:
        """Its name goes to what it allocates, and so does the type that a vector holds."""
        expression, debug = self.out.names.of(pointer), self.unit.debug
        fields = debug.plain(self.out.names.target(expression))
        parameters = debug.listed(fields.get("templateParams", ""))
        is_vector = re.match(r"\w*vector<", fields.get("name", "")) and parameters
        held = self.unit.type(debug.fields(parameters[0]).get("type", "")) if is_vector else None
        return {"name": expression.text or None, "type": held}

    def _return(self, step: Instruction) -> None:
        out = self.out
        if self._recorded:
            out.external("void", "pf_leave", f"ptr {out.thread}", f"ptr {self._mark}")
        if not out.is_users:
            if bounds.is_subscript(self.function.name) and self.function.returns.name == "ptr":
                self._bounds.tell_container(step.operands[0])
        elif any(other.callee or other.closes_loop for other in self.function.instructions):
            # A library that called this function goes on at its own caller's line.
            out.entry.append(f"{(site := out.fresh())} = load i32, ptr {out.thread}")
            out.emit(f"store i32 {site}, ptr {out.thread}")
