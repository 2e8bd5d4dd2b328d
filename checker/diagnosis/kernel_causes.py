"""Tells apart the causes of kernel faults that look alike. Each function returns a cause, with its evidence."""

import re
import struct
from dataclasses import replace

from checker.diagnosis import indexing, sizes
from checker.diagnosis.evidence import Access, KernelConversion, KernelOverflow, UnsetUploadUse
from checker.diagnosis.state import RunState
from checker.emulator.events import Buffer, Conversion, Copied, Overflow
from checker.emulator.hardware import WARP_SIZE
from checker.emulator.runtime.abi import CONVERSION, Action, Lack, Problem, Space

Diagnosis = tuple[str, Access]
_CAUSES_BY_LACK = {
    Lack.WARP_BARRIER: "race.shuffle-as-barrier",
    Lack.FENCE_BEFORE: "race.no-fence-before",
    Lack.FENCE_AFTER: "race.no-fence-after",
    Lack.LOCK_FENCES: "race.lock-fences",
    Lack.LOCK: "race.outside-lock",
    Lack.DEVICE_FENCE: "race.block-fence",
    Lack.DEVICE_ATOMIC: "race.block-atomic",
}


def overrun(access: Access, state: RunState) -> Diagnosis:
    memory, launch, allowed = access.memory, access.launch, sizes.bytes_allowed(access)
    if test := indexing.passed_by_equality(access):
        return "overrun.inclusive-test", replace(access, blamed_test=test.where)
    if memory.space == Space.SHARED and memory.size == launch.shared_bytes:
        is_miscounted = not memory.size or _is_shared_in_elements(access)
        return "overrun.shared-size" if is_miscounted else "overrun.dynamic-shared", access
    if memory.space != Space.GLOBAL:
        return "overrun.shared-array" if memory.space == Space.SHARED else "overrun.fixed-array", access
    if memory.buffer and memory.buffer.pitch:
        if indexing.adds_pitch_as_elements(access, memory.buffer.pitch):
            return "pitched-overrun.element-step", access
        is_own_row = access.cell[0] in sizes.position(launch, access.fault.thread)
        is_foreign = not is_own_row and _has_foreign_pitch(access, memory.buffer)
        return "pitched-overrun.foreign-pitch" if is_foreign else "pitched-overrun", access
    if sizes.is_beyond_the_table(access):
        return "overrun.loose-table-guard", access
    if memory.element.target:
        return "overrun.short-table", access
    if allowed and access.fault.problem == Problem.PAST_END:
        if allowed > 1:
            return "overrun.narrow-type", replace(access, allowed=allowed)
        size = sizes.given(launch, 3).get(memory.size)
        name = f"`{size}`" if size else "the number of threads" if memory.size == launch.thread_count else ""
        return "overrun.units", replace(access, blamed_names=(name,) if name else ())
    if access.is_row:
        return "overrun.short-row", access
    if indexing.is_spare_thread(access):
        # Unless the kernel was told this length, and no longer one, the allocation may as well be too short.
        told = sizes.given(launch, 2)
        is_sure = memory.length in told and not any(
            memory.length < other <= launch.thread_count for other in sizes.given(launch)
        )
        return "overrun.no-guard", replace(access, blamed_names=(told[memory.length],) if is_sure else ())
    if indexing.reads_missing_neighbour(access):
        return "overrun.no-neighbour", access
    return "overrun.2d-index" if sizes.extent(launch, 1) > 1 else "overrun", access


def _is_shared_in_elements(access: Access) -> bool:
    """Sizes are often powers of two, so the right number of bytes can equal a length by chance."""
    memory, launch = access.memory, access.launch
    is_a_count = memory.size in (launch.block_size, *sizes.given(launch)) and memory.element.size > 1
    would_fit = access.fault.high // memory.element.size < memory.size
    return is_a_count and would_fit and memory.length != launch.block_size and not indexing.depends_on_block(access)


def _has_foreign_pitch(access: Access, buffer: Buffer) -> bool:
    given = sizes.given(access.launch)
    others = (use.buffer.pitch for use in access.launch.uses if use.buffer.pitch in given)
    return buffer.pitch not in given and any(not indexing.ignores_pitch(access, pitch) for pitch in others)


def in_padding(access: Access, state: RunState) -> Diagnosis:
    buffer, launch = access.memory.buffer, access.launch
    assert buffer
    if _has_foreign_pitch(access, buffer):
        return "in-padding.foreign-pitch", access
    end = max((max(use.read_end, use.write_end) for use in launch.uses if use.buffer == buffer), default=0)
    steps_by_pitch = max(end, access.fault.high + 1) > buffer.size - buffer.pitch
    unit, told = access.fault.operation.size, sizes.given(launch)
    if steps_by_pitch and unit > 1 and buffer.width in told and buffer.width / unit not in told:
        return "in-padding.units", access
    return "in-padding.no-pitch" if indexing.ignores_pitch(access, buffer.pitch) else "in-padding", access


def freed(access: Access, state: RunState) -> Diagnosis:
    held = [variable.target.buffer for variable in access.launch.variables if variable.target]
    if access.is_row:
        return "kernel-after-free.row", access
    return "kernel-after-free.symbol" if access.memory.buffer in held else "kernel-after-free", access


def bad_pointer(access: Access, state: RunState) -> Diagnosis:
    name, target = access.fault.operation.name, access.fault.target
    if lost := state.lost_allocation(target):
        return "bad-pointer.lost-address", replace(access, related=lost)
    if target and (block := target.block):
        given = [argument for argument in access.launch.arguments if argument.target and argument.target.block == block]
        if block.kind == "symbol" or any(argument.type.is_reference for argument in given):
            return "bad-pointer.symbol-name" if block.kind == "symbol" else "bad-pointer.reference", access
        if not given and re.search(r"\.|->", re.sub(r"\[.*?\]", "", name)):
            return "bad-pointer.in-struct", access
    if variable := next((variable for variable in access.launch.variables if variable.name == name), None):
        # A good address with a wild index is another mistake.
        holds_data = target and target.kind == "wild" and not (variable.target and variable.target.buffer)
        return "bad-pointer.data-in-symbol" if holds_data else "bad-pointer.symbol", access
    return "bad-pointer.row" if name.endswith("]") else "bad-pointer", access


def unset(access: Access, state: RunState) -> Diagnosis:
    buffer = access.memory.buffer
    is_uploaded = buffer and buffer.number in state.uploads
    if buffer and (upload := state.unset_uploads.get(buffer.number)):
        return "unset.uploaded", UnsetUploadUse(**vars(access), upload=upload)
    if buffer and buffer.owner == "argument" and not is_uploaded:
        return "unset.out-wrapper", access
    if not buffer or buffer.space != Space.GLOBAL or access.action == Action.ATOMIC:
        return "unset.no-start-value", access
    if buffer.number in state.writers and not is_uploaded:
        return "unset.partly-written", replace(access, blamed_names=state.writers[buffer.number][:1])
    if buffer.pitch or access.memory.element.target:
        return "unset.pitched" if buffer.pitch else "unset.table", access
    if buffer.is_host_accessible and not is_uploaded:  # It needs no copy.
        return "unset.no-start-value", access
    if not is_uploaded:
        return "unset.no-copy", replace(access, related=state.uploaded_twice())
    return "unset.copy-in-elements" if _is_copied_in_elements(access, state) else "unset.short-copy", access


def _is_copied_in_elements(access: Access, state: RunState) -> bool:
    """Whether one call was given the number of elements for its bytes. A chunk, or a short array, can be as long."""
    memory = access.memory
    copies = [event for event in memory.history if isinstance(event, Copied)]
    if len(copies) != 1 or memory.element.size < 2 or not (filled := copies[0].destination):
        return False
    host = copies[0].host
    has_more = not host or bool(host.span and state.reached_by(host.span.target).size > filled.extent)
    is_all_read = access.fault.high // memory.element.size == memory.last
    return (
        has_more
        and is_all_read
        and len(copies[0].pattern) < 2
        and (filled.target.offset, filled.extent) == (0, memory.length)
    )


def overflow(access: Access, state: RunState) -> Diagnosis:
    fault = access.fault
    if fault.operation.name == CONVERSION:
        (value,) = struct.unpack("d", struct.pack("q", fault.index))
        conversion = Conversion(fault.operation.where, value, 8 * fault.operation.size, is_signed=bool(fault.bound))
        return "integer-overflow.narrowing", KernelConversion(**vars(access), conversion=conversion)
    operation = Overflow(fault.index, fault.operation.name, fault.bound, 8 * fault.operation.size)
    return "integer-overflow", KernelOverflow(**vars(access), operation=operation)


def race(access: Access, state: RunState) -> Diagnosis:
    fault, launch, space = access.fault, access.launch, access.memory.space
    assert fault.other
    aliases = tuple(
        argument.name
        for argument in launch.arguments
        if argument.name in (fault.operation.name, fault.other.name)
        if argument.target and argument.target.buffer == access.memory.buffer and not argument.target.offset
    )
    if len(aliases) > 1:
        return "race.one-buffer-twice", replace(access, blamed_names=aliases)
    if space == Space.GLOBAL and (width := sizes.spilled_row(access)):
        return "race.spilled-row", replace(access, blamed_names=(width,))
    is_update, has_two_writers = (
        indexing.updates_one_element(access),
        fault.other.action == access.action == Action.WRITE,
    )
    # A shuffle may just happen to be near threads that all store to one element, which no barrier mends.
    if fault.lack and not (fault.lack == Lack.WARP_BARRIER and (is_update or has_two_writers)):
        return _CAUSES_BY_LACK[fault.lack], access
    if is_update:
        return "race.lost-update", access
    if space == Space.SHARED and indexing.is_written_by_all(access):
        return "race.written-by-all", access
    if fault.other_thread // launch.block_size != fault.thread // launch.block_size:
        return "race.between-blocks", access
    if has_two_writers:
        return "race.two-writers", access
    if space != Space.SHARED:
        return "race", access
    if _is_within_one_warp(access) and indexing.is_kept_to_one_warp(access):
        return "race.one-warp", access
    if fault.other.where != fault.operation.where and not indexing.may_share_store(access):
        if not indexing.has_barrier_between(access):
            return "race.no-barrier", access
        if all(side and side.is_in_loop for side in (fault.derivation, fault.other_derivation)):
            return "race.next-pass", access
    return "race", access


def _is_within_one_warp(access: Access) -> bool:
    """Only the first pair of each race is recorded, so the others are judged by their number and their reach."""
    launch, unit = access.launch, access.memory.element.size
    races = [fault for fault in launch.faults if fault.problem == Problem.RACE and fault.target]
    races = [fault for fault in races if fault.target and fault.target.buffer == access.memory.buffer]
    warps = {thread % launch.block_size // WARP_SIZE for race in races for thread in (race.thread, race.other_thread)}
    most_threads = WARP_SIZE * launch.thread_count // launch.block_size
    is_small = all(race.threads <= most_threads and len(sizes.reached(race, unit)) <= WARP_SIZE for race in races)
    return launch.block_size > WARP_SIZE and len(warps) == 1 and is_small


def endless(access: Access, state: RunState) -> Diagnosis:
    return "endless.polling" if access.fault.bound else "endless", access
