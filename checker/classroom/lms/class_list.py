"""Reads a list of the class: nbgrader's roster, or a Canvas gradebook export, also after a spreadsheet has saved it."""

from collections import Counter
from pathlib import Path

from checker.classroom import files
from checker.classroom.gradebook.course import Course
from checker.classroom.lms import canvas, sheets
from checker.errors import UsageError

# By the gradebook's name for each: id, first_name, last_name, email and lms_user_id.
Student = dict[str, str]
_FIELDS = ("id", "first_name", "last_name", "email", "lms_user_id")


def read(file: Path) -> list[Student]:
    for header, rows, delimiter in sheets.readings(file, is_header=_names_an_id):
        export = canvas.GradebookExport(header, rows, delimiter)
        students = list(export.students()) if export.is_recognised() else _from_roster(header, rows)
        if long := next((row for row in rows if len(row) > len(header)), None):
            raise UsageError(f"In {file.name}, the row of {long[0]!r} has more cells than the header.")
        _require_usable(file, students)
        return students
    raise UsageError(f"{file.name} is neither a roster, with a column `id`, nor a Canvas gradebook export.")


def _field(heading: str) -> str:
    return sheets.words(heading).replace(" ", "_")


def _names_an_id(row: sheets.Row) -> bool:
    return "id" in map(_field, row)


def _from_roster(header: sheets.Row, rows: list[sheets.Row]) -> list[Student]:
    columns = {_field(heading): place for place, heading in enumerate(header) if _field(heading) in _FIELDS}
    students = [{name: row[place].strip() for name, place in columns.items()} for row in rows]
    for student in (student for student in students if student.get("lms_user_id")):
        student["lms_user_id"] = canvas.user_id(student["lms_user_id"], student["id"])
    return students


def _require_usable(file: Path, students: list[Student]) -> None:
    for student in students:
        if files.plain_name(student["id"]) != student["id"]:
            described = " ".join(filter(None, student.values()))
            raise UsageError(f"In {file.name}, the id in {described!r} is empty, or cannot be a folder's name.")
    for name in ("id", "lms_user_id"):
        uses = Counter(student[name].casefold() for student in students if student.get(name))
        if twice := [value for value in uses if uses[value] > 1]:
            raise UsageError(f"In {file.name}, two students have the {name} {twice[0]!r}.")


def enrol(course: Course, students: list[Student]) -> None:
    """An empty cell leaves what the gradebook has."""
    with course.gradebook() as book:
        for student in students:
            details = {name: value for name, value in student.items() if value and name != "id"}
            book.update_or_create_student(student["id"], **details)
