"""What the worker can be asked to run."""

import ast
import codeop
import importlib
import io
import os
import runpy
import sys
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any, TextIO, cast

import numpy as np

import checker
from checker.emulator.recording.records import Request
from checker.emulator.runtime.abi import ByteState
from checker.frozen import frozen
from checker.source.texts import Cell
from checker.worker.patches import Originals

if TYPE_CHECKING:
    from checker.portable import Parcel

MOST_DETAILED_THREADS = 1 << 16  # for a check whose rules read no sample of the accesses
_NO_CULPRIT = "0 0"


@frozen(kw_only=True)
class Job:
    detailed: bool = True
    most_detailed_threads: int | None = None  # a larger launch runs at full speed, without a sample or a picture
    counts: bool = False  # fills in `Launched.counts`
    profiles: bool = False  # ends with a `Profile`
    scramble: ByteState | None = None
    frees_wait: bool = True
    runs_kernels: bool = True
    slows_clocks: bool = False  # to find out whether its output holds a time
    is_check: bool = False
    logs_calls: bool = False  # for an audit
    follows_machine: bool = False  # its limits on memory are what this machine can give, not those of a check
    seconds: float | None = None  # in place of the usual time limit
    needs_context: bool = True
    steps: Request | None = None  # to record it step by step

    def perform(self) -> object:
        raise NotImplementedError


@frozen
class RunScript(Job):
    path: str
    arguments: tuple[str, ...] = ()
    is_last_job: bool = False

    def perform(self) -> None:
        sys.argv = [self.path, *self.arguments]
        sys.path.insert(0, str(Path(self.path).parent))
        runpy.run_path(self.path, run_name="__main__")
        if self.is_last_job:
            # As Python does at exit, since the program's other threads may have kernels still to launch.
            threading._shutdown()  # type: ignore[attr-defined]


@frozen
class RunCell(Job):
    cell: Cell
    names: "Parcel"

    def perform(self) -> list["Plot"]:
        """Shows what a notebook would: the value of a last expression is printed, and the plots are returned."""
        names = {"display": _print_values, **self.names.open(), "__name__": "__main__"}
        self.cell.register()
        module = ast.parse(self.cell.text, self.cell.file)
        is_shown = module.body and isinstance(module.body[-1], ast.Expr) and not self.cell.text.rstrip().endswith(";")
        last = cast(ast.Expr, module.body.pop()).value if is_shown else ast.parse("None", mode="eval").body
        _take_plots()  # A cell that raised left its own behind.
        warnings.filterwarnings("ignore", ".* is non-interactive, and thus cannot be shown")
        exec(compile(module, self.cell.file, "exec"), names)
        if (value := eval(compile(ast.Expression(last), self.cell.file, "eval"), names)) is not None:
            _print_values(value)
        return _take_plots()


@frozen
class Plot:
    png: bytes
    width: int  # in CSS pixels


def _print_values(*values: object) -> None:
    print(*map(repr, values), sep="\n")


def _take_plots() -> list[Plot]:
    plots = []
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for figure in map(pyplot.figure, pyplot.get_fignums()):
            figure.savefig(file := io.BytesIO(), format="png", dpi=150)
            plots.append(Plot(file.getvalue(), round(100 * figure.get_figwidth())))
        pyplot.close("all")
    return plots


@frozen
class CollectAnswer(Job):
    """Runs cells in order as a notebook would, and returns what `name` then holds.

    Before each statement it writes the cell's position and the line to the file `trail`, so that the caller knows
    what to leave out if the process or its context does not survive.
    """

    cells: tuple[Cell, ...]
    answer: int  # the position of the cell that should define `name`
    name: str
    as_data: bool
    trail: str

    def perform(self) -> object:
        from checker.portable import pack

        # Checks and hints are for a reader, and nobody is reading.
        silent = dict.fromkeys(checker.__all__, _do_nothing)
        vars(checker).update(silent)
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())  # Last, so that a file beside the notebook shadows nothing.
        names: dict[str, Any] = {"__name__": "__main__", "display": _do_nothing, **silent}
        originals, compiler = Originals(), codeop.Compile()
        with open(self.trail, "w", buffering=1) as trail:
            for position in range(len(self.cells)):
                before = names.get(self.name)
                error = self._run_cell(position, names, compiler, trail)
                originals.restore()
                if error and position == self.answer and names.get(self.name) is before:
                    print(_NO_CULPRIT, file=trail)
                    raise error
            print(_NO_CULPRIT, file=trail)
        if self.name not in names:
            raise NameError(f"name {self.name!r} is not defined")
        return plain(names[self.name]) if self.as_data else pack(names[self.name])

    def _run_cell(
        self, position: int, names: dict[str, Any], compiler: codeop.Compile, trail: TextIO
    ) -> Exception | None:
        cell, context = self.cells[position], importlib.import_module("pycuda.autoinit").context
        cell.register()
        try:
            statements = ast.parse(cell.text, cell.file).body
        except SyntaxError as error:
            return error
        for statement in statements:
            print(position, statement.lineno, file=trail)
            try:
                exec(compiler(ast.Module([statement], []), cell.file, "exec"), names)  # type: ignore[arg-type]
            except Exception as error:
                return error
            finally:
                context.synchronize()  # A kernel's fault would make every later statement fail.
        return None

    @staticmethod
    def culprit(trail: TextIO) -> tuple[int, int] | None:
        """After a run that failed: the cell and line that ended it, if any did."""
        last = trail.read().splitlines()[-1:]
        position, line = map(int, (last or [_NO_CULPRIT])[0].split())
        return (position, line) if line else None


def _do_nothing(*arguments: object, **options: object) -> None:
    pass


@frozen
class CallAnswer(Job):
    answer: "Parcel"
    harness: "Parcel"
    inputs: tuple[Any, ...]

    def perform(self) -> object:
        from checker import backend
        from checker.worker.following import naming_its_inputs

        harness: Callable[..., object] = self.harness.open()
        originals = Originals()
        try:
            answer = self.answer.open()
            if isinstance(answer, FunctionType) and not backend.activate().gpu:
                answer = naming_its_inputs(answer)
            result = plain(harness(answer, *self.inputs))
        finally:
            patched = originals.restore()
        if patched:
            raise RuntimeError(f"the answer replaced `{patched[0]}`, which is part of the checker")
        return result


@frozen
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
