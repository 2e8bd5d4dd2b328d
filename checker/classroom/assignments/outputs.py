"""Compares a program's output with the key, and finds the first wrong number among those that left the device.

Text is compared line by line, whatever its spaces, blank lines and line ends, and its numbers by their values.
"""

import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from checker.classroom.assignments.manifest import Case
from checker.diagnosis.wording import count
from checker.emulator.events import Array, Copied
from checker.emulator.recording.records import Contents
from checker.judging.comparing import Difference, Element
from checker.steps import locating
from checker.worker.run import Run

_NUMBER = re.compile(
    r"([-+]?(?:\d{1,400}(?:\.\d{0,400})?|\.\d{1,400})(?:[eE][-+]?\d{1,3})?|-?\b(?:nan|inf)\b)", re.ASCII
)
_NOT_IN_TEXT = re.compile(r"[\x01-\x07\x0e-\x1a\x1c-\x1f]")
_SHARED_TYPES = ("uint8", "int64", "float64", "uint32", "int32", "float32")
_LONGEST_QUOTE = 100
_FINE_DIGITS = 6  # of the 7 that a float has


class _Line(NamedTuple):
    number: int
    text: str

    @property
    def words(self) -> list[str]:
        """What stands around its numbers."""
        return ["".join(part.split()) for part in _NUMBER.split(self.text)[::2]]

    @property
    def numbers(self) -> list[str]:
        return _NUMBER.findall(self.text)

    def __str__(self) -> str:
        text = self.text.replace("`", "'")
        return f"`{text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + ' ...'}`"


class _Numbers(NamedTuple):
    """A stretch of the output's numbers, which may be the elements of one array."""

    expected: Array
    got: Array
    wrong: Array
    rounding: Array  # how far printing may have moved each


def as_text(data: bytes) -> str | None:
    return None if b"\0" in data else data.decode("utf-8-sig", errors="replace")


def missing_text(case: Case, output: bytes) -> Difference | None:
    squeezed = " ".join(output.decode(errors="replace").split())
    absent = next((text for text in case.contains if " ".join(text.split()) not in squeezed), None)
    return Difference(f"{_subject(case)} should hold `{absent}`, and does not.") if absent else None


def difference(case: Case, key: bytes, output: bytes, run: Run) -> Difference | None:
    if key == output:
        return None
    expected = as_text(key)
    if case.dtype or expected is None or _NOT_IN_TEXT.search(expected):
        return _binary_difference(case, key, output, run)
    texts = (data.decode("utf-8-sig", errors="backslashreplace") for data in (key, output))
    wanted, got = (_lines(case, text) for text in texts)
    return _text_difference(case, wanted, got, run)


def finely_printed(case: Case, key: bytes) -> str:
    """The key's first number with so many digits that another order of adding would change them."""
    numbers = (number for line in _lines(case, as_text(key) or "") for number in line.numbers if "." in number)
    return next((one for one in numbers if len(Decimal(one).normalize().as_tuple().digits) >= _FINE_DIGITS), "")


def _subject(case: Case) -> str:
    return f"`{case.output}`" if case.output else "The output"


def _lines(case: Case, text: str) -> list[_Line]:
    lines = [_Line(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    patterns = [pattern for pattern in case.ignore if isinstance(pattern, re.Pattern)]
    return [
        line
        for position, line in enumerate(lines)
        if position + 1 not in case.ignore
        and position - len(lines) not in case.ignore
        and not any(pattern.search(line.text) for pattern in patterns)
    ]


def _agree(case: Case, expected: str, got: str) -> bool:
    if expected.lstrip("+-").isdecimal() and got.lstrip("+-").isdecimal():
        # A count or an index is never rounded. But `%g` and `cout` print a float of six digits with no point.
        may_be_float = len(expected.lstrip("+-")) == 6 and case.tolerance * abs(int(expected)) >= 1
        return abs(int(expected) - int(got)) <= max(case.absolute_tolerance, int(may_be_float))
    wanted, actual = float(expected), float(got)
    if not math.isfinite(wanted):
        return wanted == actual or (math.isnan(wanted) and math.isnan(actual))
    return abs(actual - wanted) <= case.absolute_tolerance + case.tolerance * abs(wanted)


def _text_difference(case: Case, expected: list[_Line], got: list[_Line], run: Run) -> Difference | None:
    of_what = f"of `{case.output}`" if case.output else "of the output"
    for position, (wanted, line) in enumerate(zip(expected, got, strict=False)):
        if wanted.text == line.text:
            continue
        if wanted.words != line.words:
            if max(len(wanted.text), len(line.text)) > _LONGEST_QUOTE and set(wanted.words) == set(line.words):
                sizes = f"{count(len(wanted.numbers), 'number')}, but has {len(line.numbers):,}"
                return Difference(f"Line {line.number} {of_what} should have {sizes}.")
            return Difference(f"Line {line.number} {of_what} should be {wanted}, but is {line}.")
        pairs = list(zip(wanted.numbers, line.numbers, strict=True))
        column = next((column for column, pair in enumerate(pairs) if not _agree(case, *pair)), None)
        if column is not None:
            message = f"Line {line.number} {of_what} should be {wanted}, but is {line}."
            if len(pairs) > 3:
                should, actual = pairs[column]
                message = f"Number {column + 1} in line {line.number} {of_what} should be {should}, but is {actual}."
            return _located(message, pairs[column][0], _stretches(case, expected, got, position, column), run)
    if len(got) < len(expected):
        where = f"ends after line {got[-1].number}" if got else "is empty"
        return Difference(f"{_subject(case)} {where}, but {expected[len(got)]} should come next.")
    if len(got) > len(expected):
        extra = got[len(expected)]
        return Difference(f"{_subject(case)} should end before line {extra.number}, {extra}.")
    return None


def _stretches(case: Case, expected: list[_Line], got: list[_Line], position: int, column: int) -> Iterator[_Numbers]:
    """The ways in which a program may have printed the array that holds the first wrong number."""
    form = set(got[position].words)

    def is_alike(row: int) -> bool:
        return row < len(expected) and expected[row].words == got[row].words and set(got[row].words) == form

    first = next((row + 1 for row in reversed(range(position)) if not is_alike(row)), 0)
    end = next((row for row in range(position, len(got)) if not is_alike(row)), len(got))
    rows = [list(zip(expected[row].numbers, got[row].numbers, strict=True)) for row in range(first, end)]
    without_labels = [row[1:] for row in rows]
    one_column = [row[column : column + 1] for row in rows]
    for layout in (rows, without_labels, one_column, [rows[position - first]], [without_labels[position - first]]):
        if column or layout in (rows, one_column, [rows[position - first]]):
            yield _numbers(case, [pair for row in layout for pair in row])


def _numbers(case: Case, pairs: Sequence[tuple[str, str]]) -> _Numbers:
    places = (Decimal(got).as_tuple().exponent for _, got in pairs)
    return _Numbers(
        np.array([float(expected) for expected, _ in pairs]),
        np.array([float(got) for _, got in pairs]),
        np.array([not _agree(case, *pair) for pair in pairs]),
        np.array([0.501 * 10.0 ** min(place, 300) if isinstance(place, int) else 0 for place in places]),
    )


def _binary_difference(case: Case, key: bytes, output: bytes, run: Run) -> Difference | None:
    if len(key) != len(output):
        return Difference(f"{_subject(case)} should have {count(len(key), 'byte')}, but has {len(output):,}.")
    dtype = np.dtype(case.dtype or "uint8")
    header = len(key) % dtype.itemsize
    if key[:header] != output[:header]:
        return Difference(f"{_subject(case)} differs in its first {count(header, 'byte')}.")
    expected, got = (np.frombuffer(data, dtype, offset=header) for data in (key, output))
    with np.errstate(all="ignore"):
        if dtype.kind == "f":
            wrong = ~np.isclose(got, expected, case.tolerance, case.absolute_tolerance, equal_nan=True)
        else:
            wrong = (np.maximum(got, expected) - np.minimum(got, expected)).view(f"u{dtype.itemsize}")
            wrong = wrong > case.absolute_tolerance
    if not wrong.any():
        return None
    first, unit = int(wrong.argmax()), "byte" if dtype.itemsize == 1 else "number"
    message = (
        f"{_subject(case)} differs in {int(wrong.sum()):,} of its {count(wrong.size, unit)}. The first is at byte "
        f"{header + first * dtype.itemsize:,}, and should be {expected[first]!s} but is {got[first]!s}."
    )
    return _located(message, str(expected[first]), iter([_Numbers(expected, got, wrong, np.zeros(got.size))]), run)


def _located(message: str, expected: str, stretches: Iterator[_Numbers], run: Run) -> Difference:
    """With the element, if the numbers begin or end with the values of an array from the device, in only one way."""
    arrays = list(_from_device(run))
    for numbers in stretches if arrays else ():
        first = int(numbers.wrong.argmax())
        for name, values in reversed(arrays):
            if values.dtype.kind not in "iuf":
                continue
            size = min(values.size, numbers.got.size)
            starts = [start for start in {0, numbers.got.size - size} if _holds(numbers, start, values)]
            if len(starts) == 1 and 0 <= (place := first - starts[0]) < size:
                part = slice(starts[0], starts[0] + size)
                cells = (numbers.expected[part], numbers.got[part], numbers.wrong[part]) if size > 1 else None
                label = re.sub(r"\W.*", "", (name or "").lstrip("&*(")) or "result"
                element = Element(f"{label}[{place}]" if values.size > 1 else label, values, (place,), expected)
                return Difference(message, cells, element)
    return Difference(message)


def _from_device(run: Run) -> Iterator[tuple[str | None, Array]]:
    """The arrays that reached the host, by name. Only a recorded run has those that the host reads in place."""
    for dtype in _SHARED_TYPES if run.of(Contents) else ():
        for fetched in locating.fetched_values(run, np.dtype(dtype)):
            if fetched.copy is None and fetched.span.target.buffer:
                yield fetched.span.target.buffer.name, fetched.values
    for copy in run.of(Copied):
        if copy.source and copy.host and copy.host.values is not None and not copy.refused:
            yield copy.host.name, copy.host.values.ravel()


def _holds(numbers: _Numbers, start: int, values: Array) -> bool:
    """A few equal numbers may be the same as an array's first by chance."""
    got, rounding = numbers.got[start : start + values.size], numbers.rounding[start : start + values.size]
    if got.size < values.size and len(np.unique(got)) < 3:
        return False
    with np.errstate(all="ignore"):
        return bool(np.isclose(values[: got.size], got, rtol=0, atol=rounding, equal_nan=True).all())
