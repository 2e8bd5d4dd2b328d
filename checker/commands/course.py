"""`pitfalls course`."""

import itertools
import json
import math
from pathlib import Path

import click

from checker.commands._classroom import tidy_when_ended
from checker.course import catalogue
from checker.diagnosis.wording import count
from checker.errors import UsageError


@click.command("course")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("more_lessons", metavar="", nargs=-1)
@click.option("--lessons", multiple=True, metavar="LESSON...", help="By name or number. A new course gets them all.")
@click.option(
    "--assignment",
    "assignments",
    multiple=True,
    metavar="FOLDER",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Add or update an assignment that is handed in as source files: a folder with an assignment.toml.",
)
@click.option("--points", multiple=True, metavar="EXERCISE=N", help="Change what an exercise is worth.")
@click.option("--drop", multiple=True, metavar="EXERCISE", help="Take an exercise out.")
@click.option("--solutions/--no-solutions", default=None, help="Whether solution() works in releases. It starts off.")
@click.option(
    "--install-from",
    metavar="LOCATION",
    help="Where a notebook on Colab gets the course: a wheel's URL, a git URL or a path. It is kept; '' clears it.",
)
@click.option(
    "--partial-credit/--no-partial-credit",
    default=None,
    help="Whether a right result earns part of the points when it is unsafe or lacks the technique. It starts off.",
)
@click.option(
    "--prefer",
    type=click.Choice(["lesson", "course"]),
    help="Where a lesson and your edits to its copy in the course clash: take the lesson's changes, or keep your copy.",
)
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Enrol the class from a CSV file: a Canvas gradebook export, or id,first_name,last_name,email,lms_user_id.",
)
@tidy_when_ended()
def command(
    folder: Path,
    more_lessons: tuple[str, ...],
    lessons: tuple[str, ...],
    assignments: tuple[Path, ...],
    points: tuple[str, ...],
    drop: tuple[str, ...],
    solutions: bool | None,
    install_from: str | None,
    partial_credit: bool | None,
    prefer: str | None,
    roster: Path | None,
) -> None:
    """Make an nbgrader course in DIR. Running it again keeps your edits and grades, and renews the releases."""
    if more_lessons and not lessons:
        raise UsageError(f"{more_lessons[0]!r} was not expected. Name lessons with --lessons.")
    named = [name for names in (*lessons, *more_lessons) for name in names.split(",") if name]
    worth = dict(map(_worth, points))
    if install_from and (install_from.lstrip().startswith("-") or not install_from.isprintable()):
        raise UsageError(f"--install-from takes one URL or path, with no options for pip, not {install_from!r}.")

    from checker.classroom import updating
    from checker.classroom.gradebook import creating, publishing
    from checker.classroom.gradebook.course import Course, is_course
    from checker.classroom.lms import class_list

    # A number that the course uses already means that lesson, even if one of ours has it too.
    held = Course(folder).lessons() if named and is_course(folder) else []
    meant = (next((lesson for lesson in held if catalogue.names_lesson(name, lesson)), name) for name in named)
    chosen = list(map(catalogue.find_lesson, meant))
    changes = creating.Changes(worth, drop, solutions, install_from, prefer, partial_credit)
    students = class_list.read(roster) if roster else []
    creating.require_place(folder)
    default = [] if assignments else catalogue.lessons()
    if is_new := not is_course(folder):
        wanted = chosen or default
        creating.require_exercises(changes, [json.loads(lesson.instructor_notebook.read_bytes()) for lesson in wanted])
    proved = [publishing.prove(assignment, folder) for assignment in assignments]
    course = creating.prepare(folder)
    if is_new:
        click.echo(f"Started a new course in {course.root}.")
    for line in creating.update(course, chosen or ([] if course.lessons() else default), changes):
        click.echo(line)
    others = [name for name in course.source_assignments() if name not in {one.name for one in proved}]
    published = (publishing.publish(course, one) for one in proved)
    for line in itertools.chain(*published, *(publishing.renew(course, name) for name in others)):
        click.echo(line)
    if partial_credit is not None and course.source_assignments():
        click.echo("An assignment has partial credit only if its assignment.toml says partial_credit = true.")
    if roster:
        class_list.enrol(course, students)
        click.echo(f"Enrolled {count(len(students), 'student')} from {roster.name}.")
    updating.follow_roster(course, click.echo)
    click.echo(f"Give students what is in {folder / 'release'}. Keep the rest of {folder} private.")


def _worth(text: str) -> tuple[str, float]:
    exercise, _, number = text.partition("=")
    try:
        if math.isfinite(float(number)) and float(number) >= 0:
            return exercise, float(number)
    except ValueError:
        pass
    raise UsageError(f"--points takes an exercise and a number from 0 up, such as 04_guard=5, not {text!r}.")
