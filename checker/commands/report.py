"""`pitfalls report`."""

from pathlib import Path

import click

from checker.commands._classroom import course_option, say, tidy_when_ended
from checker.commands._outputs import OUTPUT_FILE, Output, starts_with
from checker.views import text


@click.command("report")
@click.argument("lesson")
@course_option
@click.option("--output", "-o", type=OUTPUT_FILE, help="The HTML page. By default, reports/LESSON.html in the course.")
@tidy_when_ended()
def command(lesson: str, folder: Path, output: Path | None) -> None:
    """Show which mistakes how many students made in each exercise. It names no student, so it can go on a slide."""
    from checker.classroom import files, updating
    from checker.classroom.gradebook.course import Course
    from checker.classroom.pages import frame, report

    course = Course(folder)
    assignment = course.assignment(lesson)
    output = output or folder / "reports" / f"{assignment.name}.html"
    Output(output, "an earlier report", starts_with(frame.START)).check()
    everyone = updating.read(course, assignment, say)
    tallies = report.tally(assignment, course.prompts(assignment), everyone)
    files.write(output, report.page(assignment, everyone, tallies))
    rows = [
        (title, tally.passed, tally.not_attempted, ", ".join(f"{cause} {students}" for cause, students in tally.causes))
        for title, tally in tallies.items()
    ]
    click.echo(report.summary(assignment, everyone))
    click.echo(text.table([(assignment.unit, "passed", "not attempted", "mistakes"), *rows]))
    click.echo(f"Wrote {output}.")
