"""What a run copied, allocated and cost, counted the same way by every lesson's rules."""

import numpy as np

from checker.emulator.events import Allocated, Buffer, Copied, Freed, Launched, Span
from checker.exercises.model import Case
from checker.worker.run import Run

SECTORS = ("load_sectors", "store_sectors")


def uploads(run: Run) -> list[Span]:
    """The device side of each copy from the host."""
    return [copy.destination for copy in run.of(Copied) if copy.host and copy.destination]


def downloads(run: Run) -> list[Span]:
    """The device side of each copy to the host."""
    return [copy.source for copy in run.of(Copied) if copy.host and copy.source]


def allocations(run: Run) -> list[Buffer]:
    """A module's variables are left out, since nobody asked for them."""
    return [made.buffer for made in run.of(Allocated) if made.buffer.owner != "module"]


def busy_threads(launch: Launched) -> int:
    """How many threads touched memory, as far as the record shows."""
    return 0 if launch.accesses is None else len(np.unique(launch.accesses["thread"]))


def total(run: Run, *counters: str) -> int:
    """The sum of these fields of `LineCounts` over every line of every launch."""
    return sum(getattr(line, name) for launch in run.of(Launched) for line in launch.counts for name in counters)


def frees_its_pinned_memory(run: Run, case: Case) -> str | None:
    """For CUDA C. No finding says this, since pinned memory is the host's."""
    used: list[Buffer | None] = [use.buffer for launch in run.of(Launched) for use in launch.uses]
    used += [copy.host.span.target.buffer for copy in run.of(Copied) if copy.host and copy.host.span]
    freed = {free.released for free in run.of(Freed) if free.how != "reset"}
    kept = next((buffer for buffer in used if buffer and buffer.owner == "pagelocked" and buffer not in freed), None)
    return f"The result is right, but the pinned memory from {kept.where} is never freed." if kept else None


def one_copy_each_way(run: Run, case: Case) -> str | None:
    totals = run.copy_totals()
    up, down = totals["to_device"]["copies"], totals["to_host"]["copies"]
    if max(up, down) <= 1:
        return None
    is_up = up > 1
    copies = (copy for copy in run.of(Copied) if copy.host and (copy.destination if is_up else copy.source))
    places = " and ".join(dict.fromkeys(str(copy.where) for copy in copies if copy.where))
    return (
        f"The result is right, but the copies number {up:,} to the device and {down:,} back, and the budget is one "
        f"each way. The copies {'to the device' if is_up else 'back'} are made by {places}. Which can go, or be joined?"
    )
