"""Proves that a call only borrows a variable: it stays inside it, and keeps its address nowhere.

Such a variable cannot be overrun or outlived, so it needs no record, and a small call stays cheap.
"""

import re

from checker.emulator.cuda_c.host.text import (
    NAME,
    REGISTER,
    Function,
    Module,
    Statement,
    leading_type,
    size_of,
    split,
    value_of,
)

_STRUCT = re.compile(rf"(%{NAME}) = type <?{{(.*)")
_VECTOR = re.compile(r"<(\d+) x (\w+)>")
_MOST_DEPTH = 16


class Borrowing:
    def __init__(self, module: Module) -> None:
        self._functions = module.functions
        self._members = {found[1]: split(found[2]) for found in map(_STRUCT.match, module.others) if found}
        self._answers: dict[tuple[str, int, str], bool] = {}

    def only_borrows(self, call: Statement, pointer: str, kind: str, depth: int = 0) -> bool:
        """`kind` is the IR's type for what `pointer` points at."""
        positions = [number for number, operand in enumerate(call.operands) if pointer in REGISTER.findall(operand)]
        if not positions or any(value_of(call.operands[position]) != pointer for position in positions):
            return False
        if call.callee.startswith("@llvm.mem"):
            size = value_of(call.operands[2])
            return size.isdigit() and int(size) <= self._least_size(kind)
        callee = self._functions.get(call.callee)
        return callee is not None and all(self._takes(callee, position, kind, depth + 1) for position in positions)

    def _takes(self, callee: Function, position: int, kind: str, depth: int) -> bool:
        key = callee.name, position, kind
        if key not in self._answers:
            self._answers[key] = False  # the answer for a recursion
            parameters = callee.parameters
            if depth < _MOST_DEPTH and position < len(parameters) and parameters[position].startswith("%"):
                self._answers[key] = self._stays_inside(callee, parameters[position], kind, depth)
        return self._answers[key]

    def _stays_inside(self, function: Function, pointer: str, kind: str, depth: int) -> bool:
        return all(self._is_harmless(function, use, pointer, kind, depth) for use in function.uses[pointer])

    def _is_harmless(self, function: Function, use: Statement, pointer: str, kind: str, depth: int) -> bool:
        if use.callee:
            return self.only_borrows(use, pointer, kind, depth)
        if use.opcode == "getelementptr":
            member = self._member(use, kind)
            return member is not None and self._stays_inside(function, use.result, member, depth)
        if use.opcode == "store" and value_of(use.operands[0]) == pointer:
            copies = self._copies(function, use)
            return copies is not None and all(self._stays_inside(function, copy, kind, depth) for copy in copies)
        if use.opcode in ("load", "store"):
            return 0 < _exact_size(leading_type(use.operands[0])) <= self._least_size(kind)
        return False

    def _copies(self, function: Function, store: Statement) -> list[str] | None:
        """What is loaded from the variable that it stores to. None unless nothing else touches that variable."""
        slot = value_of(store.operands[1])
        others = [use for use in function.uses[slot] if use is not store]
        is_own = any(statement.result == slot and statement.opcode == "alloca" for statement in function.statements)
        if not is_own or any(use.opcode != "load" or use.operands[0] != "ptr" for use in others):
            return None
        return [use.result for use in others]

    def _member(self, step: Statement, kind: str) -> str | None:
        """The type of the member that a `getelementptr` picks, if it does just that."""
        struct, _, *indexes = step.operands
        # A base class lies at the start, and is reached with no step of its own.
        while kind != struct and self._members.get(kind):
            kind = self._members[kind][0]
        is_member = kind == struct and kind in self._members and len(indexes) == 2 and indexes[0] == "i32 0"
        return self._members[kind][int(value_of(indexes[1]))] if is_member else None

    def _least_size(self, kind: str) -> int:
        """Padding and arrays are left out."""
        return sum(map(self._least_size, self._members[kind])) if kind in self._members else _exact_size(kind)


def _exact_size(kind: str) -> int:
    """Of a number, a pointer or a vector of them. Otherwise 0."""
    if vector := _VECTOR.fullmatch(kind):
        return int(vector[1]) * _exact_size(vector[2])
    return int(size) if (size := size_of(kind)).isdigit() else 0
