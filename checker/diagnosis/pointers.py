"""Memory that is freed wrongly, on either side, or never freed."""

from collections.abc import Iterator
from dataclasses import replace

from checker.diagnosis.evidence import Access, HostPointerUse, LeakedOrUnread, Transfer
from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.events import Buffer, Freed, HostInvalidFree
from checker.source.texts import Location

# In a C program, the calls that may release memory of each origin.
_RELEASED_BY = {
    "raw": ("cudaFree", "cudaFreeAsync"),
    "managed": ("cudaFree", "cudaFreeAsync"),
    "pagelocked": ("cudaFreeHost",),
    "malloc": ("free", "realloc"),
    "new": ("delete",),
    "new[]": ("delete[]",),
}


def bad_free(free: Freed | HostInvalidFree, state: RunState) -> Iterator[Finding]:
    target, released = free.target, free.released if isinstance(free, Freed) else None
    if isinstance(free, Freed) and (free.how in ("collected", "reset") or (released and released == target.buffer)):
        return
    memory = state.reached_by(target)
    evidence = HostPointerUse(free, target, memory, freed_instead=state.memory(released) if released else None)
    call = "cudaFree" if "::" in free.call else free.call  # which is what a C++ library calls
    if memory.origin is None:
        cause = "free-bad-address"
    elif memory.block and memory.is_variable:
        is_pointer = memory.element.target and memory.length == 1
        cause = "free-variable.address-of-pointer" if is_pointer else "free-variable"
    elif state.language == "cuda-c" and call and call not in _RELEASED_BY.get(memory.origin, [call]):
        cause = "free-wrong-call.shared-memory" if memory.origin in ("managed", "pagelocked") else "free-wrong-call"
    elif target.offset:
        cause = "free-moved.already-freed" if evidence.is_gone else "free-moved"
    elif evidence.is_gone:
        cause = "double-free"
    elif memory.origin == "module":
        cause = "free-symbol.pointer" if memory.element.target else "free-symbol"
    else:
        cause = "free-wrong-side"
    yield Finding(cause, free.where, evidence)


def refine_cause(finding: Finding) -> Finding:
    """A destructor that frees one address twice belongs to an object that was copied."""
    evidence = finding.evidence
    if finding.family in ("copy-after-free", "kernel-after-free", "double-free"):
        assert isinstance(evidence, Access | HostPointerUse | Transfer)
        frees = [free for free in evidence.memory.history if isinstance(free, Freed) and not free.target.offset]
        if len(frees) > 1 and all(free.is_in_destructor and free.where == frees[0].where for free in frees[:2]):
            return replace(finding, cause=f"{finding.family}.copied-owner")
    return finding


def leaks(state: RunState) -> Iterator[Finding]:
    is_c = state.language == "cuda-c"
    if is_c and any(launch.abort for launch in state.launches):
        return  # Every free after that has failed.
    groups: dict[Location | None, list[Buffer]] = {}
    for buffer in state.live.values():
        is_manual = buffer.owner in ("raw", "kernel") or (is_c and buffer.owner == "managed")
        if is_manual and not buffer.is_in_container and buffer.number not in state.invalidly_freed:
            groups.setdefault(buffer.where, []).append(buffer)
    for where, buffers in groups.items():
        evidence = LeakedOrUnread(tuple(map(state.memory, buffers)), state.table_of(buffers[0]))
        yield Finding("leak.kernel-heap" if buffers[0].owner == "kernel" else "leak", where, evidence)
