"""What a traced build knows about each place where a thread adds a record to the trace. All of it is plain data."""

from enum import Enum, auto

from checker.emulator.datatypes import Scalar
from checker.frozen import frozen

# A build with this flag is traced. Being a flag, it keeps the two builds apart in the cache.
TRACED = "-DPF_TRACED"
COPIED = "copied"  # the key of what a `memcpy`, or the assignment of a struct, reads


class TraceOp(Enum):
    LINE = auto()
    ITERATION = auto()  # a line that begins a part of a loop, and so is a new step though the line is the same
    SET = auto()  # a variable that lives in a register
    BIND = auto()  # an inlined function's parameter, which has no place of its own
    READ = auto()
    WRITE = auto()
    ATOMIC = auto()
    BEFORE = auto()  # what a write is about to replace
    BARRIER = auto()
    WARP_CALL = auto()
    ENTER = auto()
    LEAVE = auto()
    RETURN = auto()


@frozen
class Local:
    """A variable or a parameter of a device function."""

    number: int
    name: str
    line: int
    is_parameter: bool
    is_compound: bool
    members: tuple[Scalar, ...]  # the first of them
    size: int


@frozen
class TracePoint:
    op: TraceOp
    line: tuple[str, int]
    visible: tuple[Local, ...] = ()  # the variables in scope
    local: Local | None = None  # that is set
    # `sources` are the keys of what goes into a stored value, and `maybe` those on one side of a `?:`.
    key: str = ""
    sources: tuple[str, ...] = ()
    maybe: tuple[str, ...] = ()
    form: str = ""  # of the value accessed, where it is a scalar
    row: int = 0  # in bytes, where a two-dimensional variable is accessed
