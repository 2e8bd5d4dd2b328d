"""Which blocks of a function each branch decides about."""

from collections.abc import Iterable

from checker.emulator.compiler.analysis import closure
from checker.emulator.compiler.ir import Function


class ControlFlow:
    def __init__(self, function: Function) -> None:
        self._next = {label: block[-1].labels for label, block in function.blocks.items()}
        self._bits = {label: 1 << position for position, label in enumerate(self._next)}
        self._postdominators = self._find_postdominators()
        self._joins: dict[str, str | None] = {}
        self._reached: dict[tuple[tuple[str, ...], str | None], set[str]] = {}

    def _find_postdominators(self) -> dict[str, int]:
        """For each block, a bit for each that lies on every way from it to the end. It is -1 if there is no way."""
        found, has_changed = dict.fromkeys(self._next, -1), True
        while has_changed:
            has_changed = False
            for label, successors in reversed(self._next.items()):
                common = -1 if successors else 0
                for successor in successors:
                    common &= found[successor]
                has_changed |= found[label] != common | self._bits[label]
                found[label] = common | self._bits[label]
        return found

    def join(self, label: str) -> str | None:
        """Where the ways from this block's branch meet again. None if only at the end."""
        if label not in self._joins:
            later = self._postdominators[label] & ~self._bits[label]
            self._joins[label] = next((other for other, own in self._postdominators.items() if own == later), None)
        return self._joins[label]

    def reached(self, starts: Iterable[str], until: str | None) -> set[str]:
        key = tuple(starts), until
        if key not in self._reached:
            found = closure(key[0], lambda label: self._next[label] if label != until else ())
            self._reached[key] = {label for label in found if label != until}
        return self._reached[key]

    def region(self, label: str) -> set[str]:
        """The blocks that run or do not, as this block's branch decides."""
        return self.reached(self._next[label], self.join(label))

    def is_in_loop(self, label: str) -> bool:
        return label in self.reached(self._next[label], None)
