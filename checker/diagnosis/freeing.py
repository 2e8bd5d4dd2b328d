"""Frees that are wrong, and frees that never come."""

from collections.abc import Iterator

from checker.diagnosis import wording
from checker.diagnosis.findings import Finding
from checker.diagnosis.ledger import Ledger
from checker.emulator.events import Buffer, Freed
from checker.source.texts import Location


def bad_free(free: Freed, ledger: Ledger) -> Iterator[Finding]:
    buffer, here = free.target.buffer, free.where
    if free.how == "collected" or (buffer and buffer == free.released):
        return
    if buffer is None:
        what = "a host address" if free.target.kind == "host" else "an address that no allocation returned"
        detail = f"{free.target.address:#x} is {what}. A GPU refuses, and nothing is freed."
        yield Finding("invalid-free", f"freed {what}", here, detail, "where did this pointer get its value?", 3)
        return
    subject, name = wording.introduce(buffer, here), wording.name_of(buffer)
    effect = _effect(free)
    if free.target.offset:
        offset, element = free.target.offset, ledger.element(buffer)
        distance = wording.count(abs(offset), "byte")
        if element and element.size > 1 and offset % element.size == 0:
            distance = f"{wording.elements(abs(offset) // element.size, element)} ({distance})"
        detail = (
            f"{subject} {wording.holds(buffer.size, element)}. The freed pointer is {distance} "
            f"{'past' if offset > 0 else 'before'} its start, and only the start can be freed. {effect}"
        )
        advice = "which name still holds the address that the allocation returned?"
        if free.target.kind == "freed":
            detail += f" Besides, {name} {wording.how_freed(buffer, ledger, here)}."
            advice = "it had already been freed. Which allocation was this line meant for, if any?"
        yield Finding(
            "invalid-free", f"freed a pointer that has moved from the start of {name}", here, detail, advice, 3
        )
    elif free.target.kind == "freed":
        detail = f"{subject} {wording.how_freed(buffer, ledger, here)}. {effect}"
        advice = "copies of a pointer share one allocation. Which one line should free it?"
        yield Finding("double-free", f"freed {name} a second time", here, detail, advice, 3)
    elif buffer.owner == "module":
        detail = f"{subject} belongs to its module, and lasts as long as that does. {effect}"
        advice = "only what was allocated can be freed. Is this line needed?"
        if buffer.type and buffer.type.target:
            advice = "is this the variable's own address, or the address that it holds?"
        yield Finding("invalid-free", f"freed the variable {name} itself", here, detail, advice, 11)
    else:
        origin = "It came from a kernel's malloc" if buffer.owner == "kernel" else "The host allocated it"
        detail = f"{subject} cannot be freed from here. {origin}. {effect}"
        advice = "memory is freed by the side that allocated it."
        yield Finding("invalid-free", f"freed {name} from the wrong side", here, detail, advice, 11)


def _effect(free: Freed) -> str:
    if free.released:
        victim = wording.introduce(free.released, free.where)
        return f"{victim} starts at exactly that place, so a GPU says nothing and frees it instead."
    if free.how == "kernel":
        return "In a kernel, a GPU either says nothing or aborts the launch."
    return "A GPU refuses, and nothing is freed."


def leaks(ledger: Ledger) -> Iterator[Finding]:
    groups: dict[Location | None, list[Buffer]] = {}
    for buffer in ledger.live.values():
        if buffer.owner in ("raw", "kernel") and buffer.number not in ledger.misfreed:
            groups.setdefault(buffer.where, []).append(buffer)
    for where, buffers in groups.items():
        first, size = buffers[0], sum(buffer.size for buffer in buffers)
        detail = (
            f"{wording.count(len(buffers), 'allocation')} made {wording.line(where, where)}, {size:,} bytes in all, "
            "never reached `free`. A GPU says nothing and keeps the memory until the process ends."
        )
        advice = "does every malloc have its own free, on every path?"
        lesson = 11 if first.owner == "kernel" else 3
        yield Finding("leak", f"{wording.name_of(first)} was never freed", where, detail, advice, lesson, "warning")
