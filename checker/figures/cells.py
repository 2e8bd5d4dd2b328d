"""Which thread or copy reached which cell of an array, and which of those accesses are the finding's."""

import math
from dataclasses import dataclass, replace

import numpy as np

from checker.diagnosis import sizes, wording
from checker.diagnosis.evidence import Access, GridShortfall, KernelArrayUse, Memory, Table, Transfer
from checker.emulator.events import Array, Copied, Launched
from checker.emulator.runtime.abi import Action, Problem, Space
from checker.figures import looks, words
from checker.figures.scales import Layer, Scale
from checker.figures.sheet import Sheet

UNSET = (Problem.UNSET, Problem.UNSET_AFTER_EXIT)
_STRAY = (Problem.PAST_END, Problem.BEFORE_START, Problem.IN_PADDING)
# A copy is drawn from about this many of its rows and columns, which is more than there are bins.
_COPY_POINTS = 300
_THINNEST = 7
_NONE = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Cells:
    """`rows`, `columns`, `threads` and `is_marked` have one item for each access."""

    memory: Memory
    action: Action
    lengths: Array  # of each row
    rows: Array
    columns: Array
    threads: Array
    is_marked: Array
    is_sample: bool = False
    usage: KernelArrayUse | None = None
    missed: tuple[
        tuple[range, range], ...
    ] = ()  # the rows and columns of each patch that the finding says was left out

    @property
    def is_inside(self) -> Array:
        has_row = (self.rows >= 0) & (self.rows < len(self.lengths))
        inside: Array = has_row & (self.columns >= 0) & (self.columns < self.lengths[np.where(has_row, self.rows, 0)])
        return inside

    @property
    def cells_reached(self) -> int:
        return len(np.unique((self.rows * self.lengths.max() + self.columns)[self.is_inside]))

    @property
    def is_unset(self) -> bool:
        return isinstance(self.usage, Access) and self.usage.fault.problem in UNSET

    @property
    def is_subscript(self) -> bool:
        return isinstance(self.usage, Access) and self.usage.fault.problem == Problem.PAST_ROW

    @property
    def is_whole(self) -> bool:
        """False where only the fault is known, and not the accesses around it."""
        return bool(self.memory.buffer) and not self.is_subscript

    @property
    def layers(self) -> list[Layer]:
        chosen = {looks.USED: self.is_inside, looks.ELSEWHERE: ~self.is_inside, looks.WRONG: self.is_marked}
        return [(look, self.rows[mask], self.columns[mask]) for look, mask in chosen.items()]

    def legend(self, done: str) -> dict[looks.Look, str]:
        """What the marks mean."""
        wrong = f"{done} while unset" if self.is_unset else f"{done} out of bounds"
        return {looks.WRONG: wrong, looks.ELSEWHERE: "part of another stray access"}

    @property
    def summary(self) -> str:
        if not self.is_marked.any():
            return "No cell is marked as wrong."
        marked = self.rows[self.is_marked], self.columns[self.is_marked]
        rows, columns = (range(axis.min(), axis.max() + 1) for axis in marked)
        return f"The marked cells lie in {wording.labelled('row', rows)} and {wording.labelled('column', columns)}."

    @property
    def note(self) -> str:
        stride = self.usage.launch.access_stride if self.usage else 1
        return f"This launch is large, so this rests on a random 1 in {stride:,} of its accesses." if stride > 1 else ""


def stray_threads(launch: Launched) -> Array:
    """The threads that made a stray access to any memory. None of them may be drawn as if all were well."""
    assert launch.accesses is not None
    found, threads = launch.accesses, [_NONE]
    for fault in launch.faults:
        if fault.problem in (*_STRAY, Problem.FREED, Problem.INVALID_POINTER, Problem.PAST_ROW):
            threads.append(np.array([fault.thread]))
    for buffer in {fault.target.buffer for fault in launch.faults if fault.target and fault.target.buffer}:
        own = found[found["buffer"] == buffer.number]
        is_padding = own["offset"] % buffer.pitch >= buffer.width if buffer.pitch else False
        threads.append(own["thread"][(own["offset"] < 0) | (own["offset"] + own["size"] > buffer.size) | is_padding])
    return np.unique(np.concatenate(threads))


def of_launch(evidence: object, is_flat: bool = False) -> Cells | None:
    """In rows if the data has any and `is_flat` is false. A result that was never written is told by its writer."""
    usage = evidence.writer if isinstance(evidence, Transfer) else evidence
    if not isinstance(usage, KernelArrayUse) or usage.launch.accesses is None:
        return None
    memory, unit, table = usage.memory, usage.memory.element.size, usage.table
    if isinstance(usage, Access) and (fault := usage.fault).problem == Problem.PAST_ROW:
        # Of an inner array that was left, only one subscript is recorded.
        length, row, column, thread = np.array([[fault.bound], [0], [fault.index], [fault.thread]])
        return Cells(memory, usage.action, length, row, column, thread, np.array([True]), usage=usage)
    is_jagged = table and usage.is_row and not is_flat
    recorded = _accesses(usage, table.rows if table and is_jagged else (memory,))
    if recorded is None:
        return None
    found, is_marked = recorded
    # A wide access, such as a float4 in an array of floats, covers several cells.
    spans = np.clip(found["size"] // unit, 1, 16)
    found, is_marked = found.repeat(spans), is_marked.repeat(spans)
    offsets = found["offset"] + unit * (np.arange(spans.sum()) - (spans.cumsum() - spans).repeat(spans))
    if is_flat:
        lengths, rows, columns = np.array([memory.length]), offsets * 0, offsets // unit
    elif table and is_jagged:
        if len(table.entries) < table.length or any(entry.kind != "device" for entry in table.entries):
            return None
        if any(not 0 <= entry.offset <= row.size for entry, row in zip(table.entries, table.rows, strict=True)):
            return None  # A row that starts outside its buffer has no cells to draw.
        lengths, rows, columns = _in_rows(table, found["buffer"], offsets, unit)
        memory = replace(memory, name=table.memory.name)
    else:
        # A table's own entries are not cells of the data.
        width = None if table else sizes.row_length(usage)
        if not width:
            return None
        pitch = (memory.buffer and memory.buffer.pitch) or width * unit
        lengths, rows, columns = np.full(memory.size // pitch, width), offsets // pitch, offsets % pitch // unit
    if not lengths.size:
        return None
    is_sample = usage.launch.access_stride > 1
    cells = Cells(memory, usage.action, lengths, rows, columns, found["thread"], is_marked, is_sample, usage)
    if isinstance(evidence, Transfer) and not is_sample:
        # The cells that are left blank must be just those that the copy found unset.
        blank = memory.length if is_flat else sizes.row_length(usage) and int(lengths.sum())
        if is_jagged or ((blank or 0) - cells.cells_reached) * unit != evidence.copy.unset_bytes:
            return None
    if isinstance(usage, GridShortfall) and (cells.cells_reached == lengths.sum() or (usage.is_row and is_flat)):
        return None
    if not isinstance(usage, Access):
        return replace(cells, is_marked=~cells.is_inside, missed=() if is_flat else _missed(cells, evidence))
    return cells if cells.is_unset else replace(cells, is_marked=is_marked & ~cells.is_inside)


def _missed(cells: Cells, evidence: object) -> tuple[tuple[range, range], ...]:
    """A sample cannot show that a cell was left out. So the finding gives each patch, and no access may lie in it."""
    height, width = len(cells.lengths), int(cells.lengths.max())
    rows, columns = range(height), range(width)
    guesses = []
    if isinstance(evidence, GridShortfall):
        rest = range(evidence.highest + 1, evidence.wanted)
        guesses = [[(rows, rest)], [(rest, columns)]]
        guesses = [guess for guess, size in zip(guesses, (width, height), strict=True) if size == evidence.wanted]
    elif isinstance(evidence, Transfer) and (buffer := cells.memory.buffer) and not (cells.usage and cells.usage.table):
        unit = cells.memory.element.size
        row, byte = divmod(evidence.copy.first_unset, buffer.pitch or width * unit)
        column, unset = byte // unit, evidence.copy.unset_bytes // unit
        done = (height * width - unset) // max(column, 1)
        shapes = [
            [(rows, range(column, min(column + unset // height, width)))],
            [(range(row, min(row + unset // width, height)), columns)],
            [(rows, columns[column:]), (rows[done:], columns[:column])],
        ]
        guesses = [shape for shape in shapes if sum(len(down) * len(across) for down, across in shape) == unset]
        guesses.append([(range(row, row + 1), range(column, column + 1))])

    def is_untouched(down: range, across: range) -> bool:
        is_within = (cells.rows >= down.start) & (cells.rows < down.stop)
        return not (is_within & (cells.columns >= across.start) & (cells.columns < across.stop)).any()

    fitting = (guess for guess in guesses if all(is_untouched(*patch) for patch in guess))
    return tuple(patch for patch in next(fitting, ()) if all(patch))


def draw_missed(sheet: Sheet, cells: Cells, across: Scale, down: Scale, pixels: float) -> str:
    """Where patches stand for several cells, a thin strip would be lost in them. Returns a note that names it."""
    if not (cells.missed and (across.merges(pixels) or down.merges(pixels))):
        return ""

    def widened(axis: Scale, part: range) -> tuple[float, float]:
        start = min(axis(part.start), axis(axis.length) - _THINNEST)
        return start, max(axis(part.stop) - start, _THINNEST)

    for rows, columns in cells.missed:
        (left, width), (top, height) = widened(across, columns), widened(down, rows)
        sheet.box(left, top, width, height, replace(looks.ALERT, weight=1.3, layer=5))
    told = (
        f"{wording.labelled('column', columns)} of {wording.labelled('row', rows)}" for rows, columns in cells.missed
    )
    return f"Outlined in red, and never {words.DONE[cells.action]}: {', and '.join(told)}. "


def _accesses(usage: KernelArrayUse, memories: tuple[Memory, ...]) -> tuple[Array, Array] | None:
    """Those of the usage's own sort to these buffers, and for each, whether it is the fault's."""
    launch, buffer = usage.launch, usage.memory.buffer
    assert launch.accesses is not None
    found = launch.accesses[np.isin(launch.accesses["buffer"], [row.buffer.number for row in memories if row.buffer])]
    is_alike = found["writes"] == (usage.action != Action.READ)
    if not isinstance(usage, Access):
        return found[is_alike], np.zeros(is_alike.sum(), bool)
    fault, offsets = usage.fault, found["offset"]
    line = fault.operation.where.line if fault.operation.where else 0
    is_marked = is_alike & (found["line"] == line)
    if fault.problem in UNSET and buffer and launch.access_stride == 1:
        is_marked &= (found["buffer"] == buffer.number) & (offsets >= fault.low) & (offsets <= fault.high)
        is_marked &= ~_was_written(usage, found)
        if not {fault.low, fault.high} <= set(offsets[is_marked].tolist()):
            return None
    elif fault.problem == Problem.IN_PADDING and buffer:
        is_marked &= (offsets >= fault.low) & (offsets <= fault.high) & (offsets % buffer.pitch >= buffer.width)
    elif fault.problem in _STRAY:
        is_padding = buffer and buffer.pitch and offsets + found["size"] <= buffer.size
        is_marked &= offsets < 0 if fault.problem == Problem.BEFORE_START else (offsets >= 0) & ~np.bool_(is_padding)
    else:
        return None
    # A sample may have missed the fault, and accesses to local variables are not recorded at all.
    first: Array = np.zeros(int(bool(fault.target) or fault.low == fault.high or fault.threads == 1), found.dtype)
    first["thread"], first["size"], first["buffer"] = fault.thread, fault.operation.size, buffer.number if buffer else 0
    first["offset"] = fault.target.offset if fault.target else fault.low
    if usage.memory.space == Space.SHARED:
        # Each block has its own, so only the first block at fault is shown.
        is_alike &= found["thread"] // launch.block_size == fault.thread // launch.block_size
    return np.append(found[is_alike], first), np.append(is_marked[is_alike], np.ones(len(first), bool))


def _was_written(usage: KernelArrayUse, found: Array) -> Array:
    """For each access, whether a copy, an earlier launch or an earlier access of this one had stored its first byte."""
    buffer, offsets = usage.memory.buffer, found["offset"]
    assert buffer
    # Each block has shared memory of its own.
    block_stride = buffer.size if buffer.space == Space.SHARED else 0
    places = offsets + found["thread"] // usage.launch.block_size * block_stride
    stores = np.flatnonzero(found["writes"])[::-1]
    first_store = dict(zip(places[stores].tolist(), stores.tolist(), strict=True))
    written = np.array([first_store.get(place, order) < order for order, place in enumerate(places.tolist())], bool)
    for event in usage.memory.until(usage.launch) if buffer.space != Space.SHARED else ():
        if isinstance(event, Copied) and not event.refused and (span := event.destination):
            within = offsets - span.target.offset
            is_in_a_row = within % (span.pitch or span.width) < span.width
            written |= (span.target.buffer == buffer) & (within >= 0) & (within < span.extent) & is_in_a_row
        elif isinstance(event, Launched) and (earlier := event.accesses) is not None:
            stored = earlier[(earlier["buffer"] == buffer.number) & (earlier["writes"] > 0)]
            written |= np.isin(offsets, stored["offset"])
    return written


def _in_rows(table: Table, buffers: Array, offsets: Array, unit: int) -> tuple[Array, Array, Array]:
    """Rows may be views into one block. Each then ends where the next begins."""
    starts = [(entry.buffer.number, entry.offset) for entry in table.entries if entry.buffer]
    lengths, rows, columns = np.zeros(len(starts), int), offsets * 0, offsets * 0
    for row, (number, start) in enumerate(starts):
        beside = [other for same, other in starts if same == number]
        end = min((other for other in beside if other > start), default=table.rows[row].size)
        is_own = (buffers == number) & ((offsets >= start) | (start == min(beside)))
        is_own &= (offsets < end) | (start == max(beside))
        lengths[row], rows[is_own], columns[is_own] = (end - start) // unit, row, (offsets[is_own] - start) // unit
    return lengths, rows, columns


def of_pitched_copy(memory: Memory, transfer: Transfer | None) -> Cells:
    """With no transfer, just the allocation."""
    buffer = memory.buffer
    assert buffer
    offsets, unit, is_sample = _NONE, int(np.gcd(memory.element.size, buffer.width)), False
    if transfer:
        span = transfer.span
        unit = math.gcd(transfer.moved.element.size, span.width, span.pitch, span.target.offset, buffer.width)
        rows = np.unique(np.linspace(0, span.rows - 1, _COPY_POINTS).astype(np.int64))
        columns, most = span.width // unit, _COPY_POINTS**2 // len(rows)
        is_sample = columns > most
        along = np.random.default_rng(0).integers(columns, size=most) if is_sample else np.arange(columns)
        offsets = (span.target.offset + rows[:, None] * span.pitch + np.append(along, [0, columns - 1]) * unit).ravel()
    lengths = np.full(buffer.size // buffer.pitch, buffer.width // unit)
    rows, along = offsets // buffer.pitch, offsets % buffer.pitch // unit
    cells = Cells(memory, transfer.action if transfer else Action.READ, lengths, rows, along, _NONE, _NONE, is_sample)
    return replace(cells, is_marked=~cells.is_inside)
