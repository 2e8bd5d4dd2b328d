"""Makes a function add a trace record at each line, assignment, access and barrier. runtime/trace.c collects them.

It adds no site, so the threads take their turns exactly as they do in an ordinary build.
"""

from typing import Any

from checker.emulator.compiler import analysis, clang
from checker.emulator.compiler.builder import Pass
from checker.emulator.compiler.ir import Instruction, Value
from checker.emulator.compiler.trace_points import COPIED, Local, TraceOp, TracePoint
from checker.emulator.compiler.writer import Writer

_MOST_MEMBERS = 16
_LOOP_PARTS = ("%for.body", "%for.inc", "%while.body", "%do.body")
_FORMS = {"float": "float", "double": "float", "ptr": "pointer"}


class Tracer(Pass):
    def __init__(self, out: Writer, points: list[TracePoint]) -> None:
        """Adds to `points`, which a module's functions share."""
        self.out, self.unit, self.function = out, out.unit, out.function
        self._points, self._debug, self._private = points, out.unit.debug, analysis.private_slots(out.function)
        self._locals = {record: local for record in out.function.variables.values() if (local := self._local(record))}
        self._visible: dict[tuple[str, int], tuple[Local, ...]] = {}
        self._traced_label, self._traced_line = "", ("", 0)

    def before(self, step: Instruction) -> None:
        label = self.out.block
        if not self._traced_label:
            self._trace_structs_received()
        if label != self._traced_label:
            self._traced_label, self._traced_line = label, ("", 0)
        if step.opcode != "phi":
            self._trace_before(step, label)

    def _point(self, op: TraceOp, **facts: Any) -> int:
        file, number = self._debug.line(self.out.debug)
        self._points.append(TracePoint(op, (file, number), **facts))
        return len(self._points) - 1

    def _trace(self, op: TraceOp, value: str | int = 0, **facts: Any) -> None:
        self.out.runtime("trace", self._point(op, **facts), value)

    def _trace_access(self, op: TraceOp, pointer: Value, size: str | int, **facts: Any) -> None:
        base = analysis.address_chain(self.function, pointer)[0]
        if (known := self.unit.module.globals.get(base.text)) and known.type.name == "array":
            facts["row"] = known.type.members[0].size if known.type.members[0].name == "array" else 0
        point, writes = self._point(op, **facts), op in (TraceOp.WRITE, TraceOp.ATOMIC)
        self.out.runtime("trace_access", point, self.out.value(base), self.out.value(pointer), size, int(writes))

    def _trace_structs_received(self) -> None:
        for parameter in self.function.parameters:
            if parameter.by_value and self.function.is_kernel:
                self._trace_access(TraceOp.WRITE, parameter, parameter.by_value.size)

    def _trace_before(self, step: Instruction, label: str) -> None:
        line = self._debug.line(step.debug)
        if line != self._traced_line and line.number and self._is_statement(step, label):
            is_iteration = label.startswith(_LOOP_PARTS) and not self._traced_line[1]
            self._traced_line = line
            self._trace(TraceOp.ITERATION if is_iteration else TraceOp.LINE, visible=self._in_scope(step.debug))
        for operand in step.operands:
            local = self._locals.get(operand.variable)
            if local and not (local.is_compound or operand.type.is_aggregate) and local in self._in_scope(step.debug):
                self._trace(TraceOp.BIND, self.out.widen(operand), local=local)
        if (written := self._written(step)) and not analysis.is_local(self.function, written[0]):
            self._trace_access(TraceOp.BEFORE, *written)
        if step.detail.startswith("pf.sync."):
            self._trace(
                TraceOp.BARRIER if step.detail.startswith("pf.sync.BLOCK") else TraceOp.WARP_CALL, key=step.result
            )
        elif self._is_call(step):
            self._trace(TraceOp.ENTER)
        elif step.opcode == "ret" and self.function.is_kernel:
            self._trace(TraceOp.RETURN)
        elif step.detail.startswith(("llvm.memcpy", "llvm.memmove")):
            self._trace_access(TraceOp.READ, step.operands[1], self.out.widen(step.operands[2]), key=COPIED)

    def after(self, step: Instruction) -> None:
        form = "" if step.type.is_aggregate else _FORMS.get(step.type.name, "int")
        if step.opcode == "load" and step.operands[0].text not in self._private:
            self._trace_access(TraceOp.READ, step.operands[0], step.type.size, key=step.result, form=form)
        elif written := self._written(step):
            if step.opcode == "store":
                self._trace_access(TraceOp.WRITE, *written, form=form, **self._sources(step.operands[0]))
            elif step.detail.startswith("pf.atomic."):
                self._trace_access(
                    TraceOp.ATOMIC, *written, form=form, key=step.result, **self._sources(step.operands[-1])
                )
            else:
                self._trace_access(TraceOp.WRITE, *written, sources=() if "memset" in step.detail else (COPIED,))
        elif step.opcode == "store":
            value, slot = step.operands
            local = self._locals.get(self.function.variables.get(slot.text, ""))
            self._trace(TraceOp.SET, self.out.widen(value), local=local, key=slot.text, **self._sources(value))
        elif self._is_call(step):
            self._trace(TraceOp.LEAVE, key=step.result, **self._sources(*step.operands))
            self._traced_line = ("", 0)

    def _is_call(self, step: Instruction) -> bool:
        return step.opcode == "call" and step.detail in self.unit.module.functions

    def _written(self, step: Instruction) -> tuple[Value, str | int] | None:
        """The memory that it writes, and how many bytes."""
        if step.opcode == "store" and step.operands[1].text not in self._private:
            return step.operands[1], step.type.size
        if step.detail.startswith("pf.atomic."):
            return step.operands[0], step.type.size
        return (step.operands[0], self.out.widen(step.operands[2])) if step.detail.startswith("llvm.mem") else None

    def _is_statement(self, step: Instruction, label: str) -> bool:
        """Whether a reader would stop here. A closing brace has a line too, but only jumps."""
        if clang.is_library(self._debug.line(step.debug).file) or step.opcode in ("alloca", "enter", "leave"):
            return False
        if step.opcode == "br" and not step.operands:
            is_alone = len(self.function.blocks[label]) == 1
            return step.detail == "returns" or (is_alone and label.startswith(("%if.then", "%if.else")))
        return step.opcode != "ret" or bool(step.operands)

    def _sources(self, *values: Value) -> dict[str, Any]:
        """Follows values back to the loads that they were made from. What only makes an address is no source."""
        found: dict[str, list[str]] = {"sources": [], "maybe": []}
        pending, seen = [(value, "sources") for value in values], set()
        while pending:
            value, how = pending.pop()
            step = self.function.definitions.get(value.text)
            if step is None or step.result in seen:
                continue
            seen.add(step.result)
            if step.opcode == "load" and step.operands[0].text in self._private:
                found["sources"].append(step.operands[0].text)
            elif step.opcode == "load" or step.detail.startswith(("pf.sync.", "pf.atomic.")) or self._is_call(step):
                found[how].append(step.result)
            else:
                pending += [(operand, "maybe" if step.opcode == "phi" else how) for operand in step.operands]
        return {how: tuple(keys) for how, keys in found.items()}

    def _in_scope(self, location: str) -> tuple[Local, ...]:
        fields = self._debug.fields(location)
        place = scope, line = fields.get("scope", ""), int(fields.get("line", 0))
        if place not in self._visible:
            scopes = []
            while scope:
                scopes.append(scope)
                scope = self._debug.fields(scope).get("scope", "")
            around = (local for record, local in self._locals.items() if self._debug.fields(record)["scope"] in scopes)
            # The inner of two variables with one name hides the outer, and is declared later.
            named = {local.name: local for local in sorted(around, key=lambda local: local.line) if local.line <= line}
            self._visible[place] = tuple(named.values())
        return self._visible[place]

    def _local(self, record: str) -> Local | None:
        fields = self._debug.fields(record)
        if not {"name", "type", "scope"} <= fields.keys() or clang.is_library(self._debug.line(record).file):
            return None
        kind = self._debug.type(fields["type"])
        members = kind.scalars[:_MOST_MEMBERS]
        is_compound = len(members) != 1 or bool(members[0].path)
        line = int(fields.get("line", 0))
        return Local(int(record[1:]), fields["name"], line, "arg" in fields, is_compound, members, kind.size)
