"""What the way in which a run ended means for the student."""

import re
from collections.abc import Sequence
from dataclasses import replace

from checker import limits
from checker.diagnosis.findings import Finding
from checker.exercises.model import Complaint
from checker.judging.verdict import Status, Verdict
from checker.source.loops import while_around
from checker.source.texts import Cell
from checker.worker.run import Run


def explain(run: Run) -> str:
    """How it ended, and for the common slips, why."""
    if run.stopped and run.stopped.where and run.language == "cuda-c":
        limit = run.stopped.limit.partition(" (")[0]
        return f"It was stopped at {run.stopped.where}, `{run.stopped.where.text}`, at {limit}. Does its loop ever end?"
    if run.stopped and (loop := run.stopped.where) and re.match(r"(while|for)\b", loop.text):
        stuck = f"It was stopped in the loop at {loop}, `{loop.text}`"
        if loop.text.startswith("for"):
            return f"{stuck}, at {run.stopped.limit}. Does the loop run more often than you meant?"
        limit = run.stopped.limit.partition(" (")[0]  # No higher limit would help.
        return f"{stuck}, at {limit}. That loop seems never to end. What in its body should make it stop?"
    if run.raised and run.raised.type == Complaint.__name__:
        return run.raised.message
    if is_unfinished(run) and run.raised and run.raised.where:
        return (
            f"It got as far as `{run.raised.where.text}` in {run.raised.where}. That line only marks the place for "
            "your answer, so delete it."
        )
    return run.ending


def suspect_a_loop(verdict: Verdict, cells: Sequence[Cell]) -> Verdict:
    """A loop that never ends can use up the emulator's calls or memory before its time."""
    finding = verdict.findings[0] if verdict.status == "unsupported" and verdict.findings else None
    if finding and finding.where and any(limit.variable in finding.headline for limit in limits.ALL):
        for loop in filter(None, (while_around(finding.where, cell) for cell in cells)):
            message = f"It reached a limit in the loop at {loop}, `{loop.text}`. First make sure that this loop ends."
            return replace(verdict, message=message)
    return verdict


def is_unfinished(run: Run) -> bool:
    """Whether it met the line that a starter has in place of an answer."""
    if not run.raised or run.raised.type != "NotImplementedError":
        return False
    return not run.raised.where or "NotImplementedError" in run.raised.where.text


def verdict_on_ending(
    exercise: str, run: Run, findings: tuple[Finding, ...], forbids: tuple[str, ...] = ()
) -> Verdict | None:
    """The verdict that a run earns whatever its result, if any."""
    failing = [finding for finding in findings if finding.severity != "warning" or finding.kind in forbids]
    if failing:
        status: Status = "unsupported" if failing[0].severity == "unsupported" else "failed"
        return Verdict(exercise, status, failing[0].kind, explain(run), findings=findings, run=run)
    if run.has_returned:
        return None
    if run.raised and run.raised.type == Complaint.__name__:
        return Verdict(exercise, "failed", "complaint", run.raised.message, findings=findings, run=run)
    cause = run.stopped.cause if run.stopped else "exception" if run.raised else "crash"
    return Verdict(exercise, "failed", cause, explain(run), findings=findings, run=run)
