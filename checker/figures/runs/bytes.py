"""The same bytes, divided in two ways: as they were written or allocated, and as they are used."""

import math
from dataclasses import dataclass, replace

import numpy as np

from checker.diagnosis import sizes, wording
from checker.diagnosis.element_types import agree
from checker.diagnosis.evidence import Access, Memory, MemsetAsFloats, Reinterpretation, Transfer
from checker.emulator.datatypes import DataType, shifted
from checker.emulator.events import Array
from checker.emulator.runtime.abi import Problem
from checker.figures import looks, words
from checker.figures.looks import Look
from checker.figures.picture import Picture
from checker.figures.scales import Scale
from checker.figures.sheet import LEFT, RIGHT, Sheet

_MOST_BYTES, _MOST_ELEMENTS = 24, 20


@dataclass(frozen=True)
class Field:
    """A run of bytes with one meaning."""

    start: int
    size: int
    label: str
    look: Look = looks.HELD


@dataclass(frozen=True)
class Shortage:
    memory: Memory
    needed: Memory
    user: str


def scene_of(evidence: object) -> Reinterpretation | Shortage | Access | None:
    match evidence:
        case Reinterpretation() if evidence.memory.element.scalars and evidence.host.type.scalars:
            return evidence
        case Transfer(span=span) if span.rows == 1 and not span.target.offset:
            return Shortage(evidence.memory, evidence.moved, "the call")
        case Access(fault=fault, memory=memory) if fault.problem == Problem.PAST_END:
            needed = replace(memory, size=sizes.reached(fault, 1).stop)
            return Shortage(memory, needed, f"`{evidence.launch.kernel}`")
        case Access(fault=fault) if fault.problem == Problem.MISALIGNED and fault.low % max(fault.operation.size, 1):
            return evidence
    return None


def draw(scene: Reinterpretation | Shortage | Access) -> Picture:
    if isinstance(scene, Reinterpretation):
        return _draw_reading(scene)
    return _draw_shortage(scene) if isinstance(scene, Shortage) else _draw_misaligned(scene)


def _draw_strip(sheet: Sheet, x: Scale, fields: list[Field], height: int = 28) -> None:
    for field in fields:
        left, right = x(field.start), x(field.start + field.size)
        if right - left >= 1:
            sheet.labelled_box(left, sheet.y, right - left, height, field.look, field.label)
    sheet.y += height + 4


def _decode(raw: Array | None, kind: DataType, count: int, look: Look, are_addresses: bool = False) -> list[Field]:
    """The scalars in the first `count` bytes, as this type reads them, on top of its padding."""
    fields = [] if kind.used_bytes().all() else [Field(0, count, "", replace(looks.PADDING, layer=0))]
    scalars = (scalar for base in range(0, count, kind.size) for scalar in shifted(kind.scalars, base))
    for start, size, form, is_unsigned, _ in scalars:
        code, label = "f" if form == "float" else "u" if is_unsigned or form == "pointer" else "i", form
        if raw is not None and start + size <= len(raw) and size in ((2, 4, 8) if code == "f" else (1, 2, 4, 8)):
            value = raw[start : start + size].copy().view(f"<{code}{size}")[0]
            label = f"{value:#x}" if form == "pointer" or (are_addresses and code != "f") else words.number(value, 4)
        if start + size <= count:
            fields.append(Field(start, size, label, look))
        elif start < count:
            fields.append(Field(start, count - start, f"{count - start} of its {size} bytes", look))
    return fields


def _draw_reading(reading: Reinterpretation) -> Picture:
    host, declared = reading.host, reading.memory.element
    total, is_wrong = (
        math.prod(host.shape) * host.type.size,
        isinstance(reading, MemsetAsFloats) or not agree(declared, host.type),
    )
    count = min(total, _MOST_BYTES, 8 * min(declared.size, host.type.size))
    raw = None if host.values is None else np.frombuffer(host.values[:count].tobytes(), np.uint8)
    sides = [(wording.quoted(host.name, "the host's array"), host.type), (f"`{reading.kernel}`", declared)]
    (writer, written), (reader, read) = sides if reading.is_upload else sides[::-1]
    meant = _decode(raw, written, count, looks.HOST if reading.is_upload else looks.HELD, host.holds_addresses)
    found = _decode(raw, read, count, looks.ALERT if is_wrong else looks.HELD)
    sheet = Sheet(f"The first {count} of {total:,} bytes, read in two ways")
    x = Scale(LEFT, min(RIGHT - LEFT, 44 * count), count)
    # A numpy record is named by its members, which is too long to read.
    first, second = ("records" if kind.name.startswith("{") else kind.name for kind in (written, read))
    verb = "holds" if reading.is_upload and not isinstance(reading, MemsetAsFloats) else "wrote"
    sheet.heading(f"As {writer} {verb} them: {first}")
    _draw_strip(sheet, x, meant)
    digits = [""] * count if raw is None else [f"{byte:02x}" for byte in raw[:count]]
    _draw_strip(sheet, x, [Field(place, 1, byte, looks.EMPTY) for place, byte in enumerate(digits)], 20)
    _draw_strip(sheet, x, found)
    sheet.heading(f"As {reader} reads them: {second}", looks.RED if is_wrong else looks.INK)
    values = [", ".join([field.label for field in fields if field.label][:4]) for fields in (meant, found)]
    padding = " Dots are padding." if any(not field.label for field in meant + found) else ""
    caption = f"The middle row is the bytes, in hexadecimal.{padding}"
    return sheet.finish("bytes", caption, f"As {first} they begin {values[0]}; as {second}, {values[1]}.")


def _draw_shortage(shortage: Shortage) -> Picture:
    size, needed, unit = shortage.memory.size, shortage.needed.size, shortage.needed.element.size
    sheet = Sheet(f"The room in {words.name_of(shortage.memory)}, against what {shortage.user} needs")
    x = Scale(LEFT, RIGHT - LEFT, size, [needed], least=0.25, most=3)
    sheet.heading("What there is")
    missing = f"{wording.count(needed - size, 'byte')} short"
    _draw_strip(
        sheet, x, [Field(0, size, wording.count(size, "byte")), Field(size, needed - size, missing, looks.WRONG)]
    )
    sheet.ticks(sheet.y + 5, [(x(byte), f"{byte:,}") for byte in (0, needed, size)])
    sheet.y += 15
    count, fit = -(-needed // unit), size // unit
    parts = [(0, fit, f"{fit:,} fit"), (fit, count - fit, f"{count - fit:,} do not")]
    parts = (
        [(index, 1, f"[{index}]" if count <= _MOST_ELEMENTS // 2 else str(index)) for index in range(count)]
        if count <= _MOST_ELEMENTS
        else parts
    )
    kinds = {True: looks.HOST, False: looks.ALERT}
    fields = [Field(first * unit, number * unit, label, kinds[first < fit]) for first, number, label in parts]
    _draw_strip(sheet, x, fields)
    sheet.heading(f"What is needed: {count:,} x {wording.count(unit, 'byte')} = {wording.count(count * unit, 'byte')}")
    return sheet.finish("bytes", "Bytes are above, and elements below.", f"It is {missing}.")


def _draw_misaligned(access: Access) -> Picture:
    size, low = access.fault.operation.size, access.fault.low
    base, x = max(low // size - 1, 0) * size, Scale(LEFT, RIGHT - LEFT, 4 * size)

    def field(start: int, look: Look) -> Field:
        return Field(start - base, size, wording.labelled("byte", range(start, start + size)), look)

    sheet = Sheet(f"Where a value of {size} bytes may lie in {words.name_of(access.memory)}")
    _draw_strip(sheet, x, [field(base + slot * size, looks.HELD) for slot in range(4)])
    _draw_strip(sheet, x, [field(low, looks.WRONG)])
    sheet.heading(f"Where `{access.launch.kernel}` reached", looks.RED)
    return sheet.finish("bytes", "A value must fill one slot, and not lie across two.", f"It starts at byte {low:,}.")
