"""Compares what a whole program printed with what it should print, passing over the student's debugging.

A line counts if it has the words of an expected line, whatever its numbers and spaces.
"""

import re
from typing import Any, NamedTuple

import numpy as np

from checker.emulator.events import Array
from checker.judging.comparing import Difference, matches

_NUMBER = r"(?:[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|-?\b(?:nan|inf)\b)"
_NUMBERS = rf"{_NUMBER}(?:[\s,]+{_NUMBER})*"
_LONGEST_RECORD = 4  # More numbers in a row than this are a list, of which only the first may be a label.


class Number(NamedTuple):
    value: float
    column: int  # shared by the numbers that have the same place in lines with the same words


def numbers_in(text: str) -> Array:
    return np.array(re.findall(_NUMBER, text), float)


def words_around_numbers(text: str, placeholder: str) -> str:
    return placeholder.join(re.split(_NUMBER, text))


def numbers(lines: Any) -> list[Number]:
    found, columns = [], dict[object, int]()
    for line in lines:
        words = "".join(re.sub(_NUMBERS, "#", line).split())
        for place, values in enumerate(map(numbers_in, re.findall(_NUMBERS, line))):
            for position, value in enumerate(values):
                column = words, place, position if values.size <= _LONGEST_RECORD else min(position, 1)
                found.append(Number(value, columns.setdefault(column, len(columns))))
    return found


def _form(line: str) -> str:
    pieces = (r"\s*".join(map(re.escape, words.split())) for words in re.split(_NUMBERS, line))
    # Debugging that lacks its newline may stand before a label.
    start = r"(?<![A-Za-z_])" if re.match(r"[A-Za-z]", line) else "^"
    return start + rf"\s*{_NUMBERS}\s*".join(pieces) + "$"


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def result_lines(expected: str, printed: str) -> list[str]:
    forms = re.compile("|".join(dict.fromkeys(map(_form, _lines(expected)))) or "(?!)")
    return [found[0] for line in _lines(printed) if (found := forms.search(line))]


def _agree(wanted: str, got: str, tolerance: float) -> bool:
    first, second = numbers_in(wanted), numbers_in(got)
    if not re.search(_form(wanted), got) or first.size != second.size:
        return False
    is_whole = np.array([number.lstrip("+-").isdecimal() for number in re.findall(_NUMBER, wanted)], bool)
    return bool(np.where(is_whole, first == second, matches(first, second, tolerance)).all())


def _quoted(line: str) -> str:
    return f"`{line if len(line) <= 120 else line[:116] + ' ...'}`"


def difference(expected: str, printed: str, tolerance: float) -> Difference | None:
    wanted, got = _lines(expected), result_lines(expected, printed)
    for line, own in zip(wanted, got, strict=False):
        if not _agree(line, own, tolerance):
            return Difference(f"It should print {_quoted(line)}, but in that place it printed {_quoted(own)}.")
    if len(got) < len(wanted):
        return Difference(f"It should print {_quoted(wanted[len(got)])}, but that line is missing.")
    if len(got) > len(wanted):
        return Difference(f"After the lines that it should print, it also printed {_quoted(got[len(wanted)])}.")
    return None
