"""Which run of which cell gave each name its value, so that a verdict is about the code on the page.

A notebook keeps a name's old value when the cell that should replace it fails, and nothing on the page shows that.
"""

import sys
import time
import traceback
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from types import FrameType
from typing import Any

from checker.source.cell_analysis import analyse
from checker.source.texts import latest_cell_number, text_of


@dataclass(frozen=True, eq=False)
class CellRun:
    number: int
    typed: str
    python: str  # as IPython runs it, with each magic turned into a call
    place: str | None = None  # the cell's id, where the notebook's page sends one
    started: float = 0
    stopped_at: int | None = None  # the line that raised, or that is running now; 0 if no line ran
    error: str = ""
    rebound: frozenset[str] = frozenset()  # the names seen to change, whatever language the cell is in

    def __str__(self) -> str:
        return f"cell [{self.number}]"


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    run: CellRun
    made_from: Mapping[str, "Definition"] = field(default_factory=dict)
    uses_later: frozenset[str] = frozenset()


@dataclass
class Origin:
    """Where an answer came from."""

    definitions: list[Definition] = field(default_factory=list)  # its own first
    obstacles: dict[str, str] = field(default_factory=dict)  # by name: why its value is not the one on the page
    doubts: list[str] = field(default_factory=list)


class Names:
    """What a series of runs left behind."""

    def __init__(self, runs: Iterable[CellRun]) -> None:
        self.definitions: dict[str, Definition] = {}
        self.obstacles: dict[str, str] = {}
        self._assigned_in: dict[str, CellRun] = {}
        for run in runs:
            self._note_dropped(run)
            self._follow(run)

    def _note_dropped(self, run: CellRun) -> None:
        for name, earlier in self._assigned_in.items():
            if run.place and earlier.place == run.place and name not in analyse(run.typed).defines:
                self.obstacles[name] = (
                    f"`{name}` still holds what {earlier} gave it, but that cell has been changed since, and no longer "
                    f"defines it. Was it renamed? Run the cell that should define `{name}`."
                )

    def _follow(self, run: CellRun) -> None:
        code, meant = analyse(run.python), analyse(run.typed)
        statements = code.statements if code.is_valid else ()
        for name in run.rebound.difference(*(statement.defines | statement.assigns_into for statement in statements)):
            self._define(Definition(name, run))
            if name in meant.defines - meant.imports:
                self._assigned_in[name] = run
        missed = set[str]()
        if not statements or run.typed.lstrip().startswith("%%"):
            missed |= meant.defines - meant.imports - run.rebound
        for statement in statements:
            assigned = (statement.defines | statement.assigns_into) - statement.imports
            if run.stopped_at is not None and statement.last_line >= run.stopped_at:
                missed |= assigned
                continue
            sources = {name: self.definitions[name] for name in statement.reads_now if name in self.definitions}
            for name in statement.imports:
                self._forget(name)  # An import is the same whenever it ran.
            for name in assigned:
                self._define(Definition(name, run, sources, statement.reads_later))
                self._assigned_in[name] = run
        for name in missed if run.error else ():
            self.obstacles[name] = (
                f"The {run.error} in {run} stopped that cell before it had defined `{name}`. "
                "Fix that error, and run the cell again."
            )

    def _define(self, definition: Definition) -> None:
        self._forget(definition.name)
        self.definitions[definition.name] = definition

    def _forget(self, name: str) -> None:
        for known in (self.definitions, self.obstacles, self._assigned_in):
            known.pop(name, None)

    def origin(self, answer: str) -> Origin:
        origin = Origin()
        pending = list(self._current(answer, origin))
        while pending:
            definition = pending.pop(0)
            if definition in origin.definitions:
                continue
            origin.definitions.append(definition)
            for name in sorted(definition.uses_later):
                pending += self._current(name, origin)
            for source in definition.made_from.values():
                pending.append(source)
                if source.run is not definition.run and source.name != definition.name:
                    self._compare(definition, source, origin)
        return origin

    def _current(self, name: str, origin: Origin) -> Iterator[Definition]:
        if name in self.obstacles:
            origin.obstacles[name] = self.obstacles[name]
        if name in self.definitions:
            yield self.definitions[name]

    def _compare(self, made: Definition, source: Definition, origin: Origin) -> None:
        """Notes a source that has changed since another cell used it."""
        for newest in self._current(source.name, origin):
            if newest.run.typed != source.run.typed:
                message = (
                    f"`{made.name}` was made from the `{source.name}` of {source.run}, which {newest.run} has replaced."
                )
                # Another cell may only be using the name again, for something else.
                if newest.run.place and newest.run.place == source.run.place:
                    origin.obstacles[made.name] = f"{message} Run {made.run} again."
                else:
                    origin.doubts.append(f"{message} If that was an edit, run {made.run} again.")


class History:
    def __init__(self) -> None:
        self._runs: list[CellRun] = []
        self._running: CellRun | None = None

    def watch(self, shell: Any) -> None:
        self._shell = shell
        shell.events.register("pre_run_cell", self._before)
        shell.events.register("post_run_cell", self._after)

    def _identities(self) -> dict[str, int]:
        # Holding the values themselves would keep device memory from being freed.
        return {name: id(value) for name, value in self._shell.user_ns.items() if not name.startswith("_")}

    def _before(self, cell: Any) -> None:
        if cell.store_history:
            try:
                python = self._shell.transform_cell(cell.raw_cell)
            except SyntaxError:
                python = ""
            self._running = CellRun(0, cell.raw_cell, python, getattr(cell, "cell_id", None), time.time())
            self._earlier = self._identities()

    def _so_far(self, run: CellRun, frames: Iterable[tuple[FrameType, int]] | None, error: str = "") -> CellRun:
        """`frames` go from the outermost inwards."""
        own = run.python.strip()
        lines = (line for frame, line in frames or () if text_of(frame.f_code.co_filename).strip() == own)
        rebound = frozenset(name for name, _ in self._identities().items() - self._earlier.items())
        stopped_at = None if frames is None else next(lines, 0)
        return replace(run, number=latest_cell_number(), stopped_at=stopped_at, error=error, rebound=rebound)

    def _after(self, result: Any) -> None:
        if self._running and result and result.info.store_history:
            error = result.error_before_exec or result.error_in_exec
            frames = traceback.walk_tb(error.__traceback__) if error else None
            kind = "SyntaxError" if isinstance(error, SyntaxError) else type(error).__name__ if error else ""
            self._runs.append(self._so_far(self._running, frames, kind))
            self._running = None

    def texts(self) -> list[str]:
        """Oldest first."""
        return [run.typed for run in (*self._runs, self._running) if run]

    def names(self) -> Names:
        """Up to the line that is running now."""
        frames = reversed(list(traceback.walk_stack(sys._getframe())))
        running = [self._so_far(self._running, frames)] if self._running else []
        return Names([*self._runs, *running])


history = History()
