"""Names, writes and moves files in ways that Linux, macOS and Windows all accept."""

import contextlib
import errno
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from checker.errors import UsageError

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def _unreserved(name: str) -> str:
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


def plain_name(name: str) -> str:
    """A name that nbgrader's globs accept too."""
    return _unreserved(re.sub(r"[^\w.@-]+", "_", name).strip("._-")[:60].rstrip(".") or "student")


def portable_path(path: str) -> str:
    """As near to `path` as possible, so that a notebook still finds the files that came with it."""
    parts = (re.sub(r'[<>:"|?*\x00-\x1f]', "_", part).strip(". ")[-80:] or "_" for part in path.split("/"))
    return "/".join(map(_unreserved, parts))


def unwritable(path: Path, error: OSError, verb: str = "written") -> UsageError:
    advice = " Is it read-only, or open in another program?" if isinstance(error, PermissionError) else ""
    return UsageError(f"{path} could not be {verb}: {error.strerror or error}.{advice}")


@contextlib.contextmanager
def explained(path: Path, verb: str = "written") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unwritable(path, error, verb) from None


def write(file: Path, data: str | bytes) -> None:
    """A run that is killed leaves the file either old or new."""
    partial = file.with_name(f".{file.name}.partial")
    with explained(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(data.encode(errors="replace") if isinstance(data, str) else data)
            if file.exists() and not os.access(file, os.W_OK):
                file.chmod(0o644)  # nbgrader leaves its output read-only, and Windows will not replace that.
            os.replace(partial, file)
        finally:
            partial.unlink(missing_ok=True)


def move(folder: Path, to: Path) -> None:
    with explained(folder, "moved"):
        to.parent.mkdir(parents=True, exist_ok=True)
        try:
            folder.rename(to)
        except OSError as error:
            # Where Windows refuses because a file is open, shutil would copy the folder and delete half of it.
            if error.errno != errno.EXDEV:
                raise
            shutil.move(folder, to)


def remove(folder: Path) -> None:
    with explained(folder, "removed"):
        for file in folder.rglob("*"):
            if not os.access(file, os.W_OK) and file.is_file():
                file.chmod(0o644)  # Windows will not remove a read-only file.
        if folder.exists():
            shutil.rmtree(folder)


def next_numbered(folder: Path, suffix: str = "") -> Path:
    """The next free name in a folder of earlier versions: 1, 2, 3 and so on."""
    last = max((int(path.stem) for path in folder.glob("*") if path.stem.isdecimal()), default=0)
    return folder / f"{last + 1}{suffix}"
