"""Compares what a whole program printed with what it should print, passing over the student's debugging.

A line counts if it has the words of an expected line, whatever its numbers and spaces.
"""

import re

import numpy as np

from checker.judging.comparing import Difference, matches

_NUMBER = r"(?:[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|-?\b(?:nan|inf)\b)"
_NUMBERS = rf"{_NUMBER}(?:[\s,]+{_NUMBER})*"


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
    numbers = [re.findall(_NUMBER, line) for line in (wanted, got)]
    if not re.search(_form(wanted), got) or len(numbers[0]) != len(numbers[1]):
        return False
    is_whole = np.array([number.lstrip("+-").isdecimal() for number in numbers[0]], bool)
    first, second = (np.array(texts, float) for texts in numbers)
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
