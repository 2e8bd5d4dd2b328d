"""A table of row pointers, and what each entry really points at."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from checker.diagnosis import wording
from checker.diagnosis.findings import Finding
from checker.diagnosis.ledger import Ledger
from checker.emulator.events import Allocated, Buffer, Copied, Event, Fault, Launched, Target
from checker.emulator.runtime.abi import Problem
from checker.figures import looks, words
from checker.figures.picture import Picture
from checker.figures.runs import facts
from checker.figures.scales import elide
from checker.figures.sheet import LEFT, RIGHT, Sheet
from checker.worker.run import Run

_X, _ENTRY_WIDTH, _ROW_X = 84, 170, 380  # the column of entries, and where the rows that they point at start
_ROW_HEIGHT, _MOST_ENTRIES = 28, 9
_STATES = {"device": "good", "freed": "dangling", "host": "in host memory"}
_MEANINGS = {
    "host": "in host memory, which a kernel cannot reach",
    "null": "null: it points at nothing",
    "wild": "wild: no allocation has this address",
    "unset": "unset: no address was ever stored here",
}


@dataclass(frozen=True)
class _Table:
    name: str
    buffer: Buffer
    length: int
    entries: tuple[Target, ...]
    moment: str


def draw(run: Run, finding: Finding | None) -> Picture | None:
    is_leak = bool(finding and finding.kind == "leak")
    events = run.events if is_leak else facts.until(run, finding)
    ledger = facts.ledger_of(events)
    table = next((it for it in _tables(events, None if is_leak else finding) if _explains(it, finding)), None)
    if table is None:
        return None
    leaked = {it for it in ledger.live.values() if is_leak and it.owner in ("raw", "kernel")}
    kinds = ["leaked" if entry.buffer in leaked else entry.kind for entry in table.entries]
    fault = finding.fault if finding else None
    is_overrun = fault and fault.problem == Problem.PAST_END and facts.buffer_of(finding) == table.buffer
    overrun = fault if is_overrun else None

    tally = _tally(kinds)
    if len(kinds) < table.length:
        tally = f"of the first {len(kinds):,}, {tally}"
    summary = f"{table.name} has room for {wording.count(table.length, 'pointer')} in {table.buffer.size:,} bytes"
    summary += f": {tally}." if tally else "."
    if overrun:
        summary += f" The kernel used entries {words.span_of(*_stray_entries(overrun))} too."
    moment = "when the program ended" if is_leak else table.moment
    sheet = Sheet(f"The pointer table {table.name}, {moment}", summary)
    sheet.text(_X, sheet.y + 4, "Entry, on the device", looks.BOLD)
    sheet.text(_ROW_X, sheet.y + 4, "What it points at", looks.BOLD)
    sheet.y += 18
    firsts = [kinds.index(kind) for kind in dict.fromkeys(kinds)]
    for row in elide(len(kinds), _MOST_ENTRIES, firsts) if kinds else ():
        if isinstance(row, range):
            _draw_gap(sheet, f"and {_tally(kinds[row.start : row.stop])}")
        else:
            _draw_entry(sheet, row, table.entries[row], kinds[row], ledger)
    if len(kinds) < table.length:
        _draw_gap(sheet, f"{table.length - len(kinds):,} more, not recorded")
    if overrun:
        _draw_overrun(sheet, overrun)
    sheet.y += 4
    alt = f"A column of pointers, each with an arrow to its row or a cross where it leads nowhere. {summary}"
    return sheet.finish("table", f"{moment[0].upper()}{moment[1:]}, {summary}", alt)


def _stray_entries(overrun: Fault) -> tuple[int, int]:
    return overrun.low // facts.POINTER_BYTES, overrun.high // facts.POINTER_BYTES


def _tally(kinds: list[str]) -> str:
    return ", ".join(f"{count:,} {_STATES.get(kind, kind)}" for kind, count in Counter(kinds).items())


def _tables(events: list[Event], finding: Finding | None) -> Iterator[_Table]:
    """The latest first. Before any launch, a table is known by its contents: addresses of allocations."""
    buffers = {event.buffer.address: event.buffer for event in events if isinstance(event, Allocated)}
    for event in [finding.event] if finding else reversed(events):
        if isinstance(event, Launched):
            for it in event.arguments + event.variables:
                is_table = it.type.target and it.type.target.target
                if is_table and it.target and it.target.kind == "device" and it.target.buffer:
                    moment = f"as {words.quoted(event.kernel)} found it"
                    yield _Table(words.quoted(it.name), it.target.buffer, facts.table_length(it), it.entries, moment)
        elif isinstance(event, Copied) and not event.refused and event.destination and event.host:
            buffer, values = event.destination.target.buffer, event.host.values
            if buffer and values is not None and values.dtype.kind in "iu" and values.itemsize == facts.POINTER_BYTES:
                addresses = values[:256].tolist()
                if all(address in buffers for address in addresses) and not (buffer.type and buffer.type.target):
                    entries = tuple(Target(address, "device", buffers[address]) for address in addresses)
                    length = buffer.size // facts.POINTER_BYTES
                    yield _Table(words.name_of(buffer), buffer, length, entries, "as it was copied in")


def _explains(table: _Table, finding: Finding | None) -> bool:
    if finding is None:
        return True
    if finding.kind == "leak":
        return any(entry.buffer and entry.buffer.where == finding.where for entry in table.entries)
    target = facts.target_of(finding)
    if target and target.buffer == table.buffer:
        return True
    is_broken = any(entry.kind != "device" for entry in table.entries)
    return is_broken and (
        target is None or any(it.kind == target.kind != "device" and it.buffer == target.buffer for it in table.entries)
    )


def _draw_gap(sheet: Sheet, text: str) -> None:
    sheet.omission(_X + 8, sheet.y + 12, text)
    sheet.y += _ROW_HEIGHT - 4


def _draw_entry(sheet: Sheet, row: int, entry: Target, kind: str, ledger: Ledger) -> None:
    top, y, is_good = sheet.y, sheet.y + _ROW_HEIGHT / 2, kind in ("device", "leaked")
    sheet.text(_X - 8, y, f"[{row}]", looks.CODE, align="right")
    look = looks.HELD if is_good else looks.ABSENT if kind == "unset" else looks.ALERT
    sheet.labelled_box(
        _X, top, _ENTRY_WIDTH, _ROW_HEIGHT, look, "?" if kind == "unset" else f"{entry.address:#x}", looks.CODE
    )
    start, box = (_X + _ENTRY_WIDTH, y), (_ROW_X, top + 3, RIGHT - _ROW_X, _ROW_HEIGHT - 6)
    if buffer := entry.buffer:
        label = words.size_of(buffer.size, ledger.element(buffer))
        label = f"byte {entry.offset:,} of {words.name_of(buffer)}" if entry.offset else f"a buffer of {label}"
        row_look = looks.USED
        if kind == "freed":
            free = ledger.memory(buffer).free
            place = f" on line {free.where.line}" if free and free.where else ""
            label, row_look = f"dangling: freed{place}", looks.FREED
        elif kind == "leaked":
            label, row_look = f"leaked: {wording.count(buffer.size, 'byte')} never freed", looks.ALERT
        sheet.labelled_box(*box, row_look, label)
        sheet.arrow([start, (_ROW_X - 1, y)], looks.BLUE if is_good else looks.RED, is_dashed=not is_good)
    else:
        if kind != "unset":
            sheet.arrow([start, (_ROW_X - 38, y)], looks.RED)
        sheet.cross(_ROW_X - 26, y, 5)
        if kind == "host":
            sheet.labelled_box(*box, looks.HOST, _MEANINGS[kind])
        else:
            sheet.text(_ROW_X, y, _MEANINGS[kind], looks.BODY, looks.RED)
    sheet.y += _ROW_HEIGHT


def _draw_overrun(sheet: Sheet, fault: Fault) -> None:
    (low, high), y = _stray_entries(fault), sheet.y + 6
    sheet.line([(LEFT, y - 3), (RIGHT, y - 3)], looks.INK, 1.4, is_dashed=True)
    sheet.labelled_box(
        _X,
        y + 2,
        _ENTRY_WIDTH,
        _ROW_HEIGHT + 8,
        looks.WRONG,
        f"[{low}]" if low == high else f"[{low}] to [{high}]",
        looks.CODE,
    )
    deed = f"{wording.count(fault.threads, 'thread')} {words.verb_of(fault.operation.action)} past the table's end"
    sheet.cross(_ROW_X - 26, y + 20, 5)
    sheet.text(_ROW_X, y + 20, deed, looks.BOLD, looks.RED)
    sheet.y = y + _ROW_HEIGHT + 12
