"""A lane for the host and for each stream, with the two steps that nothing puts in order."""

from dataclasses import dataclass

from checker.diagnosis import wording
from checker.diagnosis.evidence import StreamConflict
from checker.emulator.events import ElapsedTimeQueried, Stream, StreamOp
from checker.figures import looks, words
from checker.figures.picture import Picture
from checker.figures.scales import elide
from checker.figures.sheet import LEFT, RIGHT, Sheet

_X, _HEIGHT, _GAP, _MOST_STEPS, _MOST_LANES = 58, 24, 10, 9, 4


@dataclass(frozen=True)
class Scene:
    lanes: list[Stream | None]
    steps: list[StreamOp]
    descriptions: dict[int, str]  # what each of the two at fault does, by its number, the earlier first
    has_more_lanes: bool


def scene_of(evidence: object) -> Scene | None:
    if isinstance(evidence, StreamConflict):
        race = evidence.race
        pair, history = (race.earlier, race.later), race.history
        descriptions = [f"{_label(step)} {words.DOES[action]}" for step, action in zip(pair, race.actions, strict=True)]
    elif isinstance(evidence, ElapsedTimeQueried):
        history = evidence.history
        number = max(step.number for step in (evidence.unfinished, *history)) + 1
        pair = evidence.unfinished, StreamOp(number, evidence.where, None, "access", "")
        descriptions = [_label(pair[0]), "the host asks the time"]
    else:
        return None
    own = (step for step in history if step.where)  # A check's own steps have no line.
    steps = sorted({step.number: step for step in (*own, *pair)}.values(), key=lambda step: step.number)
    steps = steps[max(steps.index(pair[0]) - 1, 0) :]
    every_lane = list(dict.fromkeys([None, *(step.stream for step in (*pair, *steps))]))
    lanes = sorted(every_lane[:_MOST_LANES], key=lambda lane: lane.number if lane else -1)
    at_fault = {step.number: description for step, description in zip(pair, descriptions, strict=True)}
    return Scene(lanes, [step for step in steps if step.stream in lanes], at_fault, len(every_lane) > len(lanes))


def _label(step: StreamOp) -> str:
    name = wording.quoted(step.name, "event")
    return {"launch": name, "record": f"record {name}", "access": "the host"}.get(step.what, step.what)


def draw(scene: Scene) -> Picture:
    sheet = Sheet(
        "What the host and each stream were given", "Other streams are left out." if scene.has_more_lanes else ""
    )
    room, top = (RIGHT - _X) / len(scene.lanes), sheet.y
    middles = {lane: _X + (place + 0.5) * room for place, lane in enumerate(scene.lanes)}
    for lane, x in middles.items():
        sheet.text(x, top + 11, wording.stream(lane).removeprefix("the "), looks.BOLD, align="centre", room=room - 8)
    sheet.y += 26
    faulty = [place for place, step in enumerate(scene.steps) if step.number in scene.descriptions]
    between = range(faulty[0] + 1, faulty[1])
    here = scene.steps[faulty[1]].where
    away = {
        step.where.file: step.where.label
        for step in scene.steps
        if step.where and here and step.where.file != here.file
    }
    places: dict[int, tuple[float, float]] = {}
    for row in elide(len(scene.steps), _MOST_STEPS, [*faulty, *between[:3], *between[-3:]]):
        y = sheet.y + _HEIGHT / 2
        if isinstance(row, range):
            sheet.omission(LEFT, y, f"{len(row):,} more steps")
        else:
            step = scene.steps[row]
            line = f"line {step.where.line}{'*' if step.where.file in away else ''}" if step.where else "check"
            x, description = middles[step.stream], scene.descriptions.get(step.number)
            look = looks.ALERT if description else looks.PLAIN if step.what in ("record", "wait") else looks.HELD
            sheet.text(LEFT, y, line, looks.TINY, looks.MUTED, room=_X - LEFT)
            sheet.labelled_box(x - room / 2 + 8, sheet.y, room - 16, _HEIGHT, look, description or _label(step))
            places[step.number] = x, y
            for start_x, start_y in (places[number] for number in step.awaited if number in places):
                if start_x != x:
                    sheet.arrow([(start_x, start_y + _HEIGHT / 2), (x, y - _HEIGHT / 2 - 1)], looks.BLUE)
        sheet.y += _HEIGHT + _GAP
    # The missing arrow runs down the edge of the first one's lane, clear of the steps between them.
    (first_x, first_y), (second_x, second_y) = (places[number] for number in scene.descriptions)
    side = 1 if second_x > first_x else -1
    edge, turn = first_x + side * room / 2, second_y - (_HEIGHT + _GAP) / 2
    path = [(edge - side * 8, first_y), (edge, first_y), (edge, turn), (second_x, turn), (second_x, turn + _GAP / 2)]
    sheet.line(path, looks.RED, 1.6, is_dashed=True)
    sheet.cross(edge, (first_y + turn) / 2, 5)
    for x in middles.values():
        sheet.box(x - room / 2 + 3, top, room - 6, sheet.y - top, looks.PANEL)
    sheet.paragraph(f"* This line is in {' or '.join(away.values())}." if away else "", looks.SMALL)
    caption = "Steps in one lane run in order. A blue arrow is a wait, and the crossed line is the one that is missing."
    return sheet.finish("lanes", caption, f"Marked: {', then '.join(scene.descriptions.values())}.")
