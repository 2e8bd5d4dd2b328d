"""A buffer against what was asked of it: more bytes than it has, or a value where none may start."""

from checker.diagnosis import evidence, wording
from checker.emulator.datatypes import DataType
from checker.emulator.events import Copied, Fault, Span
from checker.figures import looks, words
from checker.figures.picture import Picture
from checker.figures.runs.bytes.strips import Field, draw_ruler, draw_strip
from checker.figures.scales import Scale
from checker.figures.sheet import LEFT, RIGHT, Sheet


def draw_short_copy(copy: Copied, span: Span) -> Picture | None:
    buffer = span.target.buffer
    assert buffer
    element = copy.host.type if copy.host and copy.host.type.size else evidence.BYTE
    is_symbol = buffer.owner == "module" and buffer.type is not None and buffer.type.target is not None
    return draw_too_small(words.name_of(buffer), buffer.size, span.extent, element, "the call", is_symbol)


def draw_too_small(name: str, size: int, needed: int, element: DataType, user: str, is_symbol: bool = False) -> Picture:
    room = "one address" if is_symbol else wording.elements(size // element.size, element)
    caption = (
        f"{name} has {wording.count(size, 'byte')}, room for {room}; {user} needs {words.size_of(needed, element)}."
    )
    sheet = Sheet(f"{user} needs {wording.count(needed - size, 'byte')} more than {name} has", caption)
    scale = Scale(LEFT, RIGHT - LEFT, size, [needed], least=0.2, most=7)
    sheet.heading("What was declared: a pointer" if is_symbol else "What was allocated")
    draw_strip(
        sheet,
        scale,
        [Field(0, size, wording.count(size, "byte")), Field(size, needed - size, "not allocated", look=looks.WRONG)],
    )
    draw_ruler(sheet, scale, [0, needed, size])
    count, fit = -(-needed // element.size), size // element.size
    if count <= 32:
        fields = [
            Field(at * element.size, element.size, str(at), look=looks.HOST if at < fit else looks.ALERT)
            for at in range(count)
        ]
    else:
        fields = [
            Field(0, fit * element.size, f"{fit:,} fit", look=looks.HOST),
            Field(fit * element.size, needed - fit * element.size, f"{count - fit:,} do not", look=looks.ALERT),
        ]
    draw_strip(sheet, scale, fields)
    sheet.heading(
        f"What {user} needs: {count:,} x {wording.count(element.size, 'byte')} = {count * element.size:,} bytes"
    )
    return sheet.finish(
        "bytes", caption, f"A short allocation above the longer run of elements that it should hold. {caption}"
    )


def draw_misaligned(fault: Fault, name: str) -> Picture:
    size = max(fault.operation.size, 1)
    base = max(fault.low // size - 1, 0) * size
    done = words.participle(words.verb_of(fault.operation.action))
    caption = f"A value of {size} bytes was {done} at byte {fault.low:,} of {name}, which is not aligned for it."
    sheet = Sheet("The access straddles two slots", caption)
    scale = Scale(LEFT, RIGHT - LEFT, 4 * size)
    sheet.heading(f"Where a value of {size} bytes may lie")
    draw_strip(
        sheet,
        scale,
        [Field(at, size, f"bytes {words.span_of(base + at, base + at + size - 1)}") for at in range(0, 4 * size, size)],
    )
    draw_strip(
        sheet,
        scale,
        [Field(fault.low - base, size, f"bytes {words.span_of(fault.low, fault.low + size - 1)}", look=looks.WRONG)],
    )
    sheet.heading("Where the kernel reached", looks.RED)
    return sheet.finish(
        "bytes", caption, f"Four aligned slots, and below them an access that lies across two. {caption}"
    )
