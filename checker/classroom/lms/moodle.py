"""How Moodle names downloaded files, lays out its offline grading worksheet, and takes feedback files."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from checker.classroom.lms import sheets
from checker.classroom.lms.sheets import Person, Row, Sheet
from checker.classroom.submission.assignment import Assignment
from checker.errors import UsageError

# The id is the participant's or, where students submit in groups, the group's. The name does not say which.
# Those who are in no group submit together as the default group, which has no id.
FILE_NAME = re.compile(r"(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)")
_IDENTIFIER = re.compile(r"([^\d\s]\D*)(\d+)")
_KEY = "moodle:"
DEFAULT_GROUP = f"{_KEY}default"


def _as_in_file_name(name: str) -> str:
    """Moodle turns underscores into spaces, and drops what a file's name may not hold."""
    return " ".join(re.sub(r"""[&<>"`|':\\/?*]""", "", name.replace("_", " ")).casefold().split())


class Worksheet(Sheet):
    """Its headings are translated, so each column that matters can also be found by its place or its contents."""

    system = "Moodle"

    def is_recognised(self) -> bool:
        is_mostly_identified = sum(bool(self._participant(row)) for row in self.rows) > len(self.rows) / 2
        # Our own table of scores starts with "student", and ids such as ada_17 look like identifiers.
        return bool(self.columns("Identifier")) or (is_mostly_identified and self.header[0] != "student")

    def grade_column(self, assignment: Assignment, wanted: str | None) -> tuple[int, str]:
        column = self.wanted_column(wanted) if wanted else self.column("Grade")
        maximum = self._maximum_column()
        limits = [row[maximum] for row in self._students() if row[maximum].strip()] if maximum else []
        if not maximum or not limits:
            raise UsageError("The worksheet has no maximum grade. In Moodle, set the assignment's grade type to Point.")
        return column or maximum - 1, limits[0]

    def people(self, senders: Mapping[str, str]) -> Iterator[Person]:
        senders = {key: _as_in_file_name(name) for key, name in senders.items() if key.startswith(_KEY)}
        if (group := self._group_column(senders)) is not None:
            yield from self._members(group, senders)
            return
        logins = self.columns("Email address", "Username", "ID number")
        for row in self._students():
            yield Person(row, _KEY + self._participant(row), tuple(row[place].strip().casefold() for place in logins))

    def name_columns(self) -> list[int]:
        is_anonymous = self.column("Status") == 1
        return self.columns("Full name") or [0 if is_anonymous else 1]

    def id_of(self, row: Row) -> str:
        return row[self.column("Identifier") or 0].strip()

    def refusal(self, row: Row, column: int, grade: float, limit: float | None) -> str:
        if any(row[place].strip() == "No" for place in self.columns("Grade can be changed")):
            return "locked or overridden in Moodle"
        return f"{grade:g} is above the maximum, which Moodle refuses" if limit and grade > limit else ""

    def _identifier(self, row: Row) -> re.Match[str] | None:
        return _IDENTIFIER.fullmatch(self.id_of(row))

    def _participant(self, row: Row) -> str:
        return found[2] if (found := self._identifier(row)) else ""

    def _students(self) -> list[Row]:
        return list(filter(self._participant, self.rows))

    def _maximum_column(self) -> int | None:
        """It follows the grade, and holds the same number in every row."""
        values = [{sheets.number(row[place]) for row in self._students()} for place in range(len(self.header))]
        constant = [place for place, seen in enumerate(values) if place >= 2 and len(seen) == 1 and None not in seen]
        return self.column("Maximum Grade") or max(constant, default=None)

    def _is_own_name(self, row: Row, sender: str) -> bool:
        """Some sites put more before the name. In blind marking, it is the word that the identifier begins with."""
        identifier = self._identifier(row)
        names = (row[self.name_columns()[0]], identifier[1] if identifier else "")
        return any(
            sheets.words(sender).endswith(name) for name in map(sheets.words, map(_as_in_file_name, names)) if name
        )

    def _group_column(self, senders: Mapping[str, str]) -> int | None:
        """None if the download's numbers are the participants' own. A group's may be any participant's too."""
        pairs = [(row, senders[key]) for row in self._students() if (key := _KEY + self._participant(row)) in senders]
        if not senders or sum(self._is_own_name(*pair) for pair in pairs) > len(pairs) / 2:
            return None
        if self.columns("Identifier") and self.columns("Status"):  # The headings are in English.
            return self.column("Group")
        # It follows the status, and at most the marker stands between it and the grade.
        maximum = self._maximum_column() or 0
        for place in (place for place in (maximum - 2, maximum - 3) if place >= 2):
            groups = (row for row in self._students() if not self._is_own_name(row, row[place]))
            if len({_as_in_file_name(row[place]) for row in groups} & set(senders.values())) > len(senders) / 2:
                return place
        if pairs:
            raise UsageError(
                "The worksheet's names and groups are not those in the download. Is it from the same assignment? "
                "If a spreadsheet has saved it, save it as CSV UTF-8."
            )
        return None

    def _members(self, group: int, senders: Mapping[str, str]) -> Iterator[Person]:
        """The worksheet gives no group's id, so only its name can say whose work it is."""
        keys = {name: key for key, name in senders.items()}
        in_sheet = Counter(map(_as_in_file_name, {row[group] for row in self._students()}))
        in_download = Counter(senders.values())
        for row in self._students():
            name, doubt = _as_in_file_name(row[group]), ""
            if name in keys and max(in_sheet[name], in_download[name]) > 1:
                doubt = f"more than one group is called {row[group]!r} in the download's file names"
            elif name in keys and any(row[place].startswith("No submission") for place in self.columns("Status")):
                doubt = f"the download has work from {row[group]!r}, but the worksheet says that there is none"
            yield Person(row, keys.get(name, ""), doubt=doubt)


def is_feedback_zip(file: Path) -> bool:
    if not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as archive:
        return all(name.startswith("Feedback_") and name.endswith(".html") for name in archive.namelist())


def feedback_zip(pages: Mapping[str, Path]) -> bytes:
    """For "Upload multiple feedback files in a zip". `pages` are by a person's key.

    Moodle reads only the number in a name, as it wrote it in the download: a group's, or else a participant's.
    """
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for key, page in pages.items():
            entry = zipfile.ZipInfo(f"Feedback_{key.removeprefix(_KEY)}_assignsubmission_file_{page.name}")
            archive.writestr(entry, page.read_bytes(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
