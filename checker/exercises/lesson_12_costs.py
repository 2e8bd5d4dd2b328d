"""What a run cost, as lesson 12 counts it. The lessons after it count the same way."""

from checker.emulator.events import Launched
from checker.exercises import Case
from checker.views.text import copy_totals
from checker.worker.run import Run


def total(run: Run, *counters: str) -> int:
    """The sum of these fields of `LineCounts` over every line of every launch."""
    return sum(getattr(line, name) for launch in run.of(Launched) for line in launch.counts for name in counters)


def one_copy_each_way(run: Run, case: Case) -> str | None:
    totals = copy_totals(run)
    up, down = totals["to_device"]["copies"], totals["to_host"]["copies"]
    if max(up, down) <= 1:
        return None
    return (
        f"The result is right, but the copies number {up:,} to the device and {down:,} back, and the budget is one "
        "each way. `In` and `Out` each make a copy at every launch, and `InOut` makes both."
    )
