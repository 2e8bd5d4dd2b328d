"""Reads a submitted notebook, whatever saved it. Outputs are never looked at."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from checker.classroom.submission import archives
from checker.classroom.submission.archives import Member
from checker.course.catalogue import METADATA_KEY
from checker.errors import UsageError


@dataclass(frozen=True, eq=False)
class WrittenCell:
    number: int  # its place in the notebook, from 1
    kind: str
    text: str
    # Every id that an editor may have kept: nbgrader's, the cell's own, and Colab's copy of that.
    ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Written:
    name: str
    cells: tuple[WrittenCell, ...]
    about: dict[str, Any] = field(default_factory=dict)  # our part of the notebook's metadata
    folder: PurePosixPath = field(default_factory=PurePosixPath)  # where it lay among the student's files


def _part(value: object, key: str) -> dict[str, Any]:
    found = value.get(key) if isinstance(value, dict) else None
    return found if isinstance(found, dict) else {}


def _cell(number: int, cell: dict[str, Any]) -> WrittenCell:
    source, metadata = cell.get("source") or "", _part(cell, "metadata")
    text = "".join(map(str, source)) if isinstance(source, list) else str(source)
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n")
    ids = (_part(metadata, "nbgrader").get("grade_id"), cell.get("id"), metadata.get("id"))
    return WrittenCell(number, str(cell.get("cell_type")), text, tuple(name for name in ids if isinstance(name, str)))


def parse(name: str, data: bytes) -> Written:
    if not data.strip():
        raise UsageError(f"{name} is empty")
    try:
        notebook = json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is cut short, or is not a notebook ({error})") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise UsageError(f"{name} is JSON, but has no list of cells")
    about = _part(_part(notebook, "metadata"), METADATA_KEY)
    return Written(name, tuple(_cell(number, cell) for number, cell in enumerate(cells, 1)), about)


def read(file: Path) -> Written:
    try:
        if file.stat().st_size > archives.LARGEST_FILE:
            raise UsageError(f"{file.name} is larger than {archives.LARGEST_FILE >> 20} MiB")
        return parse(file.name, file.read_bytes())
    except OSError as error:
        raise UsageError(f"{file.name} cannot be opened ({error.strerror})") from None


def is_notebook(name: str) -> bool:
    """Browsers and mail programs add .json or .txt."""
    return name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))


@dataclass
class Contents:
    """A submission's files, with any zip of the student's own opened."""

    notebooks: list[Written] = field(default_factory=list)
    others: list[Member] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@contextlib.contextmanager
def contents(folder: Path) -> Iterator[Contents]:
    found = Contents()
    with contextlib.ExitStack() as stack:
        for file in archives.files_in(folder):
            place = PurePosixPath(file.relative_to(folder).as_posix())
            try:
                if is_notebook(file.name):
                    found.notebooks.append(replace(read(file), folder=place.parent))
                    continue
                found.others.append(Member(place, file.read_bytes))
                if archives.is_zip(file.name):
                    _add_zipped(found, file.name, stack.enter_context(archives.opened(file)))
            except UsageError as error:
                found.problems.append(str(error))
        yield found


def _add_zipped(found: Contents, archive: str, members: list[Member]) -> None:
    notebooks = [member for member in members if is_notebook(member.path.name)]
    found.others += [member for member in members if member not in notebooks]
    for member in notebooks:
        try:
            found.notebooks.append(replace(parse(member.path.name, member.read()), folder=member.path.parent))
        except UsageError as error:
            found.problems.append(str(error))
    if not notebooks and (inner := next((member for member in members if archives.is_zip(member.path.name)), None)):
        found.problems.append(f"{archive} holds another zip, {inner.path.name}, and a zip inside a zip is not opened")
