"""Which lines of a program could behave differently once one line has been changed.

It reads Python and C alike, by their names and their functions. A value flows down from a changed line, into the
functions that an affected line calls, and out to the callers of an affected function.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_NAME = re.compile(r"(?<![\w.])(?!(?:block|grid)=)[A-Za-z_]\w*")
_NO_VARIABLE = re.compile(
    r"np|cuda\w*|gpuarray|sizeof|const|unsigned|char|short|int|long|float|double|size_t|dim3|void|if|else|for|in|while"
    r"|return|len|range|threadIdx|blockIdx|blockDim|gridDim"
)
_FUNCTION = re.compile(r"\s*def (\w+)|(?!\s*(?:if|for|while|else|switch|return)\b)[^=(]*?(~?\w+)\([^;]*\)[^;]*?\{")
_ASSIGNED = re.compile(r"([A-Za-z_][\w, ]*?)(?:\[[^=;]*\]|(?:\.|->)\w+)*\s*(?:[-+*/|&^]|<<|>>)?=(?!=)")
_STEERS = re.compile(r"\b(if|for|while|return)\b")
_LAUNCH = re.compile(r"\bblock=|prepared_\w*call|<<<")


class _Function(NamedTuple):
    name: str
    lines: range
    is_kernel: bool


def dependent_lines(lines: Sequence[str], changed: int, was: str) -> set[int]:
    """Lines count from 0. `was` is the changed line's earlier text."""
    statements = _statements([re.sub(r"(^|\s)(#\s|//\s[A-Za-z]).*", "", line) for line in lines])
    affected = {number for number, text in enumerate(statements) if text is statements[changed]}
    statements[changed] += f" ; {was}"
    functions = list(_functions(lines))
    entered, left, pending = set[_Function](), set[_Function](), [changed]
    while pending:
        number = pending.pop()
        inside = min((one for one in functions if number in one.lines), key=lambda one: len(one.lines), default=None)
        found = set(_flows_to(statements, number, inside.lines if inside else range(len(lines))))
        if inside and inside not in left | entered:
            left.add(inside)
            found |= {at for at, text in enumerate(statements) if at not in inside.lines and _calls(text, inside)}
        # What came out of a function does not make its earlier lines depend on the change.
        for callee in (one for one in functions if one not in left | entered and _calls(statements[number], one)):
            entered.add(callee)
            found |= set(callee.lines)
        pending += found - affected
        affected |= found
    return affected


def _statements(lines: list[str]) -> list[str]:
    """For each line, the whole of the call that it is a part of."""
    whole, start = list(lines), 0
    for end in range(len(lines)):
        text = " ".join(lines[start : end + 1])
        if text.count("(") <= text.count(")") or '"""' in text:
            whole[start : end + 1], start = [text] * (end + 1 - start), end + 1
    return whole


def _functions(lines: Sequence[str]) -> Iterable[_Function]:
    for start, line in enumerate(lines):
        header = line if line.count("(") <= line.count(")") else " ".join(lines[start : start + 3])
        if not (found := _FUNCTION.match(header)) or "(" not in line:
            continue
        end, indent = start + 1, len(line) - len(line.lstrip())
        while end < len(lines) and (
            not lines[end][: indent + 1].strip() if found[1] else _is_open(" ".join(lines[start:end]))
        ):
            end += 1
        yield _Function(found[1] or found[2], range(start, end), "__global__" in line)


def _is_open(text: str) -> bool:
    return "{" not in text or text.count("{") > text.count("}")


def _calls(statement: str, function: _Function) -> bool:
    """Python holds a kernel under any name, so there every launch counts."""
    is_launch = function.is_kernel and _LAUNCH.search(statement) and "<<<" not in statement
    is_named = re.search(rf"\b{re.escape(function.name)}(\s*[(<]|\s+\w+\()", statement) and not _FUNCTION.match(
        statement
    )
    return bool(is_launch or is_named)


def _flows_to(statements: list[str], number: int, scope: range) -> Iterable[int]:
    statement = statements[number]
    if "__syncthreads" in statement:  # It orders what comes before it too.
        return scope
    later = range(number + 1, scope.stop)
    if _STEERS.search(statement):
        return later
    # A call may change whatever it is given, and a declaration gives its name.
    assigned = _ASSIGNED.findall(statement)
    names = _names(" ".join(assigned) if assigned and not _LAUNCH.search(statement) else statement)
    return (at for at in later if names & _names(statements[at]))


def _names(text: str) -> set[str]:
    return {name for name in _NAME.findall(text) if not _NO_VARIABLE.fullmatch(name)}
