"""A table of grades that an LMS exported, also after a spreadsheet has saved it again."""

import csv
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import webencodings

from checker.classroom.submission.assignment import Assignment
from checker.errors import UsageError

Row = list[str]


@dataclass(frozen=True)
class Person:
    row: Row
    key: str  # whose work counts for them, such as "canvas:11", or "moodle:7" for a participant or a group
    logins: tuple[str, ...] = ()  # and email addresses, in lower case
    doubt: str = ""  # why no work may be taken for theirs


@dataclass(frozen=True)
class Sheet(ABC):
    """Each LMS's module says how its own sheet is laid out."""

    system: ClassVar[str]
    header: Row
    rows: list[Row]
    delimiter: str

    @abstractmethod
    def is_recognised(self) -> bool:
        """Whether the table is this LMS's."""

    @abstractmethod
    def grade_column(self, assignment: Assignment, wanted: str | None) -> tuple[int, str]:
        """Where the grades go, and the text of the most that the LMS allows, if the sheet says."""

    @abstractmethod
    def people(self, senders: Mapping[str, str]) -> Iterator[Person]:
        """Each student in the sheet. `senders` has the names in the download, by key."""

    @abstractmethod
    def name_columns(self) -> list[int]: ...

    @abstractmethod
    def id_of(self, row: Row) -> str:
        """As the instructor would look for it in the sheet."""

    @abstractmethod
    def refusal(self, row: Row, column: int, grade: float, limit: float | None) -> str:
        """Why the LMS would pass over this grade without a word, or "" if it would take it."""

    def punctuation(self, limit: str) -> tuple[str, str]:
        """The delimiter and the decimal mark to write."""
        return ",", "."

    def encoding(self) -> str:
        # The mark at the start makes Excel show accents properly.
        return "utf-8-sig"

    def column(self, heading: str) -> int | None:
        return next((place for place, text in enumerate(self.header) if words(text) == words(heading)), None)

    def columns(self, *headings: str) -> list[int]:
        return [place for place in map(self.column, headings) if place is not None]

    def wanted_column(self, wanted: str) -> int:
        """By the heading that the instructor gave, with or without an id in brackets."""
        fitting = [place for place, text in enumerate(self.header) if words(wanted) in map(words, (text, title(text)))]
        if len(fitting) != 1:
            listed = "; ".join(self.header)
            raise UsageError(f"{len(fitting)} columns are called {wanted!r}. The columns are: {listed}.")
        return fitting[0]


def number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\s*-?\d+([.,]\d+)?\s*", text) else None


def identifier(text: str) -> str:
    """A number's digits, without the separators and decimals that a spreadsheet may have given it."""
    return re.sub(r"\D", "", re.sub(r"[.,]0{1,2}$", "", text.strip()))


def words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def title(heading: str) -> str:
    """What stands before the id in a heading such as `Lab 4 (1207)`, or "" if there is no id."""
    found = re.fullmatch(r"(.*?)\s*\(\d+\)", heading.strip())
    return found[1] if found else ""


def _decode(file: Path) -> str:
    data = file.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{file.name} is a workbook or a zip. Save the sheet as CSV UTF-8.")
    try:
        return str(webencodings.decode(data, "utf-8", errors="strict")[0])
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f"Line {line} of {file.name} is not UTF-8, and the file does not say what its encoding is, so nothing was "
            "changed. Use the export as the LMS wrote it, or save the sheet as CSV UTF-8."
        ) from None


def _fitted(row: Row, width: int) -> Row:
    """Spreadsheets add and drop empty cells at the end of a row, and Moodle refuses rows of unequal length."""
    return row if "".join(row[width:]).strip() else (row + [""] * width)[:width]


def _is_wide(row: Row) -> bool:
    return sum(map(bool, row)) >= 4


def readings(file: Path, is_header: Callable[[Row], bool] = _is_wide) -> Iterator[tuple[Row, list[Row], str]]:
    """The header, rows and delimiter, for each delimiter that makes a table of the file."""
    text = _decode(file)
    for delimiter in ",;\t":
        try:
            rows = [
                row for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) if "".join(row).strip()
            ]
        except csv.Error:
            continue
        # Above the header there may be a title, or Excel's "sep=;".
        start = next((place for place, row in enumerate(rows) if is_header(row)), None)
        if start is not None:
            yield rows[start], [_fitted(row, len(rows[start])) for row in rows[start + 1 :]], delimiter
