"""A page to draw on, measured from its top left, that grows downwards."""

import io
import re
import string
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from checker.figures import lettering, looks
from checker.figures.lettering import Font
from checker.figures.looks import Look
from checker.figures.picture import Picture

# So narrow that the smallest text can still be read in the 450 pixels that a small notebook window leaves.
WIDTH, LEFT, RIGHT = 480, 10, 470
SHOWN_WIDTH = 580  # in CSS pixels, where there is room
SCALE = 2  # image pixels to a unit of the page
_DPI = 128  # a power of two, so that pixels survive the trip through inches
_POINTS = SCALE * 72 / _DPI
# The settings that would otherwise leak in from the student's own style.
_SETTINGS = {
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "hatch.color": matplotlib.rcParamsDefault["hatch.color"],
    "hatch.linewidth": 0.7,
    "path.effects": [],
    "path.sketch": None,
    "path.snap": True,
}
_LINE_LAYER, _TEXT_LAYER = 4, 6

Point = tuple[float, float]
Align = Literal["left", "centre", "right"]


class Sheet:
    """Shapes of one look are drawn as one artist, which is what keeps a picture quick."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._paths: dict[Look, list[Path]] = {}
        # Each text, with its left, top, right and bottom, so that tests can see that none collide.
        self.labels: list[tuple[str, float, float, float, float]] = []
        self.y: float = 8  # how far down the page is filled
        self._told = f"{title}. {subtitle}"
        self.paragraph(title, looks.TITLE, looks.INK)
        self.paragraph(subtitle)
        self.y += 10

    def _add(self, look: Look, path: Path) -> None:
        self._paths.setdefault(look, []).append(path)

    def polygon(self, points: Sequence[Point], look: Look) -> None:
        self._add(look, Path([*points, points[0]], closed=True))

    def box(self, x: float, y: float, width: float, height: float, look: Look) -> None:
        self.polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], look)

    def circle(self, x: float, y: float, radius: float, look: Look) -> None:
        self._add(look, Path.circle((x, y), radius))

    def line(
        self, points: Sequence[Point], colour: str = looks.MUTED, weight: float = 1, is_dashed: bool = False
    ) -> None:
        codes = [Path.MOVETO] + [Path.LINETO] * (len(points) - 1)
        self._add(Look(edge=colour, weight=weight, is_dashed=is_dashed, layer=_LINE_LAYER), Path(points, codes))

    def arrow(
        self, points: Sequence[Point], colour: str = looks.INK, weight: float = 1.3, is_dashed: bool = False
    ) -> None:
        tip, before = np.array(points[-1], float), np.array(points[-2], float)
        along = (tip - before) / (np.hypot(*(tip - before)) or 1) * (4.5 + 2 * weight)
        base, across = tip - along, np.array([-along[1], along[0]]) * 0.48
        self.line([*points[:-1], tuple(base)], colour, weight, is_dashed)
        self.polygon([tuple(tip), tuple(base + across), tuple(base - across)], Look(colour, layer=_LINE_LAYER))

    def cross(self, x: float, y: float, radius: float = 6) -> None:
        for slope in (radius, -radius):
            self.line([(x - radius, y - slope), (x + radius, y + slope)], looks.RED, 2.6)

    def bracket(self, left: float, right: float, y: float, depth: float, colour: str = looks.MUTED) -> None:
        """A level line whose ends turn down by `depth`, or up if that is negative."""
        self.line([(left, y + depth), (left, y), (right, y), (right, y + depth)], colour)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        font: Font = looks.BODY,
        colour: str = looks.INK,
        align: Align = "left",
        room: float = RIGHT - LEFT,
        plate: bool = False,
    ) -> float:
        """Writes one line, centred on `y`, shrunk or cut to `room` and kept on the page. Returns where it ends.

        A `plate` is a clear patch behind it, for text over hatching.
        """
        font = lettering.fitted(text, font, room)
        text = lettering.shorten(text, font, room)
        if not text.strip("` "):
            return x
        width = lettering.width(text, font)
        x = min(max(x - width * {"left": 0, "centre": 0.5, "right": 1}[align], 6), WIDTH - 6 - width)
        if plate:
            self.box(x - 3, y - font.size * 0.62, width + 6, font.size * 1.24, looks.PLATE)
        outline = lettering.outline(text, font)
        moved = np.asarray(outline.vertices) + np.array([x, y + 0.35 * font.size])
        self._add(Look(colour, layer=_TEXT_LAYER), Path(moved, outline.codes))
        self.labels.append((text, x, y - font.size / 2, x + width, y + font.size / 2))
        return x + width

    def labelled_box(
        self, x: float, y: float, width: float, height: float, look: Look, label: str, font: Font = looks.SMALL
    ) -> None:
        self.box(x, y, width, height, look)
        if width >= min(lettering.width(label, font) * 0.92 + 3, 34):
            room = width - (8 if look.hatch and width > 40 else 3)
            self.text(x + width / 2, y + height / 2, label, font, align="centre", room=room, plate=bool(look.hatch))

    def card(self, x: float, y: float, width: float, height: float, look: Look, heading: str, *lines: str) -> None:
        """A box with a bold heading, and smaller lines below it."""
        self.box(x, y, width, height, look)
        lines = tuple(filter(None, lines))
        top = y + height / 2 - 7.5 * len(lines)
        for number, line in enumerate((heading, *lines)):
            font = looks.SMALL if number else looks.BOLD
            self.text(x + 7, top + 15 * number, line, font, room=width - 12, plate=bool(look.hatch))

    def ticks(self, y: float, marks: Iterable[tuple[float, str]]) -> None:
        """Labels along a line. Where two would collide, the earlier one wins."""
        taken: list[tuple[float, float]] = []
        for x, label in marks:
            half = lettering.width(label, looks.TINY) / 2 + 2
            x = min(max(x, 4 + half), WIDTH - 4 - half)
            if all(abs(x - other) >= half + other_half for other, other_half in taken):
                taken.append((x, half))
                self.text(x, y, label, looks.TINY, looks.MUTED, "centre")

    def paragraph(self, text: str, font: Font = looks.BODY, colour: str = looks.MUTED) -> None:
        for line in lettering.wrap(_capitalised(text), font, RIGHT - LEFT):
            self.text(LEFT, self.y + font.size * 0.75, line, font, colour)
            for left, right in lettering.code_spans(line, font):
                self.box(LEFT + left, self.y + font.size * 0.1, right - left, font.size * 1.3, looks.CHIP)
            self.y += font.size * 1.5

    def omission(self, x: float, y: float, text: str) -> None:
        """Stands in a list for the rows that are left out."""
        self.text(x, y, f"⋮  {text}", looks.SMALL, looks.MUTED, room=RIGHT - x)

    def heading(self, text: str, colour: str = looks.INK) -> None:
        self.paragraph(text, looks.BOLD, colour)
        self.y += 4

    def legend(self, meanings: dict[Look, str], seen: Collection[Look] | None = None) -> None:
        x: float = LEFT
        for look, label in ((look, label) for look, label in meanings.items() if seen is None or look in seen):
            if x > LEFT and x + 24 + lettering.width(label, looks.SMALL) > RIGHT:
                x, self.y = LEFT, self.y + 20
            self.box(x, self.y + 3, 18, 13, look)
            x = self.text(x + 24, self.y + 10, label, looks.SMALL, looks.MUTED, room=RIGHT - LEFT - 24) + 14
        self.y += 22

    def image(self) -> Image.Image:
        width, height = round(WIDTH * SCALE), round((self.y + 10) * SCALE)
        to_pixels = Affine2D().scale(SCALE, -SCALE).translate(0, height)
        with matplotlib.rc_context(_SETTINGS):  # type: ignore[arg-type, unused-ignore]
            figure = Figure((width / _DPI, height / _DPI), _DPI, facecolor=looks.PAPER, linewidth=0, frameon=True)
            for look, paths in self._paths.items():
                for patch in _patches(Path.make_compound_path(*paths), look):
                    patch.set_transform(to_pixels)
                    figure.add_artist(patch)
            canvas = FigureCanvasAgg(figure)
            canvas.draw()  # type: ignore[no-untyped-call]
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]

    def finish(
        self, name: str, caption: str, alt: str = "", source: str = "From the emulator's record of this run."
    ) -> Picture:
        """The caption says how to read it. `alt` says what is marked, for those who cannot see it."""
        file = io.BytesIO()
        self.image().save(file, "PNG", compress_level=3)
        caption, alt = f"{caption} {source}".strip(), " ".join(f"{self._told} {alt}".split()).replace("`", "")
        return Picture(name, file.getvalue(), "image/png", caption, _capitalised(alt), SHOWN_WIDTH)


def _capitalised(text: str) -> str:
    """Something with no name, such as "the buffer of line 3", may open a sentence."""
    return re.sub(r"(^|\. )the ", r"\1The ", text)


def _patches(path: Path, look: Look) -> Iterable[PathPatch]:
    def patch(fill: str, edge: str, weight: float, hatch: str = "") -> PathPatch:
        return PathPatch(
            path,
            facecolor=fill,
            edgecolor=edge,
            linewidth=weight * _POINTS,
            linestyle=(0, (3.5, 2.5)) if look.is_dashed and weight else "solid",
            hatch=hatch or None,
            zorder=look.layer,
            antialiased=True,
            snap=False if look.layer == _TEXT_LAYER else None,
        )

    # A hatch takes its patch's edge colour, so a paler one needs a patch of its own.
    if look.hatch:
        yield patch(look.fill, look.hatch_colour, 0, look.hatch)
    yield patch("none" if look.hatch else look.fill, look.edge, 0 if look.edge == "none" else look.weight)


def warm_up() -> None:
    sheet = Sheet("")
    for font in (looks.BODY, looks.BOLD, looks.CODE):
        lettering.width(string.printable, font)
    sheet.card(LEFT, 0, 80, 20, looks.WRONG, "Ready")
    sheet.finish("", "", "")
