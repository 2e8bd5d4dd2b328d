"""`pitfalls lab`."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import click

from checker.course import catalogue, editions
from checker.errors import UsageError

START_PAGE = "00_start.ipynb"


@click.command("lab")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--copy-only", is_flag=True, help="Copy the lessons, and do not start JupyterLab.")
@click.option("--no-browser", is_flag=True, help="Print JupyterLab's address instead of opening it.")
@click.option("--port", type=int, help="The port for JupyterLab.")
@click.option("--update/--no-update", default=None, help="Take new editions of your lessons, or not, without asking.")
def command(folder: Path | None, copy_only: bool, no_browser: bool, port: int | None, update: bool | None) -> None:
    """Copy the lessons to FOLDER (default: ~/cuda-pitfalls-work) and open JupyterLab there.

    If a lesson that is there has a new edition, you are offered it. Your work is carried into it, and the old file
    is kept. No other file is changed.
    """
    folder = (folder or Path.home() / "cuda-pitfalls-work").expanduser().resolve()
    files = {file.name: file for source in catalogue.folders() for file in source.glob("*.ipynb")}
    if folder in (source.resolve() for source in catalogue.folders()):
        raise UsageError(f"{folder} holds the originals. Choose a folder of your own.")
    missing = [name for name in sorted(files) if not os.path.lexists(folder / name)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in missing:
            shutil.copyfile(files[name], folder / name)
    except OSError as error:
        raise UsageError(f"The lessons could not be copied to {folder}: {error.strerror}.") from None
    updated = _offer_editions(folder, files, update) if update is not False else 0
    counts = f"{len(missing)} new, {updated} updated, " if updated else f"{len(missing)} new, "
    click.echo(f"Your lessons are in {folder}: {counts}{len(files) - len(missing) - updated} kept as they were.")
    if copy_only:
        return

    from checker.notebook import server

    options = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{START_PAGE}"]
    if no_browser:
        options.append("--no-browser")
    if port:
        options.append(f"--port={port}")
    if sys.platform != "win32" and os.geteuid() == 0:  # Containers often have no other user.
        options.append("--allow-root")
    server.launch(options)


def _with_new_editions(folder: Path, originals: Mapping[str, Path]) -> Iterator[tuple[Path, editions.Notebook]]:
    for name, original in sorted(originals.items()):
        if (file := folder / name).is_symlink():  # It is somebody's choice that this file lives elsewhere.
            continue
        try:
            own, edition = json.loads(file.read_bytes()), json.loads(original.read_bytes())
            if editions.is_outdated(own, edition):
                yield file, editions.carried_over(own, edition)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            click.echo(f"{name} cannot be read as a notebook, and is left as it is. Rename it to get a fresh one.")


def _offer_editions(folder: Path, originals: Mapping[str, Path], is_wanted: bool | None) -> int:
    """Returns how many were taken."""
    if not (names := [file.stem for file, _ in _with_new_editions(folder, originals)]):
        return 0
    click.echo(f"There is a new edition of: {', '.join(names)}.")
    click.echo(
        "Your answers, and the cells that you added or changed, are carried into it. "
        f"The old file is kept in {folder / editions.EARLIER}. First close these lessons, if they are open."
    )
    if not is_wanted and not (sys.stdin and sys.stdin.isatty() and click.confirm("Update them now?", default=True)):
        click.echo("To update later, run this command with --update.")
        return 0
    # Read again, since closing a lesson may have saved it while the question waited.
    taken = list(_with_new_editions(folder, {f"{name}.ipynb": originals[f"{name}.ipynb"] for name in names}))
    for file, notebook in taken:
        try:
            editions.replace(file, notebook)
        except OSError as error:
            raise UsageError(f"{file} could not be updated, and is as it was: {error.strerror}.") from None
    return len(taken)
