"""The frame of a page that stands alone: nothing is fetched, and no script runs but the step viewer's."""

import html
from collections.abc import Iterable

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2530; background: #fff; max-width: 52em; margin: 2em auto;
       padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.5em; margin-bottom: .2em }
h2 { font-size: 1.1em; margin: 2em 0 .4em; padding-top: .6em; border-top: 1px solid #b9c1cb }
h2 span { float: right; margin-left: 1em }
table { border-collapse: collapse; margin: .6em 0 }
th, td { text-align: left; vertical-align: top; padding: 3px 20px 3px 0; border-bottom: 1px solid #e3e7ec }
th, td:not(:last-child) { white-space: nowrap }
pre { font-size: 13px }
summary { cursor: pointer; color: #1d5c9e; margin: 6px 0 }
aside { margin: .8em 0; padding: 6px 12px; border-left: 4px solid #1d5c9e; background: #f0f5fb }
aside.plain { border-color: #b9c1cb; background: #f5f6f8 }
aside p, aside pre, aside ul, aside ol { margin: .3em 0 }
aside pre { overflow-x: auto }
.text { white-space: pre-wrap }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_HEAD = (
    '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{}">'
)
START = _HEAD.format(_POLICY)
START_WITH_VIEWER = _HEAD.format(f"{_POLICY}; script-src 'unsafe-inline'")


def page(title: str, parts: Iterable[str], has_viewer: bool = False) -> str:
    """`parts` are HTML. The step viewer needs its script, and more room."""
    start, width = (START_WITH_VIEWER, "body { max-width: 70em }") if has_viewer else (START, "")
    return (
        f'{start}<meta name="viewport" content="width=device-width"><title>{html.escape(title)}</title>'
        f"<style>{_STYLE}{width}</style><h1>{html.escape(title)}</h1>\n" + "\n".join(parts) + "\n</html>\n"
    )


def paragraph(text: str) -> str:
    return f'<p class="text">{html.escape(text)}</p>'


def heading(text: str, beside: str = "") -> str:
    return f"<h2>{html.escape(text)} <span>{html.escape(beside)}</span></h2>"


def aside(title: str, body: str, is_plain: bool = False) -> str:
    """`body` is HTML."""
    return f'<aside class="{"plain" if is_plain else ""}"><b>{html.escape(title)}</b>{body}</aside>'
