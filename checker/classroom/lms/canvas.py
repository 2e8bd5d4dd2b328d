"""How Canvas names downloaded files, and lays out its gradebook export."""

import re
from collections.abc import Iterator, Mapping

from checker.classroom import files
from checker.classroom.lms import sheets
from checker.classroom.lms.sheets import Person, Row, Sheet
from checker.classroom.submission.assignment import Assignment
from checker.errors import UsageError

# An upload has a number that rises with time. Typed text and links have none.
_UPLOAD = r"_(?:(?P<upload>\d+)_|(?=(?:text|link)\.html))(?P<file>[^/]+)"
FILE_NAME = re.compile(r"(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<id>\d+)" + _UPLOAD)
ANONYMOUS_FILE_NAME = re.compile(r"(?P<late>LATE_)?(?P<name>anon_(?P<id>[A-Za-z0-9]+))" + _UPLOAD)
# What Canvas adds to a name that the student has used before: -1 to -7, and then a UUID.
_REPEAT = re.compile(r"(?<=.)-([1-7]|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})(?=(\.[A-Za-z0-9]+)*$)")
# Words that an instructor may put around a lesson's name without meaning another assignment.
_LABELS = set("assignment cuda exercise exercises homework hw lab lesson notebook practical week".split())


def unnumbered(file: str) -> str:
    """What the student called the file, if Canvas has numbered it."""
    return _REPEAT.sub("", file, count=1)


def user_id(text: str, whose: str) -> str:
    if re.fullmatch(r"[\d.,]+E\+?\d+", text.strip(), re.IGNORECASE):
        raise UsageError(f"A spreadsheet has rounded the ID of {whose!r} to {text}. Use the export as Canvas wrote it.")
    return sheets.identifier(text)


class GradebookExport(Sheet):
    system = "Canvas"

    def is_recognised(self) -> bool:
        return bool(self.columns("ID") and self.columns("Student", "SIS User ID", "SIS Login ID"))

    def grade_column(self, assignment: Assignment, wanted: str | None) -> tuple[int, str]:
        column = self.wanted_column(wanted) if wanted else self._lessons_column(assignment)
        if self._is_read_only(column):
            raise UsageError(f"Canvas takes no grades in {self.header[column]!r}. Name an assignment with --column.")
        return column, next((cell for cell in self._above_students(column) if re.search(r"\d", cell)), "")

    def people(self, senders: Mapping[str, str]) -> Iterator[Person]:
        logins = self.columns("SIS Login ID", "SIS User ID", "Email address")
        for row in filter(self._id, self.rows):
            yield Person(row, f"canvas:{self._id(row)}", tuple(row[place].strip().casefold() for place in logins))

    def students(self) -> Iterator[dict[str, str]]:
        """As rows of a roster. A student's id is their login, where the export has one."""
        for row in filter(self._id, self.rows):
            last, _, first = ",".join(row[place] for place in self.name_columns()).partition(",")
            logins = (row[place].strip() for place in self.columns("SIS Login ID", "SIS User ID"))
            student = files.plain_name(next(filter(None, logins), f"canvas_{self._id(row)}"))
            yield {"id": student, "first_name": first.strip(), "last_name": last.strip(), "lms_user_id": self._id(row)}

    def name_columns(self) -> list[int]:
        return self.columns("Student", "LastName", "FirstName") or [0]

    def id_of(self, row: Row) -> str:
        return f"ID {self._id(row)}"

    def refusal(self, row: Row, column: int, grade: float, limit: float | None) -> str:
        return "not assigned in Canvas, or still anonymous there" if row[column].strip() == "N/A" else ""

    def punctuation(self, limit: str) -> tuple[str, str]:
        # Canvas reads either kind, so the sheet keeps the instructor's own.
        delimiter = ";" if self.delimiter == ";" else ","
        return delimiter, "," if "," in limit or (delimiter == ";" and "." not in limit) else "."

    def encoding(self) -> str:
        # Canvas knows a sheet with two name columns by its exact first cell, which a byte order mark would change.
        return "utf-8" if self.column("LastName") == 0 else super().encoding()

    def _id(self, row: Row) -> str:
        return user_id(row[self.columns("ID")[0]], row[0])

    def _above_students(self, column: int) -> list[str]:
        """The column's posting policy and possible points."""
        return [row[column].strip() for row in self.rows if not self._id(row)]

    def _is_read_only(self, column: int) -> bool:
        return any(cell.startswith("(") for cell in self._above_students(column))  # "(read only)", in any language

    def _lessons_column(self, assignment: Assignment) -> int:
        """Only a column that is beyond doubt: it has the lesson's name, and no other could be meant."""
        # A total such as "Final Score (2027)", for a grading period, looks like an assignment with its id.
        open_columns = (place for place in range(len(self.header)) if not self._is_read_only(place))
        titles = {place: _terms(title) for place in open_columns if (title := sheets.title(self.header[place]))}
        number = {term for term in _terms(assignment.name.partition("_")[0]) if term.isdecimal()}
        names = [_terms(name) - number - _LABELS for name in (assignment.name, assignment.title)]
        named = [place for place, terms in titles.items() if any(name and name <= terms for name in names)]
        if len(named) == 1 and titles[named[0]] - number - _LABELS in names:
            numbered = [place for place, terms in titles.items() if number & terms]
            if named[0] in numbered or not numbered:
                return named[0]
        listed = "; ".join(self.header[place] for place in titles) or "none; make one in Canvas and export again"
        raise UsageError(f"Say with --column which assignment is {assignment.name}. The assignments are: {listed}.")


def _terms(title: str) -> set[str]:
    """Its words and numbers, so that `Lab04` and `lab 4` are the same."""
    return {str(int(term)) if term.isdecimal() else term for term in re.findall(r"\d+|[^\W\d_]+", title.casefold())}
