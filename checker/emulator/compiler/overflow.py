"""Finds the signed arithmetic that may overflow, in host and device code alike."""

from checker.emulator.compiler.builder import Builder
from checker.emulator.compiler.ir import Function, Instruction, Value

OPERATORS = {"add": "+", "sub": "-", "mul": "*", "shl": "<<", "sdiv": "/", "udiv": "/", "srem": "%", "urem": "%"}


def is_possible(function: Function, step: Instruction) -> bool:
    """clang marks the arithmetic of signed types with `nsw`, but for shifts."""
    if step.opcode == "shl":
        return step.type.name == "i32" and _is_widened_as_a_number(function, step)
    if step.opcode not in ("add", "sub", "mul") or "nsw" not in step.flags or step.type.name not in ("i32", "i64"):
        return False
    if step.opcode != "mul" and all(_is_narrow(function, operand, step.type.bits) for operand in step.operands):
        return False
    return not _counts_up_to_a_bound(function, step)


def checked(out: Builder, step: Instruction, left: str, right: str, *, is_on_host: bool = False) -> tuple[str, str]:
    """Emits the operation. Returns the instructions that give its result, and whether it overflowed."""
    if step.opcode == "shl":
        # A GPU defines a shift by 32 or more as 0. From 64 on, a wider type would be no cure.
        return _checked_shift(out, left, right, counts=64 if is_on_host else 32)
    kind = step.type
    pair_type = f"{{{kind}, i1}}"
    pair = out.external(pair_type, f"llvm.s{step.opcode}.with.overflow.{kind}", f"{kind} {left}", f"{kind} {right}")
    return f"extractvalue {pair_type} {pair}, 0", f"extractvalue {pair_type} {pair}, 1"


def _checked_shift(out: Builder, left: str, right: str, counts: int) -> tuple[str, str]:
    count = out.let(f"select i1 {out.let(f'icmp ult i32 {right}, 32')}, i32 {right}, i32 32")
    exact = out.let(f"shl i64 {out.let(f'sext i32 {left} to i64')}, {out.let(f'zext i32 {count} to i64')}")
    result = f"trunc i64 {exact} to i32"
    differs = out.let(f"icmp ne i64 {exact}, {out.let(f'sext i32 {out.let(result)} to i64')}")
    return result, f"and i1 {differs}, {out.let(f'icmp ult i32 {right}, {counts}')}"


def _is_widened_as_a_number(function: Function, shift: Instruction) -> bool:
    """As in `size_t bytes = n << 20`. Only the cast shows that it is signed. A mask loses bits on purpose."""
    casts = [use for use in function.users.get(shift.result, ()) if use.opcode == "sext"]
    uses = {use.opcode for cast in casts for use in function.users.get(cast.result, ())}
    return bool(uses) and uses.isdisjoint(("and", "or", "xor"))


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
