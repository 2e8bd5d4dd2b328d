"""Holds what a picture would show against its finding, without drawing it.

The finding's side is taken from the events and from its words, and not by the code that makes the scenes.
"""

import math
import re

import numpy as np

from checker import figures
from checker.diagnosis.evidence import Access, GridShortfall, HostPointerUse, LeakedOrUnread, Reinterpretation, Transfer
from checker.emulator.events import Copied, Refused
from checker.emulator.runtime.abi import Action, Problem, Space
from checker.figures import looks, words

STRAY = (Problem.PAST_END, Problem.BEFORE_START, Problem.IN_PADDING)


def check_verdict(verdict):
    for finding in verdict.findings:
        check_finding(finding)


def check_finding(group):
    """Returns the names of the pictures that it checked."""
    names = []
    for finding in group.ungrouped:
        for name, scene in figures.scenes(finding):
            CHECKS[name](scene, finding, finding.evidence)
            names.append(name)
    return names


def check_cells(cells, finding, evidence):
    buffer = cells.memory.buffer
    assert buffer == evidence.memory.buffer
    if isinstance(evidence, Transfer) and finding.family != "unset-result":
        span, unit = evidence.span, buffer.width // cells.lengths[0]
        assert cells.usage is None and words.DID[cells.action] in finding.headline
        offsets = cells.rows * buffer.pitch + cells.columns * unit
        assert (offsets.min(), offsets.max() + unit) == (span.target.offset, span.target.offset + span.extent)
        is_data = (offsets % buffer.pitch < buffer.width) & (offsets >= 0) & (offsets < buffer.size)
        assert cells.is_marked.any() and (cells.is_marked == ~is_data).all()
        return
    unit, table = cells.memory.element.size, cells.usage.table
    if cells.memory.name == getattr(table and table.memory, "name", None) and cells.usage.is_row:
        if len({entry.buffer for entry in table.entries}) == len(table.entries):
            assert cells.lengths.tolist() == [(row.buffer.size - row.offset) // unit for row in table.entries]
    elif buffer and buffer.pitch and len(cells.lengths) > 1:
        assert cells.lengths.tolist() == [buffer.width // unit] * (buffer.size // buffer.pitch)
    elif (
        buffer and not buffer.pitch and getattr(evidence, "fault", None) and evidence.fault.problem != Problem.PAST_ROW
    ):
        assert cells.lengths.sum() == buffer.size // unit
    assert cells.usage.is_row or not table or len(cells.lengths) == 1, "a table's entries are not rows of one cell"
    blank = cells.lengths.sum() - cells.cells_reached
    if isinstance(evidence, Transfer):
        assert cells.action == Action.WRITE and (cells.is_sample or blank * unit == evidence.copy.unset_bytes)
    elif isinstance(evidence, GridShortfall):
        assert blank > 0 and not cells.is_marked.any()
    else:
        check_marks(cells, finding, evidence)


def check_marks(cells, finding, access):
    fault, buffer, unit = access.fault, access.memory.buffer, cells.memory.element.size
    assert cells.action == fault.operation.action and unit <= max(fault.operation.size, access.memory.element.size)
    assert unit > 1 or fault.operation.size == 1, "a cell must not be a byte of a wider value"
    if not buffer or fault.problem == Problem.PAST_ROW:
        return
    assert (cells.is_inside[cells.is_marked] != (fault.problem in STRAY)).all()
    threads = set(cells.threads[cells.is_marked].tolist())
    assert fault.thread in threads
    # Other lines and rows add to the marks. The runtime counts a thread again each time that it resumes.
    if not (cells.is_sample or access.is_row or buffer.space == Space.SHARED):
        width = buffer.pitch or cells.lengths[0] * unit
        offsets = (cells.rows * width + cells.columns * unit)[cells.is_marked]
        assert offsets.min() <= fault.low + fault.operation.size and fault.high < offsets.max() + unit
        sites = [other for other in access.launch.faults if other.problem == fault.problem]
        same = [other for other in sites if other.target and other.target.buffer == buffer]
        same = [other for other in same if other.operation.where == fault.operation.where]
        assert min(other.low for other in same) - unit < offsets.min()
        assert offsets.max() < max(other.high + other.operation.size for other in same)
        assert len(threads) <= sum(other.threads for other in same)


def check_threads(scene, finding, evidence):
    if isinstance(scene, Refused):
        assert f"{scene.facts['threads']:,}" in finding.headline
        return
    check_cells(scene.cells, finding, evidence)
    assert len(set(scene.places.values())) == len(scene.places), "two threads stand in one place"
    recorded = set(zip(scene.cells.threads.tolist(), scene.cells.columns.tolist(), strict=True))
    assert scene.cells.is_sample or scene.arrows.keys() <= recorded
    if isinstance(evidence, Access) and scene.window and evidence.memory.buffer:
        assert any(is_marked and thread in scene.places for (thread, _), is_marked in scene.arrows.items())
        assert all(
            any(element in part for part in scene.marks)
            for (_, element), is_marked in scene.arrows.items()
            if is_marked
        )


def check_table(scene, finding, evidence):
    table = scene.table
    assert len(scene.states) == len(table.entries) <= table.length
    if isinstance(evidence, LeakedOrUnread):
        leaked = {memory.buffer for memory in evidence.memories}
        assert [state == "leaked" for state in scene.states] == [entry.buffer in leaked for entry in table.entries]
        assert "leaked" in scene.states
    elif scene.beyond:
        fault = evidence.fault
        assert fault.target.buffer == table.memory.buffer and scene.beyond.start >= table.length
        assert (scene.beyond[0], scene.beyond[-1]) == ((fault.low - table.start) // 8, (fault.high - table.start) // 8)
    else:
        assert {"uninitialized": "unset"}.get(finding.kind, evidence.fault.target.kind) in set(scene.states) - {
            "device"
        }


def check_lifetime(scene, finding, evidence):
    assert scene.memories[0] is evidence.memory
    step, size = scene.steps[scene.faulty], evidence.memory.size
    assert all(other.event.where for other in scene.steps if isinstance(other.event, Copied) and other is not step)
    is_gone = any(
        earlier.releases == (evidence.memory.buffer or evidence.memory.block) for earlier in scene.steps[: scene.faulty]
    )
    if isinstance(evidence, Access):
        assert step.event is evidence.launch and words.DOES[evidence.action] in step.description
        assert (scene.marked.start, is_gone) == (evidence.fault.low, finding.kind == "use-after-free")
    elif isinstance(evidence, LeakedOrUnread):
        assert not is_gone
    else:
        target = evidence.target if isinstance(evidence, HostPointerUse) else evidence.span.target
        where = evidence.copy.where if finding.cause == "unset-result.used" else finding.where
        assert (step.event.where, step.pointer) == (where, target.offset)
        assert is_gone == (target.kind == "freed" or bool(target.block and target.block.is_gone))
        if finding.kind in ("copy-overrun", "out-of-bounds"):
            assert scene.marked.stop <= 0 or scene.marked.start >= size


def check_memory(bands, finding, evidence):
    assert all(any(link.is_broken for link in band.links) for band in bands)
    if finding.family == "copy-direction":
        for band in bands:
            (link,) = band.links
            role, name = link.detail.split()[-1], link.heading.removeprefix("a stand-in for ")
            assert re.search(rf"The {role}, ({re.escape(name)}|its [\w ]+), is in host memory", finding.detail)
            if band.look != looks.ABSENT:
                assert f"{band.lines[0]}, is in device memory" in finding.detail
        return
    if finding.cause == "not-a-symbol":
        assert (evidence.facts["name"] or "") in bands[0].links[0].heading
        assert all(line in finding.detail for line in bands[0].lines[1:] if line.startswith("`"))
        return
    if finding.cause == "lost-printf":
        assert evidence.kernel in bands[0].lines[0]
        return
    shown = [memory.buffer for band in bands for memory in band.memories]
    named = evidence.memories if isinstance(evidence, LeakedOrUnread) else [evidence.memory]
    assert shown == [memory.buffer for memory in named if memory.buffer]


def check_bytes(scene, finding, evidence):
    if isinstance(evidence, Reinterpretation) or finding.kind == "misaligned":
        assert scene is evidence
        return
    end = (
        evidence.span.extent if isinstance(evidence, Transfer) else evidence.fault.high + evidence.fault.operation.size
    )
    assert scene.memory.buffer == evidence.memory.buffer and scene.memory.size < scene.needed.size == end


def check_strides(scene, finding, evidence):
    marked = [part for row in range(scene.rows) for part in scene.wrong_parts(row)]
    assert marked and f"{scene.pitch:,}" in finding.detail
    assert scene.size is None or (f"{scene.size:,} bytes" in finding.detail and marked[-1].stop > scene.size)


def check_rows(scene, finding, evidence):
    assert scene is evidence
    if isinstance(scene, Transfer):
        assert len(scene.rows) == math.prod(scene.copy.host.shape[:-1])


def check_arguments(scene, finding, evidence):
    _, passed, wanted = scene
    assert len(wanted) == len(evidence.call.parameters) and len(passed) >= len(evidence.call.given)
    assert not evidence.given or passed[evidence.call.given.index(evidence.given)].look.edge == looks.RED


def check_race(scene, finding, evidence):
    assert scene.operations == (evidence.fault.other, evidence.fault.operation)
    if finding.kind == "race":
        assert re.search(rf"{words.DID[scene.operations[1].action]} element {scene.access.index:,},", finding.detail)


def check_timeline(calls, finding, evidence):
    (faulty,) = np.flatnonzero([call.role == "faulty" for call in calls])
    assert (calls[faulty].name, calls[faulty].where) == (evidence.launch.kernel, evidence.launch.where)


def check_lanes(scene, finding, evidence):
    earlier, later = (step for step in scene.steps if step.number in scene.descriptions)
    assert earlier == (evidence.unfinished if finding.kind == "not-ready" else evidence.race.earlier)
    assert (
        later.where == finding.where
        and earlier.stream != later.stream
        and {earlier.stream, later.stream} <= {*scene.lanes}
    )


CHECKS = {
    "arguments": check_arguments,
    "bytes": check_bytes,
    "coverage": check_cells,
    "lanes": check_lanes,
    "lifetime": check_lifetime,
    "memory": check_memory,
    "pitch": check_cells,
    "race": check_race,
    "rows": check_rows,
    "strides": check_strides,
    "table": check_table,
    "threads": check_threads,
    "timeline": check_timeline,
}
