"""Which parts of a task a failing answer has earned, for partial credit."""

from collections.abc import Sequence

from checker.exercises.model import Case, Task
from checker.judging import provenance, side_effects
from checker.judging.endings import verdict_on_ending
from checker.judging.trials import Trial, Trials


def shares(task: Task) -> dict[str, float]:
    """Each part's share of the points."""
    weights = {part: task.weights.get(part, 1) for part in task.parts}
    return {part: weight / sum(weights.values()) for part, weight in weights.items() if weight}


def earned(trials: Trials, pairs: Sequence[tuple[Case, Case]]) -> frozenset[str]:
    """Doing nothing is safe and cheap, so no part is earned without a right result that the device made."""
    task, done = trials.task, []
    for case, twin in pairs:
        done.append(Trial(case, twin, run := trials.run(case)))
        if not run.has_returned or trials.difference(case, run):
            return frozenset()
    if provenance.objection(trials, done):
        return frozenset()
    parts = {"result"}
    is_faulty = any(verdict_on_ending(task.id, run, tuple(run.findings), task.forbids) for _, _, run in done)
    if not (is_faulty or side_effects.verdict_on(trials, done)):
        parts.add("safety")
    if not any(trials.objection(case, run) for case, _, run in done):
        parts.add("technique")
    return frozenset(parts)
