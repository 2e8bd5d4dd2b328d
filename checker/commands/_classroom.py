"""What the instructor's commands share."""

from pathlib import Path

import click

from checker.errors import UsageError

OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
course_option = click.option(
    "--course",
    "folder",
    metavar="DIR",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that `pitfalls course` made. By default, the current one.",
)


def refuse_to_replace(output: Path, start: str, what: str) -> None:
    """An earlier file of the same kind, known by how it starts, may be written again. Nothing else may."""
    if output.exists() and output.stat().st_size:
        with output.open("rb") as file:
            if not file.read(1024).removeprefix(b"\xef\xbb\xbf").startswith(start.encode()):
                raise UsageError(f"{output} exists and is not {what}, so it was left as it is. Choose another name.")
