"""Writes CSV that a spreadsheet will not mistake for formulas."""

import csv
import io
from collections.abc import Iterable, Sequence


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):.10g}"


def as_text(cell: str) -> str:
    """Spreadsheets take a leading apostrophe to mean "this is text"."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def join(rows: Iterable[Sequence[str]], delimiter: str = ",") -> str:
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    return file.getvalue()


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    return join([number(it) if isinstance(it, float | None) else as_text(str(it)) for it in row] for row in rows)
