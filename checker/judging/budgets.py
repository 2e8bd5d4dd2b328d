"""Keeps a budget from being met by work that was never counted."""

from dataclasses import replace
from typing import NoReturn

import numpy as np

from checker.emulator.events import Copied, Launched
from checker.emulator.timing.work import SECTOR_BYTES
from checker.exercises.inputs import arrays_in
from checker.exercises.model import Case
from checker.frozen import copy_with
from checker.worker.run import Run

# What may go uncounted, as when gpuarray adds up a kernel's partial sums: so many elements, or this share of the work.
_FEW_ELEMENTS, _SMALL_SHARE = 256, 1 / 8


class CountsNeeded(BaseException):
    """A rule has read the counts of a run that has none. No `except Exception` in the rule can hide that."""


class _MissingCounts:
    def _refuse(self, *arguments: object) -> NoReturn:
        raise CountsNeeded

    __iter__ = __len__ = __getitem__ = _refuse


def guarded(run: Run) -> Run:
    """A run that was not counted, as a rule may see it. Empty counts would meet any budget."""
    missing = _MissingCounts()
    return replace(
        run, events=[copy_with(one, counts=missing) if isinstance(one, Launched) else one for one in run.events]
    )


def uncounted_work(run: Run, case: Case) -> str | None:
    """A rule for a run that was counted. Our own kernels have no counts, and nor have copies."""
    launches = run.of(Launched)
    counted = sum(launch.global_reads + launch.global_writes for launch in launches if launch.counts)
    most = max(_FEW_ELEMENTS, _SMALL_SHARE * counted)
    # A kernel that reads nothing only fills an array.
    read = sum(one.global_reads for one in launches if one.is_library_kernel and one.where and not one.counts)
    # Copies that take whole rows, or whole sectors, cannot rearrange single elements.
    rows = (np.atleast_1d(array).shape[-1] * array.itemsize for array in arrays_in([*case.values(), run.value]))
    narrowest = min([SECTOR_BYTES, *rows])
    spans = (copy.source or copy.destination for copy in run.of(Copied) if copy.where and not copy.pattern)
    pieces = sum(span.rows for span in spans if span and span.width < narrowest)
    if max(read, pieces) <= most:
        return None
    what = f"ready-made kernels read {read:,} values" if read > most else f"copies moved {pieces:,} small pieces"
    return f"The result is right, but {what}, which the budget cannot count. Let your own kernel do that work."
