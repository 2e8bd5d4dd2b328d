"""Keeps compiled code on disk, by the content that it was made from.

An entry holds machine code, in which damage would crash a right program or change its result. So each begins with a
checksum, and one that fails it is made again. Past `MOST_BYTES`, what has gone unused longest is deleted.
"""

import contextlib
import hashlib
import os
import pickle
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import platformdirs

from checker.emulator import jit

T = TypeVar("T")
# Names a second cache, which is only read. A confined worker is given it.
SHARED = "PITFALLS_SHARED_CACHE"
MOST_BYTES = 512 << 20
_TRIM_EVERY_BYTES = 16 << 20
_MOST_IN_MEMORY = 64
_SUFFIX, _FILE_SUFFIX = ".entry", ".file"
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_in_memory: dict[str, Any] = {}


def folder() -> Path:
    return Path(os.environ.get("PITFALLS_CACHE") or platformdirs.user_cache_dir("cuda-pitfalls"))


@cache
def emulator_version() -> str:
    """A digest of the sources that decide compiled code. They are read again only once their files change."""
    root = os.path.dirname(__file__)
    files = [os.path.join(root, name) for name in ("datatypes.py", "jit.py")]
    for part in ("compiler", "cuda_c", "include", "runtime"):
        files += sorted(_files_in(os.path.join(root, part)))
    statuses = [
        (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in map(os.stat, files)
    ]

    def digest() -> str:
        return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()

    return remember(["version", *files, repr(statuses)], digest, is_ours=False) + jit.identity()


def _files_in(folder: str) -> Iterator[str]:
    """Every run pays for this, and pathlib or `os.walk` would take several times as long."""
    for entry in os.scandir(folder):
        if entry.is_file():
            yield entry.path
        elif entry.name != "__pycache__":
            yield from _files_in(entry.path)


def _entry_name(key: Sequence[str], is_ours: bool) -> str:
    return hashlib.sha256(repr([emulator_version() if is_ours else None, *key]).encode()).hexdigest() + _SUFFIX


def recall(key: Sequence[str], is_ours: bool = True, is_valid: Callable[[Any], bool] = lambda value: True) -> Any:
    """What was stored under this key, or None. What `is_ours` is forgotten whenever the emulator changes."""
    name = _entry_name(key, is_ours)
    if name in _in_memory and is_valid(_in_memory[name]):
        return _keep_in_memory(name, _in_memory[name])
    for place in filter(None, (os.environ.get(SHARED), str(folder()))):
        if (content := _verified(entry := Path(place, name))) and is_valid(value := pickle.loads(content)):
            _mark_used(entry)
            return _keep_in_memory(name, value)
    return None


def store(key: Sequence[str], value: object, is_ours: bool = True) -> None:
    entry, content = folder() / _entry_name(key, is_ours), pickle.dumps(value)
    _keep_in_memory(entry.name, value)
    _save(entry, _checksum(entry, content) + content)


class File(NamedTuple):
    """For another program to read. It may be deleted at any time."""

    path: Path
    checksum: int

    def is_whole(self) -> bool:
        try:
            _mark_used(self.path)
            return zlib.crc32(self.path.read_bytes()) == self.checksum
        except OSError:
            return False


def store_file(content: bytes) -> File | None:
    # Each has a name of its own, so none changes under a program that is reading it.
    path = folder().resolve() / f"{os.urandom(8).hex()}{_FILE_SUFFIX}"
    return File(path, zlib.crc32(content)) if _save(path, content) else None


def is_writable() -> bool:
    with contextlib.suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True)
    return os.access(folder(), os.W_OK)


def remember(key: Sequence[str], make: Callable[[], T], is_ours: bool = True) -> T:
    """For what the key alone decides. See `compiler.dependencies` for what is made from the student's files."""
    value: T | None = recall(key, is_ours)
    if value is None:
        store(key, value := make(), is_ours)
    return value


def damaged() -> list[Path]:
    return [entry for entry in sorted(folder().glob(f"*{_SUFFIX}")) if _verified(entry) is None]


def _checksum(entry: Path, content: bytes) -> bytes:
    return hashlib.sha256(entry.name.encode() + content).digest()


def _verified(entry: Path) -> bytes | None:
    try:
        data = entry.read_bytes()
    except OSError:
        return None
    checksum, content = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    return content if checksum == _checksum(entry, content) else None


def _keep_in_memory(name: str, value: T) -> T:
    _in_memory.pop(name, None)
    _in_memory[name] = value
    for oldest in list(_in_memory)[:-_MOST_IN_MEMORY]:
        _in_memory.pop(oldest, None)
    return value


def _mark_used(path: Path) -> None:
    with contextlib.suppress(OSError):
        os.utime(path)


def _save(path: Path, content: bytes) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        # A write that is cut short fails its checksum, so it needs no temporary file that could be left behind.
        path.touch(0o600)
        path.write_bytes(content)
    except OSError:  # Without a writable cache everything still works, only more slowly.
        with contextlib.suppress(OSError):
            path.unlink()
        return False
    # Listing the folder is slow. Left to chance, it is done every so many bytes with no count for processes to share.
    if int.from_bytes(os.urandom(4)) % _TRIM_EVERY_BYTES < len(content):
        _trim()
    return True


def _trim() -> None:
    found = []
    for path in (path for suffix in (_SUFFIX, _FILE_SUFFIX) for path in folder().glob(f"*{suffix}")):
        with contextlib.suppress(OSError):
            status = path.stat()
            found.append((status.st_mtime, status.st_size, path))
    kept = 0
    for _, size, path in sorted(found, reverse=True):
        kept += size
        if kept > MOST_BYTES:
            with contextlib.suppress(OSError):
                path.unlink()
