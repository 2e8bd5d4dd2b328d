"""Lists the files of a zip, a tarball or a folder. Nothing is unpacked by the names that an archive gives."""

import contextlib
import lzma
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from checker.errors import UsageError

LARGEST_FILE = 256 << 20
LARGEST_ARCHIVE = 2 << 30
MOST_FILES = 50_000
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
_UTF8_FLAG = 0x800
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    NotImplementedError,
    RuntimeError,
    OSError,
)


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    read: Callable[[], bytes]


def is_clutter(path: PurePath) -> bool:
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


def is_archive(name: str) -> bool:
    return stem(name) != name


def stem(name: str) -> str:
    """Without an archive's suffix. Canvas may have put a number inside one such as `.tar.gz`."""
    return re.sub(r"(?i)\.(zip|tgz|tbz2|txz|tar(( ?\(\d+\)|-[\da-f-]+)?\.(gz|bz2|xz))?)$", "", name)


def files_in(folder: Path) -> list[Path]:
    found = (file for file in folder.rglob("*") if file.is_file() and not file.is_symlink())
    return sorted(file for file in found if not is_clutter(file.relative_to(folder)))


@contextlib.contextmanager
def opened(source: Path, has_utf8_names: bool = False) -> Iterator[list[Member]]:
    """`has_utf8_names` is for a download, where a misread name would become a student's."""
    if source.is_dir():
        yield [Member(_path(file.relative_to(source).as_posix()), file.read_bytes) for file in files_in(source)]
        return
    if is_archive(source.name) and not is_zip(source.name):
        with _opened_tarball(source) as members_of_tarball:
            yield members_of_tarball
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
        _inspect(source, ((entry.filename, entry.file_size) for entry in archive.infolist()))
        entries = (entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\")))
        members = (Member(_path(_name(entry)), partial(_read, source, archive, entry)) for entry in entries)
        yield [member for member in members if not is_clutter(member.path)]


@contextlib.contextmanager
def _opened_tarball(source: Path) -> Iterator[list[Member]]:
    """Links and devices are left out."""
    with contextlib.ExitStack() as stack:
        try:
            archive = stack.enter_context(tarfile.open(source))
            _inspect(source, ((entry.name, entry.size) for entry in archive))
            entries = [entry for entry in archive if entry.isreg()]
        except _DAMAGE:
            raise UsageError(f"{source.name} is not a whole tar file") from None
        members = (Member(_path(entry.name), partial(_read_tarball, source, archive, entry)) for entry in entries)
        yield [member for member in members if not is_clutter(member.path)]


def _inspect(source: Path, entries: Iterable[tuple[str, int]]) -> None:
    """Takes each entry's name and size. No reader yields more than the stated size, so those can be trusted."""
    refused, total = f"{source.name} was refused:", 0
    for number, (name, size) in enumerate(entries, 1):
        path = _path(name)
        if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:", name):
            raise UsageError(f"{refused} the path {name!r} leads out of the archive")
        if size > LARGEST_FILE:
            raise UsageError(f"{refused} {name!r} unpacks to more than {LARGEST_FILE >> 20} MiB")
        if (total := total + size) > LARGEST_ARCHIVE or number > MOST_FILES:
            raise UsageError(f"{refused} it unpacks to more than {LARGEST_ARCHIVE >> 30} GiB or {MOST_FILES:,} files")


def _read_tarball(source: Path, archive: tarfile.TarFile, entry: tarfile.TarInfo) -> bytes:
    try:
        return file.read() if (file := archive.extractfile(entry)) else b""
    except _DAMAGE as error:
        raise UsageError(f"{entry.name!r} in {source.name} cannot be unpacked ({error})") from None


def _read(source: Path, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except _DAMAGE as error:
        raise UsageError(f"{entry.filename!r} in {source.name} cannot be unpacked ({error})") from None
