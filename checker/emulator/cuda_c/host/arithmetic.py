"""Checks the host's integer arithmetic for signed overflow, for division by zero, and for floats that do not fit."""

from checker.emulator.compiler import overflow
from checker.emulator.compiler.ir import DIVISIONS, Instruction, Value
from checker.emulator.compiler.printer import print_value
from checker.emulator.cuda_c.host.writer import Writer


def rewrite(out: Writer, step: Instruction) -> None:
    kind, (left, right) = step.type, map(print_value, step.operands)
    if overflow.is_possible(out.function, step):
        result, has_overflowed = overflow.checked(out, step, left, right, is_on_host=True)
        out.emit(f"{step.result} = {result}")
        with out.slow_path(out.let(has_overflowed)):
            _report(out, step, "pf_overflow", step.opcode, step.operands)
        return
    if step.opcode in DIVISIONS and kind.name in ("i32", "i64") and step.operands[1].integer in (None, 0, -1):
        if step.opcode.startswith("s"):
            may_trap = out.let(f"icmp ult {kind} {out.let(f'add {kind} {right}, 1')}, 2")
        else:
            may_trap = out.let(f"icmp eq {kind} {right}, 0")
        with out.slow_path(may_trap):
            _report(out, step, "pf_check_division", step.opcode, step.operands)
    out.keep(step)


def check_conversion(out: Writer, cast: Instruction) -> None:
    """Of a float to an integer. Programs keep bytes in a `char`, so a narrow type may be used up to its last bit."""
    number, bits, is_signed = cast.operands[0], cast.type.bits, cast.opcode == "fptosi"
    if number.type.name not in ("float", "double") or not 8 <= bits <= 64:
        return
    value, end = print_value(number), 1 << (bits - 1 if is_signed and bits >= 32 else bits)
    tests = ("ult", -1 << bits - 1) if is_signed else ("ule", -1), ("oge", end)
    with out.slow_path(out.let(f"fcmp {test} {number.type} {value}, {bound}.0") for test, bound in tests):
        wide = value if number.type.name == "double" else out.let(f"fpext float {value} to double")
        facts = f"double {wide}", f"i32 {-bits if is_signed else bits}", f"i32 {out.site(cast.debug)}"
        out.external("void", "pf_check_conversion", *facts)


def check_magnitude(out: Writer, call: Instruction) -> None:
    """`abs` takes the lowest integer from 0, which overflows."""
    is_builtin = call.detail.startswith("llvm.abs.")
    is_libraries = call.detail in ("abs", "labs", "llabs") and call.detail not in out.unit.module.functions
    kind = call.type
    if (is_builtin or is_libraries) and kind.name in ("i32", "i64") and call.operands and call.operands[0].type == kind:
        with out.slow_path(out.let(f"icmp eq {kind} {print_value(call.operands[0])}, {-1 << kind.bits - 1}")):
            _report(out, call, "pf_overflow", "sub", [Value(kind, "0"), call.operands[0]])


def _report(out: Writer, step: Instruction, function: str, opcode: str, values: list[Value]) -> None:
    operands = [print_value(value) for value in values]
    if step.type.bits < 64:
        operands = [out.let(f"sext {step.type} {operand} to i64") for operand in operands]
    facts = int.from_bytes(overflow.OPERATORS[opcode].encode()), step.type.bits, out.site(step.debug)
    out.external("void", function, *(f"i64 {operand}" for operand in operands), *(f"i32 {fact}" for fact in facts))
