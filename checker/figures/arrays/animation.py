"""A lattice's states as an animated GIF."""

import io
from collections.abc import Mapping, Sequence

import matplotlib
import numpy as np
from PIL import Image

from checker.diagnosis import wording
from checker.emulator.events import Array
from checker.errors import UsageError
from checker.figures import looks, words
from checker.figures.picture import Picture
from checker.figures.sheet import LEFT, SCALE, SHOWN_WIDTH, Sheet

_MOST_FRAMES, _FRAME_MS, _PAUSE_MS = 120, 120, 900
_WIDEST, _TALLEST = 370, 280  # the room for the lattice
_KEY_X, _KEY_HEIGHT = 394, 110  # the strip that shows which shade is which value
# The palette: shades for values, then greys for the page, then one colour for NaN and infinity.
_SHADES, _GREYS = 191, 64
_NOT_FINITE, _PROGRESS_GREY = _SHADES + _GREYS, _SHADES + 16
_MOST_NAMES, _NAME_HEIGHT, _NAMED_KEY_X = 12, 20, 370  # names take some of the lattice's room


def draw(frames: Sequence[Array], caption: str, names: Mapping[int, str]) -> Picture:
    states = [np.asarray(frame) for frame in frames]
    if not states:
        raise UsageError("There are no frames to animate.")
    for number, state in enumerate(states):
        if state.ndim != 2 or not state.size or state.shape != states[0].shape or state.dtype.kind not in "biuf":
            raise UsageError(
                f"Frames must be 2D arrays of real numbers, all of one shape, but frame {number} "
                f"has shape {state.shape} and dtype {state.dtype}."
            )
    if len(names) > _MOST_NAMES:
        raise UsageError(f"The key has room for {_MOST_NAMES} names. Leave them out to show the frames in shades.")
    rows, columns = states[0].shape
    zoom = min((_WIDEST - (_KEY_X - _NAMED_KEY_X) if names else _WIDEST) / columns, _TALLEST / rows) * SCALE
    zoom = int(zoom) or zoom  # whole pixels keep the cells even
    size = max(round(columns * zoom), 12), max(round(rows * zoom), 12)
    chosen = np.unique(np.linspace(0, len(states) - 1, _MOST_FRAMES).round().astype(int)).tolist()
    finite = [values for values in (states[at][np.isfinite(states[at])] for at in chosen) if values.size]
    low, high = float(min(map(np.min, finite), default=0)), float(max(map(np.max, finite), default=0))

    summary = f"{wording.count(len(states), 'frame')} of a {rows:,} x {columns:,} lattice"
    page, top, track = _page(summary, size, low, high, len(states), names)
    palette = _palette(len(names))
    # The cell that each row and each column of pixels shows.
    ys, xs = (np.arange(count) * length // count for count, length in ((size[1], rows), (size[0], columns)))
    left = round(LEFT * SCALE)
    images = []
    for at in chosen:
        pixels = page.copy()
        cells = _named(states[at], names) if names else _shades(states[at], low, high)
        pixels[top : top + size[1], left : left + size[0]] = cells[ys][:, xs]
        pixels[track : track + 9, left : left + round(_WIDEST * SCALE * (at + 1) / len(states))] = _PROGRESS_GREY
        images.append(Image.fromarray(pixels))
        images[-1].putpalette(palette)
    file = io.BytesIO()
    durations = [_FRAME_MS] * (len(images) - 1) + [_PAUSE_MS]
    timing = durations if len(images) > 1 else _PAUSE_MS
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=timing, loop=0, optimize=False)
    key = ", ".join(f"{state} {name}" for state, name in names.items())
    key = f"with the states {key}" if key else f"from light for {words.number(low)} to dark for {words.number(high)}"
    alt = f"An animation of {summary}, {key}. {caption}"
    return Picture("animation", file.getvalue(), "image/gif", caption, alt.replace("`", "").strip(), SHOWN_WIDTH)


def _palette(named: int) -> bytes:
    # Lightness falls steadily along this map, so it reads without colour.
    shades = matplotlib.colormaps["YlGnBu"](np.linspace(0.03, 1, _SHADES))[:, :3] * 255
    if named:
        # The first state is the background and the second stands out. The rest fade from dark to light.
        shades[:2] = (255, 255, 255), (255, 122, 0)
        shades[2:named] = matplotlib.colormaps["Blues"](np.linspace(1, 0.25, max(named - 2, 0)))[:, :3] * 255
    greys = np.linspace(0, 255, _GREYS).repeat(3).reshape(-1, 3)
    return np.vstack([shades, greys, [(255, 0, 80)]]).round().astype(np.uint8).tobytes()


def _named(state: Array, names: Mapping[int, str]) -> Array:
    """A value with no name is shown as NaN is."""
    return np.select([state == value for value in names], range(len(names)), _NOT_FINITE).astype(np.uint8)


def _shades(state: Array, low: float, high: float) -> Array:
    is_finite = np.isfinite(state)
    # Halved first, so that the range of huge values does not overflow.
    share = (np.where(is_finite, state.astype(float), low) / 2 - low / 2) / (high / 2 - low / 2 or 1)
    return np.where(is_finite, (share * (_SHADES - 1)).round(), _NOT_FINITE).astype(np.uint8)


def _page(
    title: str, size: tuple[int, int], low: float, high: float, count: int, names: Mapping[int, str]
) -> tuple[Array, int, int]:
    """What all frames share, in palette indices, and the pixel rows at which the lattice and its progress bar start."""
    sheet = Sheet(title)
    top, width, height = sheet.y, size[0] / SCALE, size[1] / SCALE
    sheet.box(LEFT - 1, top - 1, width + 2, height + 2, looks.PLAIN)
    # Each strip of the key: where it starts, its height, and its first and last colours.
    strips = [(top + at * _NAME_HEIGHT, 14, at, at) for at in range(len(names))] or [(top, _KEY_HEIGHT, _SHADES - 1, 0)]
    labels = {top + at * _NAME_HEIGHT + 7: f"{state} {name}" for at, (state, name) in enumerate(names.items())}
    ends = {top + 6: words.number(high, 3), top + _KEY_HEIGHT - 6: words.number(low, 3)}
    key_x = _NAMED_KEY_X if names else _KEY_X
    for y, label in (labels or ends).items():
        sheet.text(key_x + 20, y, label, looks.SMALL, room=SHOWN_WIDTH - key_x - 24)
    for y, length, _, _ in strips:
        sheet.box(key_x - 1, y - 1, 18, length + 2, looks.PLAIN)
    track = max(top + height, strips[-1][0] + strips[-1][1]) + 14
    sheet.box(LEFT, track, _WIDEST, 6, looks.Look("#dddddd"))
    sheet.text(LEFT, track + 18, "frame 0", looks.SMALL)
    sheet.text(LEFT + _WIDEST, track + 18, f"frame {count - 1:,}", looks.SMALL, align="right")
    sheet.y = track + 24
    page = (np.asarray(sheet.image().convert("L")) // (256 // _GREYS) + _SHADES).astype(np.uint8)
    for y, length, first, last in strips:
        row, column, rows = (round(distance * SCALE) for distance in (y, key_x, length))
        page[row : row + rows, column : column + 16 * SCALE] = np.linspace(first, last, rows)[:, None]
    return page, round(top * SCALE), round(track * SCALE)
