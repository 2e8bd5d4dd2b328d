"""Fills grades into the instructor's own Canvas gradebook export or Moodle grading worksheet."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from checker.classroom import tables
from checker.classroom.gradebook.standings import Standing
from checker.classroom.lms import canvas, matching, moodle, sheets
from checker.classroom.lms.sheets import Row, Sheet
from checker.classroom.submission.assignment import Assignment
from checker.errors import UsageError

_NO_GRADE = ("", "-")


@dataclass
class Filled:
    column: str
    matches: list[matching.Match]
    data: bytes = b""
    entered: int = 0
    notes: list[str] = field(default_factory=list)


def read(file: Path) -> Sheet:
    for reading in sheets.readings(file):
        for sheet in (canvas.GradebookExport(*reading), moodle.Worksheet(*reading)):
            if not sheet.is_recognised():
                continue
            if long := next((row for row in sheet.rows if len(row) > len(sheet.header)), None):
                raise UsageError(
                    f"In {file.name}, the row of {long[0]!r} has more cells than the header. Export it again."
                )
            return sheet
    raise UsageError(
        f"{file.name} is neither a Canvas gradebook export (with Student and ID columns) "
        "nor a Moodle grading worksheet (which starts with Identifier)."
    )


def fill(
    sheet: Sheet,
    assignment: Assignment,
    standings: Sequence[Standing],
    directory: matching.Directory,
    wanted_column: str | None = None,
    overwrite: bool = False,
) -> Filled:
    """Changes the sheet's rows in place."""
    column, limit_text = sheet.grade_column(assignment, wanted_column)
    filled = Filled(sheet.header[column], matching.match(sheet, standings, directory))
    limit, most = sheets.number(limit_text), assignment.most_points
    if limit_text and limit is None:
        raise UsageError(f"The sheet gives the most points as {limit_text!r}, which is not a plain number.")
    scale = limit / most if limit and most else 1
    if scale != 1:
        filled.notes.append(f"scores were scaled from {most:g} to the sheet's {limit_text.strip()} points")
    delimiter, decimal_mark = sheet.punctuation(limit_text)

    for match, name in zip(filled.matches, _labels(sheet, [one.person.row for one in filled.matches]), strict=True):
        row, standing = match.person.row, match.standing
        old = row[column].strip()
        if not standing or standing.status != "graded" or standing.score is None:
            filled.notes.append(
                f"{name}: {standing.status if standing else match.doubt or 'missing'}, left {old or 'blank'}"
            )
            continue
        new = round(standing.score * scale, 2)
        if refusal := sheet.refusal(row, column, new, limit):
            filled.notes.append(f"{name}: {refusal}, left {old or 'blank'}")
        elif old in _NO_GRADE or sheets.number(old) == new or overwrite:
            row[column] = tables.number(new).replace(".", decimal_mark)
            filled.entered += 1
            if standing.late:
                filled.notes.append(f"{name}: filled in, and late ({standing.late})")
        else:
            filled.notes.append(f"{name}: already has {old}, which --overwrite would change to {new:g}")

    placed = {match.standing.student for match in filled.matches if match.standing}
    lost = [one.student for one in standings if one.status != "missing" and one.student not in placed]
    if lost and not any(match.standing or match.doubt for match in filled.matches):
        raise UsageError(
            "No row of the sheet matches a submission. Is it from the same assignment as the download? "
            "An anonymous Canvas download cannot be matched."
        )
    filled.notes += [f"{student}: has a submission but no row of their own in the sheet" for student in lost]
    filled.data = tables.join([sheet.header, *_without_formulas(sheet)], delimiter).encode(sheet.encoding())
    return filled


def _labels(sheet: Sheet, rows: Sequence[Row]) -> Iterator[str]:
    """Each row's name, with its id where a namesake could be meant."""
    names = [", ".join(row[place] for place in sheet.name_columns()) for row in rows]
    uses = Counter(map(sheets.words, names))
    for row, name in zip(rows, names, strict=True):
        yield f"{name} ({sheet.id_of(row)})" if uses[sheets.words(name)] > 1 else name


def _without_formulas(sheet: Sheet) -> Iterator[Row]:
    for row in sheet.rows:
        yield [cell if tables.is_plain_number(cell) else tables.as_text(cell) for cell in row]
