"""Finds the signed arithmetic that may overflow, in host and device code alike."""

from checker.emulator.compiler.builder import Builder
from checker.emulator.compiler.ir import Function, Instruction, Value

OPERATORS = {"add": "+", "sub": "-", "mul": "*", "sdiv": "/", "udiv": "/", "srem": "%", "urem": "%"}


def is_possible(function: Function, step: Instruction) -> bool:
    """clang marks the arithmetic of signed types with `nsw`."""
    if step.opcode not in ("add", "sub", "mul") or "nsw" not in step.flags or step.type.name not in ("i32", "i64"):
        return False
    if step.opcode != "mul" and all(_is_narrow(function, operand, step.type.bits) for operand in step.operands):
        return False
    return not _counts_up_to_a_bound(function, step)


def checked(out: Builder, step: Instruction, left: str, right: str) -> tuple[str, str]:
    """Emits the operation. Returns the instructions that give its result, and whether it overflowed."""
    kind = step.type
    pair_type = f"{{{kind}, i1}}"
    pair = out.external(pair_type, f"llvm.s{step.opcode}.with.overflow.{kind}", f"{kind} {left}", f"{kind} {right}")
    return f"extractvalue {pair_type} {pair}, 0", f"extractvalue {pair_type} {pair}, 1"


def _is_narrow(function: Function, value: Value, bits: int) -> bool:
    """Whether it takes only half of the bits."""
    if value.integer is not None:
        return abs(value.integer) < 1 << bits // 2
    cast = function.definitions.get(value.text)
    return cast is not None and cast.opcode in ("sext", "zext") and cast.operands[0].type.bits <= bits // 2


def _counts_up_to_a_bound(function: Function, step: Instruction) -> bool:
    """Whether it is the `i++` of a loop that has just found `i < n`, and changes `i` nowhere else."""
    load = function.definitions.get(step.operands[0].text)
    if step.opcode != "add" or step.operands[1].integer != 1 or not load or load.opcode != "load":
        return False
    counter, block = load.pointer.text, function.block_of[step.result]
    if not block[-1].closes_loop or sum(use.opcode != "load" for use in function.users[counter]) != 2:
        return False
    first, *rest = function.blocks[block[-1].labels[0]]
    tests = [test for test in rest[-2:-1] if test.detail == "slt" and test.operands[0].text == first.result]
    return bool(tests) and first.opcode == "load" and first.pointer.text == counter
