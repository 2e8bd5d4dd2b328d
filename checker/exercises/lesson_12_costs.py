"""What a run cost, as lesson 12 counts it. The lessons after it count the same way."""

from checker.emulator.events import Copied, Launched
from checker.exercises import Case
from checker.worker.run import Run


def total(run: Run, *counters: str) -> int:
    """The sum of these fields of `LineCounts` over every line of every launch."""
    return sum(getattr(line, name) for launch in run.of(Launched) for line in launch.counts for name in counters)


def one_copy_each_way(run: Run, case: Case) -> str | None:
    totals = run.copy_totals()
    up, down = totals["to_device"]["copies"], totals["to_host"]["copies"]
    if max(up, down) <= 1:
        return None
    is_up = up > 1
    copies = (it for it in run.of(Copied) if it.host and (it.destination if is_up else it.source))
    places = " and ".join(dict.fromkeys(str(it.where) for it in copies if it.where))
    return (
        f"The result is right, but the copies number {up:,} to the device and {down:,} back, and the budget is one "
        f"each way. The copies {'to the device' if is_up else 'back'} are made by {places}. Which can go, or be joined?"
    )
