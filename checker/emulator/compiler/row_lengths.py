"""Finds how long a kernel takes the rows of each of its arrays to be: the `width` of `a[y * width + x]`."""

from collections import defaultdict
from collections.abc import Iterator

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import Function, Instruction, Value

# A number, or the name of the parameter that holds it.
Length = int | str


def of_parameters(kernel: Function) -> dict[str, tuple[Length, ...]]:
    """By each pointer parameter's name."""
    search = _Search(kernel)
    found: dict[str, list[Length]] = defaultdict(list)
    for step in kernel.instructions:
        if step.opcode == "getelementptr" and len(step.operands) == 2:
            array = search.plain(analysis.address_chain(kernel, step.operands[0])[0])
            if isinstance(array, str):
                found[array] += search.factors(step.operands[1], set())
    return {array: tuple(dict.fromkeys(lengths)) for array, lengths in found.items()}


class _Search:
    def __init__(self, kernel: Function) -> None:
        self._kernel, self._private = kernel, analysis.private_slots(kernel)
        self._parameters = {parameter.text for parameter in kernel.parameters}

    def _sources(self, step: Instruction | None) -> list[Value]:
        """What a value is a mere copy of."""
        if step and step.opcode == "load" and step.operands[0].text in self._private:
            return analysis.stored_in(self._kernel, step.operands[0].text)
        return step.operands if step and step.opcode in ("sext", "zext", "trunc") else []

    def plain(self, value: Value) -> Length | None:
        for _ in range(len(self._private) + 8):
            if len(sources := self._sources(self._kernel.definitions.get(value.text))) != 1:
                break
            value = sources[0]
        return value.text[1:].strip('"') if value.text in self._parameters else value.integer

    def factors(self, index: Value, seen: set[str]) -> Iterator[Length]:
        step = self._kernel.definitions.get(index.text)
        if step is None or index.text in seen:
            return
        seen.add(index.text)
        if step.opcode == "mul":
            for length, other in (step.operands, step.operands[::-1]):
                source = self._kernel.definitions.get(other.text)
                # `blockIdx.x * 16` places a block, and says nothing of a row.
                is_tile = length.integer is not None and source and source.detail.startswith("pf.builtin.blockIdx")
                if (known := self.plain(length)) is not None and not is_tile:
                    yield known
        else:
            for part in step.operands if step.opcode in ("add", "sub") else self._sources(step):
                yield from self.factors(part, seen)
