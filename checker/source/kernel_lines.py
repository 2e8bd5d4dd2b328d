"""Maps each line of a kernel's source to the line of Python where the student typed it."""

import ast
import linecache
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path

from checker.source.calls import current_call, student_frames
from checker.source.texts import Location, cells, locate, parse, text_of

# What `%`, `format`, an f-string, `string.Template` or Jinja fills in.
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-.\d]*[sdifgr]|\$\{\w+\}|\$\w+|\{\{ *\w+ *\}\}|\{[\w.:!\[\]]*\}")
_MOST_FILES = 64


@dataclass(frozen=True)
class _Literal:
    file: str
    text: str
    line_numbers: tuple[int, ...]


def locate_lines(source: str) -> tuple[Location, ...]:
    """One location for each line of `source`. A line that no literal holds is placed at the call."""
    call = current_call().where or Location("", "kernel source", 0, "")
    lines = [line.strip() for line in source.split("\n")]
    placed = [replace(call, text=text, line=call.line or number) for number, text in enumerate(lines, 1)]

    literals = _literals_nearest_first(call)
    origins = _origins(lines, [literal for literal in literals if literal.text == source][:1] or literals)
    if 2 * len(origins) < len(lines):
        # Most of it was not typed in Python, so it may have been read from a file.
        in_files = _origins(lines, _kernel_files(call))
        origins |= in_files if 2 * len(in_files) >= len(lines) else {}
    for index, origin in origins.items():
        placed[index] = replace(locate(*origin), text=lines[index])
    return tuple(placed)


def _origins(lines: list[str], literals: list[_Literal]) -> dict[int, tuple[str, int]]:
    typed = [text.strip() for literal in literals for text in literal.text.split("\n")]
    places = [(literal.file, number) for literal in literals for number in literal.line_numbers]
    return {index: places[match] for index, match in _align(lines, typed).items()}


def _kernel_files(call: Location) -> list[_Literal]:
    folders = dict.fromkeys([Path(call.file).parent.resolve(), Path.cwd()])
    files = [str(path) for folder in folders for path in sorted(folder.glob("*.cu"))][:_MOST_FILES]
    for file in files:
        linecache.checkcache(file)
    return [_Literal(file, text := text_of(file), tuple(range(1, text.count("\n") + 2))) for file in files]


@lru_cache(maxsize=4096)
def _as_template(typed: str) -> re.Pattern[str] | None:
    """Matches whatever the line can become once it is filled in."""
    fixed = _PLACEHOLDER.split(typed)
    if len(fixed) == 1 or len("".join(fixed)) < 3:
        return None
    return re.compile(
        ".*".join(re.escape(re.sub(r"([{}%$])\1", r"\1", part)) for part in fixed[:8])
        + (".*" if len(fixed) > 8 else "")
    )


def _align(lines: list[str], typed: list[str]) -> dict[int, int]:
    """Pairs equal runs of lines, longest first, then the templated lines that lie beside them."""
    matches: dict[int, int] = {}
    matcher = SequenceMatcher(None, lines, typed, autojunk=False)
    gaps = [(0, len(lines))]
    while gaps:
        low, high = gaps.pop()
        start, match, size = matcher.find_longest_match(low, high, 0, len(typed))
        # A lone brace or blank line matches anywhere, so it proves nothing.
        if any(len(line) > 2 for line in lines[start : start + size]):
            matches.update((start + step, match + step) for step in range(size))
            gaps += [(low, start), (start + size, high)]

    def likeness(index: int, match: int) -> float:
        if not 0 <= match < len(typed):
            return 0
        pair, template = SequenceMatcher(None, lines[index], typed[match]), _as_template(typed[match])
        if template and template.fullmatch(lines[index]):
            return 0.9 + pair.ratio() / 10
        # Most lines are nothing alike, which these bounds show much sooner.
        return pair.ratio() if pair.real_quick_ratio() > 0.5 and pair.quick_ratio() > 0.5 else 0

    for index, line in enumerate(lines):
        expected = matches[index - 1] + 1 if index - 1 in matches else -1
        if index in matches and (matches[index] == expected or likeness(index, expected) < 1):
            continue
        if likeness(index, expected) > 0.5:
            matches[index] = expected
        elif len(line) > 2 and typed and len(lines) * len(typed) < 100_000:
            best = max(range(len(typed)), key=lambda match: likeness(index, match))
            if likeness(index, best) > 0.6:
                matches[index] = best
    return matches


def _literals_nearest_first(call: Location) -> list[_Literal]:
    files = [frame.f_code.co_filename for frame in student_frames()] + [cell.file for cell in reversed(cells())]
    literals = [literal for file in dict.fromkeys(files) for literal in _literals(file, text_of(file))]
    return sorted(literals, key=lambda one: abs(one.line_numbers[0] - call.line) if one.file == call.file else 10**9)


@lru_cache(maxsize=256)
def _literals(file: str, text: str) -> list[_Literal]:
    physical = text.split("\n")
    return [
        _Literal(file, value, _line_numbers(value, physical, node.lineno, node.end_lineno or node.lineno))
        for node, value in _strings(parse(text))
        if any(mark in value for mark in ";{#")
    ]


def _strings(node: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node, node.value
    elif isinstance(node, ast.JoinedStr):
        yield node, "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in node.values)
    else:
        for child in ast.iter_child_nodes(node):
            yield from _strings(child)


def _without_escapes(text: str) -> str:
    """The same for a line as it was typed and as Python read it."""
    return re.sub(r"\\+[abfrtv0]|[\\\a\b\f\r\t\v\0]", "", text)


def _line_numbers(value: str, physical: list[str], first: int, last: int) -> tuple[int, ...]:
    """Escapes, continuations and adjacent literals all put a string's lines out of step with the file's."""
    lines = value.split("\n")
    if len(lines) == last - first + 1 and not any("\\" in line for line in physical[first - 1 : last]):
        return tuple(range(first, last + 1))
    numbers, current, column = [], first, 0
    for line in (_without_escapes(line).strip() for line in lines):
        for number in range(current, last + 1):
            found = _without_escapes(physical[number - 1]).find(line, column if number == current else 0)
            if found >= 0:
                current, column = number, found + len(line)
                break
        numbers.append(current)
    return tuple(numbers)
