"""Each cause is found in the fewest events that show it, can be said in both languages, and has its lesson."""

import os
import re
import shutil
import string
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from made_events import (
    DOUBLE,
    FLOAT,
    INT,
    PAIR,
    allocated,
    array,
    at,
    block,
    buffer,
    download,
    fault,
    free,
    host,
    launch,
    line,
    operation,
    pointer_to,
    size,
    span,
    upload,
)

from checker import figures
from checker.course import catalogue, teaching
from checker.diagnosis import wording
from checker.diagnosis.diagnose import diagnose
from checker.emulator import events
from checker.emulator.events import BufferUse, Calculation, Comparison, Derivation, Guard, Stream, StreamOp, Target
from checker.emulator.runtime.abi import Action, Lack, Problem, Space
from checker.views import text

FLOATS, BYTES, TABLE, OTHER = buffer(80), buffer(20), buffer(16, "table"), buffer(80, "other")
ROWS = [buffer(40, f"rows[{row}]") for row in range(2)]
PITCHED, WIDER = buffer(1024, pitch=512, width=24), buffer(2048, pitch=1024, width=600)
SHARED = buffer(80, space=Space.SHARED, owner="module")
CONSTANT = buffer(80, space=Space.CONSTANT, owner="module", type=FLOAT)
SYMBOL = buffer(8, owner="module", type=pointer_to(FLOAT))
TEMPORARY, HEAP, RAW = (buffer(80, owner=owner) for owner in ("argument", "kernel", "raw"))
NULL, WILD, ON_HOST = Target(0, "null"), Target(99, "wild"), Target(2**46, "host")
ADDRESSES, TWENTY = host("uint64", 2, holds_addresses=True), host("float32", 20)
READ, PLANE = operation(Action.READ), {"block": (8, 4, 1)}
AS_TABLE = array("a", TABLE, pointer_to(FLOAT), ROWS)
MALLOCED = events.UnsetOrigin("h", line(2))
BY_VECTOR = replace(free(at(FLOATS), FLOATS), call="thrust::device_vector")
MOVED = events.Copied(line(5), BY_VECTOR.call, events.Span(at(FLOATS), 20), events.Span(at(BYTES), 20), None)
UP, DOWN = Stream(1, "up"), Stream(2, "down")
COPYING, RECORD = StreamOp(1, line(2), UP, "copy", "cuMemcpyHtoDAsync"), StreamOp(2, line(3), UP, "record", "done")


def faulty(problem, memory=FLOATS, offset=0, *more, element=FLOAT, launched=(), **facts):
    """A launch that gets `memory` as `a`, and makes one mistake in it."""
    return launch(
        array("a", memory, element), *more, faults=(fault(problem, at(memory, offset), **facts),), **dict(launched)
    )


def only(problem, target=None, *arguments, launched=(), **facts):
    return launch(*arguments, faults=(fault(problem, target, **facts),), **dict(launched))


def racing(memory=FLOATS, *more, other=READ, other_thread=0, **facts):
    return faulty(Problem.RACE, memory, 24, *more, other=other, other_thread=other_thread, **facts)


def in_library(call, launched):
    (found,) = launched.faults
    own, other = (side and replace(side, is_in_library=True) for side in (found.operation, found.other))
    return replace(launched, kernel=call, is_library_kernel=True, faults=(replace(found, operation=own, other=other),))


def own_index(number, *tests):
    calculation = Calculation(line(7), "variable", "i", f"0 * 32 + {number}", str(number))
    return Derivation((calculation,), tests, bool(tests), inputs=frozenset({"blockIdx.x", "threadIdx.x"}))


def short(*more, **facts):
    uses = (BufferUse(FLOATS, 0, 64),)
    return launch(
        array("a", FLOATS), *more, block=(16, 1, 1), uses=uses, global_writes=16, last_storing=(15, 0, 0), **facts
    )


def reading(element, memory=FLOATS):
    return launch(array("a", memory, element), uses=(BufferUse(memory, 8, 0),))


def passing(kind, *given):
    passed = tuple(events.PassedArgument("x", form, given_type, 0) for form, given_type in given)
    return events.ArgumentsPassed(line(3), "k", (("p", kind, 0),), passed)


def said(severity, message, received="code", typed="code"):
    return events.CompilerDiagnostic(line(9, received), severity, message, typed)


def race(lane, *history):
    later = StreamOp(3, line(4), lane, "launch" if lane else "access", "k")
    return events.StreamRace(line(4), COPYING, later, (Action.WRITE, Action.READ), FLOATS, 0, 79, history)


def refusal(reason, **facts):
    numbers = "size pitch width start needed end threads blocks most given".split()
    names = "function role wanted type dtype value name side block grid kernel symbol what".split()
    plain = dict.fromkeys(numbers, 8) | dict.fromkeys(names, "x") | {"is_source": False, "known": ["k"]}
    return events.Refused(line(3), reason, plain | facts)


def strayed(target, inside=None):
    return events.HostInvalidAccess(line(4), target, 4, Action.WRITE, "p", inside)


def from_host(*host_side):
    return upload(replace(TWENTY, span=span(*host_side)), FLOATS, 80)


def misdirected(to, source, is_refused=True):
    return events.CopyDirectionMismatch(
        line(4), "cudaMemcpy", "cudaMemcpyHostToDevice", to, source, "d", "h", is_refused
    )


def viewing(shape=(4, 3), strides=(20, 4), end=48):
    given = events.PassedArgument("view", "address", pointer_to(FLOAT), 0, shape, strides)
    passed = events.ArgumentsPassed(line(3), "k", (("a", pointer_to(FLOAT), 0),), (given,))
    return [passed, launch(array("a", FLOATS), uses=(BufferUse(FLOATS, end, 0),))]


POINTER, LOST = block(8, "local", pointer_to(FLOAT)), events.Allocated(line(1), RAW, block(8, "parameter").block)
IN_COLUMNS = host("float32", 4, 5, layout="columns")
FREE, AGAIN = free(at(FLOATS), FLOATS), free(at(FLOATS, kind="freed"))
DESTROYED, DESTROYED_AGAIN = (replace(each, is_in_destructor=True) for each in (FREE, AGAIN))
WROTE = launch(array("a", FLOATS), uses=(BufferUse(FLOATS, 0, 40),))
GUARD = Guard(line(8), "n", 1, 15, 1, 20)
UP_TO_N = Comparison(line(8), "i <= n", True, 20, "<=", 20)
IN_A_WARP = Derivation(is_selected=True, tests=(Comparison(line(8), "t < 32", True, 20, "<", 32),))
LOOPING = replace(own_index(20), is_in_loop=True, barriers=(line(10),))
BY_ROWS = Derivation(inputs=frozenset({"p"}), steps=((512, 4),))
CASES = {
    "overrun": [faulty(Problem.PAST_END, FLOATS, 80, size("n", 20))],
    "overrun.no-guard": [faulty(Problem.PAST_END, FLOATS, 80, size("n", 20), derivation=own_index(20))],
    "overrun.inclusive-test": [faulty(Problem.PAST_END, FLOATS, 80, derivation=own_index(20, UP_TO_N))],
    "overrun.no-neighbour": [
        faulty(Problem.BEFORE_START, FLOATS, -4, operation=READ, thread=0, derivation=own_index(0))
    ],
    "overrun.2d-index": [faulty(Problem.PAST_END, FLOATS, 80, launched=PLANE)],
    "overrun.units": [
        faulty(Problem.PAST_END, BYTES, 20, size("w", 4), size("h", 5), high=76),
        download(TWENTY, BYTES, 80, refused=True),
    ],
    "overrun.narrow-type": [faulty(Problem.PAST_END, FLOATS, 80, size("n", 20), element=DOUBLE)],
    "overrun.fixed-array": [only(Problem.PAST_END, variable=replace(operation(), size=16), low=16, high=16)],
    "overrun.shared-array": [faulty(Problem.PAST_END, SHARED, 80)],
    "overrun.shared-size": [faulty(Problem.PAST_END, SHARED, 80, size("n", 80), launched={"shared_bytes": 80})],
    "overrun.dynamic-shared": [faulty(Problem.PAST_END, SHARED, 80, launched={"shared_bytes": 80})],
    "overrun.short-table": [only(Problem.PAST_END, at(TABLE, 16), AS_TABLE)],
    "overrun.short-row": [only(Problem.PAST_END, at(ROWS[1], 40), AS_TABLE)],
    "overrun.loose-table-guard": [only(Problem.PAST_END, at(TABLE, 16), AS_TABLE, size("h", 2), launched=PLANE)],
    "pitched-overrun": [faulty(Problem.PAST_END, PITCHED, 2048)],
    "pitched-overrun.element-step": [faulty(Problem.PAST_END, PITCHED, 2048, size("p", 512), derivation=BY_ROWS)],
    "pitched-overrun.foreign-pitch": [
        faulty(Problem.PAST_END, PITCHED, 1024, size("pitch", 1024), launched={"uses": (BufferUse(WIDER, 4, 0),)})
    ],
    "in-padding": [faulty(Problem.IN_PADDING, PITCHED, 24)],
    "in-padding.no-pitch": [faulty(Problem.IN_PADDING, PITCHED, 24, size("p", 6), derivation=BY_ROWS)],
    "in-padding.units": [faulty(Problem.IN_PADDING, PITCHED, 536, size("w", 24))],
    "in-padding.foreign-pitch": [
        faulty(Problem.IN_PADDING, WIDER, 700, size("pitch", 512), launched={"uses": (BufferUse(PITCHED, 4, 0),)})
    ],
    "past-row": [faulty(Problem.PAST_ROW, SHARED, index=4, bound=4)],
    "kernel-after-free": [free(at(FLOATS), FLOATS), only(Problem.FREED, at(FLOATS, kind="freed"))],
    "kernel-after-free.row": [
        free(at(ROWS[0]), ROWS[0]),
        only(Problem.FREED, at(ROWS[0], kind="freed"), AS_TABLE, neighbour=OTHER),
    ],
    "kernel-after-free.symbol": [
        only(Problem.FREED, at(FLOATS, kind="freed"), launched={"variables": (array("a", FLOATS),)})
    ],
    "dead-local": [only(Problem.DEAD_LOCAL)],
    "bad-pointer": [only(Problem.INVALID_POINTER, ON_HOST)],
    "bad-pointer.row": [only(Problem.INVALID_POINTER, NULL, operation=operation(name="a[y]"))],
    **{
        cause: [only(Problem.INVALID_POINTER, held, launched={"variables": (events.Argument("a", FLOAT, held),)})]
        for cause, held in (("bad-pointer.symbol", NULL), ("bad-pointer.data-in-symbol", WILD))
    },
    "constant-written": [faulty(Problem.READ_ONLY, CONSTANT)],
    "misaligned": [faulty(Problem.MISALIGNED, FLOATS, 2)],
    "unset.no-copy": [faulty(Problem.UNSET)],
    "unset.short-copy": [upload(host("float32", 6), FLOATS, 24), faulty(Problem.UNSET, FLOATS, 24)],
    "unset.copy-in-elements": [upload(None, FLOATS, 20, pattern=b"\0"), faulty(Problem.UNSET, FLOATS, 20, high=76)],
    "unset.out-wrapper": [faulty(Problem.UNSET, TEMPORARY)],
    "unset.no-start-value": [faulty(Problem.UNSET, SHARED)],
    "unset.partly-written": [WROTE, faulty(Problem.UNSET, FLOATS, 40)],
    "unset.pitched": [faulty(Problem.UNSET, PITCHED)],
    "unset.table": [only(Problem.UNSET, at(TABLE), AS_TABLE)],
    "unset-variable": [only(Problem.UNSET_VARIABLE)],
    "unset-variable.filled-by-nvcc": [only(Problem.UNSET_BUT_FILLED)],
    "race": [racing()],
    "race.lost-update": [racing(derivation=Derivation(is_update=True), other_derivation=Derivation())],
    "race.written-by-all": [racing(SHARED, derivation=Derivation())],
    "race.two-writers": [racing(other=operation())],
    "race.no-barrier": [racing(SHARED, other=operation(Action.READ, where=10))],
    "race.next-pass": [
        racing(SHARED, other=operation(Action.READ, where=11), derivation=LOOPING, other_derivation=LOOPING)
    ],
    "race.between-blocks": [racing(other_thread=40, launched={"grid": (2, 1, 1)})],
    "race.one-buffer-twice": [racing(FLOATS, array("b", FLOATS), other=operation(Action.READ, "b"))],
    "race.spilled-row": [racing(FLOATS, size("w", 6), thread=6, other_thread=8, launched=PLANE)],
    "race.shuffle-as-barrier": [racing(SHARED, lack=Lack.WARP_BARRIER)],
    "race.no-fence-before": [racing(lack=Lack.FENCE_BEFORE)],
    "race.no-fence-after": [racing(lack=Lack.FENCE_AFTER)],
    "race.lock-fences": [racing(lack=Lack.LOCK_FENCES)],
    "race.outside-lock": [racing(lack=Lack.LOCK)],
    "race.block-fence": [racing(lack=Lack.DEVICE_FENCE)],
    "race.block-atomic": [racing(lack=Lack.DEVICE_ATOMIC)],
    "split-warp.outside-mask": [only(Problem.OUTSIDE_MASK)],
    "not-cooperative": [only(Problem.NOT_COOPERATIVE)],
    "skipped-grid-barrier": [only(Problem.SKIPPED_GRID_BARRIER)],
    "split-barrier": [only(Problem.SPLIT_BARRIER, other=operation(Action.SYNC, where=11), other_thread=0)],
    "missing-lane": [only(Problem.MISSING_LANE, other=operation(where=11), index=31)],
    "skipped-barrier": [only(Problem.SKIPPED_BARRIER)],
    "split-warp": [only(Problem.SPLIT_WARP)],
    "left-early": [faulty(Problem.UNSET_AFTER_EXIT, SHARED)],
    "failed-assert": [only(Problem.ASSERT)],
    "division-by-zero": [only(Problem.DIVISION_BY_ZERO)],
    "stack-overflow": [only(Problem.STACK_OVERFLOW)],
    "endless": [only(Problem.ENDLESS)],
    "endless.polling": [only(Problem.ENDLESS, bound=264)],
    "stored-nothing": [launch(array("a", FLOATS), size("n", 20), global_writes=0, guards=(GUARD,))],
    "short-grid": [short(size("n", 20), guards=(GUARD,))],
    "short-grid.2d": [short(guards=(GUARD, replace(GUARD, axes=2, highest=0, size=1)))],
    "short-grid.short-index": [short(size("n", 20), guards=(GUARD,), grid=(2, 1, 1))],
    "short-grid.unguarded": [short(size("n", 20))],
    "short-grid.unguarded-2d": [short(size("w", 4), size("h", 5))],
    "copy-bad-address": [upload(TWENTY, NULL, 80, refused=True)],
    "copy-after-free": [free(at(FLOATS), FLOATS), upload(TWENTY, at(FLOATS, kind="freed"), 80)],
    "copy-host-gone": [upload(replace(TWENTY, address_taken_at=line(1)), FLOATS, 80)],
    "copy-kernel-heap": [download(TWENTY, HEAP, 80)],
    "copy-overrun.units": [upload(TWENTY, BYTES, 80)],
    "copy-overrun.moved": [upload(TWENTY, at(FLOATS, -4), 80)],
    "copy-overrun.byte-offset": [upload(host("float32", 10), at(RAW, 160), 40)],
    "copy-overrun.memset-count": [upload(None, FLOATS, 320, pattern=bytes(4))],
    "copy-overrun.pitch": [upload(TWENTY, FLOATS, 40, 2, 512)],
    "copy-overrun.separate-rows": [*allocated(*ROWS), upload(host("float32", 2, 10), ROWS[0], 80)],
    "copy-overrun.table-as-data": [upload(ADDRESSES, TABLE, 16), download(TWENTY, TABLE, 80)],
    "copy-overrun.table-as-block": [upload(ADDRESSES, TABLE, 16), download(TWENTY, TABLE, 40, 2)],
    "copy-overrun.narrow-entries": [upload(ADDRESSES, buffer(8), 16)],
    "copy-overrun.pointer-symbol": [upload(TWENTY, SYMBOL, 80)],
    "copy-overrun.small-symbol": [upload(host("float32", 30), CONSTANT, 120)],
    "copy-overrun.wider-type": [upload(host("float64", 20), CONSTANT, 160)],
    "copy-overrun.wide-default": [upload(host("float64", 20), FLOATS, 160)],
    "copy-in-padding": [download(host("float32", 2, 6), PITCHED, 24, 2, 24)],
    "unset-result": [download(TWENTY, FLOATS, 80, unset_bytes=80)],
    "unset-result.partly-written": [WROTE, download(TWENTY, FLOATS, 80, unset_bytes=40, kernel_bytes=40)],
    "host-dereference": [events.HostSegfault(line(4), at(FLOATS, 4))],
    "free-bad-address": [free(ON_HOST)],
    "free-moved": [free(at(FLOATS, 512), OTHER)],
    "free-moved.already-freed": [free(at(FLOATS), FLOATS), free(at(FLOATS, 8, "freed"))],
    "double-free": [FREE, replace(AGAIN, where=line(6))],
    "double-free.copied-owner": [DESTROYED, DESTROYED_AGAIN],
    "copy-after-free.copied-owner": [DESTROYED, upload(TWENTY, AGAIN.target, 80), DESTROYED_AGAIN],
    "kernel-after-free.copied-owner": [DESTROYED, only(Problem.FREED, AGAIN.target), DESTROYED_AGAIN],
    "free-symbol": [free(at(CONSTANT))],
    "free-symbol.pointer": [free(at(SYMBOL), how="kernel")],
    "free-wrong-side": [free(at(HEAP))],
    "leak": allocated(RAW),
    "leak.kernel-heap": allocated(HEAP),
    "unread-result": [WROTE],
    "unread-result.in-wrapper": [launch(array("a", TEMPORARY), uses=(BufferUse(TEMPORARY, 0, 80),))],
    "argument-count": [passing(INT)],
    "argument-type.host-array": [passing(pointer_to(FLOAT), ("array", FLOAT))],
    "argument-type.not-an-address": [passing(pointer_to(FLOAT), ("scalar", FLOAT))],
    "argument-type.bare-address": [passing(pointer_to(FLOAT), ("invalid", INT))],
    "argument-type.python-number": [passing(INT, ("invalid", INT))],
    "argument-type.misplaced-address": [passing(INT, ("address", pointer_to(FLOAT)))],
    "argument-type.misaligned": [replace(passing(FLOAT, ("scalar", FLOAT)), parameters=(("p", FLOAT, 16),))],
    "argument-type.prepared": [replace(passing(INT, ("scalar", FLOAT)), is_prepared=True)],
    "argument-type.wrong-type": [passing(FLOAT, ("scalar", DOUBLE))],
    "element-type.scalar": [upload(host("float64", 10), FLOATS, 80), reading(FLOAT)],
    "element-type.members": [upload(TWENTY, FLOATS, 80), reading(PAIR)],
    "element-type.record-layout": [upload(host("f4,i4", 10), FLOATS, 80), reading(PAIR)],
    "element-type.data-as-table": [upload(TWENTY, FLOATS, 80), reading(pointer_to(FLOAT))],
    "element-type.table-as-data": [upload(ADDRESSES, TABLE, 16), reading(FLOAT, TABLE)],
    "element-type.address-into-array": [upload(ADDRESSES, CONSTANT, 16), reading(FLOAT, CONSTANT)],
    "column-order": [upload(IN_COLUMNS, FLOATS, 80)],
    "mixed-order": [
        events.ViewCreated(line(1), FLOATS, IN_COLUMNS),
        upload(host("float32", 4, 5), FLOATS, 80),
    ],
    "object-array": [upload(host("O", 2, layout="objects"), TABLE, 16)],
    "object-array.allocations": [upload(replace(ADDRESSES, layout="objects"), TABLE, 16)],
    "compile-error": [said("error", "expected ';'")],
    "compile-error.linkage": [said("error", "templates must have C++ linkage")],
    "compile-error.conflict": [said("error", "conflicting types for 'f'")],
    "compile-error.python-escape": [said("error", "expected expression", 'printf("i=%d', r'printf("i=%d\n", i);')],
    "compile-warning": [said("warning", "unused comparison")],
    "compile-warning.sizeof": [said("warning", "argument to 'sizeof' is the same pointer")],
    "compile-warning.format": [said("warning", "format specifies type 'int'")],
    "compile-warning.index": [said("warning", "array index 4 is past the end")],
    "compile-warning.removed": [said("warning", "CUDA 13 no longer has `cudaThreadExit`")],
    "compile-warning.refused": [said("warning", "nvcc refuses a `min` of your own")],
    "compile-warning.attribute": [said("warning", "`__shared__` does not apply here")],
    "compile-warning.one-shared-array": [said("warning", "`a` and `b` start at the same address")],
    "compile-warning.chained": [said("warning", "chained comparison 'X < Y < Z'")],
    **{
        cause: [events.LibraryReport(line(1), cause, 1.0, 2.0)]
        for cause in ("no-texture", "texture-destroyed", "texture-fetch", "texel-type")
    },
    "texel-format": [refusal("texel-format", bits=(8, 8, 8, 0))],
    "array-size": [refusal("array-size", axis="width")],
    "array-overrun": [refusal("array-overrun", unit="rows")],
    "array-direction": [refusal("array-direction", direction="cudaMemcpyDeviceToHost")],
    "texture-alignment": [refusal("texture-alignment", multiple=32)],
    "past-size": [refusal("past-size", buffer=FLOATS, last=19)],
    "library-range": [in_library("cublasSaxpy", faulty(Problem.PAST_END, FLOATS, 80))],
    "library-range.thrust": [in_library("thrust::fill", faulty(Problem.PAST_END, FLOATS, 80))],
    "library-pointer": [in_library("cublasSaxpy", only(Problem.INVALID_POINTER, ON_HOST))],
    "library-pointer.thrust": [in_library("thrust::fill", only(Problem.INVALID_POINTER, ON_HOST))],
    "bad-call.library": [in_library("thrust::sort", only(Problem.INVALID_CALLEE, ON_HOST))],
    "library-unset": [in_library("thrust::reduce", faulty(Problem.UNSET))],
    "library-overlap": [in_library("thrust::scatter", racing())],
    "race.functor": [replace(racing(), is_library_kernel=True)],
    "overrun.functor": [replace(faulty(Problem.PAST_END, FLOATS, 80), is_library_kernel=True)],
    "kernel-after-free.vector": [MOVED, BY_VECTOR, only(Problem.FREED, at(FLOATS, kind="freed"))],
    "copy-after-free.vector": [BY_VECTOR, upload(TWENTY, at(FLOATS, kind="freed"), 80)],
    "copy-overrun.thrust": [replace(upload(TWENTY, BYTES, 80), call="thrust::copy")],
    "copy-bad-address.thrust": [replace(upload(TWENTY, NULL, 80, refused=True), call="thrust::copy")],
    "host-dereference.thrust": [events.HostSegfault(line(4), at(FLOATS), None, "thrust::reduce")],
    "unseeded-state": [events.LibraryReport(line(1), "unseeded-state", 0, 0)],
    "repeated-numbers": [events.LibraryReport(line(1), "repeated-numbers", 0, 0)],
    "garbled-printf": [events.LibraryReport(line(1), "garbled-printf", 2, 3)],
    "order-dependent": [events.LibraryReport(line(1), "order-dependent", -4.0, 2.0, (1.0, 2.0, 3.0, 0.0))],
    "unsupported": [events.NotSupported(line(1), "textures")],
    "unsupported.advised": [events.NotSupported(line(1), "so long a run", "raise the limit.")],
    "unordered.host": [race(None)],
    "unordered.no-event": [race(DOWN)],
    "unordered.event-not-awaited": [race(DOWN, COPYING, RECORD)],
    "unordered.misplaced-record": [race(DOWN, replace(RECORD, number=0), StreamOp(2, line(5), DOWN, "wait", "done"))],
    "unordered.non-blocking": [race(Stream(0))],
    "unordered.upload": [replace(race(DOWN), earlier=replace(COPYING, what="upload"))],
    "unordered.stream-ordered-free": [replace(race(None), later=StreamOp(3, line(4), None, "free", "cudaFree"))],
    "early-clock": [events.ClockReadEarly(line(3), StreamOp(3, line(3), DOWN, "launch", "k"), line(4))],
    "raised": [events.ApiRaised(line(3), "ValueError", "invalid axis")],
    "raised.range": [events.ApiRaised(line(3), "OverflowError", "negative")],
    "raised.memory": [events.ApiRaised(line(3), "MemoryError", "out of memory")],
    "raised.attribute": [events.ApiRaised(line(3), "AttributeError", "no attribute")],
    "not-ready": [events.ElapsedTimeQueried(line(4), RECORD, False, ())],
    "race.one-warp": [racing(SHARED, launched={"block": (64, 1, 1)}, derivation=IN_A_WARP, other_derivation=IN_A_WARP)],
    "memset-as-floats": [upload(None, FLOATS, 80, pattern=b"\x05"), reading(FLOAT)],
    "view-as-dense": viewing(),
    "mixed-order.index": [
        events.ViewCreated(line(2), FLOATS, IN_COLUMNS),
        launch(replace(array("a", FLOATS), row_lengths=(5,)), uses=(BufferUse(FLOATS, 80, 0),)),
    ],
    "bad-pointer.lost-address": [LOST, only(Problem.INVALID_POINTER, NULL)],
    "bad-pointer.symbol-name": [only(Problem.INVALID_POINTER, block(8, "symbol"))],
    "bad-pointer.in-struct": [only(Problem.INVALID_POINTER, block(8), operation=operation(name="s->data"))],
    "bad-pointer.reference": [
        only(Problem.INVALID_POINTER, POINTER, events.Argument("a", replace(FLOAT, is_reference=True), POINTER))
    ],
    "copy-bad-address.lost-address": [LOST, upload(TWENTY, Target(0xFEFEFEFEFEFEFEFE, "wild"), 80, refused=True)],
    "host-dereference.allocation": [events.HostSegfault(line(4), at(TABLE), None, "cudaMalloc")],
    "host-dereference.memset": [events.HostSegfault(line(4), at(FLOATS), None, "memset")],
    "host-dereference.library": [events.HostSegfault(line(4), at(FLOATS), None, "fread")],
    "host-bad-pointer": [events.HostSegfault(line(4), NULL, "p")],
    "literal-written": [events.HostSegfault(line(4), block(6, "literal"))],
    "host-stray": [strayed(block(80, offset=80))],
    "host-stray.variable": [strayed(block(80, "local", offset=-4), "memcpy")],
    "host-after-free": [strayed(block(80, is_gone=True, freed_at=line(3)))],
    "host-uses-symbol": [strayed(block(4, "symbol"))],
    "host-uses-symbol.allocation": [strayed(block(8, "symbol"), "cudaMalloc")],
    "host-stack": [events.HostCrashed(line(4), "recursion")],
    "host-stack.large-variable": [events.HostCrashed(line(4), "locals", block(10**8, "local").block)],
    "host-unset": [events.HostUnsetUse(line(4), MALLOCED, None, "fwrite", 3)],
    "host-unset.variable": [events.HostUnsetUse(line(4), events.UnsetOrigin("sum", line(2), True), "sum", None)],
    "host-unset.python": [events.HostUnsetUse(line(4), events.UnsetOrigin("out", line(2)), None, None)],
    "stale-cache": [events.OrderAssumed(line(2), "stale-cache", "relax", "v")],
    "copy-overlap": [events.Copied(line(2), "cuMemcpyDtoD", span(at(FLOATS), 40), span(at(FLOATS, 4), 40), None)],
    "local-atomic": [only(Problem.LOCAL_ATOMIC)],
    "lockstep": [events.OrderAssumed(line(2), "lockstep", "fold", "tile")],
    "unfenced-count": [events.OrderAssumed(line(2), "unfenced-count", "fold", "parts")],
    "unset.uploaded": [events.UnsetUploaded(line(3), FLOATS, MALLOCED), faulty(Problem.UNSET)],
    "unset-result.used": [
        download(replace(TWENTY, span=span(RAW, 80)), FLOATS, 80, unset_bytes=80),
        events.HostUnsetUse(line(4), events.UnsetOrigin("d", line(2), buffer=FLOATS), "h[i]", None, 0),
    ],
    "integer-overflow": [only(Problem.OVERFLOW, operation=events.Operation(line(2), Action.ARITHMETIC, 4, "*", None))],
    "integer-overflow.narrowing": [
        only(
            Problem.OVERFLOW, operation=events.Operation(line(2), Action.ARITHMETIC, 1, "cast", None), index=0x407 << 52
        )
    ],
    "integer-overflow.host": [events.HostOverflow(line(4), events.Overflow(2**30, "*", 3, 32), None)],
    "integer-overflow.conversion": [events.Conversion(line(4), 3e9, 32, True)],
    "integer-overflow.constant": [said("warning", "overflow in expression; result is -1 with type 'int'")],
    "bad-call": [only(Problem.INVALID_CALLEE, ON_HOST)],
    "bad-call.virtual": [only(Problem.INVALID_VTABLE, ON_HOST)],
    "host-index": [events.HostBadIndex(line(4), "a[i]", 4, 4, False)],
    "host-index.vector": [events.HostBadIndex(line(4), "v", 0, 0, True)],
    "host-division": [events.HostCrashed(line(4), "division")],
    "free-wrong-call": [events.HostInvalidFree(line(5), "free", at(RAW), "d", True)],
    "free-wrong-call.shared-memory": [
        events.HostInvalidFree(line(5), "free", at(buffer(8, owner="managed")), "m", True)
    ],
    "element-type.into-pointer": [
        WROTE,
        download(replace(ADDRESSES, span=span(block(8, "local", pointer_to(FLOAT)), 8)), FLOATS, 8, kernel_bytes=8),
    ],
    "free-variable": [events.HostInvalidFree(line(5), "free", block(80, "local"), "h", False)],
    "free-variable.address-of-pointer": [events.Freed(line(5), POINTER, None, "call", "cudaFree", "&d")],
    "copy-host-overrun.length": [from_host(block(40), 80)],
    "copy-host-overrun.pitch": [upload(replace(TWENTY, span=span(block(80), 24, 2, 512)), PITCHED, 24, 2, 512)],
    "copy-host-overrun.separate-rows": [from_host(block(40, name="rows[r]"), 80)],
    "copy-host-overrun.table-as-data": [from_host(block(16, element=pointer_to(FLOAT)), 80)],
    "copy-host-overrun.address-of-pointer": [from_host(POINTER, 80)],
    "copy-host-overrun.container": [from_host(block(24, "local", replace(FLOAT, name="vector<float>", size=24)), 80)],
    "copy-direction.reversed": [upload(TWENTY, FLOATS, 80), misdirected(block(80), at(FLOATS))],
    "copy-direction.reversed-fill": [misdirected(block(80), at(FLOATS))],
    "copy-direction.reversed-fetch": [WROTE, misdirected(block(80), at(FLOATS))],
    "copy-direction.both-on-host": [misdirected(block(80), block(80))],
    "copy-direction.address-of-pointer": [misdirected(POINTER, block(80))],
    "copy-direction.host-as-device": [
        replace(misdirected(at(FLOATS), block(80)), direction="cudaMemcpyDeviceToDevice")
    ],
    "copy-direction.missing-address": [replace(misdirected(at(SYMBOL), at(FLOATS), is_refused=False), size=8)],
    "copy-direction.symbol": [misdirected(block(80, "symbol"), block(80))],
    "copy-direction.tolerated": [misdirected(at(FLOATS), at(OTHER), is_refused=False)],
    "not-a-symbol": [refusal("not-a-symbol", how="string")],
    "handle-destroyed": [refusal("handle-destroyed", what="stream", destroyed_at=line(2))],
    "lost-printf": [events.PrintfLost(line(3), "k", "hello")],
    "ignored-error": [events.ApiError(line(2), "cudaSetDevice", "cudaErrorInvalidDevice", False, True, False)],
    **{
        f"ignored-error.{reason}": [events.ApiError(line(2), call, "cudaErrorInvalidValue", False, True, False, reason)]
        for reason, call in {
            "null-result": "cudaMalloc",
            "not-mapped": "cudaHostGetDevicePointer",
            "not-registered": "cudaHostUnregister",
            "not-managed": "cudaMemPrefetchAsync",
            "past-managed": "cudaMemPrefetchAsync",
        }.items()
    },
    "not-a-buffer.wrapped": [refusal("not-a-buffer", type="DeviceAllocation")],
    "python-type.numpy-integer": [refusal("python-type", type="int32")],
    "python-type.float": [refusal("python-type", type="float")],
    "python-type.host-array": [refusal("python-type", wanted="a GPUArray", type="ndarray")],
    "python-type.gpuarray": [refusal("python-type", type="GPUArray")],
    "not-host-data.gpuarray": [refusal("not-host-data", type="GPUArray")],
    "not-host-data.address": [refusal("not-host-data", is_source=True, is_address=True)],
    "not-host-data.number": [refusal("not-host-data", is_source=True, is_address=False, type="int")],
    "unknown-name": [refusal("unknown-name", what="`__global__` function")],
    "unknown-name.no-kernel": [refusal("unknown-name", what="`__global__` function", known=[])],
    "unknown-name.variable": [refusal("unknown-name", what="variable")],
}
# These come from PyCUDA's own ways, so no C program meets them.
ONLY_IN_PYCUDA = re.compile(
    r"argument-.*|array-.*|(block|grid)-form|(column|mixed)-order.*|object-array.*|python-.*|not-(a-buffer|host|cont).*"
    r"|.*(wrapper|python-escape|gaps|copy-host-gone)|empty-array|scalar-type|prepared-count|mangled|host-overrun"
    r"|raised.*|other-context|no-context.*|managed-flags|view-as-dense|host-unset.python"
)
ONLY_IN_C = [
    cause
    for cause in CASES
    if re.search("host-bad-pointer|free-wrong-call|copied-owner|^library-|call.library|thrust|functor|vector", cause)
    or cause in ("host-unset", "host-unset.variable", "unset-result.used")
]
PYTHONS_WORDS = re.compile(r"numpy|np\.|PyCUDA|Python|dtype|GPUArray|mem_alloc|memcpy_|shared=|SourceModule|`stream\.")


def all_causes():
    for family, entry in wording.table("pycuda").items():
        if family != "phrases":
            yield from [family]
            yield from (f"{family}.{name}" for name, variant in entry.items() if isinstance(variant, dict))


def events_of(cause):
    """A refusal's reason is its cause, so one with no case of its own needs none."""
    return CASES.get(cause) or [refusal(cause)]


LESSONS = tomllib.loads((catalogue.BUILT_IN / "source" / "causes.toml").read_text("utf-8"))
TAUGHT = set(" ".join(LESSONS.values()).split())
# Each finding of these families has a variant.
ABSTRACT = "unset argument-type element-type copy-overrun copy-host-overrun copy-direction unordered".split()
CAUSES = [cause for cause in all_causes() if cause not in ABSTRACT]
BLESSED = Path(__file__).with_name("blessed")


def findings_of(cause):
    languages = ["pycuda"] * (cause not in ONLY_IN_C) + ["cuda-c"] * (not ONLY_IN_PYCUDA.fullmatch(cause))
    return [diagnose(events_of(cause), is_complete=True, language=language)[0] for language in languages]


@pytest.mark.parametrize("cause", CAUSES)
def test_the_cause_is_found_and_can_be_said(cause):
    for finding in findings_of(cause):
        labels = ". ".join(label.text for label in finding.labels if label.text)
        told = " ".join(filter(None, [f"{finding.headline}.", labels, finding.explanation, finding.advice]))
        assert (finding.cause, finding.lesson) == (cause, None)
        assert not re.search(r"[{}]|None(?! of)|  | \.(?!\.)", told.replace("{f0: float32, f1: int32}", "records")), (
            told
        )
        assert told.count("`") % 2 == 0 and told.endswith(".") and "?" not in told
        assert finding.language == "pycuda" or not PYTHONS_WORDS.search(told), told
        is_missing = wording.template(cause, "blames", finding.language) == "a missing line"
        assert finding.blamed or is_missing or not finding.remedy, "`blames` names no label"


def whole_text(family):
    """Each cause once, or for each language where they differ. An address depends on the cases before its own."""
    sections = {}
    for cause in (cause for cause in CAUSES if cause.partition(".")[0] == family):
        for finding in teaching.with_lessons(findings_of(cause)):
            sections.setdefault(
                (cause, re.sub(r"0x4000\w{8}", "0x400000000000", text.finding(finding))), finding.language
            )
    return "\n".join(f"## {cause} ({language})\n{told}\n" for (cause, told), language in sections.items())


def test_each_message_is_as_blessed():
    """After a change of words, run this with BLESS=1 and review the diff."""
    wanted = {f"{family}.txt": whole_text(family) for family in wording.table("pycuda") if family != "phrases"}
    if os.environ.get("BLESS"):
        shutil.rmtree(BLESSED)
        BLESSED.mkdir()
        for name, whole in wanted.items():
            (BLESSED / name).write_text(whole, "utf-8", newline="\n")
    assert {file.name: file.read_text("utf-8") for file in BLESSED.iterdir()} == wanted


def test_every_phrase_is_used():
    def fields(entry):
        for value in entry.values():
            parts = () if isinstance(value, dict) else string.Formatter().parse(value)
            yield from (
                fields(value)
                if isinstance(value, dict)
                else (word.removeprefix("if ") for part in parts for word in part[1:3] if word)
            )

    in_python, in_c = wording.table("pycuda"), wording.table("cuda-c")
    assert in_c["phrases"].keys() <= {*fields(in_python), *fields(in_c)}


def test_the_other_tables_name_only_real_causes():
    known = {*all_causes(), *wording.table("pycuda")}
    assert TAUGHT | figures.PICTURES_BY_CAUSE.keys() | CASES.keys() <= known


def test_every_mistake_has_a_lesson():
    untaught = {cause for cause in CAUSES if not {cause, cause.partition(".")[0]} & TAUGHT}
    of_compilers = {f"compile-warning{variant}" for variant in ("", ".removed", ".refused", ".attribute")}
    assert untaught == {*of_compilers, "compile-error", "unsupported", "unsupported.advised"}
    assert set(teaching.lessons_by_cause().values()) <= {lesson.name[:2] for lesson in catalogue.lessons()}


def test_the_manual_lists_every_kind():
    manual = (catalogue.BUILT_IN.parent / "docs" / "findings.md").read_text("utf-8")
    kinds = {wording.template(cause, "kind", "pycuda") for cause in CAUSES}
    assert set(
        re.findall(r"^\| `(.+?)` ", manual[manual.index("## Errors") : manual.index("## Pictures")], re.M)
    ) == kinds - {"unsupported"}
