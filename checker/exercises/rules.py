"""Ready-made rules about technique. Each function here makes one, for a task's `rules`.

`when` and a `bound` that is a function are given a case's parts, as the reference is. `advice` ends the message.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any

import numpy as np

from checker.emulator.events import Array, Launched
from checker.emulator.runtime.abi import Space
from checker.errors import UsageError
from checker.exercises import counting
from checker.exercises.model import Case, Rule
from checker.worker.jobs import MOST_DETAILED_THREADS
from checker.worker.run import Run

When = Callable[..., object] | None
# With fewer accesses than this, a case is too small to be worth sharing out.
_ENOUGH_TO_SHARE = 256


def _recorded(run: Run) -> list[tuple[Launched, Array]]:
    return [(launch, launch.accesses) for launch in run.of(Launched) if launch.accesses is not None]


def _accesses(run: Run) -> int:
    return sum(len(accesses) * launch.access_stride for launch, accesses in _recorded(run))


def _most_atomics_on_one_address(run: Run) -> int:
    most = 0
    for launch, accesses in _recorded(run):
        in_global = [use.buffer.number for use in launch.uses if use.buffer.space == Space.GLOBAL]
        atomics = accesses[(accesses["atomic"] != 0) & np.isin(accesses["buffer"], in_global)]
        _, counts = np.unique(atomics[["buffer", "offset"]], return_counts=True)
        # One sampled atomic shows only itself. Each further one stands for a stride of them.
        most = max(most, (int(counts.max()) - 1) * launch.access_stride + 1 if len(counts) else 0)
    return most


# What `at_most` can bound: how a message names it, and how it is counted.
_MEASURES: dict[str, tuple[str, Callable[[Run], int]]] = {
    "accesses": ("reads and writes of memory", _accesses),
    "launches": ("launches", lambda run: len(run.of(Launched))),
    "allocations": ("allocations", lambda run: len(counting.allocations(run))),
    "copies": ("copies", lambda run: len(counting.uploads(run)) + len(counting.downloads(run))),
    "uploads": ("copies to the device", lambda run: len(counting.uploads(run))),
    "downloads": ("copies to the host", lambda run: len(counting.downloads(run))),
    "sectors": ("sectors", lambda run: counting.total(run, *counting.SECTORS)),
    "load_sectors": ("sectors of loads", lambda run: counting.total(run, "load_sectors")),
    "store_sectors": ("sectors of stores", lambda run: counting.total(run, "store_sectors")),
    "bank_conflicts": ("bank conflicts", lambda run: counting.total(run, "bank_conflicts")),
    "global_writes": ("writes to global memory", lambda run: sum(one.global_writes for one in run.of(Launched))),
    "contended_atomics": ("atomics on one address of global memory", _most_atomics_on_one_address),
}


class Need(Flag):
    """What a run must record for a rule. Each makes the run slower."""

    NOTHING = 0
    ACCESSES = auto()  # a sample of them, however large the launch
    COUNTS = auto()
    PROFILE = auto()
    SOLUTION = auto()  # `Run.solution_times`


@dataclass(frozen=True)
class Made:
    """A rule, with the call that made it, so that a released notebook can make it again."""

    maker: Callable[..., "Made"]
    arguments: tuple[object, ...]
    objection: Callable[[Run, Case], str | None]
    when: When
    advice: str
    needs: Need = Need.ACCESSES

    def applies(self, case: Case) -> bool:
        return self.when is None or bool(self.when(*case.values()))

    def __call__(self, run: Run, case: Case) -> str | None:
        objection = self.applies(case) and self.objection(run, case)
        return f"The result is right, but {objection}. {self.advice}".strip() if objection else None

    def __reduce__(self) -> tuple[object, ...]:
        return self.maker, (*self.arguments, self.when, self.advice)


def needs_of(rules: Iterable[Rule], case: Case | None = None) -> Need:
    """With a `case`, of those that apply to it. One that is not ready-made gets the counts once it reads them."""
    needs = Need.NOTHING
    for rule in rules:
        if not isinstance(rule, Made):
            needs |= Need.ACCESSES
        elif case is None or rule.applies(case):
            needs |= rule.needs
    return needs


def job_fields(needs: Need) -> dict[str, Any]:
    most_detailed = None if Need.ACCESSES in needs else MOST_DETAILED_THREADS
    return {"most_detailed_threads": most_detailed, "counts": Need.COUNTS in needs, "profiles": Need.PROFILE in needs}


def at_most(what: str, bound: float | Callable[..., float], when: When = None, advice: str = "") -> Made:
    """A budget for one run, such as `at_most("launches", 2)` or `at_most("accesses", lambda a: 12 * a.size)`."""
    if what not in _MEASURES:
        raise UsageError(f"at_most cannot count {what!r}. It counts: {', '.join(_MEASURES)}.")
    words, measure = _MEASURES[what]

    def objection(run: Run, case: Case) -> str | None:
        spent, most = measure(run), int(bound(*case.values()) if callable(bound) else bound)
        return f"it took {spent:,} {words}, and the budget is {most:,}" if spent > most else None

    needs = Need.COUNTS if what.endswith(("sectors", "conflicts")) else Need.ACCESSES
    return Made(at_most, (what, bound), objection, when, advice, needs)


def uses_shared_memory(when: When = None, advice: str = "The values must pass through it.") -> Made:
    def objection(run: Run, case: Case) -> str | None:
        uses = (use for launch in run.of(Launched) for use in launch.uses)
        is_read = any(use.read_end and use.buffer.space == Space.SHARED for use in uses)
        return None if is_read else "no kernel read from shared memory"

    return Made(uses_shared_memory, (), objection, when, advice)


def spreads_the_work(most: float = 1 / 8, when: When = None, advice: str = "Share it out.") -> Made:
    """No thread may make more than this share of its block's accesses, taken over all blocks and launches."""

    def objection(run: Run, case: Case) -> str | None:
        busiest = sum(
            int(np.bincount(accesses["thread"] % launch.block_size, minlength=1).max()) * launch.access_stride
            for launch, accesses in _recorded(run)
        )
        if (everyones := _accesses(run)) < _ENOUGH_TO_SHARE or busiest <= most * everyones:
            return None
        return f"one thread made {busiest / everyones:.0%} of its block's reads and writes; the limit is {most:.0%}"

    return Made(spreads_the_work, (most,), objection, when, advice)
