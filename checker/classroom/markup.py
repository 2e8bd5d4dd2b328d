"""Renders Markdown that somebody typed. Any HTML in it stays text, and it can run nothing and fetch nothing."""

from markdown_it import MarkdownIt

_RENDERER = MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")


def as_html(markdown: str) -> str:
    # On one line, so that a second Markdown renderer, such as Formgrader's, passes it through untouched.
    body = str(_RENDERER.render(markdown)).replace("\n", "&#10;")
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
