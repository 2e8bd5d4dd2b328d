"""A recorded run, put in order: its launches with their records, and its buffers with their names and types."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from checker.diagnosis import wording
from checker.diagnosis.evidence import Thread
from checker.emulator.compiler.trace_points import Local, TraceOp, TracePoint
from checker.emulator.datatypes import DataType, Scalar
from checker.emulator.events import Allocated, Array, Buffer, BufferGiven, Copied, Launched, ViewCreated
from checker.emulator.recording.records import CUT, NO_EFFECT, STRAY, UNSET, Contents, Traced
from checker.emulator.runtime.abi import FIRST_ADDRESS, WINDOW_BYTES, WINDOW_MARGIN
from checker.source.texts import Location
from checker.steps import values
from checker.steps.values import Layout
from checker.worker.run import Run

ACCESSES = (TraceOp.READ, TraceOp.WRITE, TraceOp.ATOMIC)


class TraceRecord(NamedTuple):
    point: TracePoint
    where: Location | None
    thread: int
    flags: int
    buffer: int
    offset: int
    raw: bytes

    def overlaps(self, buffer: int, low: int, high: int) -> bool:
        return self.buffer == buffer and self.offset < high and self.offset + len(self.raw) > low


@dataclass(eq=False)
class Launch:
    number: int  # counted from 1
    event: Launched
    trace: Traced
    after: dict[int, Contents] = field(default_factory=dict)

    @cached_property
    def blocks(self) -> dict[int, Array]:
        """Where the records of each block that was kept are. One that waited for others has several runs of them."""
        numbers = self.trace.records["block"]
        positions = np.argsort(numbers, kind="stable")
        groups = np.split(positions, np.flatnonzero(np.diff(numbers[positions])) + 1) if len(numbers) else []
        return {int(numbers[group[0]]): group for group in sorted(groups, key=lambda group: int(group[0]))}

    def is_cut(self, block: int) -> bool:
        points, own = self.trace.records["point"], self.blocks[block]
        # Once the trace is full, a block that was waiting loses its later turns.
        may_have_lost_turns = points[-1] == CUT and own[-1] - own[0] >= len(own)
        return bool(may_have_lost_turns or (points[own] == CUT).any())

    def records(self, block: int, most: int | None = None) -> list[TraceRecord]:
        rows, points = (
            self.trace.records[self.blocks[block][:most] if block in self.blocks else slice(0)],
            self.trace.points,
        )
        return [
            TraceRecord(*points[point], number, flags, buffer, offset, value.to_bytes(8, "little")[: size or 8])
            for point, number, size, flags, buffer, _, offset, value in rows.tolist()
            if point != CUT
        ]

    @cached_property
    def names(self) -> dict[int, str]:
        """What the kernel calls each buffer."""
        names = {}
        for argument in reversed(self.event.arguments + self.event.variables):
            named = [(f"{argument.name}[{index}]", entry) for index, entry in enumerate(argument.entries)]
            for name, target in [*named, (argument.name, argument.target)]:
                if target and target.buffer and not target.offset:
                    names[target.buffer.number] = name
        return names

    @cached_property
    def in_memory(self) -> dict[int, Local]:
        """The variable that a record's negative `buffer` stands for. The compiler's own temporaries have none."""
        declared = {
            (local.name, local.line): local for point, _ in self.trace.points.values() for local in point.visible
        }
        return {buffer: declared[place] for buffer, place in self.trace.locals.items() if place in declared}

    def who(self, block: int, thread: int) -> str:
        return wording.thread(Thread(self.event, block * self.event.block_size + thread))


class Recording:
    def __init__(self, run: Run) -> None:
        self.run, self.launches = run, list[Launch]()
        launched, latest = None, None
        for event in run.events:
            if isinstance(event, Launched):
                launched = event
            elif isinstance(event, Traced) and launched:
                self.launches.append(latest := Launch(len(self.launches) + 1, launched, event))
            elif isinstance(event, Contents) and latest:
                latest.after[event.buffer.number] = event
            else:
                latest = None
        self._by_event = {id(launch.event): launch for launch in self.launches}
        self.layouts = self._layouts()
        self._by_window = {
            window: layout
            for layout in self.layouts.values()
            for start in [layout.buffer.address - FIRST_ADDRESS]
            for window in range(start // WINDOW_BYTES, (start + layout.buffer.size + WINDOW_MARGIN) // WINDOW_BYTES + 1)
        }

    def _layouts(self) -> dict[int, Layout]:
        buffers, rows = dict[int, Buffer](), dict[int, int]()
        elements, used_by_byte = defaultdict[int, list[DataType]](list), set[int]()
        for buffer, element in self._element_types():
            buffers[buffer.number] = buffer
            if element and (element.element or element).scalars:
                elements[buffer.number].append(element.element or element)
        for launch in self.launches:
            buffers |= launch.trace.buffers
            records = launch.trace.records
            for number, (point, _) in launch.trace.points.items():
                if point.form and point.op in ACCESSES:
                    first = records[(records["point"] == number).argmax()]
                    buffer_number, size = int(first["buffer"]), int(first["size"])
                    elements[buffer_number].append(DataType(point.form, size, (Scalar(0, size, point.form),)))
                    rows[buffer_number] = point.row or rows.get(buffer_number, 0)
                    used_by_byte |= {buffer_number} if size == 1 else set()
        names = {number: name for launch in reversed(self.launches) for number, name in launch.names.items()}
        names |= {event.buffer.number: event.name for event in self.run.of(BufferGiven)}

        def layout(buffer: Buffer) -> Layout:
            # A `char *` is often only a way to count in bytes, as along a pitch.
            kinds = elements[buffer.number]
            kinds = kinds if buffer.number in used_by_byte else sorted(kinds, key=lambda kind: kind.size == 1)
            unnamed = f"(line {buffer.where.line}'s memory)" if buffer.where else "(input)"
            name = buffer.name or names.get(buffer.number, unnamed)
            return Layout.of(buffer, name, next(iter(kinds), None), rows.get(buffer.number, 0))

        return {number: layout(buffer) for number, buffer in buffers.items()}

    def _element_types(self) -> Iterator[tuple[Buffer, DataType | None]]:
        """Each buffer with what it is taken to hold. A kernel's view of that comes first."""
        for launch in self.launches:
            for argument in launch.event.arguments + launch.event.variables:
                element = argument.type.target
                pairs = [(argument.target, element), *((row, element and element.target) for row in argument.entries)]
                yield from ((target.buffer, kind) for target, kind in pairs if target and target.buffer)
            yield from ((buffer, buffer.type) for buffer in launch.trace.buffers.values())
        for event in self.run.events:
            if isinstance(event, Allocated | Contents):
                yield event.buffer, event.buffer.type
            elif isinstance(event, ViewCreated):
                yield event.buffer, event.array.type
            elif isinstance(event, Copied):
                buffers = (span.target.buffer for span in (event.source, event.destination) if span)
                yield from ((buffer, event.host.type if event.host else None) for buffer in buffers if buffer)

    def launch_of(self, event: object) -> Launch | None:
        return self._by_event.get(id(event))

    def pointee(self, address: int) -> tuple[Layout, int] | None:
        layout = self._by_window.get((address - FIRST_ADDRESS) // WINDOW_BYTES)
        return (layout, address - layout.buffer.address) if layout else None

    def text(self, raw: bytes, form: str, names: Mapping[int, str] = {}) -> str:
        """`names` are a kernel's own, for the buffers that a pointer may lead to."""
        if form != "pointer":
            return values.number(raw, form)
        address = int.from_bytes(raw, "little")
        if found := self.pointee(address):
            layout, offset = found
            label = layout.label(names.get(layout.buffer.number, layout.name), offset)
            if beyond := offset - layout.member(layout.cell_at(offset)).offset:
                return f"&{label} + {wording.count(beyond, 'byte')}"
            return "&" + (label if offset % layout.size else label.removesuffix(layout.members[0].path))
        # The host's addresses, and those of a thread's own variables, mean nothing to a reader.
        is_devices = 0 <= (address - FIRST_ADDRESS) // WINDOW_BYTES <= max(self._by_window, default=-1)
        if address >> 62 == 1 or is_devices:
            return "a device address" if is_devices else "&(a local variable)"
        return f"{address:#x}" if address else "NULL"

    def pieces(self, record: TraceRecord) -> list[TraceRecord]:
        """A struct's access, cell by cell. Any other is one piece."""
        if record.point.form or not (layout := self.layouts.get(record.buffer)):
            return [record]
        members = (member for _, member in layout.cells(record.offset, len(record.raw)))
        starts = [max(member.offset - record.offset, 0) for member in members]
        bounds = zip(starts, [*starts[1:], len(record.raw)], strict=True)
        return [record._replace(offset=record.offset + start, raw=record.raw[start:end]) for start, end in bounds]

    def accessed(self, launch: Launch, record: TraceRecord) -> tuple[str, str]:
        """The name and the value of what an access used, or of its first cell."""
        if layout := self.layouts.get(record.buffer):
            label = layout.label(launch.names.get(record.buffer, layout.name), record.offset)
            member = layout.member(layout.cell_at(record.offset))
            raw, form = record.raw, record.point.form
            if not form or (member.size == len(raw) and (form, member.form) == ("int", "unsigned")):
                raw, form = raw[: member.size], member.form
            start = record.offset - member.offset
            if len(layout.members) == 1 and len(raw) < member.size and start + len(raw) <= member.size:
                label = f"{wording.labelled('byte', range(start, start + len(raw)))} of {label}"
        else:
            name = launch.trace.locals.get(record.buffer, ("", 0))[0]
            label = (
                f"{name}[{record.offset // len(record.raw)}]"
                if record.buffer
                else f"address {record.offset % 2**64:#x}"
            )
            raw, form = record.raw, record.point.form or "int"
        if record.flags & (NO_EFFECT | UNSET):
            return label, values.UNKNOWN if record.flags & NO_EFFECT else values.UNSET
        return label, self.text(raw, form)


class Variables:
    """One thread's, as its records go by."""

    def __init__(self, recording: Recording, launch: Launch) -> None:
        self._recording, self._launch = recording, launch
        self.visible: tuple[Local, ...] = ()
        self.texts: dict[int, str] = {}  # by each variable's number
        self._bytes: dict[int, dict[int, int]] = {}  # of those in memory
        self._borrowed: set[int] = set()
        self._callers: list[tuple[tuple[Local, ...], dict[int, str]]] = []

    def follow(self, record: TraceRecord) -> dict[int, str]:
        """Returns the texts that changed."""
        point, changed = record.point, {}
        if point.op in (TraceOp.LINE, TraceOp.ITERATION):
            self.visible = point.visible
            if self._borrowed:
                gone = self._borrowed - {local.number for local in point.visible}
                changed, self._borrowed = dict.fromkeys(gone, values.UNSET), self._borrowed - gone
        elif point.local and point.local.members:
            member = point.local.members[0]
            changed = {
                point.local.number: self._recording.text(record.raw[: member.size], member.form, self._launch.names)
            }
            self._borrowed |= set(changed) if point.op == TraceOp.BIND else set()
        elif point.op == TraceOp.ENTER:
            # The callee may be this very function.
            own = {number: text for number, text in self.texts.items() if number not in self._bytes}
            self._callers.append((self.visible, own))
            changed = dict.fromkeys(own, values.UNSET)
        elif point.op == TraceOp.LEAVE:
            self.visible, own = self._callers.pop()
            changed = {number: values.UNSET for number in self.texts if number not in self._bytes} | own
        elif point.op == TraceOp.WRITE and (local := self._launch.in_memory.get(record.buffer)):
            stored = self._bytes.setdefault(local.number, {})
            stored.update(() if record.flags & STRAY else enumerate(record.raw, record.offset))
            changed = {local.number: self._in_memory(local, stored)}
        self.texts |= changed
        return changed

    def _in_memory(self, local: Local, stored: dict[int, int]) -> str:
        texts, end = [], 0
        for member in local.members:
            end = member.offset + member.size
            raw = bytes(stored[at] for at in range(member.offset, end) if at in stored)
            text = self._recording.text(raw, member.form, self._launch.names) if len(raw) == member.size else "unset"
            texts.append(f"{member.path.lstrip('.')}: {text}" if "." in member.path else text)
        more = ["..."] if local.size - end >= 8 or not texts else []
        return "{" + ", ".join(texts + more) + "}" if local.is_compound else texts[0]
