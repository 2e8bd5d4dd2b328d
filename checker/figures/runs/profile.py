"""Each line's share of the slowest kernels' time, and the program's timeline."""

from collections.abc import Sequence

from checker.diagnosis.slowness import duration
from checker.emulator.events import Stream
from checker.emulator.timing.records import KernelProfile, Profile, TimelineSpan
from checker.figures import looks, words
from checker.figures.looks import Look
from checker.figures.picture import Picture
from checker.figures.sheet import LEFT, RIGHT, Sheet
from checker.source.texts import Location, locate

_MOST_KERNELS, _MOST_LINES, _MOST_STREAMS, _LEAST_SHARE = 3, 14, 8, 0.005
_ROW, _CODE_X, _BAR_X, _BAR_WIDTH, _TIME_X = 17, 38, 330, 104, 84
_BLAMED = Look("#f5c97a", looks.AMBER, hatch="////", hatch_colour="#d9a441")
_LOOKS = {
    "kernel": looks.USED,
    "upload": looks.HOST,
    "download": Look("#fdf1d6", looks.AMBER, hatch="\\\\\\\\", hatch_colour="#d9a441"),
    "device copy": looks.PLAIN,
}
_MEANINGS = ("a kernel", "a copy to the device", "a copy to the host", "a memset, or a copy within the device")


def scene_of(evidence: object) -> Profile | None:
    return evidence if isinstance(evidence, Profile) and evidence.timeline else None


def draw(profile: Profile) -> Picture:
    sheet = Sheet("Where the time goes", "These are estimates for an H100, not measurements.")
    slowest = sorted((kernel for kernel in profile.kernels if kernel.lines), key=lambda kernel: -kernel.seconds)
    kernels = [kernel for kernel in profile.kernels if kernel in slowest[:_MOST_KERNELS]]
    told = [_draw_source(sheet, kernel) for kernel in kernels]
    if any(kernel.causes for kernel in kernels):
        sheet.legend({looks.USED: "a line's share of its kernel's time", _BLAMED: "a line with a cause"})
    told.append(_draw_timeline(sheet, profile))
    caption = "The timeline leaves out allocations, and what the host does between its calls."
    return sheet.finish("profile", caption, " ".join(told), "From the emulator's model of an H100.")


def _listing(kernel: KernelProfile) -> list[Location]:
    """The lines that cost something, and as many of those between them as fit. The launch comes last."""
    costly = [where for where, share in kernel.lines if where and share >= _LEAST_SHARE]
    wanted = list(dict.fromkeys([*(cause.where for cause in kernel.causes if cause.where), *costly]))[:_MOST_LINES]
    body = {(where.file, where.line): where for where in wanted if where != kernel.where}
    numbers = [line for _, line in body]
    if len({file for file, _ in body}) == 1 and max(numbers) - min(numbers) < _MOST_LINES:
        file = next(iter(body))[0]
        between = (locate(file, line) for line in range(min(numbers), max(numbers)))
        body = {(where.file, where.line): where for where in between if where.text} | body
    return [*(body[key] for key in sorted(body)), *(where for where in wanted if where == kernel.where)]


def _draw_source(sheet: Sheet, kernel: KernelProfile) -> str:
    each = " for each launch" if kernel.launches > 1 else ""
    sheet.heading(f"`{kernel.name}`: about {duration(kernel.seconds / kernel.launches)}{each}")
    shares, blamed = dict(kernel.lines), {cause.where for cause in kernel.causes}
    for where in _listing(kernel):
        y, share = sheet.y + _ROW / 2, shares.get(where, 0)
        code = "(starting its blocks)" if where == kernel.where else where.text
        sheet.text(_CODE_X - 6, y, str(where.line), looks.TINY, looks.MUTED, "right")
        sheet.text(_CODE_X, y, code, looks.SMALL_CODE, room=_BAR_X - _CODE_X - 6)
        if share >= _LEAST_SHARE or where in blamed:
            width = max(_BAR_WIDTH * share, 4 if where in blamed else 1)
            sheet.box(_BAR_X, sheet.y + 3, width, _ROW - 6, _BLAMED if where in blamed else looks.USED)
            sheet.text(_BAR_X + width + 4, y, f"{share:.0%}", looks.SMALL)
        sheet.y += _ROW
    sheet.y += 10
    costliest, share = kernel.lines[0]
    return f"In {kernel.name}, {words.line_of(costliest)} takes {share:.0%} of the time."


def _draw_timeline(sheet: Sheet, profile: Profile) -> str:
    spans = profile.timeline
    start, end = min(span.start for span in spans), max(span.end for span in spans)
    part = "" if profile.is_timeline_whole else f", for its first {len(spans):,} launches and copies"
    sheet.heading(f"The program's timeline{part}")
    streams = list(dict.fromkeys(span.stream for span in spans))
    for stream in streams[:_MOST_STREAMS]:
        sheet.text(LEFT, sheet.y + 11, _name(stream, streams), looks.SMALL, room=_TIME_X - LEFT - 4)
        _draw_spans(sheet, [span for span in spans if span.stream == stream], start, end)
        sheet.y += 26
    if len(streams) > _MOST_STREAMS:
        sheet.omission(LEFT, sheet.y + 8, f"and {len(streams) - _MOST_STREAMS} more")
        sheet.y += 20
    sheet.line([(_TIME_X, sheet.y), (RIGHT, sheet.y)])
    middle = (_TIME_X + RIGHT) / 2, duration((end - start) / 2)
    sheet.ticks(sheet.y + 10, [(_TIME_X, "0"), (RIGHT, duration(end - start)), middle])
    sheet.y += 22
    sheet.legend(dict(zip(_LOOKS.values(), _MEANINGS, strict=True)), {_LOOKS[span.what] for span in spans})
    return f"The timeline spans {duration(end - start)}."


def _name(stream: Stream, streams: Sequence[Stream]) -> str:
    """Those that would share a name, as when a loop makes them, are numbered in the order of their creation."""

    def plain(one: Stream) -> str:
        unnamed = f"line {one.where.line}" if one.where else "given"
        return "default" if not one.number else f"`{one.name}`" if one.name else unnamed

    alike = sorted(other.number for other in streams if plain(other) == plain(stream))
    return plain(stream) + (f" #{alike.index(stream.number) + 1}" if len(alike) > 1 else "")


def _draw_spans(sheet: Sheet, spans: Sequence[TimelineSpan], start: float, end: float) -> None:
    scale = (RIGHT - _TIME_X) / (end - start)
    for span in spans:
        left, width = _TIME_X + scale * (span.start - start), max(scale * (span.end - span.start), 0.5)
        label, look = f"`{span.name}`" if span.what == "kernel" and width > 40 else "", _LOOKS[span.what]
        # An outline would make many brief ones look like one long one.
        sheet.labelled_box(
            min(left, RIGHT - width), sheet.y + 1, width, 20, look if width > 3 else Look(look.edge), label
        )
