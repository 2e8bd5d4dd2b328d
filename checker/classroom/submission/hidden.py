"""What feedback may say about a failure on hidden inputs: its line, and its explanation without the values.

An answer that has seen those inputs can put them into anything that leaves its worker: a message, a kernel's name, even
a file's. So every word here is ours, and a line is quoted from what was handed in.
"""

import builtins
import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from checker.classroom.submission.scratch import Companions
from checker.diagnosis import wording
from checker.judging import endings
from checker.judging.verdict import Verdict
from checker.source.texts import Cell, Location
from checker.steps.replaying import replay
from checker.views.blocks import Block, Code
from checker.worker.process import Worker

# By a finding's kind, or a verdict's cause.
_EXPLANATIONS = {
    "argument-mismatch": "A call or a launch got an argument that does not fit it.",
    "complaint": "The exercise's own check of how the answer behaves did not hold.",
    "copy-direction": "A copy's direction did not fit its addresses.",
    "copy-overrun": "A copy or a memset went past the end of its memory.",
    "crash": "The process ended before the answer had returned.",
    "device-assert": "An assertion failed in a kernel.",
    "divergent-barrier": "Only some of the threads reached a barrier or a warp call.",
    "division-by-zero": "An integer was divided by zero.",
    "double-free": "Memory was freed a second time.",
    "dtype-mismatch": "The host and the kernel took the same bytes for different types.",
    "host-dereference": "The host read or wrote through a device address.",
    "host-layout": "The host's data did not lie in memory in the way that the copy or the kernel assumed.",
    "invalid-free": "A pointer was freed that this call cannot free.",
    "invalid-launch": "A launch asked for a block, a grid or an amount of shared memory that a GPU refuses.",
    "invalid-pointer": "A pointer that leads to no valid memory was followed.",
    "leak": "Memory was allocated and never freed.",
    "misaligned": "Memory was used at an address that does not suit its type.",
    "never-ends": "A kernel's loop never ended.",
    "not-on-device": "The result did not come from the device's work.",
    "not-ready": "An event was timed before anything had waited for it.",
    "out-of-bounds": "An index went outside its array.",
    "race": "The same memory was used twice, at least once to write it, with nothing to order the two.",
    "repeated-numbers": "A generator gave the same random numbers again.",
    "stack-overflow": "The stack ran out.",
    "technique": "The answer did not keep to the technique that the exercise asks for.",
    "uninitialized": "Memory was read before anything had set it.",
    "untouched": "A kernel left some of its data untouched.",
    "use-after-free": "Memory was used after it had been freed.",
    "wrong-result": "The result was wrong.",
}
_OTHER_INPUTS = "Next: which sizes or values does your code assume? Try the smallest, the largest, and uneven ones."


def explain(verdict: Verdict, cells: Sequence[Cell], companions: Companions, worker: Worker) -> list[Block]:
    """The first block is one line that sums it up."""

    def submitted(where: Location | None) -> Location | None:
        return where and _as_submitted(where, cells, companions)

    run, advice = verdict.run, _OTHER_INPUTS
    lead = f"It failed on a hidden input ({verdict.cause})."
    explanation = _EXPLANATIONS.get(verdict.cause, "")
    if run and run.stopped:
        stopped = replace(run.stopped, where=submitted(run.stopped.where))
        return [f"{lead} {endings.explain(replace(run, stopped=stopped, raised=None, has_compiled=True))}"]
    if finding := next((one for one in verdict.findings if one.kind == verdict.cause), None):
        where, place = submitted(finding.where), "It happened in"
        # Advice that has facts filled in could give the hidden input away.
        if finding.remedy and "{" not in wording.template(finding.cause, "advice", finding.language):
            advice = f"Next: {finding.remedy}"
    elif run and run.raised:
        where, place = submitted(run.raised.where), "It happened in"
        explanation = explanation or f"It raised {_exception_name(run.raised.type)}."
    else:
        where, place = submitted(_writer(verdict, worker)), "The first wrong element was last written in"
    if not where:
        return [f"{lead} {explanation}".strip(), advice]
    return [" ".join(filter(None, [lead, explanation, f"{place} {where}:"])), Code(where.text), advice]


def _exception_name(name: str) -> str:
    return name if isinstance(getattr(builtins, name, None), type) else "an exception"


def _writer(verdict: Verdict, worker: Worker) -> Location | None:
    """The kernel's line that stored the first wrong element, or else the line of the copy that did."""
    with contextlib.suppress(Exception):  # No trouble with an explanation may touch a score.
        _, recording, origin = replay(verdict, worker, only_for_origin=True)
        if recording and origin:
            launch = recording.launch_of(origin.event)
            hit = launch.trace.hit if launch else None
            return hit.where if hit and hit.where else getattr(origin.event, "where", None)
    return None


def _as_submitted(where: Location, cells: Sequence[Cell], companions: Companions) -> Location | None:
    cell = next((cell for cell in cells if cell.file == where.file), None)
    name = next((name for name in companions if PurePath(where.file).as_posix().endswith(f"/{name}")), None)
    if not cell and name:
        cell = Cell(name, name, companions[name]().decode(errors="replace"))
    lines = cell.text.split("\n") if cell else []
    if not (cell and type(where.line) is int and 0 < where.line <= len(lines)):
        return None
    return Location(cell.file, cell.label, where.line, lines[where.line - 1].strip())
