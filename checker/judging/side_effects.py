"""Calls whose side effect does what an answer has left out: a free that waits, or a reset that frees."""

from checker.diagnosis import wording
from checker.emulator.events import ClockRead, Copied, Freed, Launched, Printed, WaitedToFree
from checker.judging.endings import verdict_on_ending
from checker.judging.trials import Trial, Trials
from checker.judging.verdict import Verdict
from checker.worker.run import Run

_MUST_BE_FREED = ("raw", "managed", "kernel")


def verdict_on(trials: Trials, done: list[Trial]) -> Verdict | None:
    """`done` holds a right result for each case, smallest first."""
    task = trials.task
    for trial in done if "leak" in task.forbids else ():
        for free in trial.run.of(Freed):
            if free.how == "reset" and free.released and free.released.owner in _MUST_BE_FREED:
                name = wording.name_of(free.released)
                message = (
                    f"The result is right, but {name} was still allocated when the device was reset. A reset destroys "
                    "everything else on the device too, so it is no way to free a buffer. Free it yourself."
                )
                return trial.failing(task, "leak", message)
    return next(
        filter(None, (_without_the_wait(trials, trial) for trial in done if _may_rely_on_a_free(trial.run))), None
    )


def _may_rely_on_a_free(run: Run) -> bool:
    """With plain copies and launches in the default stream, the host has nothing to wait for."""
    is_shared = any(use.buffer.is_host_accessible for launch in run.of(Launched) for use in launch.uses)
    return (
        is_shared
        or bool(run.of(WaitedToFree) or run.of(Printed) or run.of(ClockRead))
        or any("async" in copy.call.lower() for copy in run.of(Copied))
    )


def _without_the_wait(trials: Trials, trial: Trial) -> Verdict | None:
    task, unhelped = trials.task, trials.run(trial.case, frees_wait=False)
    verdict = verdict_on_ending(task.id, unhelped, tuple(unhelped.findings), task.forbids)
    cause = verdict.cause if verdict and verdict.cause in ("race", "not-ready") else None
    if not verdict and trials.objection(trial.case, unhelped) and not trials.objection(trial.case, trial.run):
        cause = "technique"
    if cause:
        message = "The result is right, but only because a free happened to wait for the device."
        if unhelped.language == "pycuda":
            message += " PyCUDA frees a function's buffers when it returns."
        message += " Write the wait yourself, before the result is used."
        return trial.failing(task, cause, message)
    return None
