"""Writes CSV that a spreadsheet will not mistake for formulas."""

import csv
import io
import re
from collections.abc import Iterable, Sequence


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):.10g}"


def as_text(cell: str) -> str:
    """Spreadsheets take a leading apostrophe to mean "this is text"."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def is_plain_number(cell: str) -> bool:
    """Also a lone dash, which Moodle writes for "nothing"."""
    return bool(re.fullmatch(r"\s*-?[\d.,]*\s*", cell))


def join(rows: Iterable[Sequence[str]], delimiter: str = ",") -> str:
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    return file.getvalue()


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    def shown(value: object) -> str:
        return number(value) if isinstance(value, int | float | None) else as_text(str(value))

    return join(list(map(shown, row)) for row in rows)
