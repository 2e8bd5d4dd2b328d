"""Makes a host function report each of its pointer variables that takes or gives up a device address."""

from checker.emulator.compiler.builder import Pass
from checker.emulator.compiler.ir import Instruction
from checker.emulator.compiler.printer import print_value
from checker.emulator.cuda_c.host.writer import Writer


class PointerTracer(Pass):
    def __init__(self, out: Writer) -> None:
        self._out, function, debug = out, out.function, out.unit.debug
        owner = debug.fields(function.debug).get("name")
        self._names: dict[str, str] = {}  # of the variable in each slot
        self._flags: dict[str, str] = {}  # whether it held a device address when it was last reported
        for slot, record in function.variables.items():
            name, step = debug.fields(record).get("name"), function.definitions.get(slot)
            if name and step and step.opcode == "alloca" and step.type.name == "ptr":
                self._names[slot] = name if owner == "main" else f"{name} in {owner}()"
                self._flags[slot] = out.temporary("i8")
                out.entry.append(f"store i8 0, ptr {self._flags[slot]}")

    def before(self, step: Instruction) -> None:
        if step.opcode == "ret" and self._out.function.name != "main":
            for slot in self._names:
                self._report(step, slot, "null")

    def after(self, step: Instruction) -> None:
        if step.opcode == "store" and step.type.name == "ptr" and step.pointer.text in self._names:
            self._report(step, step.pointer.text, print_value(step.operands[0]))
        elif step.opcode == "call":
            # A callee that is given a variable's address may set it, as cudaMalloc does.
            for slot in (operand.text for operand in step.operands if operand.text in self._names):
                self._report(step, slot, self._out.let(f"load ptr, ptr {slot}"))

    def _report(self, step: Instruction, slot: str, pointer: str) -> None:
        out = self._out
        # A parameter is stored on no line.
        if (site := out.site(step.debug or out.function.variables[slot], name=self._names[slot])) != "0":
            out.external("void", "pf_trace_pointer", f"ptr {pointer}", f"ptr {self._flags[slot]}", f"i32 {site}")
