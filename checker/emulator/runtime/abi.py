"""What Python and the C runtime share. The constants are defined here, and the records in records.h."""

import ctypes
import re
from enum import EnumType, IntEnum, IntFlag, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

# Each buffer has its own windows of address space, which memory.py reserves, so following one faults. The host may have
# others in this range: an address is the device's only if `Memory.windows` says so.
FIRST_ADDRESS = 1 << 44
WINDOW_BYTES = 1 << 28
WINDOW_COUNT = 1 << 18
WINDOW_MARGIN = 1 << 26
# What a C program's unset memory holds. It makes a huge float, an address that nothing can have, and no UTF-8.
POISON = 0xFE
FUNCTION_ADDRESSES = 0x3F << 56  # where those of device functions start; nothing can be read there
MAX_SITES = 1 << 14
ACCESS_COST = 16  # in steps, of which most instructions take one
MAX_FAULTS = 256
MAX_CALL_DEPTH = 256
SAMPLED_ACCESSES = 20_000
GENERATORS = 1 << 22  # cuRAND states whose draws are counted
CONVERSION = "cast"  # names a site that converts a float. It reports a double, and whether the type is signed


class Space(IntEnum):
    GLOBAL = auto()
    SHARED = auto()
    CONSTANT = auto()
    LOCAL = auto()


class ByteState(IntFlag):
    WRITTEN = 1
    FROM_KERNEL = 2


class Action(IntEnum):
    READ = auto()
    WRITE = auto()
    ATOMIC = auto()
    DECLARE = auto()
    GUARD = auto()
    LOOP = auto()
    CALL = auto()
    ARITHMETIC = auto()
    SYNC = auto()


class SiteFlag(IntFlag):
    VOLATILE = 1
    MAY_BE_UNSET = 2  # the value read is only carried along, as a struct's padding is
    RETRIES = 4  # a compare-and-swap, minimum or maximum
    INCLUSIVE = 8  # a guard whose bound is the last valid index
    MARKS = 16  # the store of `if (a[i] == unmarked) a[i] = marked`, whose `partner` is the load
    UNCOUNTED = 32  # a load that the counters and the sample leave out; see compiler/counting.py
    MAY_KEEP = 64  # a store such as `a[i] = min(a[i], x)`, which races with reads only when it changes the value
    BLIND = 128  # an atomic whose result is not used, so its thread learns nothing from it
    UNDISTURBED = 256  # a load from shared memory that nobody can write between the same two barriers
    SEALED = 512  # a loop whose course no other thread can change
    POLLS = 1024  # an atomic or volatile load by which its thread waits for another; see compiler/signals.py for these
    PEEKS = 2048  # a load of the word that a retrying atomic then works on
    RELAXES = 4096  # a load of another word, whose value reaches memory only through a retrying atomic
    BLOCK_SCOPE = 8192  # an atomic such as `atomicAdd_block`
    OFFERED = 16384  # a load whose value is only offered to a shuffle; see compiler/missing_lanes.py
    WHOLE_GRID = 32768  # a barrier
    OWN = 65536  # an access to `s[threadIdx.x]` that needs no race history in a 1D block
    STOPS = 131072  # a volatile load that only decides whether its thread returns
    ACCUMULATES = 262144  # a load whose value only goes back to its word, as in `*total += x`
    BIT_FIELDS = 524288  # a load of their word, to read one or to assign some and not all
    CACHED = 1048576  # a load that a GPU may take from its read-only cache
    NOT_LOCAL = 2097152  # an atomic that a GPU does not make on a local variable

    def when(self, holds: bool) -> "SiteFlag":
        return self if holds else SiteFlag(0)


class Kind(IntFlag):
    """Of an access, as far as it decides what the access can race with. See history.h."""

    READ = auto()
    PEEK = auto()
    POLL = auto()
    STORE = auto()
    VOLATILE_STORE = auto()
    KEEP = auto()  # a store that may keep the old value, and did
    ATOMIC = auto()
    BLOCK_ATOMIC = auto()


class Scope(IntEnum):
    BLOCK = 0
    DEVICE = 1


class Lack(IntEnum):
    """What would most likely have ordered the two sides of a race."""

    UNKNOWN = 0
    WARP_BARRIER = auto()
    FENCE_BEFORE = auto()
    FENCE_AFTER = auto()
    LOCK_FENCES = auto()
    DEVICE_FENCE = auto()
    DEVICE_ATOMIC = auto()
    LOCK = auto()


class Gap(IntEnum):
    """Why an access that may be wrong was let pass. The first three are races all the same, and get a warning."""

    LOCKSTEP = auto()
    TICKET = auto()
    CACHED = auto()
    RELAXATION = auto()
    EARLY_STOP = auto()
    LOCK_ORDER = auto()
    BIT_FIELDS = auto()
    OLD_GENERATOR = auto()


class Problem(IntEnum):
    PAST_END = auto()
    BEFORE_START = auto()
    IN_PADDING = auto()
    PAST_ROW = auto()
    FREED = auto()
    DEAD_LOCAL = auto()
    INVALID_POINTER = auto()
    READ_ONLY = auto()
    MISALIGNED = auto()
    UNSET = auto()
    UNSET_AFTER_EXIT = auto()
    UNSET_VARIABLE = auto()
    RACE = auto()
    SPLIT_BARRIER = auto()
    SPLIT_WARP = auto()
    DIVISION_BY_ZERO = auto()
    STACK_OVERFLOW = auto()
    ENDLESS = auto()
    TOO_LONG = auto()
    ASSERT = auto()
    TRAP = auto()
    SKIPPED_BARRIER = auto()
    UNSET_BUT_FILLED = auto()
    MISSING_LANE = auto()
    OUTSIDE_MASK = auto()
    NOT_COOPERATIVE = auto()
    SKIPPED_GRID_BARRIER = auto()
    OVERFLOW = auto()
    INVALID_CALLEE = auto()
    INVALID_VTABLE = auto()
    LOCAL_ATOMIC = auto()


class Abort(IntEnum):
    """Why a GPU would have ended the launch."""

    NONE = 0
    ILLEGAL_ADDRESS = auto()
    MISALIGNED = auto()
    ASSERT = auto()
    FAILURE = auto()
    STOPPED = auto()


class Sync(IntEnum):
    BLOCK = auto()
    BLOCK_COUNT = auto()
    BLOCK_AND = auto()
    BLOCK_OR = auto()
    BLOCK_AND_GRID = auto()
    WARP = auto()
    SHUFFLE = auto()
    SHUFFLE_UP = auto()
    SHUFFLE_DOWN = auto()
    SHUFFLE_XOR = auto()
    BALLOT = auto()
    ALL = auto()
    ANY = auto()
    MATCH = auto()
    ACTIVE = auto()


class Atomic(IntEnum):
    ADD = auto()
    FADD = auto()
    SUB = auto()
    EXCH = auto()
    CAS = auto()
    MIN = auto()
    MAX = auto()
    UMIN = auto()
    UMAX = auto()
    INC = auto()
    DEC = auto()
    AND = auto()
    OR = auto()
    XOR = auto()


class Service(IntEnum):
    """What a kernel asks Python to do."""

    PRINTF = auto()
    MALLOC = auto()
    FREE = auto()
    SPLIT = auto()  # give the later half of the blocks to second_core.py
    TURN = auto()  # wait for the other half, before a first fault
    MISSING = auto()  # end the run as unsupported; the site's name is the feature
    REPORT = auto()  # one of our libraries has found a mistake; the site's name is its cause
    GENERATORS = auto()  # give the address of the table in generators.c


_RECORDS = Path(__file__).with_name("records.h").read_text(encoding="utf-8")


def _fields(name: str) -> list[str]:
    body = re.sub(r"//.*", "", _RECORDS).split(f"}} {name};")[0].rpartition("{")[2]
    return re.findall(r"(\w+)[,;]", body)


def __getattr__(name: str) -> "np.dtype[Any]":
    """The records as numpy's types, made on first use, so that a compiler starts without numpy."""
    if name not in ("BUFFER", "SITE", "FAULT", "ACCESS", "POINT", "COUNTS"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import numpy as np

    kind = np.float64 if name == "COUNTS" else np.int64
    globals()[name] = record = np.dtype([(field, kind) for field in _fields(name.title())])
    return record


class LaunchState(ctypes.Structure):
    _fields_ = [(field, ctypes.c_int64) for field in _fields("Launch")]


SERVICE = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 5)


def constants_header() -> str:
    lines = [f"#define {name} {value}LL" for name, value in globals().items() if type(value) is int]
    for group in (group for group in globals().values() if isinstance(group, EnumType)):
        prefix = group.__name__.removesuffix("State").removesuffix("Flag").upper()
        lines += [f"#define {prefix}_{name} {group[name]}" for name in group.__members__]
    return "\n".join(lines) + "\n"
