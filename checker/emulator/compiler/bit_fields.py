"""Tells, by clang's names, which bits of a word a bit field's read uses, and which its assignment keeps."""

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import CASTS, Function, Instruction
from checker.emulator.compiler.naming import Names

_EXTRACTS = ("%bf.lshr", "%bf.shl", "%bf.ashr", "%bf.clear")


def _is_word(load: Instruction) -> bool:
    return load.result.startswith("%bf.load") and not load.tokens and load.type.is_integer and load.type.bits <= 64


def kept_bits(function: Function, load: Instruction) -> tuple[Instruction, int] | None:
    """If it loads the word to assign a field: the new word, and the bits of the other fields."""
    for clear in function.users.get(load.result, ()) if _is_word(load) else ():
        for word in function.users.get(clear.result, ()):
            if clear.opcode == "and" and word.result.startswith("%bf.set"):
                return word, (clear.operands[1].integer or 0) % (1 << load.type.bits)
    return None


def left_unassigned(function: Function, names: Names, load: Instruction) -> int:
    """Of an assignment: the bits of the other fields, less those that the next statements assign."""
    assignment, block = kept_bits(function, load), function.block_of[load.result]
    assert assignment
    whole, named = (1 << load.type.bits) - 1, names.bit_fields_at(load.pointer)
    left = named & whole if named & whole & ~assignment[1] else whole
    for step in block[block.index(load) :]:
        if step.callee and not analysis.is_pure(step):
            break
        if step.opcode == "load" and _is_word(step):
            if not (
                (assignment := kept_bits(function, step)) and analysis.is_same(function, load.pointer, step.pointer)
            ):
                break
            left &= assignment[1]
    return left


def used_bits(function: Function, load: Instruction) -> int | None:
    """0 if it only assigns or copies a field, and None if it is no load of bit fields."""
    if not _is_word(load):
        return None
    if kept_bits(function, load):
        return 0
    bits = whole = (1 << load.type.bits) - 1
    shift, uses = 0, function.users.get(load.result, [])
    while len(uses) == 1 and ((step := uses[0]).result.startswith(_EXTRACTS) or step.opcode in CASTS):
        operand = step.operands[-1].integer or 0
        if step.opcode == "shl":
            bits, shift = bits >> operand, -operand
        elif step.opcode in ("lshr", "ashr"):
            shift += operand
            bits &= whole << shift
        elif step.opcode == "and":
            bits &= operand << shift
        uses = function.users.get(step.result, [])
    return 0 if all(use.opcode == "store" or use.result.startswith("%bf.value") for use in uses) else bits
