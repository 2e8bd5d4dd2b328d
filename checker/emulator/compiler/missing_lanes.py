"""Follows what a shuffle takes from a lane that has no part in it, or that had not set what it offered.

Such a value is harmless until it reaches memory. Each register and private slot that could hold one gets a shadow: 0,
which shuffle asked for which lane, or which load found nothing set.
"""

from collections.abc import Iterator

from checker.emulator.compiler import analysis
from checker.emulator.compiler.builder import Pass
from checker.emulator.compiler.ir import Instruction, Value
from checker.emulator.compiler.writer import Writer, block_label
from checker.emulator.runtime.abi import Action


def _shadow(register: str) -> str:
    name = register[1:].strip('"')
    return f'%"missing.{name}"'


class MissingLanes(Pass):
    def __init__(self, out: Writer, private: set[str]) -> None:
        self._out, self._private = out, private
        shuffles = [step.result for step in out.function.instructions if step.detail.startswith(analysis.SHUFFLE)]
        self._offered = analysis.offered_loads(out.function)
        self._shadowed = set(analysis.closure([*shuffles, *self._offered], self._carriers))

    def _carriers(self, register: str) -> Iterator[str]:
        return filter(None, map(self._carrier, self._out.function.users.get(register, [])))

    def _carrier(self, use: Instruction) -> str:
        """The register or slot to which an instruction passes its operands on."""
        if use.opcode == "store":
            return use.operands[1].text if use.operands[1].text in self._private else ""
        if use.opcode == "load":
            return use.result if use.operands[0].text in self._private else ""
        return use.result if use.opcode != "call" or analysis.is_pure(use) else ""

    def _of(self, value: Value) -> str:
        return _shadow(value.text) if value.text in self._shadowed else "0"

    def before(self, step: Instruction) -> None:
        out = self._out
        if step.detail.startswith(analysis.SHUFFLE):
            out.emit(f"store i64 {self._of(step.operands[1])}, ptr @pf_shuffle_taint")
        elif step.result in self._offered:
            held = self._of(step.operands[0]) if step.operands[0].text in self._private else "0"
            out.emit(f"store i64 {held if held == '0' else out.let(f'load i64, ptr {held}')}, ptr @pf_shuffle_taint")
        elif (step.opcode == "store" and not analysis.is_local(out.function, step.operands[1])) or (
            step.detail.startswith("pf.atomic.")
        ):
            for used in (operand for operand in step.operands if operand.text in self._shadowed):
                after = out.begin_if(out.let(f"icmp ne i64 {self._of(used)}, 0"))
                out.runtime("missing_lane", self._of(used), out.site(Action.WRITE))
                out.end_if(after)

    def after(self, step: Instruction) -> None:
        if (carrier := step.result if step.opcode != "store" else step.operands[1].text) not in self._shadowed:
            return
        out, name, shadows = self._out, _shadow(carrier), [self._of(operand) for operand in step.operands]
        if step.opcode == "alloca":
            out.entry += [f"{name} = alloca i64", f"store i64 0, ptr {name}"]
        elif step.opcode == "store":
            if carrier in self._private:
                out.emit(f"store i64 {shadows[0]}, ptr {name}")
        elif step.result in self._offered or step.detail.startswith(analysis.SHUFFLE):
            out.emit(f"{name} = load i64, ptr @pf_shuffle_taint")
        elif step.opcode == "load":
            out.emit(f"{name} = load i64, ptr {shadows[0]}")
        elif step.opcode == "phi":
            edges = zip(shadows, (block_label(source, ".exit") for source in step.labels), strict=True)
            out.emit(f"{name} = phi i64 " + ", ".join(f"[{shadow}, {source}]" for shadow, source in edges))
        elif step.opcode == "select":
            out.emit(f"{name} = select {out.typed(step.operands[0])}, i64 {shadows[1]}, i64 {shadows[2]}")
        else:
            merged = "0"
            for shadow in self._unless_cancelled(step, shadows):
                merged = out.external("i64", "llvm.umax.i64", f"i64 {merged}", f"i64 {shadow}")
            out.emit(f"{name} = freeze i64 {merged}")

    def _unless_cancelled(self, step: Instruction, shadows: list[str]) -> list[str]:
        """`value * (lane < count)` discards the value, as an `if` would."""
        if step.opcode not in ("mul", "fmul", "and") and not step.detail.startswith("llvm.fmuladd"):
            return shadows
        out, kept = self._out, []
        for shadow, other, others_shadow in zip(shadows, step.operands[1::-1], shadows[1::-1], strict=False):
            is_zero = out.let(f"icmp eq i64 {out.let(f'or i64 {out.widen(other)}, {others_shadow}')}, 0")
            kept.append(out.let(f"select i1 {is_zero}, i64 0, i64 {shadow}"))
        return kept + shadows[2:]
