"""Copies and memsets that miss their buffer, or the rows in it."""

from collections.abc import Iterator
from dataclasses import replace

from checker.diagnosis.element_types import agree
from checker.diagnosis.evidence import POINTER_BYTES, Memory, Transfer
from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.events import Buffer, Copied, Span
from checker.emulator.footprints import Footprint


def bad_range(copy: Copied, state: RunState) -> Iterator[Finding]:
    for span in filter(None, (copy.source, copy.destination)):
        buffer = span.target.buffer
        if buffer is None or span.target.kind == "freed" or buffer.owner == "kernel":
            lost = state.lost_allocation(span.target)
            if buffer:
                cause = "copy-after-free" if span.target.kind == "freed" else "copy-kernel-heap"
            else:
                cause = "copy-bad-address.lost-address" if lost else "copy-bad-address"
            yield Finding(cause, copy.where, Transfer(copy, span, state.memory(buffer), related=lost))
        elif not 0 <= span.target.offset <= buffer.size - span.extent:
            transfer = Transfer(copy, span, _as_used(buffer, state), other_memories=state.other_sides(copy, span))
            variant = _overrun_variant(transfer, buffer, state)
            if variant == "separate-rows" and len(rows := siblings(buffer, state)) * buffer.size == span.extent:
                transfer = replace(transfer, rows=tuple(map(state.memory, rows)))
            if transfer.memory.element.size < 2 and copy.host:
                # Untyped bytes are best counted in the units of the array that they were meant for.
                transfer = replace(transfer, memory=state.memory(buffer, element=copy.host.type))
            yield Finding(f"copy-overrun.{variant}", copy.where, transfer)


def overlap(copy: Copied, state: RunState) -> Iterator[Finding]:
    """To copy bytes onto themselves changes nothing."""
    to, source = copy.destination, copy.source
    if not (to and source and to != source and (buffer := to.target.buffer) and buffer == source.target.buffer):
        return
    if not copy.refused and _bytes_of(to).shared_with(_bytes_of(source)):
        yield Finding("copy-overlap", copy.where, Transfer(copy, to, state.memory(buffer)))


def _bytes_of(span: Span) -> Footprint:
    return Footprint.of_rows(span.target.offset, span.width, span.rows, span.pitch)


def _as_used(buffer: Buffer, state: RunState) -> Memory:
    """Where the host never said what it holds, the kernel that wrote it did."""
    writer = state.writers.get(buffer.number)
    declared = writer[1].type.target if writer else None
    return state.memory(buffer, element=state.element(buffer) or (declared and (declared.element or declared)))


def _overrun_variant(transfer: Transfer, buffer: Buffer, state: RunState) -> str:
    span, host, own = transfer.span, transfer.copy.host, transfer.memory.element
    if buffer.type and buffer.type.target and buffer.owner == "module" and buffer.size == POINTER_BYTES:
        return "pointer-symbol"
    if own.target and span is transfer.copy.source and (span.rows > 1 or (host and not agree(own, host.type))):
        return "table-as-block" if span.rows > 1 else "table-as-data"
    if _host_row_bytes(transfer.copy) == buffer.size and len(siblings(buffer, state)) > 1:
        return "separate-rows"
    if _is_byte_offset(transfer, buffer):
        return "byte-offset"
    if span.rows > 1 or span.target.offset:
        return "pitch" if span.rows > 1 else "moved"
    if host is None:
        word = len(transfer.copy.pattern)
        return "memset-count" if word > 1 and span.extent == word * buffer.size else "units"
    # The array is longer than the whole buffer.
    if own.size > 1 and transfer.moved.length * own.size <= buffer.size:
        return "wider-type"
    if buffer.owner == "module" or host.holds_addresses:
        return "small-symbol" if buffer.owner == "module" else "narrow-entries"
    return "wide-default" if host.type.size == 8 and buffer.size == 4 * transfer.moved.length else "units"


def _is_byte_offset(transfer: Transfer, buffer: Buffer) -> bool:
    """Whether the copy starts beyond the buffer, but would fit had its pointer moved by bytes in place of elements."""
    span, unit = transfer.span, transfer.unit
    meant, rest = divmod(span.target.offset, unit)
    is_whole = not rest and meant % (buffer.pitch or unit) == 0
    # PyCUDA's addresses count in bytes, and two different types are a mistake of their own.
    is_typed = buffer.owner != "pycuda" and {transfer.memory.element.size, transfer.moved.element.size} - {1} == {unit}
    return is_typed and is_whole and span.target.offset > buffer.size >= meant + span.extent


def siblings(buffer: Buffer, state: RunState) -> list[Buffer]:
    """The allocations that one line has made under one name, as a loop over rows does."""
    return [other for other in state.live.values() if buffer.where and family(other) == family(buffer)]


def family(buffer: Buffer) -> object:
    """The same for `rows[0]` and `rows[1]`, if one line made both."""
    return buffer.where, (buffer.name or "").partition("[")[0]


def _host_row_bytes(copy: Copied) -> int | None:
    return copy.host.shape[-1] * copy.host.type.size if copy.host and len(copy.host.shape) > 1 else None


def wrong_pitch(copy: Copied, state: RunState) -> Iterator[Finding]:
    """Rows taken to lie back to back, or any other distance apart than the pitch. Padding alone may be copied."""
    for span in filter(None, (copy.source, copy.destination)):
        buffer = span.target.buffer
        if copy.refused or not (buffer and buffer.pitch > buffer.width):
            continue
        if span.rows > 1:
            step = span.pitch
            is_wrong = step % buffer.pitch != 0 and span.target.offset % buffer.pitch + span.extent > buffer.width
        else:
            step, packed = buffer.width, buffer.width * (buffer.size // buffer.pitch)
            is_wrong = span.width > buffer.width and (span.width == packed or _host_row_bytes(copy) == buffer.width)
        if is_wrong:
            yield Finding("copy-in-padding", copy.where, Transfer(copy, span, state.memory(buffer), step=step))
