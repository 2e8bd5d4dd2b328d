"""Finds the loads that the counters leave out. They are checked all the same.

nvcc keeps a value until a store or a barrier could have changed it, so a repeated load is free. And what a student
prints while debugging is no part of a kernel's cost.
"""

from collections.abc import Hashable

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import Function, Instruction, Value

_CHANGING_MEMORY = ("pf.sync.", "pf.atomic.", "pf.fence", "llvm.mem")


class _Numbering:
    """Gives one number to values that are sure to be equal."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self.registers: dict[str, int] = {}

    def of(self, *expression: Hashable) -> int:
        return self._numbers.setdefault(expression, len(self._numbers))

    def of_value(self, value: Value) -> int:
        return self.registers[value.text] if value.text in self.registers else self.of(value.text, value.offset)


def _only_printed(function: Function, private: set[str]) -> set[str]:
    """The registers whose value goes nowhere but into a printf."""
    packs = {call.operands[1].text for call in function.instructions if call.detail == "vprintf"}
    printed: set[str] = set()

    def only_prints(use: Instruction) -> bool:
        if use.opcode != "store":
            return use.detail == "vprintf" or use.result in printed
        place = analysis.address_chain(function, use.operands[1])[0].text
        loads = [load.result for load in function.users[place] if load.opcode == "load"] if place in private else []
        return place in packs or (bool(loads) and printed.issuperset(loads))

    for step in reversed(function.instructions if packs else []):
        uses = function.users.get(step.result)
        if uses and (step.opcode != "call" or analysis.is_pure(step)) and all(map(only_prints, uses)):
            printed.add(step.result)
    return printed


def uncounted_loads(function: Function, shared_variables: set[str], own_functions: set[str]) -> set[str]:
    """By register: those only printed, and those of an address that every path has loaded since it could change."""
    private, numbering = analysis.private_slots(function), _Numbering()
    uncounted = _only_printed(function, private)
    sources: dict[str, list[str]] = {}
    for label, block in function.blocks.items():
        for target in block[-1].labels:
            sources.setdefault(target, []).append(label)

    def memory_of(pointer: Value) -> str:
        base = analysis.address_chain(function, pointer)[0].text
        return "local" if analysis.is_local(function, pointer) else "shared" if base in shared_variables else "any"

    def changes_memory(call: Instruction) -> bool:
        return call.detail.startswith(_CHANGING_MEMORY) or call.detail in own_functions

    # At each block's end, the value that each slot and each loaded address holds, keyed by its memory and itself.
    known_after: dict[str, dict[tuple[str, Hashable], int]] = {}
    for label, block in function.blocks.items():
        # Nothing is known yet about a loop's way back.
        first, *others = [known_after.get(source, {}) for source in sources.get(label, [""])]
        known = {place: value for place, value in first.items() if all(other.get(place) == value for other in others)}
        for step in block:
            operands = [numbering.of_value(operand) for operand in step.operands]
            number = numbering.of(step.result)
            if step.opcode == "load" and step.operands[0].text in private:
                number = known.setdefault(("slot", step.operands[0].text), number)
            elif step.opcode == "load" and not step.volatile and step.result not in uncounted:
                place = memory_of(step.operands[0]), (operands[0], step.type)
                if place in known:
                    uncounted.add(step.result)
                number = known.setdefault(place, number)
            elif step.opcode == "store" and step.operands[1].text in private:
                known["slot", step.operands[1].text] = operands[0]
            elif step.opcode == "store" or changes_memory(step):
                changed = {memory_of(step.operands[1])} if step.opcode == "store" else {"local", "shared", "any"}
                known = {place: value for place, value in known.items() if place[0] not in changed}
            elif step.opcode not in ("alloca", "phi", "load", "call", "enter") or analysis.is_pure(step):
                number = numbering.of(step.opcode, step.detail, step.type, *operands, *step.indices)
            numbering.registers[step.result] = number
        known_after[label] = known
    return uncounted
