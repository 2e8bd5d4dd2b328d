"""`pitfalls export`."""

from pathlib import Path

import click

from checker.commands._classroom import course_option, say, tidy_when_ended
from checker.commands._outputs import OUTPUT_FILE, Output, check_all
from checker.diagnosis.wording import count
from checker.errors import UsageError


@click.command("export")
@click.argument("lesson")
@click.argument("file", metavar="SHEET", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@course_option
@click.option("--output", "-o", type=OUTPUT_FILE, help="The file to upload. By default, SHEET-filled.csv.")
@click.option("--column", help="The heading of the column to fill, unless it plainly has the lesson's name.")
@click.option("--overwrite", is_flag=True, help="Replace grades that the sheet already holds, and an existing output.")
@click.option(
    "--feedback-zip", type=OUTPUT_FILE, help="Also write the feedback pages here, as a zip that Moodle takes."
)
@tidy_when_ended()
def command(
    lesson: str,
    file: Path,
    folder: Path,
    output: Path | None,
    column: str | None,
    overwrite: bool,
    feedback_zip: Path | None,
) -> None:
    """Fill the grades into a copy of SHEET, your Canvas gradebook export or Moodle grading worksheet.

    Only students who are `graded` are filled in. The others are listed, and their cells are left as they were.
    """
    from checker.classroom import files, updating
    from checker.classroom.gradebook.course import Course
    from checker.classroom.lms import filling, matching, moodle
    from checker.classroom.pages import feedback

    output = output or file.with_name(f"{file.stem}-filled.csv")
    sheet, course = filling.read(file), Course(folder)
    if feedback_zip and not isinstance(sheet, moodle.Worksheet):
        raise UsageError(f"--feedback-zip needs a Moodle worksheet, and {file.name} is from {sheet.system}.")

    def is_same_kind_of_sheet(path: Path) -> bool:
        try:
            return filling.read(path).system == sheet.system
        except UsageError:
            return False

    planned = [Output(output, f"a sheet for {sheet.system}", is_same_kind_of_sheet)]
    if feedback_zip:
        planned.append(Output(feedback_zip, "an earlier zip of feedback", moodle.is_feedback_zip))
    check_all(planned, [file])
    assignment = course.assignment(lesson)
    everyone = updating.read(course, assignment, say)
    filled = filling.fill(sheet, assignment, everyone, matching.directory(course, assignment.name), column, overwrite)
    outputs = {output: filled.data}
    if feedback_zip:
        pages = feedback.write_all(course, assignment, everyone)
        owned = {match.person.key: pages[match.standing.student] for match in filled.matches if match.standing}
        if page := owned.pop(moodle.DEFAULT_GROUP, None):
            filled.notes.append(f"Moodle takes no feedback for the default group from a zip, so attach {page} yourself")
        outputs[feedback_zip] = moodle.feedback_zip(owned)

    for path, data in outputs.items():
        if path.exists() and path.read_bytes() != data and not overwrite:
            raise UsageError(f"{path} exists and differs, so it was left as it is. Remove it, or choose another name.")
    for path, data in outputs.items():
        files.write(path, data)
    click.echo("".join(f"  {note}\n" for note in filled.notes), nl=False)
    uploads = " and ".join(map(str, outputs))
    click.echo(f"Filled {count(filled.entered, 'grade')} into {filled.column!r}. Upload {uploads} to {sheet.system}.")
