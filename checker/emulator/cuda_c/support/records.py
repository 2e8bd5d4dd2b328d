"""The constants and records that Python and the support code share. The C header is generated from them."""

import ctypes
from enum import IntEnum, auto

from checker.emulator.runtime import abi
from checker.emulator.runtime.abi import Action

GAP_BYTES = 32  # around each block, so that its end is no other's start
# Following single bits makes an access eight times as slow. After so many at one place, it goes by whole words.
BIT_FIELD_TURNS = 100_000
SCRATCH_BYTES = 256  # the most that one checked access may cover
STACK_BYTES = 8 << 20  # as Linux gives a program
THREAD_STACK_BYTES = 64 << 20  # checked code needs larger frames
# From a byte of the heap or of a local variable to its shadow. At a power of two, they would evict each other from
# the cache of an AMD processor.
SHADOW_OFFSET = (1 << 34) + (5 << 16)
SET = abi.ByteState.WRITTEN.value  # in a shadow, which kernels share for the memory that both sides reach
LARGEST_FOLLOWED = 256 << 20  # following which bytes are set would make a larger block take all its memory at once
STOP = -1  # the answer to a request after which the program cannot go on
_FROM_THE_RUNTIME = ("FIRST_ADDRESS", "WINDOW_BYTES", "WINDOW_COUNT", "POISON")


class Kind(IntEnum):
    MALLOC = auto()
    NEW = auto()
    NEW_ARRAY = auto()
    LOCAL = auto()
    STATIC = auto()
    LITERAL = auto()
    SYMBOL = auto()
    FUNCTION = auto()


class Request(IntEnum):
    """What the support code tells or asks Python."""

    API = auto()
    REACH = auto()  # memory that the device has, or shares
    STRAY = auto()
    BAD_INDEX = auto()
    BAD_VECTOR_INDEX = auto()
    FAULT = auto()
    MISFREE = auto()
    UNSET = auto()
    TOO_LARGE = auto()  # to follow which of its bytes are set
    UNCHECKED = auto()
    OVERFLOW = auto()
    CONVERSION = auto()
    DIE = auto()
    FORK = auto()
    EXIT = auto()  # on a thread that cannot return to Python


class Gap(IntEnum):
    """Why something that may be unset is no longer followed."""

    LOOP_VARIABLE = auto()
    MANY_BIT_FIELDS = auto()
    SHARED_BIT_FIELDS = auto()
    PASSED_BIT_FIELDS = auto()
    REAL_POISON = auto()


class Death(IntEnum):
    ABORT = auto()
    DIVISION = auto()
    RECURSION = auto()
    LOCALS = auto()


class Block(ctypes.Structure):
    _fields_ = (
        ("address", ctypes.c_uint64),
        ("size", ctypes.c_uint64),
        ("next", ctypes.c_void_p),  # the block freed after it, or the live local below it
        ("shadow_offset", ctypes.c_int64),  # 0 if it has no shadow; see unset.c
        ("site", ctypes.c_int32),
        ("freed_site", ctypes.c_int32),
        ("origin", ctypes.c_int32),  # of its unset bytes: a site, or if negative a number of Python's
        ("kind", ctypes.c_int8),
        ("is_gone", ctypes.c_int8),
        ("is_remembered", ctypes.c_int8),  # by some site's span
        ("is_trusted", ctypes.c_int8),  # a library may have stored in it, without marking its shadow
    )


class Span(ctypes.Structure):
    _fields_ = (("start", ctypes.c_uint64), ("length", ctypes.c_uint64))


class Access(ctypes.Structure):
    _fields_ = (
        ("address", ctypes.c_uint64),
        ("origin", ctypes.c_uint64),  # the pointer that the address was worked out from
        ("size", ctypes.c_uint64),
        ("action", ctypes.c_int32),
        ("site", ctypes.c_int32),
    )


class Arithmetic(ctypes.Structure):
    _fields_ = (
        ("left", ctypes.c_int64),
        ("right", ctypes.c_int64),
        ("operation", ctypes.c_int32),  # its characters in C
        ("bits", ctypes.c_int32),
    )


class Process(ctypes.Structure):
    _fields_ = (
        ("serve", ctypes.c_void_p),
        ("windows", ctypes.c_void_p),  # `Memory.windows`
        ("mapped", ctypes.c_void_p),  # by window, a block for each page-locked or managed buffer
        ("statics", ctypes.c_void_p),  # blocks, by address
        ("static_count", ctypes.c_uint64),
        ("shared", ctypes.c_void_p),  # the spans of the host's own memory that the device can reach
        ("shared_count", ctypes.c_uint64),
        ("constructors", ctypes.c_void_p),  # up to a null
        ("arguments", ctypes.c_void_p),
        ("argument_count", ctypes.c_int32),
        ("has_threads", ctypes.c_int32),
        ("main_site", ctypes.c_void_p),  # where the first thread keeps its site
        # Of the outermost counted loop of launches that is running: how far its counter is from its bound, or 0.
        ("loop_left", ctypes.c_uint64),
        ("loop_site", ctypes.c_int32),
        ("is_timed", ctypes.c_int32),  # the device's clock is running, and then these are kept:
        ("worked_ns", ctypes.c_int64),  # by the program's own code, since Python last took this
        ("added_ns", ctypes.c_int64),  # see `DeviceClock.added_seconds`
    )


SERVE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int32, ctypes.c_int32, *[ctypes.c_uint64] * 2)


def c_header() -> str:
    lines = ["#include <stdint.h>"]
    lines += [f"#define {name} {value}LL" for name, value in globals().items() if type(value) is int]
    lines += [f"#define {name} {getattr(abi, name)}LL" for name in _FROM_THE_RUNTIME]
    for group in (Kind, Request, Gap, Death, Action):
        lines += [f"#define {group.__name__.upper()}_{member.name} {member.value}" for member in group]
    names = {
        ctypes.c_void_p: "void *",
        ctypes.c_uint64: "uint64_t",
        ctypes.c_int32: "int32_t",
        ctypes.c_int64: "int64_t",
        ctypes.c_int8: "int8_t",
    }
    for record in (Block, Span, Access, Arithmetic, Process):
        fields = " ".join(f"{names[field[1]]} {field[0]};" for field in record._fields_)
        lines.append(f"typedef struct {{ {fields} }} {record.__name__};")
    return "\n".join(lines) + "\n"
