"""The arithmetic of LLVM's instructions, on terms."""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from checker.emulator.compiler.ir import CASTS, Instruction, Type
from checker.emulator.retracing.terms import UNKNOWN, Number, Term


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _remainder(left: int, right: int) -> int:
    return left - right * _quotient(left, right)


# By opcode or predicate, without the letter that says signed, unsigned, float or ordered.
_OPERATORS: dict[str, tuple[str, Callable[[Any, Any], Number]]] = {
    "add": ("+", operator.add),
    "sub": ("-", lambda left, right: left - right),
    "mul": ("*", operator.mul),
    "div": ("/", lambda left, right: left / right if isinstance(left, float) else _quotient(left, right)),
    "rem": ("%", lambda left, right: math.fmod(left, right) if isinstance(left, float) else _remainder(left, right)),
    "shl": ("<<", lambda left, right: left << right % 64),
    "shr": (">>", lambda left, right: left >> right % 64),
    "and": ("&", operator.and_),
    "or": ("|", operator.or_),
    "xor": ("^", operator.xor),
    "eq": ("==", operator.eq),
    "ne": ("!=", operator.ne),
    "lt": ("<", operator.lt),
    "le": ("<=", operator.le),
    "gt": (">", operator.gt),
    "ge": (">=", operator.ge),
}
_FUNCTIONS: dict[str, Callable[..., Number]] = {
    "min": min,
    "fmin": min,
    "max": max,
    "fmax": max,
    "fabs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "sqrt": math.sqrt,
}
_LOSSY = ("trunc", "fptosi", "fptoui")
_UNSIGNED = ("udiv", "urem", "lshr", "zext", "uitofp", "ult", "ule", "ugt", "uge", "umin", "umax")


def as_type(number: Number | None, kind: Type, is_unsigned: bool = False) -> Number | None:
    """Wrapped or rounded as that type holds it."""
    is_scalar = kind.is_integer or kind.name in ("float", "double", "ptr")
    if number is None or not math.isfinite(number) or not is_scalar:
        return None
    if kind.name == "float":
        return float(struct.unpack("f", struct.pack("f", number))[0]) if abs(number) < 3e38 else None
    if kind.name == "double":
        return float(number)
    low = 0 if is_unsigned or kind.name in ("i1", "ptr") else -(1 << kind.bits - 1)
    return (int(number) - low) % (1 << kind.bits) + low


def evaluate(step: Instruction, operands: Sequence[Term]) -> Term:
    """Of an instruction that uses nothing but its operands."""
    name = step.detail if step.opcode in ("icmp", "fcmp") else step.opcode
    if step.opcode == "call":
        name = "".join(step.detail.removeprefix("llvm.").removeprefix("pf.maths.").split(".")[:1])
    given = [
        _converted(term, as_type(term.number, value.type, name in _UNSIGNED))
        for term, value in zip(operands, step.operands, strict=True)
    ]
    if name == "select":
        return UNKNOWN if given[0].number is None else operands[1 if given[0].number else 2]
    if name in _LOSSY and given[0].number is None:  # Its result will not tell what its operand was.
        return Term("cast", None, parts=(given[0],), varies=given[0].varies)
    if name in CASTS and (name != "bitcast" or step.type == step.operands[0].type):
        return _converted(given[0], as_type(given[0].number, step.type, name in ("zext", "fptoui")))
    if name == "fneg":
        return _applied("operator", *_OPERATORS["sub"], [Term("constant", 0.0), given[0]], step.type)
    if name == "fmuladd":
        product = _applied("operator", *_OPERATORS["mul"], given[:2], Type("double"))
        return _applied("operator", *_OPERATORS["add"], [product, given[2]], step.type)
    if step.opcode == "call":
        name = name if name in _FUNCTIONS else name[1:]
        if name in _FUNCTIONS:
            return _applied("call", name, _FUNCTIONS[name], given, step.type)
    elif known := _OPERATORS.get(name) or _OPERATORS.get(name[1:]):
        return _applied("operator", *known, given, Type("i1") if step.opcode.endswith("cmp") else step.type)
    return replace(UNKNOWN, parts=tuple(operands))


def _converted(term: Term, number: Number | None) -> Term:
    is_same = number == term.number and type(number) is type(term.number)
    return term if is_same else Term("cast", number, parts=(term,), varies=term.varies, is_pointer=term.is_pointer)


def _applied(kind: Any, text: str, function: Callable[..., Number], parts: Sequence[Term], result: Type) -> Term:
    numbers = [part.number for part in parts]
    try:
        number = None if None in numbers else as_type(function(*numbers), result)
    except (ZeroDivisionError, ValueError):
        number = None
    return Term(kind, number, text, tuple(parts), varies=any(part.varies for part in parts))
