"""`pitfalls build`."""

import shutil
import sys
from pathlib import Path

import click

from checker.course import catalogue
from checker.errors import UsageError


@click.command("build")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", metavar="[LESSONS]...", nargs=-1)
@click.option(
    "--copy", "original", metavar="LESSON", help="First copy one of our lessons' sources there, to extend it."
)
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if a notebook differs from its source.")
def command(folder: Path, names: tuple[str, ...], original: str | None, check: bool) -> None:
    """Generate the student's and the instructor's notebook from each FOLDER/source/*.md."""
    from checker.course import building  # Listing the commands must not need the instructor's packages.

    if original:
        _copy_source(catalogue.find_lesson(original), folder)
    lessons = [lesson for lesson in building.sources(folder) if not names or lesson.name.startswith(names)]
    if not lessons:
        raise UsageError(f"{folder / 'source'} holds no lesson to build.")
    generated = {path: text for lesson in lessons for path, text in building.generate(lesson).items()}
    stale = [path for path, text in generated.items() if not path.exists() or path.read_text("utf-8") != text]
    for path in stale:
        if not check and path.exists() and not _is_generated(path):
            raise UsageError(f"{path} exists and was not built from a lesson's source, so nothing was written.")
    for path in stale:
        click.echo(f"{path} differs from its source" if check else f"wrote {path}")
        if not check:
            path.parent.mkdir(exist_ok=True)
            path.write_text(generated[path], encoding="utf-8", newline="\n")
    sys.exit(1 if check and stale else 0)


def _is_generated(notebook: Path) -> bool:
    return b'"pitfalls":' in notebook.read_bytes()


def _copy_source(original: catalogue.Lesson, folder: Path) -> None:
    copy = catalogue.Lesson(original.name, folder).source
    if copy.exists() or copy.with_suffix(".py").exists():
        raise UsageError(f"{copy.parent} already holds {original.name}; it was left as it is.")
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(original.source, copy)
    copy.with_suffix(".py").write_text(
        "from checker.exercises import Edit, Question, Task, Wrong, distinct\n"
        f"from checker.exercises.lesson_{original.name[:2]} import EXERCISES as ORIGINAL\n\n"
        "EXERCISES = [*ORIGINAL]\n"
    )
