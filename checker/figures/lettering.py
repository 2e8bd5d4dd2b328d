"""Text as outlines.

Cached outlines draw many times faster than matplotlib's text artists, can be measured before there is a figure,
and give no meaning to `$`. Text between backticks is set as code.
"""

import bisect
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path as FilePath

import matplotlib
import numpy as np
from matplotlib.font_manager import get_font
from matplotlib.path import Path

from checker.emulator.events import Array

_FILES = {
    "plain": "DejaVuSans.ttf",
    "bold": "DejaVuSans-Bold.ttf",
    "code": "DejaVuSansMono.ttf",
    "bold code": "DejaVuSansMono-Bold.ttf",
}
_CODE_FACES = {"plain": "code", "bold": "bold code"}
_CODE_MARGIN = 0.18
_SMALLEST = 10
_EM = 200  # so large that hinting changes nothing


@dataclass(frozen=True)
class Font:
    size: float = 12
    face: str = "plain"


@cache
def _glyph(character: str, face: str) -> tuple[Array, Array, float]:
    """Its vertices, codes and advance, for a size of 1, with y pointing down."""
    font = get_font(str(FilePath(matplotlib.get_data_path(), "fonts", "ttf", _FILES[face])))
    if not font.get_char_index(ord(character)):
        return _glyph(" " if character.isspace() else "?", face)
    font.set_size(_EM, 72)
    glyph = font.load_char(ord(character))
    vertices, codes = font.get_path()
    return vertices.reshape(-1, 2) * (1 / _EM, -1 / _EM), codes, glyph.linearHoriAdvance / 65536 / _EM


def _glyphs(text: str, face: str) -> list[tuple[Array, Array, float]]:
    if face not in _CODE_FACES:
        return [_glyph(character, face) for character in text]
    margin = (*_glyph(" ", face)[:2], _CODE_MARGIN)
    glyphs = []
    for at, part in enumerate(text.split("`")):
        glyphs += [margin, *(_glyph(character, _CODE_FACES[face] if at % 2 else face) for character in part)]
    return glyphs[1:]


def code_spans(text: str, font: Font) -> list[tuple[float, float]]:
    """Where each stretch of code starts and ends, with its margins."""
    spans = (code.span() for code in re.finditer("`[^`]*`?", text))
    return [(width(text[:start], font), width(text[:end], font)) for start, end in spans]


def width(text: str, font: Font) -> float:
    return font.size * sum(advance for _, _, advance in _glyphs(text, font.face))


def fitted(text: str, font: Font, room: float) -> Font:
    """The font, made smaller if that helps the text to fit, but still legible."""
    return Font(max(min(font.size, font.size * room / (width(text, font) or 1)), _SMALLEST), font.face)


@lru_cache(maxsize=4096)
def outline(text: str, font: Font) -> Path:
    """Starts at x = 0, on the baseline."""
    glyphs = _glyphs(text, font.face)
    starts = np.cumsum([0, *(advance for _, _, advance in glyphs)])
    vertices = np.concatenate([glyph[0] + (start, 0) for glyph, start in zip(glyphs, starts, strict=False)])
    return Path(vertices * font.size, np.concatenate([codes for _, codes, _ in glyphs]))


def shorten(text: str, font: Font, room: float) -> str:
    if width(text, font) <= room + 0.01:
        return text
    kept = bisect.bisect(range(1, min(len(text), 400)), room, key=lambda end: width(text[:end] + "…", font))
    return text[:kept].rstrip() + "…"


def wrap(text: str, font: Font, room: float) -> list[str]:
    lines: list[str] = []
    for word in re.findall(r"(?:`[^`]*`|\S)+", text):
        if lines and width(f"{lines[-1]} {word}", font) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(shorten(word, font, room))
    return lines
