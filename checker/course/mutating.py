"""Makes the slips that students make, one at a time, in a solution's text. Used only to test the checker."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_CONDITION = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"


def _swap_axes(match: re.Match[str]) -> str:
    return re.sub(r"\.([xy])\b", lambda axis: ".y" if axis[1] == "x" else ".x", match[0])


# What a line must hold for the slip to apply, the part that changes, and what it becomes.
_SLIPS: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    (r"\b(return|continue);", rf"\bif {_CONDITION}", "if (false)"),
    (r"^(?!.*\b(return|continue);).*[;{)]$", rf"\bif {_CONDITION}", "if (true)"),
    (r"\b(if|for|while) \(", r" < ", " <= "),
    (r"\b(if|for|while) \(", r" >= ", " > "),
    (r"\b(if|for|while) \(", r" > ", " >= "),
    (r"\bif \(", r"&&", "||"),
    (r"\bif \(", r"\|\|", "&&"),
    (r"", r"\b(threadIdx|blockIdx)\.[xy]\b.*", _swap_axes),
    (r"", r"\[(\w+)\]\[(?!\1\])(\w+)\]", r"[\2][\1]"),
    (r"", r"__syncthreads\(\);", "/* no barrier */;"),
    (r";$", r"(?<=\s)free\(.*\);", "/* no free */;"),
    (r"\)$", r"(?<=\s)(free\(.*|\S+\.free\(\)|cuda\.mem(cpy|set)_.*\))$", r"pass  # without \1"),
    (r"", r"atomicAdd\(&(.+), (.+)\);", r"\1 += \2;"),
    (r"", r"\.nbytes\b", ".size"),
    (r"", r" \* (4|8|\w+\.itemsize|sizeof\(\w+\))(?![\w.])", ""),
    (r"", r"np\.int32", "np.int64"),
    (r"", r"np\.float32", "np.float64"),
    (r"", r"np\.uintp", "np.uint32"),
    (r"", r"\(([\w.\[\]]+) \+ [\w.\[\] -]+\) //", r"\1 //"),
]


class Mutant(NamedTuple):
    line: str
    text: str


def mutants(solution: str) -> Iterator[Mutant]:
    lines = solution.split("\n")
    for number, line in enumerate(lines):
        code = re.sub(r"(^|\s)\s*(# |// [A-Za-z]+ [a-z]).*", "", line).rstrip()
        for context, pattern, replacement in _SLIPS:
            for match in re.finditer(pattern, code) if re.search(context, code) else ():
                new = replacement(match) if callable(replacement) else match.expand(replacement)
                changed = code[: match.start()] + new + code[match.end() :]
                yield Mutant(changed.strip(), "\n".join([*lines[:number], changed, *lines[number + 1 :]]))
