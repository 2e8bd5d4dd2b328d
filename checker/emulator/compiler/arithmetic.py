"""Rewrites arithmetic so that what C leaves undefined gives a GPU's result, and never harms the host."""

from checker.emulator.compiler import clang, overflow
from checker.emulator.compiler.ir import BINARY, CASTS, DIVISIONS, Instruction
from checker.emulator.compiler.loops import is_unsigned_counter
from checker.emulator.compiler.writer import Writer
from checker.emulator.runtime.abi import CONVERSION, Action, Problem


def rewrite(out: Writer, step: Instruction) -> str:
    if step.opcode in DIVISIONS and step.operands[1].integer in (None, 0, -1):
        return _divide(out, step)
    if step.opcode == "sdiv" and step.operands[1].integer == 2 and is_unsigned_counter(out.function, step.operands[0]):
        return out.let(f"lshr {out.typed(step.operands[0])}, 1")  # LLVM loses sight of the sign at a suspension.
    if step.opcode in ("fptosi", "fptoui"):
        return _truncate(out, step)
    if overflow.is_possible(out.function, step) and not clang.is_library(out.unit.debug.line(out.debug).file):
        return _checked(out, step)
    if step.opcode in ("shl", "lshr", "ashr"):
        return _shift(out, step)
    first = out.typed(step.operands[0])
    if step.opcode in BINARY or step.opcode in ("icmp", "fcmp"):
        return out.let(f"{step.opcode} {step.detail} {first}, {out.value(step.operands[1])}")
    if step.opcode in ("ptrtoint", "inttoptr", "addrspacecast"):
        return out.narrow(out.widen(step.operands[0]), step.type)
    if step.opcode in CASTS:
        return out.let(f"{step.opcode} {first} to {step.type}")
    return out.let(f"{step.opcode} {', '.join([*map(out.typed, step.operands), *map(str, step.indices)])}")


def _checked(out: Writer, step: Instruction) -> str:
    """It wraps round, as on a GPU."""
    result, has_overflowed = map(out.let, overflow.checked(out, step, *map(out.value, step.operands)))
    after = out.begin_if(has_overflowed)
    site = out.line_site(Action.ARITHMETIC, name=overflow.OPERATORS[step.opcode], size=step.type.size)
    out.runtime("overflow", *(out.widen(operand, signed=True) for operand in step.operands), site)
    out.end_if(after)
    return result


def _divide(out: Writer, division: Instruction) -> str:
    kind, (left, right) = division.type, map(out.value, division.operands)
    is_zero = out.let(f"icmp eq {kind} {right}, 0")
    after = out.begin_if(is_zero)
    out.runtime("problem", Problem.DIVISION_BY_ZERO.value, out.site(Action.ARITHMETIC))
    out.end_if(after)
    # The lowest integer divided by -1 also traps on a CPU.
    negates = out.let(f"icmp eq {kind} {right}, -1") if division.opcode[0] == "s" else "false"
    divisor = out.let(f"select i1 {out.let(f'or i1 {is_zero}, {negates}')}, {kind} 1, {kind} {right}")
    result = out.let(f"{division.opcode} {kind} {left}, {divisor}")
    result = out.let(f"select i1 {negates}, {kind} {out.let(f'sub {kind} 0, {result}')}, {kind} {result}")
    return out.let(f"select i1 {is_zero}, {kind} {'-1' if division.opcode.endswith('div') else left}, {kind} {result}")


def _shift(out: Writer, shift: Instruction) -> str:
    kind, (left, right) = shift.type, map(out.value, shift.operands)
    result = out.let(f"{shift.opcode} {kind} {left}, {right}")
    if shift.operands[1].integer in range(kind.bits):
        return result
    emptied = out.let(f"ashr {kind} {left}, {kind.bits - 1}") if shift.opcode == "ashr" else "0"
    return out.let(f"select i1 {out.let(f'icmp ult {kind} {right}, {kind.bits}')}, {kind} {result}, {kind} {emptied}")


def _truncate(out: Writer, cast: Instruction) -> str:
    """Floats saturate, at 32 bits for the narrower integers."""
    number, bits = cast.operands[0], max(cast.type.bits, 32)
    result = out.external(f"i{bits}", f"llvm.{cast.opcode}.sat.i{bits}.f{number.type.bits}", out.typed(number))
    if bits == 64 or number.type.bits == 64:
        is_nan = out.let(f"fcmp uno {out.typed(number)}, 0.0")
        result = out.let(f"select i1 {is_nan}, i{bits} {-(2 ** (bits - 1))}, i{bits} {result}")
    if cast.type.bits >= 32:
        return result
    if not clang.is_library(out.unit.debug.line(out.debug).file):
        _check_narrowing(out, cast, result)
    return out.let(f"trunc i32 {result} to {cast.type}")


def _check_narrowing(out: Writer, cast: Instruction, whole: str) -> None:
    """Programs keep bytes in a `char`, so a signed type may be used up to its last bit."""
    number, bits, is_signed = cast.operands[0], cast.type.bits, cast.opcode == "fptosi"
    below = 1 << bits - 1 if is_signed else 0
    after = out.begin_if(out.let(f"icmp uge i32 {out.let(f'add i32 {whole}, {below}')}, {below + (1 << bits)}"))
    wide = out.value(number) if number.type.bits == 64 else out.let(f"fpext {out.typed(number)} to double")
    site = out.line_site(Action.ARITHMETIC, name=CONVERSION, size=cast.type.size)
    out.runtime("overflow", out.let(f"bitcast double {wide} to i64"), int(is_signed), site)
    out.end_if(after)
