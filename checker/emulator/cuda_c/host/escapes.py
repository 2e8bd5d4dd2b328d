"""Proves that a variable is only used inside its bounds, and that its address is kept nowhere.

Such a variable cannot be overrun or outlived, so it needs no record, and a small call stays cheap.
"""

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import Function, Instruction, Module

_DEEPEST_CALL = 16


class Escapes:
    def __init__(self, module: Module) -> None:
        self._functions = module.functions
        self._answers: dict[tuple[str, int, int], bool] = {}

    def stays_inside(self, function: Function, pointer: str, room: int, depth: int = 0) -> bool:
        """`room` is the number of bytes from `pointer` to its variable's end."""
        return all(self._is_harmless(function, use, pointer, room, depth) for use in function.users.get(pointer, ()))

    def _is_harmless(self, function: Function, use: Instruction, pointer: str, room: int, depth: int) -> bool:
        if use.tokens:
            return False
        if use.detail.startswith("llvm.mem"):
            return (size := use.operands[2].integer) is not None and 0 <= size <= room
        if use.callee:
            positions = (position for position, operand in enumerate(use.operands) if operand.text == pointer)
            callee = self._functions.get(use.detail)
            return callee is not None and all(self._borrows(callee, at, room, depth + 1) for at in positions)
        if use.opcode == "getelementptr":
            offset = analysis.constant_offset(use)
            if offset is None or not 0 <= offset <= room:
                return False
            return self.stays_inside(function, use.result, room - offset, depth)
        if use.opcode == "store" and use.operands[0].text == pointer:
            copies = _copies(function, use)
            return copies is not None and all(self.stays_inside(function, copy, room, depth) for copy in copies)
        return use.opcode in ("load", "store") and use.type.size <= room

    def _borrows(self, callee: Function, position: int, room: int, depth: int) -> bool:
        key = callee.name, position, room
        if key not in self._answers:
            self._answers[key] = False  # the answer for a recursion
            if depth < _DEEPEST_CALL and position < len(callee.parameters):
                self._answers[key] = self.stays_inside(callee, callee.parameters[position].text, room, depth)
        return self._answers[key]


def _copies(function: Function, store: Instruction) -> list[str] | None:
    """What is loaded from the variable that it stores to. None unless nothing else touches that variable."""
    slot = function.definitions.get(store.pointer.text)
    if slot is None or slot.opcode != "alloca":
        return None
    others = [use for use in function.users[slot.result] if use is not store]
    if any(use.opcode != "load" or use.type.name != "ptr" for use in others):
        return None
    return [use.result for use in others]
