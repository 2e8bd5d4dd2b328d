"""A launch's packed arguments, beside the parameters that the kernel reads from the same bytes."""

from dataclasses import dataclass

from checker.diagnosis.arguments import fits
from checker.diagnosis.evidence import PackedArguments
from checker.figures import looks
from checker.figures.looks import Look
from checker.figures.picture import Picture
from checker.figures.sheet import Sheet

_LEFT, _RIGHT, _WIDTH, _STEP, _MOST_EDGES = 56, 266, 204, 24, 16
_FORMS = {"address": "address", "array": "array's bytes", "invalid": "{}, no size"}


@dataclass(frozen=True)
class Field:
    span: range  # of bytes, or of positions where an argument has no size
    label: str
    look: Look = looks.HELD


def scene_of(evidence: object) -> tuple[PackedArguments, list[Field], list[Field]] | None:
    if not isinstance(evidence, PackedArguments):
        return None
    call, is_sized = evidence.call, evidence.outcome != "unsized"
    wanted, passed, kinds = [], [], {}
    for position, (name, kind, offset) in enumerate(call.parameters):
        span = range(offset, offset + kind.size) if is_sized else range(position, position + 1)
        wanted.append(Field(span, f"`{name}`: {kind.name}"))
        kinds[wanted[-1].span.start] = kind
    for position, given in enumerate(call.given):
        span = range(given.offset, given.offset + given.type.size) if is_sized else range(position, position + 1)
        what = _FORMS.get(given.form, "{}").format(given.type.name)
        look = looks.HOST if span.start in kinds and fits(kinds[span.start], given) else looks.ALERT
        passed.append(Field(span, f"{what}: `{given.text}`" if given.text else what, look))
    if is_sized and evidence.passed < evidence.declared:
        passed.append(Field(range(evidence.passed, evidence.declared), "missing", looks.WRONG))
    return evidence, passed, wanted


def draw(scene: tuple[PackedArguments, list[Field], list[Field]]) -> Picture:
    packing, passed, wanted = scene
    unit = "position" if packing.outcome == "unsized" else "byte"
    sheet = Sheet(f"The call's arguments, beside the parameters of `{packing.call.kernel}`")
    edges = sorted({end for field in passed + wanted for end in (field.span.start, field.span.stop)})
    first_bad = next((edges.index(field.span.start) for field in passed if field.look != looks.HOST), 0)
    edges = edges[max(min(first_bad - 4, len(edges) - _MOST_EDGES), 0) :][:_MOST_EDGES]
    heights = {edge: sheet.y + 18 + _STEP * order for order, edge in enumerate(edges)}
    sheet.text(_LEFT - 6, sheet.y + 2, unit, looks.TINY, looks.MUTED, "right")
    for edge, y in heights.items():
        sheet.text(_LEFT - 6, y, f"{edge:,}", looks.TINY, looks.MUTED, "right")
    for x, heading, fields in ((_LEFT, "What was packed", passed), (_RIGHT, "What the kernel reads", wanted)):
        sheet.text(x, sheet.y + 2, heading, looks.BOLD)
        for field in (field for field in fields if {field.span.start, field.span.stop} <= heights.keys()):
            top, bottom = heights[field.span.start], heights[field.span.stop]
            sheet.labelled_box(x, top, _WIDTH, bottom - top, field.look, field.label)
    sheet.y = max(heights.values(), default=sheet.y) + 12
    sheet.legend({looks.ALERT: "differs from what is read there"}, {field.look for field in passed})
    caption = "Each value starts at a multiple of its size, which can leave a gap. Heights are not to scale."
    told = "; ".join(f"{field.label} at {unit} {field.span.start:,}" for field in passed if field.look != looks.HOST)
    return sheet.finish("arguments", caption if unit == "byte" else "They are paired in order.", f"Marked: {told}.")
