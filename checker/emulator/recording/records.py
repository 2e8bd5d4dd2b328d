"""What a recorder is asked for, and the events that it adds to a run."""

from typing import NamedTuple

import numpy as np

from checker.emulator.compiler.trace_points import TracePoint
from checker.emulator.events import Array, Buffer, Event
from checker.frozen import frozen
from checker.source.texts import Location

# As in runtime/trace.c.
TRACE_RECORD = np.dtype(
    {
        "names": ["point", "thread", "size", "flags", "buffer", "block", "offset", "value"],
        "formats": ["i4", "u2", "u1", "u1", "i4", "u4", "i8", "u8"],
    }
)
UNSET, STRAY, FATAL, NO_EFFECT = 1, 2, 4, 8
CUT = -1
PAGE = 1024


class Watch(NamedTuple):
    buffer: int  # its number
    low: int
    high: int  # one past the last byte


@frozen
class Request:
    """The first blocks of the first launches are kept, and each block that makes a new mistake. So are these."""

    launch: int | None = None  # counted from 1
    block: int | None = None
    watch: Watch | None = None  # the last block of each launch to write these bytes
    thread: int | None = None  # leaves out all others, to get to the end of a long block


class Hit(NamedTuple):
    """The last of a launch's writes to the watched bytes."""

    writes: int
    block: int
    thread: int
    where: Location | None


@frozen
class Traced(Event):
    """Follows a `Launched`. A record's `buffer` is a buffer's number, 0 for none, or below 0 for a local variable."""

    records: Array
    points: dict[int, tuple[TracePoint, Location | None]]
    buffers: dict[int, Buffer]
    locals: dict[int, tuple[str, int]]  # the name and line of each
    hit: Hit | None


@frozen
class Contents(Event):
    """Some pages of a buffer, after the event before. Each has its bytes, and a state for each byte."""

    buffer: Buffer
    pages: dict[int, tuple[bytes, bytes]]


@frozen
class Pointed(Event):
    """A line of the host's changed its pointers. One that has gone, or has left the device, is None.

    With no addresses, it says that pointers are followed no further.
    """

    addresses: dict[str, int | None]


@frozen
class Quoted(Event):
    """The text of the file that `where` is in."""

    text: str
