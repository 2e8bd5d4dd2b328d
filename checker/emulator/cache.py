"""Keeps compiled code on disk, by the content that it was made from."""

import contextlib
import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from checker.emulator.compiler import jit

T = TypeVar("T")
_in_memory: dict[str, Any] = {}


def folder() -> Path:
    return Path(os.environ.get("PITFALLS_CACHE") or platformdirs.user_cache_dir("cuda-pitfalls"))


@cache
def _emulator_version() -> str:
    root = Path(__file__).parent
    files = [
        root / "datatypes.py",
        *(f for name in ("compiler", "include", "runtime") for f in (root / name).glob("*.*")),
    ]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest() + jit.identity()


def remember(key: Sequence[str], make: Callable[[], T]) -> T:
    digest = hashlib.sha256(repr([_emulator_version(), *key]).encode()).hexdigest()
    if digest not in _in_memory:
        try:
            _in_memory[digest] = pickle.loads((folder() / digest).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            _in_memory[digest] = make()
            _save(digest, _in_memory[digest])
    result: T = _in_memory[digest]
    return result


def _save(name: str, value: object) -> None:
    # Without a writable cache everything still works, only more slowly.
    with contextlib.suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder(), delete=False) as file:
            pickle.dump(value, file)
        os.replace(file.name, folder() / name)
