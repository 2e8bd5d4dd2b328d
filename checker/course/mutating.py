"""Changes a program as students do, with one slip or with debugging. It proves exercises and makes hunts."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from checker.source.cuda_cells import is_cuda
from checker.source.texts import parse

KERNEL_SAYS, HOST_SAYS = "debugging a kernel", "debugging the host"
# \045 is a percent sign, which Python would take for its own in a kernel that is a template.
_PRINTF = f'if (threadIdx.x + threadIdx.y == 0) printf("{KERNEL_SAYS}, block \\045d\\n", blockIdx.x);'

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
    (r"\b(dim3|blocks|grid)\b.*;$|<<<", r"\((\w+) \+ [\w. -]+\) / ", r"\1 / "),
    (r"", r"(?<=\s)(\w+\()?cuda(Free|Memcpy|Memset)\w*\([^;]*\);", r"/* without \g<0> */;"),
    (r"", r"\bcudaMemcpyHostToDevice\b", "cudaMemcpyDeviceToHost"),
    (r"", r"\bcudaMemcpyDeviceToHost\b", "cudaMemcpyHostToDevice"),
    (r"", r"\bcudaFree\b", "free"),
]


class Mutant(NamedTuple):
    line: str
    text: str
    number: int  # of the changed line, from 0


def mutants(solution: str) -> Iterator[Mutant]:
    lines = solution.split("\n")
    for number, line in enumerate(lines):
        code = re.sub(r"(^|\s)\s*(# |// [A-Za-z]+ [a-z]).*", "", line).rstrip()
        for context, pattern, replacement in _SLIPS:
            for match in re.finditer(pattern, code) if re.search(context, code) else ():
                new = replacement(match) if callable(replacement) else match.expand(replacement)
                changed = code[: match.start()] + new + code[match.end() :]
                yield Mutant(changed.strip(), "\n".join([*lines[:number], changed, *lines[number + 1 :]]), number)


def _with_printf(source: str) -> str:
    return re.sub(r"__global__[^;{]*\{+", lambda opening: f"{opening[0]} {_PRINTF}", source)


def with_printing(cell: str) -> str:
    """The cell with a `printf` at the top of each kernel, and a `print` at the top of each function of the host's."""
    if is_cuda(cell):
        host_function = r"^(?!.*__(?:global|device)__|struct|class|#)\w[^;{}=\n]*\([^;{}]*\)\s*\{"
        saying = f'printf("{HOST_SAYS}\\n");'
        talkative = re.sub(host_function, lambda opening: f"{opening[0]} {saying}", _with_printf(cell), flags=re.M)
        return re.sub(r"(%%cuda.*)", r"\1\n#include <stdio.h>", talkative, count=1)
    if not parse(cell).body:
        return cell
    tree = ast.parse(cell)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = _with_printf(node.value)
        elif isinstance(node, ast.FunctionDef):
            node.body[:0] = ast.parse(f"print({HOST_SAYS!r})").body
    return ast.unparse(tree)
