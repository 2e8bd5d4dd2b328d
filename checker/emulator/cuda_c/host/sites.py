"""What the rewritten host code leaves for the run. All of it is plain data, so that it can be cached on disk."""

from typing import Literal, NamedTuple

from checker.emulator.compiler.program import SourceLine
from checker.emulator.datatypes import DataType
from checker.frozen import frozen


class Pointer(NamedTuple):
    """A pointer as the program wrote it."""

    text: str | None = None
    is_address: bool = False  # it was `&text`
    target: DataType | None = None

    @property
    def spelling(self) -> str | None:
        return f"&{self.text}" if self.text and self.is_address else self.text


@frozen
class Site:
    """A call, an access or a variable of the student's. Site 0 is nowhere."""

    line: SourceLine
    name: str | None = None  # the variable declared, the pointer followed, or what receives an allocation
    type: DataType | None = None  # of that variable, or of the elements allocated
    callee: str | None = None
    pointers: tuple[Pointer, ...] = ()  # the call's arguments that are pointers
    is_discarded: bool = False  # nothing uses the call's result
    is_parameter: bool = False
    is_in_destructor: bool = False


class Entry(NamedTuple):
    """A row of a file's table of addresses."""

    role: Literal["sites", "constructor", "kernel", "static", "literal", "symbol", "function"]
    symbol: str = ""  # its name on the device
    site: int = 0
