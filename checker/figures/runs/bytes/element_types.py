"""An array's bytes, as the host's type divides them and as the kernel's does."""

import math

import numpy as np

from checker.diagnosis import wording
from checker.diagnosis.element_types import agree
from checker.diagnosis.evidence import Reading
from checker.emulator.datatypes import DataType
from checker.emulator.events import Array, Copied, Event, HostData, Launched
from checker.figures import looks, words
from checker.figures.looks import Look
from checker.figures.picture import Picture
from checker.figures.runs import facts
from checker.figures.runs.bytes.strips import Field, draw_strip
from checker.figures.scales import Scale
from checker.figures.sheet import LEFT, RIGHT, Sheet

_MOST_BYTES = 32


def draw(events: list[Event], wants_mismatch: bool) -> Picture | None:
    """The last event is a launch that reads uploaded data, or a copy that fetches a kernel's."""
    last, ledger = events[-1], facts.ledger_of(events[:-1])
    pairs: list[tuple[str, DataType, HostData]] = []
    if isinstance(last, Launched):
        read = {use.buffer for use in last.uses if use.read_end}
        for it in last.arguments + last.variables:
            rows = [(entry, it.type.target.target) for entry in it.entries[:1] if it.type.target]
            for target, declared in [(it.target, it.type.target), *rows]:
                buffer = target.buffer if target else None
                host = ledger.uploads.get(buffer.number) if buffer and buffer in read else None
                if host and declared:
                    pairs.append((last.kernel, declared.element or declared, host))
    elif isinstance(last, Copied) and last.host and last.source and (buffer := last.source.target.buffer):
        kernel, argument = ledger.writers.get(buffer.number, ("", None))
        if argument and argument.type.target:
            pairs.append((kernel, argument.type.target, last.host))
    for kernel, declared, host in pairs:
        if declared.scalars and host.type.scalars and agree(declared, host.type) != wants_mismatch:
            return _reinterpreted(words.quoted(kernel), declared, host, isinstance(last, Launched), wants_mismatch)
    return None


def _decode(raw: Array | None, kind: DataType, count: int, look: Look, are_addresses: bool = False) -> list[Field]:
    """The scalars in the first `count` bytes, as this type reads them, with its padding."""
    fields: list[Field] = []
    for index, base in enumerate(range(0, count, kind.size)):
        end = base
        for scalar in sorted(kind.scalars):
            start = base + scalar.offset
            if start > end:
                fields.append(Field(end, start - end, "", look=looks.PADDING))
            end = start + scalar.size
            is_unsigned = scalar.kind == "pointer" or kind.name.startswith(("uint", "unsigned", "size_t"))
            code = "f" if scalar.kind == "float" else "u" if is_unsigned else "i"
            label = f"{8 * scalar.size}-bit {scalar.kind}"
            if raw is not None and end <= len(raw) and scalar.size in ((2, 4, 8) if code == "f" else (1, 2, 4, 8)):
                value = raw[start:end].copy().view(f"<{code}{scalar.size}")[0]
                label = f"{value:#x}" if scalar.kind == "pointer" or are_addresses else words.number(value)
            detail = f"[{index}]" + f" {scalar.kind}" * (len(kind.scalars) > 1)
            if end <= count:
                fields.append(Field(start, scalar.size, label, detail, look))
        if end < base + kind.size:
            fields.append(Field(end, base + kind.size - end, "", look=looks.PADDING))
    return fields


def _type_name(kind: DataType) -> str:
    """A numpy record is named by its members, which is too long to read."""
    return "numpy record" if kind.name.startswith("{") else words.quoted(kind.name)


def _reinterpreted(kernel: str, declared: DataType, host: HostData, is_upload: bool, is_wrong: bool) -> Picture:
    total = math.prod(host.shape) * host.type.size
    count = min(total, _MOST_BYTES, 8 * min(declared.size, host.type.size))
    raw = None if host.values is None else np.frombuffer(host.values[:count].tobytes(), np.uint8)
    sides = [(words.quoted(host.name, "the host array"), host.type), (kernel, declared)]
    (writer, written), (reader, read) = sides if is_upload else sides[::-1]
    meant = _decode(raw, written, count, looks.HOST if is_upload else looks.HELD, is_upload and host.holds_addresses)
    found = _decode(raw, read, count, looks.ALERT if is_wrong else looks.HELD)
    title = f"{_type_name(written)} bytes, read as {_type_name(read)}"
    sheet = Sheet(title, "A copy moves bytes and converts nothing. Only the reader's type says what they mean.")
    scale = Scale(LEFT, min(RIGHT - LEFT, 44 * count), count)
    verb = "holds" if is_upload else "wrote"
    sheet.heading(f"{writer} {verb} {_type_name(written)}, {wording.count(written.size, 'byte')} each")
    draw_strip(sheet, scale, meant)
    for at in range(count):
        label = "" if raw is None else f"{raw[at]:02x}"
        sheet.labelled_box(scale(at), sheet.y, scale(1) - scale(0), 22, looks.EMPTY, label, looks.SMALL_CODE)
    sheet.y += 26
    draw_strip(sheet, scale, found)
    sheet.y -= 2
    sheet.heading(
        f"{reader} reads {_type_name(read)}, {wording.count(read.size, 'byte')} each",
        looks.RED if is_wrong else looks.INK,
    )
    has_padding = any(it.look == looks.PADDING for it in meant + found)
    sheet.paragraph(
        f"In the middle are {count} of the {total:,} bytes, in hexadecimal.{' Dots are padding.' * has_padding}",
        looks.SMALL,
    )
    caption = f"{writer} {verb} {written.name}, and {reader} reads those bytes as {read.name}."
    if raw is not None and is_wrong and meant and found:
        first, second = (", ".join([it.label for it in fields if it.label][:4]) for fields in (meant, found))
        caption += f" The values begin {first}, and are read as {second}."
    return sheet.finish("bytes", caption, f"One row of bytes, divided in one way above and in another below. {caption}")


def of_reading(reading: Reading) -> Picture:
    return _reinterpreted(words.quoted(reading.kernel), reading.memory.element, reading.host, reading.is_upload, True)
