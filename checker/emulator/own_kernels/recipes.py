"""Names one of our own kernels in a few words, from which another process can make it.

A worker's caller compiles these outside the job's time limit. An answer can ask for one too, so the words must be too
few and too plain to hold a computation, or to reach a file.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Self

from checker.emulator import cache, dump
from checker.emulator.compiler.program import Program
from checker.emulator.own_kernels import sources
from checker.frozen import frozen

_WRITERS: dict[str, Callable[..., str]] = {
    "file": sources.from_file,
    "formulas": sources.of_formulas,
    "fold": sources.of_fold,
}
_ORIGIN = rb"recipe\n(plain|traced)(\n[\w :<>=/-]{0,80}){2,8}"
_delegate: Callable[[bytes], Program | None] | None = None


@frozen
class Recipe:
    writer: str
    words: tuple[str, ...]
    is_traced: bool = False

    @property
    def origin(self) -> bytes:
        """See `Program`."""
        return "\n".join(["recipe", "traced" if self.is_traced else "plain", self.writer, *self.words]).encode()

    @classmethod
    def of(cls, origin: bytes) -> Self | None:
        if not re.fullmatch(_ORIGIN, origin):
            return None
        _, form, writer, *words = origin.decode().split("\n")
        return cls(writer, tuple(words), form == "traced") if writer in _WRITERS else None


def delegate_to(compiler: Callable[[bytes], Program | None]) -> None:
    """From now on it is asked first, with a recipe's origin, and gives what `compiled` would, or None."""
    global _delegate
    _delegate = compiler


def program(recipe: Recipe) -> Program:
    def make() -> Program:
        return (_delegate and _delegate(recipe.origin)) or compiled(recipe)

    return make() if dump.is_wanted() else cache.remember(["own kernel", recipe.origin.decode()], make)


@lru_cache(128)
def compiled(recipe: Recipe) -> Program:
    """It stores nothing on disk, where one student's hidden case could leave words for another run to read."""
    from checker.emulator.compiler import build  # A cached kernel does not need the compiler.

    source = _WRITERS[recipe.writer](*recipe.words)
    return replace(build.own_module(source, recipe.is_traced), is_own=True, origin=recipe.origin)
