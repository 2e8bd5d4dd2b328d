"""Finds `extern __shared__` arrays that a kernel uses as if they lay apart, though all of them start at one address.

A kernel may rightly have several: one with an offset past the other, or each in its turn. So it takes a store through
one, a store through another at the same offset, and then a load through the first. Offsets are those of the first
thread on the first turn of each loop.
"""

from collections.abc import Iterator
from typing import NamedTuple

from checker.emulator.compiler import analysis
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.ir import CASTS, Function, Instruction, Value
from checker.emulator.compiler.program import Diagnostic, Variable
from checker.emulator.runtime.abi import Space

# A number, or what computes an unknown one. Equal terms have equal values.
_Term = int | tuple[object, ...]


class _Address(NamedTuple):
    array: str
    offset: _Term


class _Access(NamedTuple):
    address: _Address
    is_store: bool
    block: str
    debug: str


def find(kernel: Function, variables: dict[str, Variable], debug: DebugInfo) -> Iterator[Diagnostic]:
    arrays = {name for name, known in variables.items() if known.space == Space.SHARED and not known.size}
    if len(arrays) < 2:
        return
    accesses, later = list(_accesses(kernel, arrays)), _later_blocks(kernel)

    def after(position: int) -> Iterator[tuple[int, _Access]]:
        reached = later[accesses[position].block]
        return ((at, one) for at, one in enumerate(accesses) if at > position and one.block in reached)

    def is_read_next(array: str, position: int) -> bool:
        return next((not one.is_store for _, one in after(position) if one.address.array == array), False)

    for position, first in enumerate(accesses):
        for at, second in after(position) if first.is_store else ():
            (one, offset), (other, other_offset) = first.address, second.address
            if other == one or other_offset != offset:
                continue
            # To load through one what the other stored is to know that they are the same.
            if not second.is_store:
                break
            if is_read_next(one, at):
                message = f"`{variables[one].name}` and `{variables[other].name}` start at the same address"
                yield Diagnostic("warning", debug.line(second.debug), message)
                return


def _later_blocks(function: Function) -> dict[str, set[str]]:
    """Each block, and those that can follow it without going round a loop again."""
    positions = function.positions
    later = {label: {label} for label in function.blocks}
    for label in reversed(function.blocks):
        for target in function.blocks[label][-1].labels:
            if positions[target] > positions[label]:
                later[label] |= later[target]
            else:  # What follows the loop follows its body.
                later[label] |= {block for block in function.blocks if positions[block] > positions[label]}
    return later


def _accesses(function: Function, arrays: set[str]) -> Iterator[_Access]:
    private = analysis.private_slots(function)
    known: dict[str, _Term] = {}  # by register, or by the slot that holds it

    def term(value: Value) -> _Term:
        if value.text in arrays:
            return _Address(value.text, value.offset)
        return known.get(value.text, (value.text, value.offset)) if value.integer is None else value.integer

    for label, block in function.blocks.items():
        for step in block:
            terms = list(map(term, step.operands))
            if step.opcode == "store" and step.pointer.text in private:
                known[step.pointer.text] = terms[0]
            elif step.opcode == "load" and step.pointer.text in private:
                known[step.result] = terms[0]
            elif step.result:
                known[step.result] = _evaluate(step, terms)
            for is_store, pointers in ((False, _sources(step)), (True, analysis.targets_of([step]))):
                for pointer in pointers:
                    if pointer.text not in private and isinstance(address := term(pointer), _Address):
                        yield _Access(address, is_store, label, step.debug)


def _sources(step: Instruction) -> list[Value]:
    return [step.pointer] if step.detail.startswith("pf.atomic.") else analysis.sources_of([step])


def _evaluate(step: Instruction, terms: list[_Term]) -> _Term:
    if step.detail.startswith(("pf.builtin.threadIdx", "pf.builtin.blockIdx")):
        return 0
    if step.opcode in CASTS:
        return terms[0]
    if step.opcode == "getelementptr" and isinstance(base := terms[0], _Address):
        kind, offset = step.type, _combine("add", base.offset, _combine("mul", terms[1], step.type.size))
        for index in terms[2:]:
            if isinstance(index, int):
                kind, distance = kind.step(index)
                offset = _combine("add", offset, distance)
            else:
                kind = kind.members[0]
                offset = _combine("add", offset, _combine("mul", index, kind.size))
        return _Address(base.array, offset)
    if step.opcode in ("add", "sub", "mul", "shl", "and", "lshr", "ashr", "sdiv", "udiv", "srem", "urem"):
        return _combine(step.opcode, *terms)
    return (step.detail,) if step.detail.startswith("pf.builtin.") else (step.result,)


def _combine(operation: str, left: _Term, right: _Term) -> _Term:
    if isinstance(left, int) and isinstance(right, int) and operation in ("add", "sub", "mul"):
        return {"add": left + right, "sub": left - right, "mul": left * right}[operation]
    if operation in ("add", "sub") and right == 0:
        return left
    if operation == "add" and left == 0:
        return right
    if (left == 0 and operation != "sub") or (right == 0 and operation in ("mul", "and")):
        return 0
    return operation, left, right
