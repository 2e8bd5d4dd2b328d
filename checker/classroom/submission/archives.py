"""Lists the files of a zip or a folder. Nothing is unpacked by the names that an archive gives."""

import contextlib
import lzma
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from checker.errors import UsageError

LARGEST_FILE = 256 << 20
LARGEST_ARCHIVE = 2 << 30
MOST_FILES = 50_000
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
_UTF8_FLAG = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, RuntimeError, OSError)


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    read: Callable[[], bytes]


def _is_clutter(path: PurePath) -> bool:
    return any(part in _CLUTTER or part.startswith(".") for part in path.parts)


def _path(name: str) -> PurePosixPath:
    # Windows tools write backslashes, and macOS writes an accent apart from its letter.
    return PurePosixPath(unicodedata.normalize("NFC", name.replace("\\", "/")))


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux tools write UTF-8 without saying so, and zipfile then reads it as the old DOS code page."""
    if not entry.flag_bits & _UTF8_FLAG:
        with contextlib.suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def files_in(folder: Path) -> list[Path]:
    found = (file for file in folder.rglob("*") if file.is_file() and not file.is_symlink())
    return sorted(file for file in found if not _is_clutter(file.relative_to(folder)))


@contextlib.contextmanager
def opened(source: Path, has_utf8_names: bool = False) -> Iterator[list[Member]]:
    """`has_utf8_names` is for a download, where a misread name would become a student's."""
    if source.is_dir():
        yield [Member(_path(file.relative_to(source).as_posix()), file.read_bytes) for file in files_in(source)]
        return
    try:
        archive = zipfile.ZipFile(source, metadata_encoding="utf-8" if has_utf8_names else None)
    except UnicodeDecodeError:
        raise UsageError(
            f"The names in {source.name} are not UTF-8, and it does not say what their encoding is. "
            "Use the download as the LMS wrote it, or unpack this one and name the folder."
        ) from None
    except _DAMAGE as error:
        raise UsageError(f"{source.name} is not a whole zip file ({error})") from None
    with archive:
        _inspect(source, archive.infolist())
        entries = (entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\")))
        members = (Member(_path(_name(entry)), partial(_read, source, archive, entry)) for entry in entries)
        yield [member for member in members if not _is_clutter(member.path)]


def _inspect(source: Path, entries: list[zipfile.ZipInfo]) -> None:
    """zipfile never yields more than an entry's stated size, so the stated sizes can be trusted."""
    refused = f"{source.name} was refused:"
    for entry in entries:
        path = _path(entry.filename)
        if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:", entry.filename):
            raise UsageError(f"{refused} the path {entry.filename!r} leads out of the archive")
        if entry.file_size > LARGEST_FILE:
            raise UsageError(f"{refused} {entry.filename!r} unpacks to more than {LARGEST_FILE >> 20} MiB")
    if sum(entry.file_size for entry in entries) > LARGEST_ARCHIVE or len(entries) > MOST_FILES:
        raise UsageError(f"{refused} it unpacks to more than {LARGEST_ARCHIVE >> 30} GiB or {MOST_FILES:,} files")


def _read(source: Path, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except _DAMAGE as error:
        raise UsageError(f"{entry.filename!r} in {source.name} cannot be unpacked ({error})") from None
