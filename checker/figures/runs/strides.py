"""The rows of a 2D copy, each at its own address, under the memory that should hold them."""

from dataclasses import dataclass
from itertools import product

from checker.diagnosis import sizes, wording
from checker.diagnosis.evidence import Transfer
from checker.emulator.events import Refused
from checker.figures import looks, words
from checker.figures.picture import Picture
from checker.figures.scales import Scale, elide
from checker.figures.sheet import LEFT, RIGHT, Sheet

_X, _MOST_ROWS = 66, 6


@dataclass(frozen=True)
class Scene:
    name: str
    size: int | None  # None if each row passes the end of its pitch, wherever they lie
    start: int
    width: int
    rows: int
    pitch: int

    def row(self, number: int) -> range:
        return range(self.start + number * self.pitch, self.start + number * self.pitch + self.width)

    def wrong_parts(self, number: int) -> list[range]:
        own = self.row(number)
        if self.size is None:
            return [range(max(own.start, (number + 1) * self.pitch), own.stop)]
        return sizes.outside(own, self.size)


def scene_of(evidence: object) -> Scene | None:
    match evidence:
        case Transfer(span=span, memory=memory) if span.rows > 1:
            return Scene(words.name_of(memory), memory.size, span.target.offset, span.width, span.rows, span.pitch)
        case Refused(reason="host-overrun", facts=facts):
            name = wording.quoted(facts["name"], "the host array")
            return Scene(name, *(facts[key] for key in ("size", "start", "width", "rows", "pitch")))
        case Refused(reason="pitch-too-small" | "pitch-too-small.offset", facts=facts) if facts["pitch"] >= 0:
            return Scene(f"the {facts['side']}", None, facts.get("start", 0), facts["width"], 2, facts["pitch"])
    return None


def draw(scene: Scene) -> Picture:
    setting = f"The copy has {wording.count(scene.rows, 'row')} of {wording.count(scene.width, 'byte')}."
    if not scene.size:
        setting = f"Its first two rows, of {wording.count(scene.width, 'byte')} each. The pitch is {scene.pitch:,}."
    sheet = Sheet(f"Where the copy's rows lie in {scene.name}", setting)
    end, limits = scene.row(scene.rows - 1).stop, [scene.size] if scene.size else [scene.pitch, 2 * scene.pitch]
    x = Scale(_X, RIGHT - _X, scene.size or end, [scene.start, end], least=0.1, most=3)
    top = sheet.y
    if scene.size:
        sheet.labelled_box(x(0), top, x(scene.size) - x(0), 24, looks.HELD, scene.name)
        sheet.y += 32
    first_wrong = next((number for number in range(scene.rows) if scene.wrong_parts(number)), 0)
    for number in elide(scene.rows, _MOST_ROWS, [first_wrong, first_wrong - 1]):
        if isinstance(number, range):
            sheet.omission(LEFT, sheet.y + 9, f"{len(number):,} more rows")
        else:
            sheet.text(LEFT, sheet.y + 9, f"row {number:,}", looks.SMALL, looks.MUTED, room=_X - LEFT - 2)
            for part, look in [(scene.row(number), looks.USED), *product(scene.wrong_parts(number), [looks.WRONG])]:
                sheet.box(x(part.start), sheet.y, max(x(part.stop) - x(part.start), 4), 18, look)
        sheet.y += 22
    for limit in limits:
        sheet.line([(x(limit), top + 24 if scene.size else top), (x(limit), sheet.y)], looks.INK, is_dashed=True)
    sheet.ticks(
        sheet.y + 6, [(x(byte), f"byte {byte:,}") for byte in (0, *limits, end, scene.start, scene.row(1).start)]
    )
    sheet.y += 18
    sheet.legend({looks.USED: "a row", looks.WRONG: "outside the array" if scene.size else "past the end of its pitch"})
    return sheet.finish("strides", "Addresses grow to the right.", f"Row {first_wrong:,} is the first that is marked.")
