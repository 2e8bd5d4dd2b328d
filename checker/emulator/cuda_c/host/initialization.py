"""Proves that a local variable is set before it is read. Such a variable needs no shadow, and most are such."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import Function, Instruction, Module, Type, Value

LARGEST = 4096  # bytes of a variable


class Effect(NamedTuple):
    """Sets of bytes, as a bit for each."""

    needs: int = 0  # those that may be read before they are written
    sets: int = 0  # those that are sure to be written


def _bytes(count: int) -> int:
    return (1 << min(count, LARGEST)) - 1


@cache
def _without_padding(kind: Type) -> int:
    if kind.name == "array":
        element = kind.members[0]
        return sum(_without_padding(element) << index * element.size for index in range(kind.count))
    if kind.name == "struct":
        return sum(_without_padding(member) << at for member, at in zip(kind.members, kind.offsets, strict=True))
    return _bytes(kind.size)


class Initialization:
    """Only for the variables that escapes.py has shown to be used at fixed offsets alone."""

    def __init__(self, module: Module) -> None:
        self._functions = module.functions
        self._effects: dict[Function, dict[str, Effect]] = {}

    def may_be_unset(self, function: Function, slot: Instruction) -> bool:
        return bool(self._of(function).get(slot.result, Effect()).needs & _without_padding(slot.type))

    def is_filled(self, function: Function, slot: Instruction) -> bool:
        """Whether its function is sure to store all of it. This holds whatever else uses it."""
        stored = 0
        for pointer, effect in (use for step in function.users[slot.result] for use in self._uses(function, step)):
            stored |= effect.sets if pointer.text == slot.result else 0
        return not _without_padding(slot.type) & ~stored

    def _of(self, function: Function) -> dict[str, Effect]:
        """Its effect on each of its variables, and on what each parameter points at."""
        if function not in self._effects:
            self._effects[function] = {}  # the answer for a recursion
            self._effects[function] = self._analysed(function)
        return self._effects[function]

    def _analysed(self, function: Function) -> dict[str, Effect]:
        sizes = {parameter.text: LARGEST for parameter in function.parameters if parameter.type.name == "ptr"}
        slots = (step for step in function.instructions if step.opcode == "alloca")
        sizes |= {slot.result: min(slot.type.size, LARGEST) for slot in slots}
        starts, end = {}, 0  # All are analysed at once, side by side in one set of bytes.
        for root, size in sizes.items():
            starts[root], end = end, end + size
        effects = {}
        for label, block in function.blocks.items():
            needs = sets = 0
            for pointer, effect in (use for step in block for use in self._uses(function, step)):
                root, offset = _root(function, pointer)
                if root in starts and 0 <= offset < sizes[root]:
                    inside, start = _bytes(sizes[root] - offset), starts[root] + offset
                    needs |= (effect.needs & inside) << start & ~sets
                    sets |= (effect.sets & inside) << start
            effects[label] = Effect(needs, sets)
        whole = _along_every_path(function, effects)
        return {root: Effect(*(part >> starts[root] & _bytes(size) for part in whole)) for root, size in sizes.items()}

    def _uses(self, function: Function, step: Instruction) -> Iterator[tuple[Value, Effect]]:
        if step.tokens:
            return
        if step.opcode == "load":
            yield step.pointer, Effect(needs=_bytes(step.type.size))
        elif step.opcode == "store":
            yield step.pointer, Effect(sets=_bytes(step.type.size))
        elif step.detail.startswith("llvm.mem"):
            moved = _bytes(step.operands[2].integer or 0)
            yield step.operands[1], Effect(needs=moved)
            yield step.operands[0], Effect(sets=moved)
        elif step.callee and (callee := self._functions.get(step.detail)):
            for argument, parameter in zip(step.operands, callee.parameters, strict=False):
                root = function.definitions.get(_root(function, argument)[0])
                if argument.type.name == "ptr" and argument.text[0] == "%" and (not root or root.opcode == "alloca"):
                    yield argument, self._of(callee).get(parameter.text, Effect())


def _root(function: Function, pointer: Value) -> tuple[str, int]:
    """The variable or parameter that an address is in, and where. It may have been kept in other variables."""
    offset, seen = 0, set()
    while (address := analysis.fixed_address(function, pointer)) and address[0] not in seen:
        seen.add(address[0])
        offset += address[1]
        load = function.definitions.get(address[0])
        is_kept = load and load.opcode == "load" and load.operands[0].text in analysis.private_slots(function)
        if not (load and is_kept and len(values := analysis.stored_in(function, load.operands[0].text)) == 1):
            return address[0], offset
        pointer = values[0]
    return "", 0


def _along_every_path(function: Function, effects: dict[str, Effect]) -> Effect:
    entry, everything = next(iter(function.blocks)), -1
    set_before = dict.fromkeys(function.blocks, everything) | {entry: 0}
    has_changed = True
    while has_changed:
        has_changed = False
        for label, block in function.blocks.items():
            for target in block[-1].labels:
                common = set_before[target] & (set_before[label] | effects[label].sets)
                has_changed |= common != set_before[target]
                set_before[target] = common
    needs, sets = 0, everything
    for label, block in function.blocks.items():
        needs |= effects[label].needs & ~set_before[label]
        if block[-1].opcode == "ret":
            sets &= set_before[label] | effects[label].sets
    return Effect(needs, sets)
