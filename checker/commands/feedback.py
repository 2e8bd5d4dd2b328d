"""`pitfalls feedback`."""

from pathlib import Path

import click

from checker.commands._classroom import course_option, say, tidy_when_ended
from checker.diagnosis.wording import count


@click.command("feedback")
@click.argument("lesson")
@course_option
@tidy_when_ended()
def command(lesson: str, folder: Path) -> None:
    """Write each student's HTML page of points, diagnoses and pictures, with your manual grades and comments."""
    from checker.classroom import updating
    from checker.classroom.gradebook import exchange
    from checker.classroom.gradebook.course import Course
    from checker.classroom.pages import feedback

    course = Course(folder)
    assignment = course.assignment(lesson)
    written = feedback.write_all(course, assignment, updating.read(course, assignment, say))
    click.echo(f"Wrote {count(len(written), 'page')}, in {feedback.folder(course, assignment.name)}.")
    if outsiders := exchange.outsiders(course, assignment.name, written):
        click.echo(
            "Some work did not come through the exchange, and would stop `nbgrader release_feedback`. Give that "
            f"--CourseDirectory.student_id_exclude={','.join(outsiders)} and pass those pages on yourself."
        )
