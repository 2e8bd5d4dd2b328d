"""What the worker can be asked to run, and what it sends back."""

import contextlib
import runpy
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from checker.emulator.runtime.abi import ByteState
from checker.portable import Parcel, pack
from checker.source.texts import Cell, Location


@dataclass(frozen=True, kw_only=True)
class Job:
    detailed: bool = True
    scramble: ByteState | None = None
    needs_context: bool = True

    def perform(self) -> object:
        raise NotImplementedError


@dataclass(frozen=True)
class RunScript(Job):
    path: str
    arguments: tuple[str, ...] = ()

    def perform(self) -> None:
        sys.argv = [self.path, *self.arguments]
        sys.path.insert(0, str(Path(self.path).parent))
        runpy.run_path(self.path, run_name="__main__")


@dataclass(frozen=True)
class RunCell(Job):
    cell: Cell
    names: Parcel

    def perform(self) -> None:
        _execute(self.cell, {**self.names.open(), "__name__": "__main__"})


@dataclass(frozen=True)
class CollectAnswer(Job):
    """Runs cells in order, and returns what `name` then holds."""

    cells: tuple[Cell, ...]
    name: str
    as_data: bool

    def perform(self) -> object:
        names: dict[str, Any] = {"__name__": "__main__"}
        for cell in self.cells[:-1]:
            with contextlib.suppress(Exception):
                _execute(cell, names)
        _execute(self.cells[-1], names)
        if self.name not in names:
            raise NameError(f"name {self.name!r} is not defined")
        return plain(names[self.name]) if self.as_data else pack(names[self.name])


def _execute(cell: Cell, names: dict[str, Any]) -> None:
    cell.register()
    exec(compile(cell.text, cell.file, "exec"), names)


@dataclass(frozen=True)
class CallAnswer(Job):
    answer: Parcel
    harness: Parcel
    inputs: tuple[Any, ...]

    def perform(self) -> object:
        harness: Callable[..., object] = self.harness.open()
        return plain(harness(self.answer.open(), *self.inputs))


@dataclass(frozen=True)
class Opaque:
    """A result that is not plain data, known by its type's name."""

    type: str

    def __repr__(self) -> str:
        return f"a {self.type}"


def plain(value: object) -> object:
    """Only data leaves the worker, so that reading a result runs none of the student's code."""
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return np.array(value) if isinstance(value, np.ndarray) else value
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(plain, value))
    if isinstance(value, set | frozenset):
        return frozenset(map(plain, value))
    if isinstance(value, range) and len(value) < 10**6:
        return list(value)
    if isinstance(value, np.ndarray):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    return value if value is None or type(value) in (bool, int, float, str, bytes) else Opaque(type(value).__name__)


@dataclass(frozen=True)
class Raised:
    type: str
    message: str
    where: Location | None
    traceback: str  # the student's frames only


@dataclass(frozen=True)
class Finished:
    exit: int
    value: object = None
    raised: Raised | None = None
    is_spoilt: bool = False  # the process should not be used again


@dataclass(frozen=True)
class Whereabouts:
    """The reply to "where are you?", asked of a job that is about to be stopped."""

    where: Location | None
