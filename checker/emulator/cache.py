"""Keeps compiled code on disk, by the content that it was made from.

An entry holds machine code, in which damage would crash a right program or change its result. So each begins with a
checksum, and one that fails it is made again.
"""

import contextlib
import hashlib
import os
import pickle
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from checker.emulator import jit

T = TypeVar("T")
# Names a second cache, which is only read. A confined worker is given it.
SHARED = "PITFALLS_SHARED_CACHE"
_SUFFIX = ".entry"
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_in_memory: dict[str, Any] = {}


def folder() -> Path:
    return Path(os.environ.get("PITFALLS_CACHE") or platformdirs.user_cache_dir("cuda-pitfalls"))


@cache
def _emulator_version() -> str:
    root = Path(__file__).parent
    sources = (file for name in ("compiler", "cuda_c", "include", "runtime") for file in (root / name).rglob("*.*"))
    files = [root / "datatypes.py", root / "jit.py"]
    files += [file for file in sources if "__pycache__" not in file.parts]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest() + jit.identity()


def _entry_name(key: Sequence[str], is_ours: bool) -> str:
    return hashlib.sha256(repr([_emulator_version() if is_ours else None, *key]).encode()).hexdigest() + _SUFFIX


def recall(key: Sequence[str], is_ours: bool = True, is_valid: Callable[[Any], bool] = lambda value: True) -> Any:
    """What was stored under this key, or None. What `is_ours` is forgotten whenever the emulator changes."""
    name = _entry_name(key, is_ours)
    if name in _in_memory:
        return _in_memory[name] if is_valid(_in_memory[name]) else None
    for place in filter(None, (os.environ.get(SHARED), folder())):
        if (content := _verified(Path(place, name))) and is_valid(value := pickle.loads(content)):
            _in_memory[name] = value
            return value
    return None


def store(key: Sequence[str], value: object, is_ours: bool = True) -> None:
    name = _entry_name(key, is_ours)
    _in_memory[name] = value
    _save(folder() / name, pickle.dumps(value))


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


def _save(entry: Path, content: bytes) -> None:
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.unlink(missing_ok=True)
        # A write that is cut short fails its checksum, so it needs no temporary file that could be left behind.
        entry.touch(0o600)
        entry.write_bytes(_checksum(entry, content) + content)
    except OSError:  # Without a writable cache everything still works, only more slowly.
        with contextlib.suppress(OSError):
            entry.unlink()
