"""A lattice's states as an animated GIF."""

import io
from collections.abc import Sequence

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


def draw(frames: Sequence[Array], caption: str) -> Picture:
    states = [np.asarray(frame) for frame in frames]
    if not states:
        raise UsageError("There are no frames to animate.")
    for number, state in enumerate(states):
        if state.ndim != 2 or not state.size or state.shape != states[0].shape or state.dtype.kind not in "biuf":
            raise UsageError(
                f"Frames must be 2D arrays of real numbers, all of one shape, but frame {number} "
                f"has shape {state.shape} and dtype {state.dtype}."
            )
    rows, columns = states[0].shape
    zoom = min(_WIDEST / columns, _TALLEST / rows) * SCALE
    zoom = int(zoom) or zoom  # whole pixels keep the cells even
    size = max(round(columns * zoom), 12), max(round(rows * zoom), 12)
    chosen = np.unique(np.linspace(0, len(states) - 1, _MOST_FRAMES).round().astype(int)).tolist()
    finite = [values for values in (states[at][np.isfinite(states[at])] for at in chosen) if values.size]
    low, high = float(min(map(np.min, finite), default=0)), float(max(map(np.max, finite), default=0))

    summary = f"{wording.count(len(states), 'frame')} of a {rows:,} x {columns:,} lattice"
    page, top, track = _page(summary, size, low, high, len(states))
    palette = _palette()
    # The cell that each row and each column of pixels shows.
    ys, xs = (np.arange(count) * length // count for count, length in ((size[1], rows), (size[0], columns)))
    left = round(LEFT * SCALE)
    images = []
    for at in chosen:
        pixels = page.copy()
        pixels[top : top + size[1], left : left + size[0]] = _shades(states[at], low, high)[ys][:, xs]
        pixels[track : track + 9, left : left + round(_WIDEST * SCALE * (at + 1) / len(states))] = _PROGRESS_GREY
        images.append(Image.fromarray(pixels))
        images[-1].putpalette(palette)
    file = io.BytesIO()
    durations = [_FRAME_MS] * (len(images) - 1) + [_PAUSE_MS]
    timing = durations if len(images) > 1 else _PAUSE_MS
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=timing, loop=0, optimize=False)
    alt = f"An animation of {summary}, from light for {words.number(low)} to dark for {words.number(high)}. {caption}"
    return Picture("animation", file.getvalue(), "image/gif", caption, alt.replace("`", "").strip(), SHOWN_WIDTH)


def _palette() -> bytes:
    # Lightness falls steadily along this map, so it reads without colour.
    shades = matplotlib.colormaps["YlGnBu"](np.linspace(0.03, 1, _SHADES))[:, :3] * 255
    greys = np.linspace(0, 255, _GREYS).repeat(3).reshape(-1, 3)
    return np.vstack([shades, greys, [(255, 0, 80)]]).round().astype(np.uint8).tobytes()


def _shades(state: Array, low: float, high: float) -> Array:
    is_finite = np.isfinite(state)
    # Halved first, so that the range of huge values does not overflow.
    share = (np.where(is_finite, state.astype(float), low) / 2 - low / 2) / (high / 2 - low / 2 or 1)
    return np.where(is_finite, (share * (_SHADES - 1)).round(), _NOT_FINITE).astype(np.uint8)


def _page(title: str, size: tuple[int, int], low: float, high: float, count: int) -> tuple[Array, int, int]:
    """What all frames share, in palette indices, and the pixel rows at which the lattice and its progress bar start."""
    sheet = Sheet(title)
    top, width, height = sheet.y, size[0] / SCALE, size[1] / SCALE
    sheet.box(LEFT - 1, top - 1, width + 2, height + 2, looks.PLAIN)
    sheet.text(_KEY_X + 20, top + 6, words.number(high, 3), looks.SMALL)
    sheet.text(_KEY_X + 20, top + _KEY_HEIGHT - 6, words.number(low, 3), looks.SMALL)
    sheet.box(_KEY_X - 1, top - 1, 18, _KEY_HEIGHT + 2, looks.PLAIN)
    track = top + max(height, _KEY_HEIGHT) + 14
    sheet.box(LEFT, track, _WIDEST, 6, looks.Look("#dddddd"))
    sheet.text(LEFT, track + 18, "frame 0", looks.SMALL)
    sheet.text(LEFT + _WIDEST, track + 18, f"frame {count - 1:,}", looks.SMALL, align="right")
    sheet.y = track + 24
    page = (np.asarray(sheet.image().convert("L")) // (256 // _GREYS) + _SHADES).astype(np.uint8)
    key_top, key_left, key_height = (round(length * SCALE) for length in (top, _KEY_X, _KEY_HEIGHT))
    shades = np.linspace(_SHADES - 1, 0, key_height)[:, None]
    page[key_top : key_top + key_height, key_left : key_left + 16 * SCALE] = shades
    return page, key_top, round(track * SCALE)
