"""Recognises guards and marks in a kernel, from where its values come from."""

from dataclasses import dataclass
from functools import partial

from checker.emulator.compiler.analysis import address_chain, is_same
from checker.emulator.compiler.ir import Function, Instruction, Value

_RESIZING = {"sext", "zext", "trunc"}
_ARITHMETIC = {"add", "sub", "mul", "shl", "sdiv", "udiv", "ashr", "lshr", *_RESIZING}
# A smaller constant is a border's width or the like.
_SMALLEST_FIXED_SIZE = 5


@dataclass(frozen=True)
class Guard:
    """A comparison of a thread's index with a bound that comes from an integer `parameter`, or is a constant."""

    index: Value
    bound: Value
    is_signed: bool
    is_inclusive: bool
    axes: int
    parameter: str
    is_shifted: bool


@dataclass(frozen=True)
class _Origin:
    """What went into a value. Axes are bits, x the lowest."""

    thread_axes: int = 0
    block_axes: int = 0
    parameter: str = ""
    is_opaque: bool = False

    @property
    def axes(self) -> int:
        return self.thread_axes | self.block_axes

    def __or__(self, other: "_Origin") -> "_Origin":
        return _Origin(
            self.thread_axes | other.thread_axes,
            self.block_axes | other.block_axes,
            self.parameter or other.parameter,
            self.is_opaque or other.is_opaque,
        )


class Idioms:
    def __init__(self, function: Function, private: set[str]) -> None:
        self._function, self._private = function, private
        self._origins: dict[str, _Origin] = {}
        self.guards: dict[str, Guard] = {}
        # A comparison that is a load's only use: the load, and the uniform value that it is matched against.
        self.matches: dict[str, tuple[str, Value]] = {}
        # By its address, the store of `if (a[i] == unmarked) a[i] = marked`, and its load.
        self.marks: dict[str, str] = {}
        if not function.is_kernel:
            return
        self._trace_origins()
        for step in function.instructions:
            if step.opcode == "icmp" and step.operands[0].type.name != "ptr":
                (self._find_match if step.detail in ("eq", "ne") else self._find_guard)(step)
        self._drop_guards_within_a_block()
        for step in function.instructions:
            if step.opcode == "br" and step.operands:
                self._find_mark(step)

    @property
    def decides_by_data(self) -> bool:
        """Whether any branch may depend on more than indices and integer arguments."""
        for step in self._function.instructions:
            if step.opcode in ("br", "switch") and step.operands:
                test = self._function.definitions.get(step.operands[0].text)
                inputs = test.operands if test and test.opcode == "icmp" else step.operands[:1]
                if any(self._origin(value).is_opaque for value in inputs):
                    return True
        return False

    def _origin(self, value: Value) -> _Origin:
        return self._origins.get(value.text, _Origin())

    def _is_uniform(self, value: Value) -> bool:
        return not (self._origin(value).axes or self._origin(value).is_opaque)

    def _trace_origins(self) -> None:
        origins, origin = self._origins, self._origin
        for parameter in self._function.parameters:
            is_integer = parameter.type.name.startswith("i")
            origins[parameter.text] = _Origin(parameter=parameter.text[1:], is_opaque=not is_integer)
        # Twice, so that what a loop stores reaches the loads above it.
        for step in self._function.instructions * 2:
            if step.opcode == "store" and step.operands[1].text in self._private:
                origins[step.operands[1].text] = origin(step.operands[1]) | origin(step.operands[0])
            elif step.detail.startswith("pf.builtin."):
                _, _, name, axis = step.detail.split(".")
                bit = 1 << "xyz".index(axis)
                origins[step.result] = _Origin(bit if name == "threadIdx" else 0, bit if name == "blockIdx" else 0)
            elif step.opcode in _ARITHMETIC or (step.opcode == "load" and step.operands[0].text in self._private):
                origins[step.result] = origin(step.operands[0]) | origin(step.operands[-1])
            elif step.result and step.result not in self._private:
                origins[step.result] = _Origin(is_opaque=True)

    def _find_guard(self, test: Instruction) -> None:
        for (index, bound), inclusive in ((test.operands, ("le", "gt")), (test.operands[::-1], ("ge", "lt"))):
            left, right = self._origin(index), self._origin(bound)
            is_size = right.parameter or (bound.integer or 0) >= _SMALLEST_FIXED_SIZE
            if left.axes and is_size and self._is_uniform(bound) and not left.is_opaque:
                is_signed, is_inclusive = test.detail[0] == "s", test.detail[1:] in inclusive
                is_shifted = left.parameter not in ("", right.parameter)
                self.guards[test.result] = Guard(
                    index, bound, is_signed, is_inclusive, left.axes, right.parameter, is_shifted
                )

    def _drop_guards_within_a_block(self) -> None:
        """Beside a guard on the whole grid's index, one on a walk through a tile says nothing about the grid."""
        origins = {test: self._origin(guard.index) for test, guard in self.guards.items()}
        grid_axes = [origin.thread_axes & origin.block_axes for origin in origins.values()]
        for test, origin in origins.items():
            if not origin.block_axes and any(origin.axes & axes for axes in grid_axes):
                del self.guards[test]

    def _sole_load(self, value: Value) -> Instruction | None:
        """The load from memory that gave this value and feeds nothing else."""
        source = self._function.definitions.get(value.text)
        if source is None or len(self._function.users[source.result]) > 1:
            return None
        if source.opcode in _RESIZING:
            return self._sole_load(source.operands[0])
        return source if source.opcode == "load" and source.operands[0].text not in self._private else None

    def _find_match(self, test: Instruction) -> None:
        for loaded, wanted in (test.operands, test.operands[::-1]):
            if (load := self._sole_load(loaded)) and self._is_uniform(wanted):
                self.matches[test.result] = load.result, wanted

    def _find_mark(self, branch: Instruction) -> None:
        """The guarded statements may only store uniform values: a thread that learns that it won is in a race."""
        function, condition = self._function, branch.operands[0]
        test = function.definitions[condition.text] if condition.text in self.matches else None
        load = function.definitions[self.matches[test.result][0]] if test else self._sole_load(condition)
        if load is None:
            return
        for taken, (label, skipped) in enumerate((branch.labels, branch.labels[::-1])):
            block = function.blocks[label]
            stores = [step for step in block if step.opcode == "store"]
            if block[-1].labels != [skipped] or any(step.opcode == "call" for step in block):
                continue
            if not all(self._is_idempotent(store, load) for store in stores):
                continue
            for store in stores:
                if is_same(function, store.operands[1], load.operands[0]):
                    self.marks[store.operands[1].text] = load.result
                    if test and (test.detail == "ne") != taken:
                        # It stores when the two differ, so the old mark could be anything.
                        self.matches.pop(test.result, None)

    def _is_idempotent(self, store: Instruction, load: Instruction) -> bool:
        value, pointer = store.operands
        indices, tested = (
            [index for step in address_chain(self._function, place)[1] for index in step.operands[1:]]
            for place in (pointer, load.operands[0])
        )
        is_same_place = len(indices) == len(tested) and all(map(partial(is_same, self._function), indices, tested))
        is_shared_place = pointer.text not in self._private and (is_same_place or all(map(self._is_uniform, indices)))
        return is_shared_place and self._is_uniform(value)
