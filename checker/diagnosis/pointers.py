"""Device pointers that the host follows, that are freed wrongly, or that are never freed."""

from collections.abc import Iterator

from checker.diagnosis.evidence import Abandoned, Handling
from checker.diagnosis.findings import Finding
from checker.diagnosis.ledger import Ledger
from checker.emulator.events import Buffer, Freed, HostFaulted
from checker.source.texts import Location


def host_dereference(fault: HostFaulted, ledger: Ledger) -> Iterator[Finding]:
    if buffer := fault.target.buffer:
        evidence = Handling(fault, fault.target, ledger.memory(buffer), ledger.table_of(buffer))
        yield Finding("host-dereference", fault.where, evidence)


def bad_free(free: Freed, ledger: Ledger) -> Iterator[Finding]:
    target, buffer = free.target, free.target.buffer
    if free.how in ("collected", "reset") or (buffer and buffer == free.released):
        return
    if buffer is None:
        cause = "free-bad-address"
    elif target.offset:
        cause = "free-moved.already-freed" if target.kind == "freed" else "free-moved"
    elif target.kind == "freed":
        cause = "double-free"
    elif buffer.owner == "module":
        cause = "free-symbol.pointer" if buffer.type and buffer.type.target else "free-symbol"
    else:
        cause = "free-wrong-side"
    victim = ledger.memory(free.released) if free.released else None
    yield Finding(cause, free.where, Handling(free, target, ledger.memory(buffer), victim=victim))


def leaks(ledger: Ledger) -> Iterator[Finding]:
    groups: dict[Location | None, list[Buffer]] = {}
    for buffer in ledger.live.values():
        if buffer.owner in ("raw", "kernel") and buffer.number not in ledger.misfreed:
            groups.setdefault(buffer.where, []).append(buffer)
    for where, buffers in groups.items():
        evidence = Abandoned(tuple(map(ledger.memory, buffers)), ledger.table_of(buffers[0]))
        yield Finding("leak.kernel-heap" if buffers[0].owner == "kernel" else "leak", where, evidence)
