"""Ready-made rules about speed. They read estimates for an H100, so they need no GPU and have no noise."""

from checker.diagnosis.slowness import duration, explain
from checker.emulator.hardware import WARP_SIZE
from checker.emulator.timing.records import SlowCause
from checker.errors import UsageError
from checker.exercises.model import Case
from checker.exercises.rules import Made, Need, When
from checker.worker.run import Run

# What `time_within` can compare, and how a message names it.
TIMES = {"kernels": "its kernels", "all": "its launches and copies"}
_NO_PROFILE = "it ended its process in a way that left no profile"
_TOO_SMALL_TO_TELL = 0.25e-6


def times_of(run: Run) -> dict[str, float]:
    """For `Run.solution_times`."""
    assert run.profile
    return {"kernels": run.profile.kernel_seconds, "all": run.profile.seconds}


def _told(cause: SlowCause) -> str:
    words = explain(cause)
    return f"{words.title}{f', at {cause.where}' if cause.where else ''}. {words.fact}"


def time_within(multiple: float = 1.5, of: str = "kernels", when: When = None, advice: str = "") -> Made:
    """Of the solution's on the same case. "kernels" leaves out a launch's fixed cost; "all" adds that and copies."""
    if of not in TIMES:
        raise UsageError(f"time_within cannot time {of!r}. It times: {', '.join(TIMES)}.")
    if not multiple >= 1:
        raise UsageError(
            f"time_within needs a multiple of 1 or more, as the solution itself must pass, not {multiple}."
        )

    def objection(run: Run, case: Case) -> str | None:
        if not run.profile:
            return _NO_PROFILE
        assert run.solution_times
        spent, solutions = times_of(run)[of], run.solution_times[of]
        if spent <= multiple * solutions + _TOO_SMALL_TO_TELL:
            return None
        causes = run.profile.causes if of == "all" else run.profile.kernel_causes
        # That the copies outweigh the kernels may be as true of the solution.
        cause = next((one for one in causes if one.id != "copies-outweigh"), causes[0] if causes else None)
        return (
            f"{TIMES[of]} would take about {duration(spent)} on an H100, by the emulator's estimate. The solution's "
            f"take {duration(solutions)}, and the limit is {multiple:g} times that"
            + (f". The largest cause is {_told(cause).removesuffix('.')}" if cause else "")
        )

    return Made(time_within, (multiple, of), objection, when, advice, Need.PROFILE | Need.SOLUTION)


def active_lanes(least: float = 0.75, when: When = None, advice: str = "") -> Made:
    """On average, each instruction must keep at least this share of a warp's 32 lanes busy."""
    if not 0 < least <= 1:
        raise UsageError(f"active_lanes needs a share between 0 and 1, such as 0.75, not {least}.")

    def objection(run: Run, case: Case) -> str | None:
        if not run.profile:
            return _NO_PROFILE
        kernels = [kernel for kernel in run.profile.kernels if kernel.lines]
        seconds = sum(kernel.seconds for kernel in kernels)
        if not seconds or (share := sum(one.active_lanes * one.seconds for one in kernels) / seconds) >= least:
            return None
        idle = (one for one in run.profile.kernel_causes if one.id in ("divergence", "small-blocks"))
        return (
            f"on average only {WARP_SIZE * share:.1f} of a warp's {WARP_SIZE} lanes were active, and the least is "
            f"{WARP_SIZE * least:.3g}" + next((f". The cause is {_told(one).removesuffix('.')}" for one in idle), "")
        )

    return Made(active_lanes, (least,), objection, when, advice, Need.PROFILE)
