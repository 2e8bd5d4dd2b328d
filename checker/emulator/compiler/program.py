"""What compiling a module produces. All of it is plain data, so that it can be cached on disk."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from checker.emulator.compiler.trace_points import TracePoint
from checker.emulator.datatypes import DataType
from checker.emulator.runtime.abi import Action, Kind, SiteFlag, Space
from checker.frozen import frozen

MAIN_FILE = "kernel.cu"


class SourceLine(NamedTuple):
    file: str
    number: int

    @classmethod
    def at(cls, file: str, number: int) -> "SourceLine":
        """Spells a header's path one way, however it was reached."""
        return cls(file and os.path.normpath(file), number)

    def file_lines(self, source: str) -> list[str]:
        """`source` is the text of a `SourceModule`, which has no file."""
        try:
            text = source if self.file == MAIN_FILE else Path(self.file).read_text("utf-8-sig", "replace")
        except OSError:  # An auditor may read none of the student's files.
            text = ""
        return text.split("\n")

    def text_in(self, source: str) -> str:
        return "".join(self.file_lines(source)[self.number - 1 : self.number])


class Diagnostic(NamedTuple):
    severity: str  # "error", "warning" or "unsupported"; or "note", whose message is what cannot be checked there
    line: SourceLine
    message: str

    @property
    def is_fatal(self) -> bool:
        return self.severity in ("error", "unsupported")

    def __str__(self) -> str:
        """In the form that editors read."""
        return f"{self.line.file}:{max(self.line.number, 1)}: {self.severity}: {self.message}"


@frozen
class Site:
    """One place in the code that calls the runtime. Sites are numbered in the order of the source."""

    action: Action
    line: SourceLine
    size: int = 0
    align: int = 1
    flags: int = 0
    name: str = ""  # the variable that is declared, followed or compared with here
    element: DataType | None = None
    axes: int = 0  # for a guard, a bit for each of x, y and z that its index depends on
    is_shifted: bool = False  # for a guard, whether an argument goes into its index too
    partner: int = 0  # see SiteFlag.MARKS
    long_bytes: int = 8  # for a printf, what `%ld` takes

    @property
    def kind(self) -> Kind:
        """If it is an access."""
        if self.action == Action.ATOMIC:
            return Kind.BLOCK_ATOMIC if self.flags & SiteFlag.BLOCK_SCOPE.value else Kind.ATOMIC
        if self.action == Action.WRITE:
            return Kind.VOLATILE_STORE if self.flags & SiteFlag.VOLATILE.value else Kind.STORE
        if self.flags & SiteFlag.POLLS.value:
            return Kind.POLL
        return Kind.PEEK if self.flags & SiteFlag.PEEKS.value else Kind.READ


@frozen
class Variable:
    """A `__device__`, `__constant__` or `__shared__` variable, or a literal that lives in memory."""

    symbol: str
    name: str
    space: Space
    size: int  # 0 for `extern __shared__`
    align: int
    line: SourceLine
    type: DataType | None
    initial: bytes = b""  # zeros follow
    pointers: tuple[tuple[int, int, int], ...] = ()  # at this offset, that variable's address plus so much
    is_managed: bool = False


# A sum of terms, each the product of some names and a number.
Formula = tuple[tuple[tuple[str, ...], int], ...]


@frozen
class Parameter:
    name: str
    type: DataType
    offset: int
    is_written: bool  # whether the kernel could store to what it points at
    index: Formula | None  # if its every use is an element with this index
    row_lengths: tuple[int | str, ...]  # see row_lengths.py


@frozen
class Kernel:
    symbol: str
    name: str
    entry: str
    line: SourceLine
    parameters: tuple[Parameter, ...]
    argument_bytes: int
    shared: tuple[int, ...]  # indices of the variables that it uses
    local_bytes: int
    steps: int  # of one thread, if each instruction ran once
    is_brief: bool  # whether a thread can take no more than that
    max_threads: int
    stores: bool  # whether it holds a store that could reach global memory
    decides_by_data: bool  # whether what it reads could rightly keep it from storing
    polls: bool  # whether it holds an atomic or a volatile access, with which a block could wait for another
    orders_partly: bool  # whether a fence or a `__syncwarp` can order some threads of a block or warp, and not others
    has_block_fence: bool
    dynamic_shared_line: SourceLine  # where its `extern __shared__` array is declared
    services: frozenset[int] = frozenset()  # whether it holds a call of printf, and of malloc
    frame_bytes: int = 0  # what a thread keeps while it is suspended
    reads_pointers: bool = False  # whether it may reach memory that no argument points into
    is_separable: bool = False  # whether its blocks can meet only through its arguments
    sites: range = range(0)  # its own, and those of what was inlined into it

    @property
    def loops(self) -> tuple[str, str]:
        """The symbols of the functions that start and resume a warp's lanes."""
        return f"{self.entry}_start", f"{self.entry}_resume"


@dataclass
class Program:
    """A compiled module."""

    diagnostics: list[Diagnostic] = field(default_factory=list)
    kernels: dict[str, Kernel] = field(default_factory=dict)
    variables: list[Variable] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    machine_code: bytes = b""
    trace_points: list[TracePoint] = field(default_factory=list)  # in a traced build
    refused: dict[str, Diagnostic] = field(default_factory=dict)  # the kernels that are unsupported, by symbol
    is_own: bool = False  # see own_kernels/. Its origin is a recipe, so it has no counted build
    origin: bytes = b""  # its IR, packed for build.program_from_origin; or the recipe of one of our own kernels


class DeviceCode(NamedTuple):
    """One file's, before it is linked and instrumented."""

    ir: str = ""
    digest: str = ""  # of all that instrumenting it reads, so that an edit to host code need not repeat that
    defined: frozenset[str] = frozenset()  # by this file alone: no inline function is among them
    undefined: frozenset[str] = frozenset()
