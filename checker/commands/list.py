"""`pitfalls list`."""

import json

import click

from checker.course import catalogue
from checker.views import text


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(as_json: bool) -> None:
    """List the lessons and their exercises."""
    lessons = catalogue.lessons()
    if as_json:
        listing = [
            {
                "lesson": lesson.name,
                "title": lesson.title,
                "exercises": [
                    {
                        "id": entry.exercise.id,
                        "points": entry.exercise.points,
                        "form": entry.exercise.form,
                        "language": entry.exercise.language,
                    }
                    for entry in lesson.entries
                ],
            }
            for lesson in lessons
        ]
        click.echo(json.dumps(listing, indent=1))
        return
    for lesson in lessons:
        click.echo(f"{lesson.name}: {lesson.title}")
        click.echo(
            text.table(
                [(" ", entry.exercise.id, entry.exercise.form, entry.exercise.points) for entry in lesson.entries]
            )
        )
