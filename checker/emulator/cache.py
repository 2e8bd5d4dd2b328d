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


def remember(key: Sequence[str], make: Callable[[], T], is_ours: bool = True) -> T:
    """What `is_ours` is made again whenever the emulator changes."""
    digest = hashlib.sha256(repr([_emulator_version() if is_ours else None, *key]).encode()).hexdigest()
    if digest not in _in_memory:
        entry = folder() / f"{digest}{_SUFFIX}"
        shared = os.environ.get(SHARED)
        if content := (shared and _verified(Path(shared, entry.name))) or _verified(entry):
            _in_memory[digest] = pickle.loads(content)
        else:
            _in_memory[digest] = make()
            _save(entry, pickle.dumps(_in_memory[digest]))
    result: T = _in_memory[digest]
    return result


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
    # Without a writable cache everything still works, only more slowly.
    with contextlib.suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.unlink(missing_ok=True)
        # A write that is cut short fails its checksum, so it needs no temporary file that could be left behind.
        entry.touch(0o600)
        entry.write_bytes(_checksum(entry, content) + content)
