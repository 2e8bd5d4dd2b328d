"""`pitfalls check`."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from checker.classroom.assignments import manifest
from checker.classroom.files import write
from checker.classroom.submission import marking, reading
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.restoring import restore
from checker.classroom.submission.scratch import private_judge
from checker.commands._classroom import tidy_when_ended
from checker.commands._outputs import Output, starts_with
from checker.course import catalogue, sealing
from checker.errors import UsageError
from checker.source.cell_analysis import analyse
from checker.views import text


@click.command("check")
@click.argument(
    "files",
    metavar="[NOTEBOOK_OR_FOLDER]...",
    nargs=-1,
    type=click.Path(exists=True, path_type=Path),
)
@click.option("--lesson", help="Which lesson they are, if that cannot be told from their cells.")
@click.option("--details", is_flag=True, help="Also print the whole diagnosis of each answer that fails.")
@tidy_when_ended()
def command(files: tuple[Path, ...], lesson: str | None, details: bool) -> None:
    """Score saved notebooks, or an assignment's folder, as the class grader does. By default, the folder you are in.

    Exits 0 on full marks, 1 otherwise, and 2 if one is unreadable. For an assignment, 3 means that the emulator could
    not judge a case.
    """
    status = 0
    for file in files or [Path()]:
        try:
            if folder := _assignment_around(file):
                status = max(status, _check_assignment(folder))
            else:
                status = max(status, int(not _check(file, lesson, details)))
        except UsageError as error:
            click.echo(f"Error: {error}", err=True)
            status = 2
        finally:
            catalogue.handed_out.clear()
    sys.exit(status)


def _assignment_around(path: Path) -> Path | None:
    """The folder itself, or the one that a source file or a subfolder belongs to."""
    if reading.is_notebook(path.name) and path.is_file():
        return None
    if found := next((one for one in (path, *path.resolve().parents) if (one / manifest.FILE).is_file()), None):
        return found
    if path.is_dir():
        raise UsageError(f"{path.resolve()} has no {manifest.FILE}. Name a notebook, or an assignment's folder.")
    return None


def _check_assignment(root: Path) -> int:
    from checker.classroom.assignments import checking, folder
    from checker.classroom.pages import checked, frame

    found, page = folder.read(root), root / folder.CHECK_PAGE
    Output(page, "an earlier page of results", starts_with(frame.START_WITH_VIEWER)).check()
    cautions = list(checking.cautions(found, root))
    click.echo("\n".join([f"{found.manifest.title}, judged by the emulator", *cautions]))
    results = list(checking.check(found, root))
    click.echo("".join(f"\n{section}\n" for section in (*checked.details(results), checked.table(results))))
    click.echo(checked.summary(found.manifest, results))
    write(page, checked.page(found.manifest, results, cautions))
    statuses = {result.verdict.status for result in results}
    if statuses - {"passed"}:
        click.echo(f"Open {page} in a browser for the pictures and the steps.")
    return 1 if "failed" in statuses else 3 if "unsupported" in statuses else 0


def _lesson_of(written: reading.Written) -> catalogue.Lesson:
    ids = {name for cell in written.cells for name in (*cell.ids, *analyse(cell.text).checks)}

    def evidence(lesson: catalogue.Lesson) -> tuple[int, ...]:
        shared = len(ids.intersection(lesson.exercise_ids))
        return written.about.get("lesson") == lesson.name, shared, lesson.name in written.name

    best = max(catalogue.lessons(), key=evidence)
    if not any(evidence(best)):
        raise UsageError(f"{written.name} holds no exercise that we know. Name its lesson with --lesson.")
    return best


def _assignment(written: reading.Written, name: str | None) -> Assignment:
    if sealed := sealing.find_in([cell.text for cell in written.cells]):
        catalogue.handed_out[sealed.name] = sealed
        name = name or sealed.name
    lesson = catalogue.find_lesson(name) if name else _lesson_of(written)
    if isinstance(lesson, sealing.Sealed):
        return Assignment.of(lesson.notebook, lesson.instructor_notebook)
    return replace(
        Assignment.load(lesson.instructor_notebook), partial_credit=bool(written.about.get("partial_credit"))
    )


def _points(assignment: Assignment, written: reading.Written) -> dict[str, float]:
    """A course's release says which exercises its instructor kept, and their worth."""
    stated = written.about.get("points")
    if not isinstance(stated, dict):
        return assignment.points
    kept = {name: stated[name] for name in assignment.answers if isinstance(stated.get(name), int | float)}
    return kept or assignment.points


def _check(file: Path, lesson: str | None, details: bool) -> bool:
    written = reading.read(file)
    assignment = _assignment(written, lesson)
    points = _points(assignment, written)
    withheld = [name for name in points if isinstance(assignment.exercises.get(name), sealing.Withheld)]
    points = {name: worth for name, worth in points.items() if name not in withheld}
    beside = (helper for pattern in ("*.py", "*.h", "*.cuh", "*.cu") for helper in file.parent.glob(pattern))
    helpers = {helper.name: helper.read_bytes for helper in beside}
    with private_judge(None, helpers) as judge:
        marked = marking.mark(assignment, restore(assignment, written), judge, with_pictures=False, companions=helpers)
        outcomes = {exercise: outcome for exercise, outcome in marked if exercise in points}
    earned = {name: outcome.earned(points[name]) for name, outcome in outcomes.items()}
    rows = [
        (
            name,
            f"{earned[name]:g}/{points[name]:g}",
            outcome.status,
            f"{outcome.cause}: {outcome.summary}" if outcome.cause else "",
        )
        for name, outcome in outcomes.items()
    ]
    total = ("total", f"{sum(earned.values()):g}/{sum(points.values()):g}", "", "")
    click.echo(f"{file}: {assignment.title}, judged by the emulator")
    click.echo(text.table([("exercise", "points", "result", "why"), *rows, total]) + "\n")
    if withheld:
        click.echo(f"Only the grader can judge {', '.join(withheld)}.\n")
    for exercise, outcome in outcomes.items():
        if details and outcome.cause:
            click.echo(f"{exercise}: {outcome.text}\n")
    return all(outcome.status == "passed" for outcome in outcomes.values())
