"""Which parts of a task a failing answer has earned, for partial credit."""

from collections.abc import Sequence
from functools import partial

from checker.exercises.model import Case, Task
from checker.judging import provenance, trials
from checker.judging.endings import verdict_on_ending
from checker.judging.trials import Answer
from checker.worker.process import Worker


def shares(task: Task) -> dict[str, float]:
    """Each part's share of the points. Only a task with rules asks for a technique."""
    asked = ["result", "safety", *["technique"] * bool(task.rules)]
    weights = {part: task.weights.get(part, 1) for part in asked}
    return {part: weight / sum(weights.values()) for part, weight in weights.items() if weight}


def earned(worker: Worker, task: Task, answer: Answer, pairs: Sequence[tuple[Case, Case]]) -> frozenset[str]:
    """Doing nothing is safe and cheap, so no part is earned without a right result that the device made."""
    run_on, runs = partial(trials.run, worker, task, answer), []
    for case, _ in pairs:
        runs.append(run := run_on(case))
        if not run.has_returned or trials.difference(task, case, run):
            return frozenset()
    if provenance.objection(task, *pairs[-1], runs[-1], run_on):
        return frozenset()
    is_safe = not any(verdict_on_ending(task.id, run, tuple(run.findings), task.forbids) for run in runs)
    keeps_rules = not any(rule(run, case) for run, (case, _) in zip(runs, pairs, strict=True) for rule in task.rules)
    return frozenset(["result", *["safety"] * is_safe, *["technique"] * keeps_rules])
