"""`pitfalls grade`."""

from pathlib import Path

import click

from checker.commands._classroom import course_option, say, tidy_when_ended
from checker.commands._outputs import OUTPUT_FILE, Output, starts_with
from checker.diagnosis.wording import count
from checker.errors import UsageError


@click.command("grade")
@click.argument("lesson")
@click.argument("download", metavar="[ZIP_OR_FOLDER]", required=False, type=click.Path(exists=True, path_type=Path))
@course_option
@click.option("--jobs", type=click.IntRange(min=1), help="How many to grade at once. By default, one a core, up to 8.")
@click.option("--csv", "csv_file", type=OUTPUT_FILE, help="Write each student's status and scores here.")
@click.option(
    "--force",
    is_flag=True,
    help="Grade everyone again. With a download, take its older uploads too, and undo a wrong one that came after it.",
)
@click.option("--undo", is_flag=True, help="Take the download back, as if it had never been graded.")
@click.option("--student", "students", multiple=True, metavar="NAME", help="Grade this one again, by id or full name.")
@tidy_when_ended()
def command(
    lesson: str,
    download: Path | None,
    folder: Path,
    jobs: int | None,
    csv_file: Path | None,
    force: bool,
    undo: bool,
    students: tuple[str, ...],
) -> None:
    """Grade a Canvas or Moodle download, or what is in submitted/STUDENT/LESSON/, into nbgrader's gradebook.

    If it is stopped, run it again: it goes on from where it was.
    """
    if undo and not download:
        raise UsageError("--undo needs the download that is to be taken back.")
    if csv_file:
        Output(csv_file, "an earlier table of scores", starts_with("student,status,")).check()

    from checker.classroom import files, updating
    from checker.classroom.gradebook import standings
    from checker.classroom.gradebook.course import Course
    from checker.classroom.lms import roster
    from checker.classroom.pages import report

    course = Course(folder)
    assignment = course.assignment(lesson)
    click.echo(f"{assignment.name}: {count(len(assignment.answers), assignment.unit)}, judged by the emulator.")
    everyone = updating.grade(course, assignment, say, updating.Request(download, jobs, force, students, undo=undo))
    for standing in (standing for standing in everyone if standing.late):
        penalty = f"a penalty of {standing.penalty:g}" if standing.penalty else "no penalty here"
        click.echo(f"{'late':<12}  {standing.student}: {standing.late}; {penalty}")
    for standing in sorted(everyone, key=lambda standing: standings.STATUSES.index(standing.status)):
        if standing.status != "graded":
            click.echo(f"{standing.status:<12}  {standing.student}: {standing.reason}")
    asked_for = {student for name in students for student in roster.called(course, assignment.name, name)}
    for standing in (one for one in everyone if one.student in asked_for and one.score is not None):
        click.echo(f"{standing.student} has {standing.score:g} of {assignment.most_points:g} points.")
    click.echo(report.summary(assignment, everyone))
    if csv_file:
        files.write(csv_file, standings.as_csv(assignment, course.prompts(assignment), everyone))
        click.echo(f"Wrote {csv_file}.")
