"""The viewer as HTML. Where scripts do not run, what is left is the opening step and those that led to it."""

import html
import re
from collections.abc import Callable
from pathlib import Path

from checker.source.texts import Location
from checker.steps.encoding import encoded
from checker.steps.story import Story
from checker.steps.timeline import Step, variables_of

_HERE = Path(__file__).parent
_EARLIER_STEPS = 7
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'"
_PAGE_STYLE = "html{color-scheme:light dark;font:15px system-ui,sans-serif}body{max-width:70em;margin:auto;padding:1em}"


def embedded(story: Story, asking: str, is_private: Callable[[Location], bool] = lambda where: False) -> str:
    """The run's own text travels only in compressed data and in escaped cells, so none of it can become markup."""
    script, style = ((_HERE / name).read_text("utf-8") for name in ("viewer.js", "viewer.css"))
    facts = f'data-steps="{encoded(story, asking, is_private)}" data-style="{html.escape(style)}"'
    # The last attribute keeps JupyterLab from taking the arrow keys.
    return f'<div {facts} data-lm-suppress-shortcuts="true">{_still(story)}</div><script>{script}</script>'


def document(story: Story, title: str, asking: str) -> str:
    head = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    head += f'<meta name="viewport" content="width=device-width"><title>{html.escape(title)}</title>'
    body = f"<h2>{html.escape(title)}</h2>{embedded(story, asking)}"
    return f'<!doctype html>\n<html lang="en">{head}<style>{_PAGE_STYLE}</style>{body}</html>\n'


def _prose(words: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(words))


def _still(story: Story) -> str:
    threads = [step for step in story.steps if step.thread is not None]
    if story.moments:
        last = story.moments[0].step
    else:
        last = (
            next(step for step in reversed(threads) if step.scene == 0 and step.thread == 0)
            if threads
            else story.steps[-1]
        )
    before = story.steps[: story.steps.index(last) + 1]
    own = [step for step in before if (step.scene, step.thread) == (last.scene, last.thread)]
    who = "the host" if last.scene is None else "the block"
    if last.scene is not None and last.thread is not None:
        launch, block = story.scenes[last.scene]
        who = f"{launch.who(block, last.thread)} of `{launch.event.kernel}`"
    cell = '<td style="text-align:left">'
    rows = "".join(
        f"<tr>{cell}{step.where.line if step.where else ''}</td>"
        f"{cell}<code>{html.escape(step.where.text if step.where else '')}</code></td>"
        f"{cell}{_prose(_told(story, step, own))}</td></tr>"
        for step in own[-_EARLIER_STEPS - 1 :]
    )
    advice = "To step through the whole run, run this cell again or trust this notebook. The viewer needs scripts."
    return f"<p>{_prose(f'The last steps of {who}:')}</p><table>{rows}</table><p>{advice}</p>"


def _told(story: Story, step: Step, own: list[Step]) -> str:
    if step.scene is None or step.thread is None:
        return " ".join([step.text, *step.remarks])
    launch, table, told = story.scenes[step.scene].launch, variables_of(step.thread), []
    scopes = (known.changes.get(table, {}).get("visible") for known in reversed(own[: own.index(step) + 1]))
    changes = step.changes.get(table, {})
    for local in next(filter(None, scopes), ()):
        told += [f"`{local.name}` = {changes[local.number]}"] if changes.get(local.number) else []
    for use in step.uses[:8]:
        layout = story.recording.layouts.get(use.buffer)
        name = (
            layout.label(launch.names.get(use.buffer, layout.name), layout.member(use.cell).offset)
            if layout
            else use.text
        )
        told.append(f"{use.how} `{name}`" + (" (a stray access)" if use.is_stray else f" = {use.text or 'unset'}"))
    return " ".join([", ".join(told) + ("." if told else ""), *step.remarks])
