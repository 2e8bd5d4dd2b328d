"""Rewrites arithmetic so that what C leaves undefined gives a GPU's result, and never harms the host."""

from checker.emulator.compiler.ir import Instruction
from checker.emulator.compiler.reader import BINARY, CASTS
from checker.emulator.compiler.writer import Writer
from checker.emulator.runtime.abi import Action, Problem


def rewrite(out: Writer, it: Instruction) -> str:
    if it.opcode in ("sdiv", "udiv", "srem", "urem") and it.operands[1].integer in (None, 0, -1):
        return _divide(out, it)
    if it.opcode in ("shl", "lshr", "ashr"):
        return _shift(out, it)
    if it.opcode in ("fptosi", "fptoui"):
        return _truncate(out, it)
    first = out.typed(it.operands[0])
    if it.opcode in BINARY or it.opcode in ("icmp", "fcmp"):
        return out.let(f"{it.opcode} {it.detail} {first}, {out.value(it.operands[1])}")
    if it.opcode in ("ptrtoint", "inttoptr", "addrspacecast"):
        return out.narrow(out.widen(it.operands[0]), it.type)
    if it.opcode in CASTS:
        return out.let(f"{it.opcode} {first} to {it.type}")
    return out.let(f"{it.opcode} {', '.join([*map(out.typed, it.operands), *map(str, it.indices)])}")


def _divide(out: Writer, it: Instruction) -> str:
    kind, (left, right) = it.type, map(out.value, it.operands)
    is_zero = out.let(f"icmp eq {kind} {right}, 0")
    after = out.begin_if(is_zero)
    out.runtime("problem", Problem.DIVISION_BY_ZERO.value, out.site(Action.DIVIDE))
    out.end_if(after)
    # The lowest integer divided by -1 also traps on a CPU.
    negates = out.let(f"icmp eq {kind} {right}, -1") if it.opcode[0] == "s" else "false"
    divisor = out.let(f"select i1 {out.let(f'or i1 {is_zero}, {negates}')}, {kind} 1, {kind} {right}")
    result = out.let(f"{it.opcode} {kind} {left}, {divisor}")
    result = out.let(f"select i1 {negates}, {kind} {out.let(f'sub {kind} 0, {result}')}, {kind} {result}")
    return out.let(f"select i1 {is_zero}, {kind} {'-1' if it.opcode.endswith('div') else left}, {kind} {result}")


def _shift(out: Writer, it: Instruction) -> str:
    kind, (left, right) = it.type, map(out.value, it.operands)
    result = out.let(f"{it.opcode} {kind} {left}, {right}")
    if it.operands[1].integer in range(kind.bits):
        return result
    emptied = out.let(f"ashr {kind} {left}, {kind.bits - 1}") if it.opcode == "ashr" else "0"
    return out.let(f"select i1 {out.let(f'icmp ult {kind} {right}, {kind.bits}')}, {kind} {result}, {kind} {emptied}")


def _truncate(out: Writer, it: Instruction) -> str:
    """Floats saturate, at 32 bits for the narrower integers."""
    number, bits = it.operands[0], max(it.type.bits, 32)
    result = out.external(f"i{bits}", f"llvm.{it.opcode}.sat.i{bits}.f{number.type.bits}", out.typed(number))
    if bits == 64 or number.type.bits == 64:
        is_nan = out.let(f"fcmp uno {out.typed(number)}, 0.0")
        result = out.let(f"select i1 {is_nan}, i{bits} {-(2 ** (bits - 1))}, i{bits} {result}")
    return out.let(f"trunc i32 {result} to {it.type}") if it.type.bits < 32 else result
