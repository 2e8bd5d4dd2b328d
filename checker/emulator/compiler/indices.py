"""Reads an index as a formula."""

from collections import Counter

from checker.emulator.compiler import analysis
from checker.emulator.compiler.formulas import TURNS
from checker.emulator.compiler.ir import Function, Value
from checker.emulator.compiler.program import Formula

_DEEPEST, _MOST_TERMS = 24, 16


def _sum(left: Formula, right: Formula, sign: int = 1) -> Formula:
    terms = Counter(dict(left))
    terms.update({names: sign * factor for names, factor in right})
    return tuple(sorted(term for term in terms.items() if term[1]))


def _product(left: Formula, right: Formula) -> Formula:
    total: Formula = ()
    for names, factor in left:
        total = _sum(total, tuple((tuple(sorted(names + others)), factor * by) for others, by in right))
    return total


def _variable(name: str) -> Formula:
    return (((name,), 1),)


def formula(function: Function, value: Value, depth: int = 0) -> Formula | None:
    """In CUDA's built-in variables, a kernel's parameters and loops' turns. None if anything else goes into it."""
    step = function.definitions.get(value.text)
    if value.type.size < 4 or depth > _DEEPEST:
        return None
    if value.integer is not None:
        return (((), value.integer),)
    if step is None:
        return _variable(value.text[1:].strip('"')) if value.text.startswith("%") else None
    if step.detail.startswith("pf.builtin."):
        return _variable(step.detail.removeprefix("pf.builtin."))
    if step.opcode in ("sext", "zext", "trunc"):
        return formula(function, step.operands[0], depth + 1)
    if step.opcode == "load" and step.operands[0].text in analysis.private_slots(function):
        return _held_in(function, step.operands[0].text, depth + 1)
    if step.opcode in ("add", "sub", "mul"):
        left, right = (formula(function, operand, depth + 1) for operand in step.operands)
        if left is not None and right is not None and len(left) * len(right) <= _MOST_TERMS:
            return (
                _product(left, right) if step.opcode == "mul" else _sum(left, right, 1 if step.opcode == "add" else -1)
            )
    return None


def _held_in(function: Function, slot: str, depth: int) -> Formula | None:
    """A variable that is set once, or is then only advanced by one stride."""
    stored = analysis.stored_in(function, slot)
    start = formula(function, stored[0], depth) if len(stored) in (1, 2) else None
    if start is None or len(stored) == 1:
        return start
    advance = function.definitions.get(stored[1].text)
    old = advance and advance.opcode == "add" and function.definitions.get(advance.operands[0].text)
    if not (advance and old and old.opcode == "load" and old.operands[0].text == slot):
        return None
    stride = formula(function, advance.operands[1], depth + _DEEPEST // 2)
    return None if stride is None else _sum(start, _product(stride, _variable(TURNS + slot)))
