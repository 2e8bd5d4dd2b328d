"""Copies whose host side is wrong: it is too short, gone, or not on the host at all."""

from collections.abc import Iterator
from dataclasses import replace

from checker.diagnosis import sizes
from checker.diagnosis.evidence import POINTER_BYTES, Transfer, is_gone
from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.events import Copied, CopyDirectionMismatch, HostBlock, Launched


def bad_host_side(copy: Copied, state: RunState) -> Iterator[Finding]:
    if copy.host and copy.host.address_taken_at and (device_side := copy.source or copy.destination):
        memory = state.memory(device_side.target.buffer)
        yield Finding("copy-host-gone", copy.where, Transfer(copy, device_side, memory))
    if not (copy.host and (span := copy.host.span)):
        return
    memory = state.reached_by(span.target)
    # A row was allocated as `rows[r]`, and the copy says which it is.
    is_item = all((name or "").endswith("]") for name in (memory.name, copy.host.name))
    if (is_item or not memory.name) and not span.target.offset:
        memory = replace(memory, name=copy.host.name)
    transfer = Transfer(copy, span, memory, other_memories=state.other_sides(copy, span))
    if span.target.kind == "null":
        yield Finding("copy-bad-address", copy.where, transfer)
    elif is_gone(span.target):
        yield Finding("copy-after-free", copy.where, transfer)
    elif transfer.memory.origin and sizes.outside(transfer.covered, transfer.memory.size):
        yield Finding(f"copy-host-overrun.{_overrun_variant(transfer)}", copy.where, transfer)


def _overrun_variant(transfer: Transfer) -> str:
    memory, span = transfer.memory, transfer.span
    if memory.element.name.startswith(("vector<", "basic_string<")):
        return "container"
    if memory.element.target:
        return "address-of-pointer" if memory.is_variable and memory.length == 1 else "table-as-data"
    is_a_row = not memory.is_variable and (memory.name or "").endswith("]")
    if is_a_row and not span.target.offset and span.extent % max(memory.size, 1) == 0:
        return "separate-rows"
    return "pitch" if span.rows > 1 else "length"


def _sends_data_for_pointer(copy: CopyDirectionMismatch) -> bool:
    """Whether a pointer on the device is given the first bytes of an allocation, where its address was meant."""
    kind = copy.to.buffer and copy.to.buffer.type
    holds_pointer = bool(kind and any(scalar.kind == "pointer" for scalar in kind.scalars))
    return holds_pointer and copy.size == POINTER_BYTES and copy.direction.endswith("HostToDevice")


def _is_pointer_variable(block: HostBlock) -> bool:
    return bool(block.type and block.type.target and block.size == POINTER_BYTES and block.kind != "malloc")


def _may_move_an_address(copy: CopyDirectionMismatch) -> bool:
    """A deep copy does so, and then only its direction is wrong."""
    return copy.size == POINTER_BYTES and bool(copy.to.buffer or copy.source.buffer)


def _is_reversed(copy: CopyDirectionMismatch) -> bool:
    """Whether the one side that is said to be on the host is on the device."""
    sides = {"cudaMemcpyHostToDevice": copy.source, "cudaMemcpyDeviceToHost": copy.to}
    said_host = sides.get(copy.direction)
    return bool(said_host and said_host.buffer and not said_host.buffer.is_host_accessible)


def _reversal(copy: CopyDirectionMismatch, state: RunState) -> str:
    """Mending the wrong one of the pointers and the direction would only hide it. The buffer's past tells which."""
    buffer = copy.to.buffer or copy.source.buffer
    if not buffer or "Symbol" in copy.call or buffer.owner == "module":
        return "reversed"
    past = [event for event in state.memory(buffer).history if isinstance(event, Copied | Launched)]
    if not past:
        return "reversed-fill"
    is_unfetched = buffer.number in state.writers and buffer.number not in state.downloaded
    return "reversed-fetch" if is_unfetched else "reversed"


def wrong_direction(copy: CopyDirectionMismatch, state: RunState) -> Iterator[Finding]:
    on_host = [
        target.block
        for target, part in ((copy.to, "ToDevice"), (copy.source, "DeviceTo"))
        if part in copy.direction and target.block
    ]
    if not copy.is_refused:
        variant = "missing-address" if _sends_data_for_pointer(copy) else "tolerated"
    elif any(block.kind == "symbol" for block in on_host):
        variant = "symbol"
    elif any(map(_is_pointer_variable, on_host)) and not _may_move_an_address(copy):
        variant = "address-of-pointer"
    elif not (copy.to.buffer or copy.source.buffer):
        variant = "both-on-host"
    else:
        variant = _reversal(copy, state) if _is_reversed(copy) else "host-as-device"
    yield Finding(f"copy-direction.{variant}", copy.where, copy)
