"""The same bytes, divided in two ways: by whoever wrote them, and by whoever reads them."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from checker.diagnosis import geometry, wording
from checker.diagnosis.copying import is_table_read_as_rows
from checker.diagnosis.element_types import agree, same_kind
from checker.diagnosis.findings import Finding
from checker.emulator.datatypes import DataType
from checker.emulator.events import ArgumentsPassed, Array, Copied, Event, Fault, HostData, Launched, Span
from checker.emulator.runtime.abi import Problem
from checker.figures import facts, lettering, looks
from checker.figures.looks import Look
from checker.figures.picture import Picture
from checker.figures.scales import Scale
from checker.figures.sheet import LEFT, RIGHT, Sheet
from checker.worker.run import Run

_MOST_BYTES, _MOST_LAUNCHES = 32, 4
_BYTES_LESSON = 5


@dataclass(frozen=True)
class _Field:
    start: int
    size: int
    label: str
    detail: str = ""
    look: Look = looks.HELD


def draw(run: Run, finding: Finding | None) -> Picture | None:
    events = facts.until(run, finding)
    if finding is None:
        ends = [at + 1 for at, event in enumerate(events) if isinstance(event, Launched)]
        pictures = (_reading(events[:end], False) for end in ends[::-1][:_MOST_LAUNCHES])
        return next(filter(None, pictures), None)
    event, fault, buffer = finding.event, finding.fault, facts.buffer_of(finding)
    if isinstance(event, ArgumentsPassed):
        return _arguments(event)
    if finding.kind == "dtype-mismatch":
        return _reading(events, True)
    if isinstance(event, Copied) and finding.kind == "copy-overrun":
        span = next((it for it in (event.source, event.destination) if it and it.target.buffer == buffer), None)
        is_short = span and span.target.offset == 0 and not is_table_read_as_rows(event, span, facts.ledger_of(events))
        return _short_copy(event, span) if span and is_short else None
    if isinstance(event, Launched) and fault and buffer:
        view = facts.view(event, buffer)
        if fault.problem == Problem.MISALIGNED:
            return _misaligned(fault, view.name)
        is_miscounted = finding.lesson == _BYTES_LESSON or (
            view.element.target and buffer.size in geometry.integers(event)
        )
        if fault.problem == Problem.PAST_END and is_miscounted and fault.high < buffer.size * view.element.size:
            return _too_small(view.name, buffer.size, fault.high + fault.operation.size, view.element, "the kernel")
    return None


def _strip(sheet: Sheet, scale: Scale, fields: Sequence[_Field]) -> None:
    height = 42 if any(it.detail for it in fields) else 28
    for it in fields:
        left, right = scale(it.start), scale(it.start + it.size)
        if right - left < 1:
            continue
        sheet.box(left, sheet.y, right - left, height, it.look)
        lines = [(it.label, looks.BODY), (it.detail, looks.SMALL)] if it.detail else [(it.label, looks.BODY)]
        for number, (text, font) in enumerate(lines if right - left > 14 else ()):
            y, room = sheet.y + height / 2 + 16 * number - 8 * (len(lines) - 1), right - left - 7
            font = lettering.fitted(text, font, room)
            sheet.text((left + right) / 2, y, text, font, align="centre", room=room, plate=bool(it.look.hatch))
    sheet.y += height + 4


def _ruler(sheet: Sheet, scale: Scale, offsets: Sequence[int]) -> None:
    sheet.ticks(sheet.y + 5, [(scale(at), f"{at:,}" if at else "byte 0") for at in offsets if at <= scale.high])
    sheet.y += 14


def _decode(raw: Array | None, kind: DataType, count: int, look: Look, are_addresses: bool = False) -> list[_Field]:
    """The scalars in the first `count` bytes, as this type reads them, with its padding."""
    fields: list[_Field] = []
    for index, base in enumerate(range(0, count, kind.size)):
        end = base
        for scalar in sorted(kind.scalars):
            start = base + scalar.offset
            if start > end:
                fields.append(_Field(end, start - end, "", look=looks.PADDING))
            end = start + scalar.size
            is_unsigned = scalar.kind == "pointer" or kind.name.startswith(("uint", "unsigned", "size_t"))
            code = "f" if scalar.kind == "float" else "u" if is_unsigned else "i"
            label = f"{8 * scalar.size}-bit {scalar.kind}"
            if raw is not None and end <= len(raw) and scalar.size in ((2, 4, 8) if code == "f" else (1, 2, 4, 8)):
                value = raw[start:end].copy().view(f"<{code}{scalar.size}")[0]
                label = f"{value:#x}" if scalar.kind == "pointer" or are_addresses else facts.number(value)
            detail = f"[{index}]" + f" {scalar.kind}" * (len(kind.scalars) > 1)
            if end <= count:
                fields.append(_Field(start, scalar.size, label, detail, look))
        if end < base + kind.size:
            fields.append(_Field(end, base + kind.size - end, "", look=looks.PADDING))
    return fields


def _reading(events: list[Event], wants_mismatch: bool) -> Picture | None:
    """The last event is a launch that reads uploaded data, or a copy that fetches a kernel's."""
    last, ledger = events[-1], facts.ledger_of(events[:-1])
    pairs: list[tuple[str, DataType, HostData]] = []
    if isinstance(last, Launched):
        read = {use.buffer for use in last.uses if use.read_end}
        for it in last.arguments + last.variables:
            rows = [(entry, it.type.target.target) for entry in it.entries[:1] if it.type.target]
            for target, declared in [(it.target, it.type.target), *rows]:
                host = (
                    ledger.uploads.get(target.buffer.number)
                    if target and target.buffer in read and target.buffer
                    else None
                )
                if host and declared:
                    pairs.append((last.kernel, declared.element or declared, host))
    elif isinstance(last, Copied) and last.host and last.source and (buffer := last.source.target.buffer):
        kernel, argument = ledger.writers.get(buffer.number, ("", None))
        if argument and argument.type.target:
            pairs.append((kernel, argument.type.target, last.host))
    for kernel, declared, host in pairs:
        if declared.scalars and host.type.scalars and agree(declared, host.type) != wants_mismatch:
            return _reinterpreted(facts.quoted(kernel), declared, host, isinstance(last, Launched), wants_mismatch)
    return None


def _type_name(kind: DataType) -> str:
    """A numpy record is named by its members, which is too long to read."""
    return "numpy record" if kind.name.startswith("{") else facts.quoted(kind.name)


def _reinterpreted(kernel: str, declared: DataType, host: HostData, is_upload: bool, is_wrong: bool) -> Picture:
    total = math.prod(host.shape) * host.type.size
    count = min(total, _MOST_BYTES, 8 * min(declared.size, host.type.size))
    raw = None if host.values is None else np.frombuffer(host.values[:count].tobytes(), np.uint8)
    sides = [(facts.quoted(host.name, "the host array"), host.type), (kernel, declared)]
    (writer, written), (reader, read) = sides if is_upload else sides[::-1]
    meant = _decode(raw, written, count, looks.HOST if is_upload else looks.HELD, is_upload and host.holds_addresses)
    found = _decode(raw, read, count, looks.ALERT if is_wrong else looks.HELD)
    title = f"{_type_name(written)} bytes, read as {_type_name(read)}"
    sheet = Sheet(title, "A copy moves bytes and converts nothing. Only the reader's type says what they mean.")
    scale = Scale(LEFT, min(RIGHT - LEFT, 44 * count), count)
    verb = "holds" if is_upload else "wrote"
    sheet.heading(f"{writer} {verb} {_type_name(written)}, {wording.count(written.size, 'byte')} each")
    _strip(sheet, scale, meant)
    for at in range(count):
        label = "" if raw is None else f"{raw[at]:02x}"
        sheet.labelled_box(scale(at), sheet.y, scale(1) - scale(0), 22, looks.EMPTY, label, looks.SMALL_CODE)
    sheet.y += 26
    _strip(sheet, scale, found)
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


def _arguments(call: ArgumentsPassed) -> Picture | None:
    if any(given.form == "invalid" and not given.type.size for given in call.given):
        return _unsized(call)
    declared = {offset: kind for _, kind, offset in call.parameters}
    passed = []
    for given in call.given:
        kind = declared.pop(given.offset, None)
        fits = kind and kind.size == given.type.size and all(map(same_kind, kind.scalars, given.type.scalars))
        what = {"address": "address", "array": "a host array's bytes"}.get(given.form, given.type.name)
        look = looks.HOST if fits and given.form != "invalid" else looks.ALERT
        passed.append(_Field(given.offset, given.type.size, facts.quoted(given.text, "argument"), what, look))
    wanted = [_Field(offset, kind.size, facts.quoted(name), kind.name) for name, kind, offset in call.parameters]
    sent, needed = (max((it.start + it.size for it in fields), default=0) for fields in (passed, wanted))
    gaps = [_gaps(passed), _gaps(wanted)]
    if sent < needed:
        passed.append(_Field(sent, needed - sent, "missing", look=looks.WRONG))
    caption = (
        f"The call packs {wording.count(len(call.given), 'argument')} into {sent:,} bytes; {facts.quoted(call.kernel)} "
        f"reads {wording.count(len(wanted), 'parameter')} from {needed:,}."
    )
    sheet = Sheet("The arguments do not line up with the parameters", caption)
    scale = Scale(LEFT, RIGHT - LEFT, needed or sent, [sent], least=0.1, most=1)
    sheet.heading("What PyCUDA packed, going by the Python types")
    _strip(sheet, scale, passed + gaps[0])
    _ruler(sheet, scale, [0, needed, sent, *(it.start for it in wanted + passed)])
    _strip(sheet, scale, wanted + gaps[1])
    sheet.heading("What the kernel reads, going by its declaration")
    legend = {
        looks.ALERT: "differs from the parameter below it",
        looks.PADDING: "padding: each value starts at a multiple of its size",
    }
    if used := [it for it in legend.items() if any(field.look == it[0] for field in passed + gaps[0] + gaps[1])]:
        sheet.legend(used)
    return sheet.finish(
        "bytes", caption, f"The packed arguments above the kernel's parameters, byte for byte. {caption}"
    )


def _gaps(fields: list[_Field]) -> list[_Field]:
    ends = [(first.start + first.size, second.start) for first, second in itertools.pairwise(fields)]
    return [_Field(end, start - end, "padding", look=looks.PADDING) for end, start in ends if start > end]


def _unsized(call: ArgumentsPassed) -> Picture:
    """With an argument of no size nothing can be packed, so the two lists are paired by position."""
    bad = next(at for at, given in enumerate(call.given) if given.form == "invalid")
    caption = f"Argument {bad + 1} is a Python {call.given[bad].type.name}, which has no fixed size in bytes."
    sheet = Sheet("PyCUDA cannot pack this argument", caption)
    first = max(bad - 4, 0)
    scale = Scale(LEFT, RIGHT - LEFT, min(max(len(call.given), len(call.parameters), 3) - first, 6))
    passed = [
        _Field(at, 1, facts.quoted(it.text, "argument"), f"{it.type.name}, ? bytes", looks.ALERT)
        if it.form == "invalid"
        else _Field(at, 1, facts.quoted(it.text, "argument"), wording.count(it.type.size, "byte"), looks.HOST)
        for at, it in enumerate(call.given[first:])
    ]
    sheet.heading("What the call passed")
    _strip(sheet, scale, passed)
    parameters = enumerate(call.parameters[first:])
    _strip(
        sheet,
        scale,
        [_Field(at, 1, facts.quoted(name), f"{kind.name}, {kind.size} bytes") for at, (name, kind, _) in parameters],
    )
    sheet.heading(f"What {facts.quoted(call.kernel)} declares")
    return sheet.finish("bytes", caption, f"The call's arguments above the kernel's parameters. {caption}")


def _short_copy(copy: Copied, span: Span) -> Picture | None:
    buffer = span.target.buffer
    assert buffer
    element = copy.host.type if copy.host and copy.host.type.size else wording.BYTE
    is_symbol = buffer.owner == "module" and buffer.type is not None and buffer.type.target is not None
    return _too_small(facts.name_of(buffer), buffer.size, span.extent, element, "the call", is_symbol)


def _too_small(name: str, size: int, needed: int, element: DataType, user: str, is_symbol: bool = False) -> Picture:
    room = "one address" if is_symbol else wording.elements(size // element.size, element)
    caption = (
        f"{name} has {wording.count(size, 'byte')}, room for {room}; {user} needs {facts.size_of(needed, element)}."
    )
    sheet = Sheet(f"{user} needs {wording.count(needed - size, 'byte')} more than {name} has", caption)
    scale = Scale(LEFT, RIGHT - LEFT, size, [needed], least=0.2, most=7)
    sheet.heading("What was declared: a pointer" if is_symbol else "What was allocated")
    _strip(
        sheet,
        scale,
        [_Field(0, size, wording.count(size, "byte")), _Field(size, needed - size, "not allocated", look=looks.WRONG)],
    )
    _ruler(sheet, scale, [0, needed, size])
    count = -(-needed // element.size)
    if count <= 32:
        looks_ = [looks.HOST if (at + 1) * element.size <= size else looks.ALERT for at in range(count)]
        fields = [_Field(at * element.size, element.size, str(at), look=look) for at, look in enumerate(looks_)]
    else:
        fit = size // element.size
        fields = [
            _Field(0, fit * element.size, f"{fit:,} fit", look=looks.HOST),
            _Field(fit * element.size, needed - fit * element.size, f"{count - fit:,} do not", look=looks.ALERT),
        ]
    _strip(sheet, scale, fields)
    sheet.heading(
        f"What {user} needs: {count:,} x {wording.count(element.size, 'byte')} = {count * element.size:,} bytes"
    )
    return sheet.finish(
        "bytes", caption, f"A short allocation above the longer run of elements that it should hold. {caption}"
    )


def _misaligned(fault: Fault, name: str) -> Picture:
    size = max(fault.operation.size, 1)
    base = max(fault.low // size - 1, 0) * size
    done = facts.participle(facts.verb_of(fault.operation.action))
    caption = f"A value of {size} bytes was {done} at byte {fault.low:,} of {name}, which is not aligned for it."
    sheet = Sheet("The access straddles two slots", caption)
    scale = Scale(LEFT, RIGHT - LEFT, 4 * size)
    sheet.heading(f"Where a value of {size} bytes may lie")
    _strip(
        sheet,
        scale,
        [
            _Field(at, size, f"bytes {facts.span_of(base + at, base + at + size - 1)}")
            for at in range(0, 4 * size, size)
        ],
    )
    _strip(
        sheet,
        scale,
        [_Field(fault.low - base, size, f"bytes {facts.span_of(fault.low, fault.low + size - 1)}", look=looks.WRONG)],
    )
    sheet.heading("Where the kernel reached", looks.RED)
    return sheet.finish(
        "bytes", caption, f"Four aligned slots, and below them an access that lies across two. {caption}"
    )
