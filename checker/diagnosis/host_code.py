"""The host's own loads and stores that go astray, and the other ways in which host code dies."""

from collections.abc import Iterator

from checker.diagnosis.evidence import HostPointerUse
from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.events import (
    Conversion,
    HostBadIndex,
    HostCrashed,
    HostInvalidAccess,
    HostOverflow,
    HostSegfault,
)


def segfault(fault: HostSegfault, state: RunState) -> Iterator[Finding]:
    target, inside = fault.target, fault.inside or ""
    evidence = HostPointerUse(fault, target, state.reached_by(target), state.table_of(target.buffer))
    if target.buffer:
        variant = "allocation" if inside.startswith("cudaMalloc") else "memset" if "memset" in inside else "library"
        yield Finding(f"host-dereference.{variant}" if inside else "host-dereference", fault.where, evidence)
    elif target.block and target.block.kind == "literal":
        yield Finding("literal-written", fault.where, evidence)
    elif target.block and (target.block.is_gone or not 0 <= target.offset < target.block.size):
        yield Finding(_stray_cause(evidence), fault.where, evidence)
    elif state.language == "cuda-c":
        yield Finding("host-bad-pointer", fault.where, evidence)


def invalid_access(stray: HostInvalidAccess, state: RunState) -> Iterator[Finding]:
    evidence = HostPointerUse(stray, stray.target, state.reached_by(stray.target), action=stray.action, size=stray.size)
    if evidence.memory.origin == "symbol":
        is_allocation = (stray.inside or "").startswith("cudaMalloc")
        yield Finding("host-uses-symbol.allocation" if is_allocation else "host-uses-symbol", stray.where, evidence)
    else:
        yield Finding(_stray_cause(evidence), stray.where, evidence)


def _stray_cause(evidence: HostPointerUse) -> str:
    if evidence.is_gone:
        return "host-after-free"
    return "host-stray.variable" if evidence.memory.is_variable else "host-stray"


def bad_index(stray: HostBadIndex, state: RunState) -> Iterator[Finding]:
    yield Finding("host-index.vector" if stray.is_vector else "host-index", stray.where, stray)


def conversion(converted: Conversion, state: RunState) -> Iterator[Finding]:
    yield Finding("integer-overflow.conversion", converted.where, converted)


def overflow(overflowed: HostOverflow, state: RunState) -> Iterator[Finding]:
    yield Finding("integer-overflow.host", overflowed.where, overflowed)


def crash(death: HostCrashed, state: RunState) -> Iterator[Finding]:
    """A program that calls `abort` means to stop, and has said why."""
    if death.cause == "division":
        yield Finding("host-division", death.where, death)
    elif death.cause != "abort":
        is_variable = death.cause == "locals" and death.block
        yield Finding("host-stack.large-variable" if is_variable else "host-stack", death.where, death)
