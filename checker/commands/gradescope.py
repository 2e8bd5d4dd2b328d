"""`pitfalls gradescope`."""

import secrets
from pathlib import Path

import click

from checker.classroom import files
from checker.classroom.lms import gradescope
from checker.commands._outputs import OUTPUT_FILE, Output
from checker.course import catalogue


@click.command("gradescope")
@click.argument("lesson")
@click.option(
    "--course",
    "folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Use this course's points, exercises and seed. By default, the current folder if it is a course.",
)
@click.option("--output", "-o", type=OUTPUT_FILE, help="By default, LESSON-autograder.zip.")
def command(lesson: str, folder: Path | None, output: Path | None) -> None:
    """Build a Gradescope autograder zip. It holds the solutions and the seed, so keep it private."""
    from checker.classroom.gradebook import basis, publishing
    from checker.classroom.gradebook.course import SEED_FILE, Course

    if folder or Path(SEED_FILE).exists():
        course = Course(folder or Path())
        assignment = course.assignment(lesson)
        source = course.notebook("source", assignment.name)
        if assignment.is_lesson:
            basis.installed_lesson(course, source.stem)  # or the zip might get our key in place of the instructor's
            data = gradescope.build(source, course.seed, source.parent)
        else:
            publishing.require_released(course, assignment.name)
            data = gradescope.build(source, course.seed, folder=course.assignment_folder(assignment.name))
    else:
        source = catalogue.find_lesson(lesson).instructor_notebook
        data = gradescope.build(source, secrets.token_hex(16))
    output = output or Path(f"{source.stem}-autograder.zip")
    Output(output, "an autograder", gradescope.is_autograder).check()
    files.write(output, data)
    click.echo(f"Wrote {output}. Upload it under Configure Autograder in a Gradescope programming assignment.")
