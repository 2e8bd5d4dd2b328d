"""A thread's values, each with the expression that gave it, and their spelling as C."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from checker.emulator.compiler.program import SourceLine

Number = int | float
_LEAVES = ("constant", "input", "variable", "read", "unknown")
_LARGEST = 48  # operators and operands
# From the loosest to the tightest.
_PRECEDENCE = {
    operator: level
    for level, operators in enumerate(["|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"])
    for operator in operators.split()
}
_TIGHTEST = len(_PRECEDENCE)
_BITWISE = ("|", "^", "&", "<<", ">>")


@dataclass(eq=False, slots=True)
class Term:
    """An "input" is a built-in variable or an argument. An "offset" is a pointer plus an index."""

    kind: Literal["constant", "input", "variable", "read", "unknown", "cast", "operator", "call", "offset"]
    number: Number | None  # None if it is not known
    text: str = ""  # its name or its operator
    parts: tuple["Term", ...] = ()  # operands, a variable's new value, or the address that is read
    line: SourceLine | None = None
    is_pointer: bool = False
    varies: bool = False  # it may differ from one turn of a loop to the next
    scale: int = 1  # of an offset, the bytes in an element
    first: "Term | None" = None  # of a variable that is worked out from its own last value: how it started
    changes: int = 0
    is_passed: bool = False  # a variable that is a device function's parameter

    def leaves(self) -> Iterator["Term"]:
        """What its expression names, as it is written."""
        return (node for node in self._nodes() if node.kind in _LEAVES)

    def bounded(self) -> "Term":
        """A library's variables have no names, so its rounds of a hash would make one enormous expression."""
        is_small = next(islice(self._nodes(), _LARGEST, None), None) is None
        return self if is_small else Term("unknown", self.number, "?", is_pointer=self.is_pointer, varies=True)

    def _nodes(self) -> Iterator["Term"]:
        yield self
        for part in () if self.kind in _LEAVES else self.parts:
            yield from part._nodes()

    def uncast(self) -> "Term":
        return self.parts[0].uncast() if self.kind == "cast" else self

    def sources(self) -> list["Term"]:
        """The leaves that went into it, the nearest first. Of a variable's values, only the latest and the first."""
        found = {(leaf.text, leaf.line): leaf for leaf in self.leaves()}
        pending = list(found.values())
        for term in pending:
            inner = [
                leaf for part in term.parts for leaf in part.leaves() if not (term.first and leaf.text == term.text)
            ]
            for leaf in inner:
                if found.setdefault((leaf.text, leaf.line), leaf) is leaf and leaf not in pending:
                    pending.append(leaf)
            if term.first and term.first not in pending:
                pending.append(term.first)
        return [term for term in pending if term.kind != "constant"]


UNKNOWN = Term("unknown", None, "?")


def number_text(number: Number) -> str:
    return f"{number:,}" if isinstance(number, int) else str(float(f"{number:.7g}"))


def with_names(term: Term) -> str:
    """Such as: y * width + x."""
    return _spell(term, lambda leaf: leaf.text or with_numbers(leaf))[0]


def with_numbers(term: Term) -> str:
    """Such as: 3 * 8 + 9. A pointer keeps its name, and so does a value that is not known."""
    return _spell(term, _number_of)[0]


def _number_of(leaf: Term) -> str:
    if leaf.number is None or (leaf.is_pointer and leaf.text):
        return f"`{leaf.text}`"
    return number_text(leaf.number)


def _spell(term: Term, leaf: Callable[[Term], str]) -> tuple[str, int]:
    """With how tightly it binds."""

    def operand(part: Term, level: int) -> str:
        text, own = _spell(part, leaf)
        return text if own >= level else f"({text})"

    match term.kind:
        case "cast":
            return _spell(term.parts[0], leaf)
        case "call":
            return f"{term.text}({', '.join(_spell(part, leaf)[0] for part in term.parts)})", _TIGHTEST
        case "offset":
            base, index = operand(term.parts[0], _PRECEDENCE["+"]), operand(term.parts[1], _PRECEDENCE["*"])
            return f"{base} + {index}{f' * {term.scale:,}' if term.scale > 1 else ''} bytes", _PRECEDENCE["+"]
        case "operator":
            (left, right), operator, level = term.parts, term.text, _PRECEDENCE[term.text]
            if operator == "-" and left.kind == "constant" and not left.number:
                return f"-{operand(right, _TIGHTEST)}", _PRECEDENCE["*"]
            if operator == "+" and right.kind == "constant" and right.number == -1:  # as `i--` is compiled
                return f"{operand(left, level)} - 1", level
            if operator in _BITWISE:  # Few know how tightly these bind.
                return f"{operand(left, _TIGHTEST)} {operator} {operand(right, _TIGHTEST)}", _PRECEDENCE[operator]
            second = operand(right, level + 1)
            return f"{operand(left, level)} {operator} {f'({second})' if second[0] == '-' else second}", level
    return leaf(term), _TIGHTEST
