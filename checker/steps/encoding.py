"""A story as the data that viewer.js reads, cut down to a size that a notebook can carry."""

import base64
import json
import zlib
from collections.abc import Callable, Sequence
from typing import Any

from checker.emulator.compiler.trace_points import Local
from checker.emulator.recording.records import PAGE, Contents, Quoted
from checker.emulator.runtime.abi import ByteState, Space
from checker.source.texts import Location, text_of
from checker.steps import values
from checker.steps.story import Story
from checker.steps.timeline import BUFFERS, POINTERS, Refill, Step, cells_of, shortened
from checker.steps.values import Layout
from checker.worker.programs import Typed

MOST_BYTES = 240_000
_MOST_STEPS, _MOST_HOST_STEPS = 8000, 400
_MOST_BUFFERS = 48
# Cells are sent in runs.
_RUN, _MOST_RUNS = 32, 40
_MOST_LINES = 1000


def encoded(story: Story, asking: str, is_private: Callable[[Location], bool]) -> str:
    """`asking` says how to ask for another block. Of a file that `is_private`, only lines that ran are shown."""
    for share in (1, 2, 4, 8, 16, 64, 256):
        steps = shortened(story.steps, story.moments, _MOST_STEPS // share, _MOST_HOST_STEPS // share)
        data = _Encoder(story, steps, max(_MOST_RUNS // share, 2)).data(is_private) | {"asking": asking}
        text = base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode())).decode()
        if len(text) <= MOST_BYTES:
            break
    return text


class _Encoder:
    def __init__(self, story: Story, steps: Sequence[Step], most_runs: int) -> None:
        self._story, self._recording, self._steps = story, story.recording, steps
        self._positions = {step: position for position, step in enumerate(steps)}
        self._places: dict[Location, int] = {}
        self._scopes: dict[int, int] = {}
        self._visible: list[tuple[Local, ...]] = []
        self._runs = self._runs_worth_showing(most_runs)

    def _runs_worth_showing(self, most: int) -> dict[int, list[int]]:
        """Of each buffer that is shown. What is used nearest to the opening step comes first."""
        moments, layouts = self._story.moments, self._recording.layouts
        opening = self._positions[moments[0].step] if moments else 0
        cells = [moment.cell for moment in moments if moment.cell]
        for step in sorted(self._steps, key=lambda step: abs(self._positions[step] - opening)):
            cells += [(use.buffer, use.cell) for use in step.uses if use.buffer]
            cells += [tuple(arrow) for arrow in step.changes.get(POINTERS, {}).values() if arrow]
            cells += [(buffer, 0) for buffer in step.changes.get(BUFFERS, ())]
        wanted: dict[int, dict[int, None]] = {}
        for buffer, run in dict.fromkeys((buffer, cell // _RUN) for buffer, cell in cells):
            if buffer in wanted or (buffer in layouts and len(wanted) < _MOST_BUFFERS):
                wanted.setdefault(buffer, {}).update(dict.fromkeys((run, run - 1, run + 1)))
        runs = {}
        for buffer, near in wanted.items():
            last = (layouts[buffer].length - 1) // _RUN
            runs[buffer] = sorted([run for run in near | dict.fromkeys((last, *range(8))) if 0 <= run <= last][:most])
        return runs

    def data(self, is_private: Callable[[Location], bool]) -> dict[str, Any]:
        steps = list(map(self._step, self._steps))
        layouts, story = self._recording.layouts, self._story
        used = {use.buffer for step in self._steps for use in step.uses if use.buffer}
        files = list(dict.fromkeys(where.file for where in self._places))
        return {
            "steps": steps,
            "moments": [[moment.title, self._positions[moment.step], moment.cell] for moment in story.moments],
            "places": [[files.index(where.file), where.line] for where in self._places],
            "files": [self._file(file, is_private) for file in files],
            "scopes": [[[local.number, local.name, local.is_parameter] for local in scope] for scope in self._visible],
            "buffers": {number: self._buffer(layouts[number]) for number in used | self._runs.keys()},
            "scenes": [
                {
                    "launch": launch.number,
                    "kernel": launch.event.kernel,
                    "block": block,
                    "grid": launch.event.grid,
                    "size": launch.event.block,
                    "names": {number: name for number, name in launch.names.items() if number in used},
                    "shared": [number for number, known in launch.trace.buffers.items() if known.space == Space.SHARED],
                }
                for launch, block in story.scenes
            ],
            "launches": len(self._recording.launches),
            "blocks": sum(launch.event.thread_count // launch.event.block_size for launch in self._recording.launches),
        }

    def _buffer(self, layout: Layout) -> dict[str, Any]:
        buffer = layout.buffer
        return {
            "name": layout.name,
            "type": layout.type,
            "space": buffer.owner if buffer.owner in ("managed", "pagelocked") else buffer.space.name.lower(),
            "length": layout.length,
            "members": len(layout.members),
            "paths": [member.path for member in layout.members],
            "row": layout.row // layout.size,
            "isShown": buffer.number in self._runs,
        }

    def _file(self, file: str, is_private: Callable[[Location], bool]) -> dict[str, Any]:
        places = [where for where in self._places if where.file == file]
        quotes = (event.text for event in self._recording.run.of(Quoted) if event.where and event.where.file == file)
        text = "" if is_private(places[0]) else next(quotes, "") or text_of(file)
        lines = dict(enumerate(text.rstrip().split("\n"), 1)) if text else {}
        for source in getattr(self._recording.run.job, "sources", ()):
            if isinstance(source, Typed):
                typed = zip(source.lines, source.text.split("\n"), strict=False)
                lines |= {where.line: line for where, line in typed if where and where.file == file}
        if len(lines) > _MOST_LINES:
            lines = {at: lines[at] for where in places for at in range(where.line - 3, where.line + 4) if at in lines}
        lines = {where.line: where.text for where in places} | lines
        return {"label": places[0].label, "lines": [[number, line[:300]] for number, line in sorted(lines.items())]}

    def _step(self, step: Step) -> dict[str, Any]:
        changes = {table: dict(entries) for table, entries in step.changes.items()}
        for table, refill in step.refills.items():
            if cells := self._cells(table, refill):
                changes[table] = cells | changes.get(table, {})
        for entries in changes.values():
            if (visible := entries.get("visible")) is not None and isinstance(visible, tuple):
                if id(visible) not in self._scopes:
                    self._scopes[id(visible)] = len(self._visible)
                    self._visible.append(visible)
                entries["visible"] = self._scopes[id(visible)]
        fields = {
            "place": step.where and self._places.setdefault(step.where, len(self._places)),
            "text": step.text or None,
            "scene": step.scene,
            "thread": step.thread,
            "kind": step.kind or None,
            "uses": [use if use.last is not None else use[: 5 if use.is_stray else 4] for use in step.uses] or None,
            "remarks": step.remarks or None,
            "refills": {table: refill.otherwise for table, refill in step.refills.items()} or None,
            "changes": changes or None,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def _cells(self, table: str, refill: Refill) -> dict[int, str]:
        known = next(filter(None, refill.contents), None)
        if not known or table != cells_of(known.buffer.number) or known.buffer.number not in self._runs:
            return {}
        layout, cells = self._recording.layouts[known.buffer.number], {}
        for run in self._runs[known.buffer.number]:
            for cell in range(run * _RUN, min(run * _RUN + _RUN, layout.length)):
                texts = {self._text(contents, layout, cell) for contents in refill.contents}
                if len(texts) == 1:
                    cells[cell] = texts.pop()
        return cells

    def _text(self, contents: Contents | None, layout: Layout, cell: int) -> str:
        member = layout.member(cell)
        page, start = divmod(member.offset, PAGE)
        if contents is None:
            return values.UNSET
        data, state = (part[start : start + member.size] for part in contents.pages.get(page, (b"", b"")))
        if len(data) < member.size:
            return values.UNKNOWN
        return self._recording.text(data, member.form) if min(state) & ByteState.WRITTEN.value else values.UNSET
