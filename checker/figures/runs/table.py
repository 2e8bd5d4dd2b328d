"""A table of row pointers, and what each entry really points at."""

from collections import Counter
from dataclasses import dataclass

from checker.diagnosis import wording
from checker.diagnosis.evidence import POINTER_BYTES, Access, LeakedOrUnread, Table
from checker.emulator.runtime.abi import Problem
from checker.figures import looks, words
from checker.figures.picture import Picture
from checker.figures.scales import elide
from checker.figures.sheet import LEFT, RIGHT, Sheet

_X, _ENTRY_WIDTH, _ROW_X = 50, 140, 240  # the column of entries, and where the rows that they point at start
_ROW_HEIGHT, _MOST_ENTRIES = 26, 8
_MEANINGS = {
    "host": "host memory, out of a kernel's reach",
    "null": "null: it points at nothing",
    "wild": "wild: no allocation has this address",
    "unset": "unset: nothing was ever stored here",
}
_STATES = {"device": "good", "freed": "dangling", "host": "in host memory"}


@dataclass(frozen=True)
class Scene:
    table: Table
    states: list[str]  # each entry's kind of target, or "leaked"
    beyond: range = range(0)  # the entries that the kernel used and the table does not have
    is_at_the_end: bool = False


def scene_of(evidence: object) -> Scene | None:
    table = evidence.table if isinstance(evidence, Access | LeakedOrUnread) else evidence
    if not isinstance(table, Table):
        return None
    states: list[str] = [entry.kind for entry in table.entries]
    if isinstance(evidence, LeakedOrUnread):
        leaked = {memory.buffer for memory in evidence.memories}
        rows = zip(table.rows, states, strict=True)
        states = ["leaked" if row.buffer in leaked else "freed" if row.free else state for row, state in rows]
        return Scene(table, states, is_at_the_end=True)
    if isinstance(evidence, Access):
        fault = evidence.fault
        if fault.problem == Problem.PAST_END and not evidence.is_row:
            low, high = ((end - table.start) // POINTER_BYTES for end in (fault.low, fault.high))
            return Scene(table, states, range(low, high + 1))
        wanted = "unset" if fault.problem == Problem.UNSET else fault.target and fault.target.kind
        if wanted == "device" or wanted not in states:
            return None
    return Scene(table, states)


def _tally(states: list[str]) -> str:
    return ", ".join(f"{count:,} {_STATES.get(state, state)}" for state, count in Counter(states).items())


def draw(scene: Scene) -> Picture:
    table, states = scene.table, scene.states
    is_freed = scene.is_at_the_end and table.memory.free
    moment = f"as `{table.kernel}` found it" if table.kernel else "as it was copied in"
    summary = f"{'Of the first entries' if len(states) < table.length else 'Entries'}: {_tally(states) or 'none'}."
    if scene.beyond:
        room = f"It has {wording.count(table.memory.size - table.start, 'byte')}, and an entry takes {POINTER_BYTES}."
        summary = f"{room} {summary if states else ''}"
    elif states and not table.memory.buffer:
        summary = f"It is a single pointer: {_STATES.get(states[0], states[0])}."
    if is_freed:
        summary += f" The table itself was freed on {words.line_of(is_freed.where)}, so these addresses are gone."
    sheet = Sheet(f"{words.name_of(table.memory)}, {'at the end' if scene.is_at_the_end else moment}", summary)
    sheet.text(_X, sheet.y + 4, "Freed table" if is_freed else "On the device", looks.BOLD)
    sheet.text(_ROW_X, sheet.y + 4, "What it pointed at" if is_freed else "What it points at", looks.BOLD)
    sheet.y += 16
    for row in elide(len(states), _MOST_ENTRIES, [states.index(state) for state in set(states)]) if states else ():
        if isinstance(row, range):
            sheet.omission(_X + 8, sheet.y + _ROW_HEIGHT / 2, f"and {_tally(states[row.start : row.stop])}")
        else:
            _draw_entry(sheet, table, row, states[row], bool(is_freed))
        sheet.y += _ROW_HEIGHT
    if len(states) < table.length:
        sheet.omission(_X + 8, sheet.y + _ROW_HEIGHT / 2, f"{table.length - len(states):,} more, not recorded")
        sheet.y += _ROW_HEIGHT
    if scene.beyond and (rest := (table.memory.size - table.start) % POINTER_BYTES):
        sheet.labelled_box(_X, sheet.y, _ENTRY_WIDTH * rest / POINTER_BYTES, _ROW_HEIGHT, looks.ALERT, f"{rest} B")
        sheet.text(_ROW_X, sheet.y + _ROW_HEIGHT / 2, "nothing: it is too short for an address", looks.BODY, looks.RED)
        sheet.y += _ROW_HEIGHT
    if scene.beyond:
        sheet.line([(LEFT, sheet.y + 4), (RIGHT, sheet.y + 4)], looks.INK, 1.4, is_dashed=True)
        label = " to ".join(dict.fromkeys(f"[{end}]" for end in (scene.beyond[0], scene.beyond[-1])))
        sheet.labelled_box(_X, sheet.y + 8, _ENTRY_WIDTH, _ROW_HEIGHT, looks.WRONG, label, looks.CODE)
        sheet.text(_ROW_X, sheet.y + 8 + _ROW_HEIGHT / 2, "past the end of the table", looks.BODY, looks.RED)
        sheet.y += _ROW_HEIGHT + 8
    beyond = f"Marked past its end: {wording.labelled('row', scene.beyond)}." if scene.beyond else ""
    return sheet.finish("table", "Each entry is an address, with an arrow to the memory that it leads to.", beyond)


def _draw_entry(sheet: Sheet, table: Table, number: int, state: str, is_freed: bool) -> None:
    entry, row, top, y = table.entries[number], table.rows[number], sheet.y, sheet.y + _ROW_HEIGHT / 2
    is_good = state in ("device", "leaked")
    sheet.text(_X - 5, y, f"[{number}]" if table.memory.buffer else "", looks.CODE, align="right")
    look = looks.FREED if is_freed else looks.HELD if is_good else looks.ABSENT if state == "unset" else looks.ALERT
    address = "?" if state == "unset" else f"{entry.address:#x}"
    sheet.labelled_box(_X, top, _ENTRY_WIDTH, _ROW_HEIGHT, look, address, looks.SMALL_CODE)
    start, box = (_X + _ENTRY_WIDTH, y), (_ROW_X, top + 3, RIGHT - _ROW_X, _ROW_HEIGHT - 6)
    if row.buffer:
        label = f"byte {entry.offset:,} of {words.name_of(row)}" if entry.offset else wording.amount(row)
        freed = f"freed on {words.line_of(row.free.where)}" if row.free else "freed"
        look = {"freed": looks.FREED, "leaked": looks.ALERT}.get(state, looks.USED)
        label = {"freed": freed, "leaked": f"{label}, leaked"}.get(state, label)
        sheet.labelled_box(*box, look, label)
        sheet.arrow([start, (_ROW_X - 1, y)], looks.BLUE if is_good else looks.RED, is_dashed=is_freed or not is_good)
        return
    if state != "unset":
        sheet.arrow([start, (_ROW_X - 24, y)], looks.RED)
    sheet.cross(_ROW_X - 14, y, 5)
    sheet.text(_ROW_X, y, _MEANINGS[state], looks.BODY, looks.RED, room=RIGHT - _ROW_X)
