"""The constants and records that Python and the C runtime share. The C header is generated from them."""

import ctypes
from enum import IntEnum, IntFlag, auto
from typing import Any

import numpy as np

# Each buffer has its own windows of address space, in a range that no host maps, so following one faults.
FIRST_ADDRESS = 1 << 44
WINDOW_BYTES = 1 << 28
WINDOW_COUNT = 1 << 18
WINDOW_MARGIN = 1 << 26
MAX_SITES = 1 << 14
MAX_FAULTS = 256
MAX_CALL_DEPTH = 256
SAMPLED_ACCESSES = 20_000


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
    DIVIDE = auto()
    SYNC = auto()


class SiteFlag(IntFlag):
    VOLATILE = 1
    MAY_BE_UNSET = 2  # the value read is only carried along, as a struct's padding is
    RETRIES = 4  # an atomic that is usually preceded by a plain look at the same word
    INCLUSIVE = 8  # a guard whose bound is the last valid index
    MARKS = 16  # the store of `if (a[i] == unmarked) a[i] = marked`, whose `partner` is the load
    UNCOUNTED = 32  # a load that the counters leave out; see compiler/counting.py
    MAY_KEEP = 64  # a store such as `a[i] = min(a[i], x)`, which counts only when it changes the value
    BLIND = 128  # an atomic whose result is not used, so its thread learns nothing from it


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
    MISSING = auto()  # end the run as unsupported; the site's name is the feature


def _record(fields: str) -> "np.dtype[Any]":
    return np.dtype([(name, np.int64) for name in fields.split()])


# `floor` and `ceiling` bound the offsets at which a GPU would not fault. The `*_end` fields cover one launch.
BUFFER = _record(
    "start size space data state floor ceiling freed pitch width cells cell_shift launch read_end write_end "
    "is_race_free readers_end writers_end has_second_readers cell_count is_literal marks first_mark"
)
# The fields from `first_fault` on are results.
SITE = _record(
    "action size align flags partner first_fault lowest highest second_highest bound evaluated value has_value "
    "last_offset span_kind span_buffer span_base span_start span_length span_reached span_data span_state "
    "span_writers span_readers span_second_readers requests sectors shared_requests bank_conflicts"
)
FAULT = _record(
    "problem site buffer variable address low high thread threads site_threads other_site other_thread index bound next"
)
ACCESS = _record("thread site buffer offset size")
LAUNCH = _record(
    "grid_x grid_y grid_z block_x block_y block_z entry resume arguments variables service windows buffers sites "
    "site_count shared_state shared_bytes stacks stack_bytes block_steps launch_steps detailed is_exact interrupted "
    "abort faults fault_count touched touched_count accesses access_count access_stride "
    "global_reads global_writes services last_storing_x last_storing_y last_storing_z steps out_of_memory"
)
SERVICE = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 5)


def c_header() -> str:
    lines = ["typedef long long i64;"]
    lines += [f"#define {name} {value}LL" for name, value in globals().items() if type(value) is int]
    for group in (Space, ByteState, Action, SiteFlag, Problem, Abort, Sync, Atomic, Service):
        prefix = group.__name__.removesuffix("State").removesuffix("Flag").upper()
        lines += [f"#define {prefix}_{name} {member.value}" for name, member in group.__members__.items()]
    for name, record in {"Buffer": BUFFER, "Site": SITE, "Fault": FAULT, "Access": ACCESS, "Launch": LAUNCH}.items():
        lines.append(f"typedef struct {{ i64 {', '.join(record.names or ())}; }} {name};")
    return "\n".join(lines) + "\n"
