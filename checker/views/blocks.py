"""What a notebook shows, as a list of blocks that can be rendered as HTML or as plain text."""

import base64
import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from checker.diagnosis.findings import Finding
from checker.figures import Picture
from checker.views import excerpts, text

Tone = Literal["good", "bad", "caution", "plain"]
# Only borders and faint tints are coloured, so the text keeps the theme's own contrast.
_COLOURS = {"good": "46,160,67", "bad": "229,83,75", "caution": "210,153,34", "plain": "128,128,128"}
_NARROWEST_PICTURE = 450
_QUIET = "margin:4px 0;opacity:.8;font-size:90%"
_CELL = "text-align:left;overflow-wrap:normal;padding:3px 5px"
_EXCERPT = "margin:6px 0;padding:6px 8px 6px 0;background:rgba(128,128,128,.12);line-height:1.4"
_LABEL = "margin:1px 0 4px 5.5em;padding-left:6px;font-size:90%"
_PRE = "margin:6px 0;padding:6px 8px;background:rgba(128,128,128,.12);overflow-x:auto;white-space:pre;line-height:1.3"


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Aside:
    text: str


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Folded:
    """A line that opens to show more. As text, it is only that line."""

    summary: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Caution:
    text: str


@dataclass(frozen=True)
class Outdated:
    """A caution that is hidden until our extension of JupyterLab sees that the judged code has been edited."""

    text: str


@dataclass(frozen=True)
class Embedded:
    """HTML of our own making, and what stands for it in plain text."""

    html: str
    text: str


Block = Embedded | str | Code | Aside | Table | Folded | Caution | Outdated | Finding | Picture


def _prose(words: str) -> str:
    code = r'<code style="background:rgba(128,128,128,.18);color:inherit;padding:0 3px">\1</code>'
    return re.sub(r"`([^`]+)`", code, html.escape(words))


def _box(tone: Tone, body: str) -> str:
    colour = _COLOURS[tone]
    style = f"border-left:4px solid rgb({colour});background:rgba({colour},.07);padding:6px 12px;margin:6px 0"
    return f'<div style="{style}">{body}</div>'


def _link_lesson(markup: str, lesson: int | None) -> str:
    """Links "lesson 04" to the student's own copy, where one lies beside this notebook."""
    notebook = (
        min(Path().glob(f"{lesson:02}_*.ipynb"), key=lambda file: len(file.name), default=None) if lesson else None
    )
    if notebook is None:
        return markup
    return markup.replace(f"See lesson {lesson:02}", f'See <a href="{quote(notebook.name)}">lesson {lesson:02}</a>')


def _excerpt(finding: Finding) -> str:
    rows, tint = [], _COLOURS["bad" if finding.severity == "error" else "caution"]
    for line in excerpts.lines(finding):
        if line.heading:
            rows.append(f'<div style="{_QUIET}">{html.escape(line.heading)}</div>')
        number = f'<span style="flex:0 0 3em;text-align:right;opacity:.7;margin-right:1em">{line.where.line}</span>'
        code = "\n    ".join([line.where.text, *line.where.rest])
        source = f'<span style="white-space:pre-wrap">{html.escape(code)}</span>'
        lit = f";background:rgba({tint},.18)" if line.is_leading else ""
        rows.append(f'<div style="display:flex;font-family:monospace{lit}">{number}{source}</div>')
        for label, is_mistake in line.labels:
            bar = f"rgb({tint});font-weight:bold" if is_mistake else "rgba(128,128,128,.6)"
            rows.append(f'<div style="{_LABEL};border-left:3px solid {bar}">{_prose(label)}</div>')
    return f'<div style="{_EXCERPT}">{"".join(rows)}</div>' if rows else ""


def _html(block: Block) -> str:
    match block:
        case Embedded():
            return block.html
        case Code():
            return f'<pre style="{_PRE}">{html.escape(block.text.rstrip())}</pre>'
        case Aside():
            return f'<div style="{_QUIET}">{_prose(block.text)}</div>'
        case Caution():
            return _box("caution", _prose(block.text))
        case Outdated():
            notice = _box("caution", f"<b>{_prose(block.text)}</b>")
            return f'<div class="pitfalls-outdated" style="display:none">{notice}</div>'
        case Folded():
            summary = f'<summary style="{_QUIET};cursor:pointer">{_prose(block.summary)}</summary>'
            return f"<details>{summary}{''.join(map(_html, block.blocks))}</details>"
        case Table(rows=[header, *rows]):
            lines = [("th", header), *(("td", row) for row in rows)]
            cells = (
                "".join(f'<{tag} style="{_CELL}">{_prose(str(item))}</{tag}>' for item in row) for tag, row in lines
            )
            table = f'<table style="margin:6px 0"><tr>{"</tr><tr>".join(cells)}</tr></table>'
            return f'<div style="overflow-x:auto">{table}</div>'
        case Finding():
            place = f'<span style="float:right;margin-left:1em;opacity:.8">{html.escape(str(block.where or ""))}</span>'
            advice = _link_lesson(_html(block.advice), block.lesson) if block.advice else ""
            body = _excerpt(block) + _html(block.explanation) + advice
            return _box(
                "bad" if block.severity == "error" else "caution", f"{place}<b>{_prose(text.title(block))}</b>{body}"
            )
        case Picture():
            source = f"data:{block.mime};base64,{base64.b64encode(block.data).decode()}"
            # Below this width its labels cannot be read, so it scrolls instead.
            style = f"max-width:100%;min-width:{min(block.width, _NARROWEST_PICTURE)}px;height:auto;margin:6px 0 0"
            image = f'<img src="{source}" alt="{html.escape(block.alt)}" width="{block.width}" style="{style}">'
            return f'<div style="overflow-x:auto">{image}</div>{_html(Aside(block.caption))}'
    return f'<div style="margin:4px 0">{_prose(str(block))}</div>'


def _text(block: Block) -> str:
    match block:
        case Code() | Aside() | Caution() | Embedded():
            return block.text.rstrip()
        case Outdated():
            return ""
        case Folded():
            return block.summary
        case Table():
            return text.table(block.rows)
        case Finding():
            return text.finding(block)
        case Picture():
            return f"[Picture: {block.alt}]"
    return block


@dataclass(frozen=True)
class Panel:
    title: str
    tone: Tone
    blocks: Sequence[Block] = ()

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.title, *map(_text, self.blocks)]))

    def _repr_html_(self) -> str:
        heading = _box(self.tone, f"<b>{_prose(self.title)}</b>") if self.title else ""
        body = heading + "".join(map(_html, self.blocks))
        return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:56em;overflow-wrap:anywhere">{body}</div>'
