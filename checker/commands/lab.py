"""`pitfalls lab`."""

import os
import shutil
import sys
from pathlib import Path

import click

from checker.course import catalogue
from checker.errors import UsageError

START_PAGE = "00_start.ipynb"


@click.command("lab")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--copy-only", is_flag=True, help="Copy the lessons, and do not start JupyterLab.")
@click.option("--no-browser", is_flag=True, help="Print JupyterLab's address instead of opening it.")
@click.option("--port", type=int, help="The port for JupyterLab.")
def command(folder: Path | None, copy_only: bool, no_browser: bool, port: int | None) -> None:
    """Copy the lessons to FOLDER (default: ~/cuda-pitfalls-work) and open JupyterLab there.

    A file that is already in the folder is never overwritten.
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
    click.echo(f"Your lessons are in {folder}: {len(missing)} new, {len(files) - len(missing)} kept as they were.")
    if copy_only:
        return

    if own := os.environ.get("PITFALLS_LESSONS"):
        os.environ["PITFALLS_LESSONS"] = os.path.abspath(own)  # Notebooks run in another folder.

    from checker.notebook import server

    options = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{START_PAGE}"]
    options += ["--no-browser"] * no_browser + [f"--port={port}"] * bool(port)
    # Containers often have no other user.
    options += ["--allow-root"] * (sys.platform != "win32" and os.geteuid() == 0)
    server.launch(options)
