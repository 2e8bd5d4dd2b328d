"""What one launch asked of the GPU, in the terms that the model needs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from checker.emulator import hardware
from checker.emulator.compiler.count_points import CountPoint
from checker.emulator.runtime.abi import Action

SECTOR_BYTES = 32
MULTIPROCESSORS = hardware.attribute("MULTIPROCESSOR_COUNT")
_L1_BYTES = 192 << 10


class Row(NamedTuple):
    """One point, with the runtime's `Counts` of it for the whole grid. records.h says what each figure is."""

    point: CountPoint
    issues: float
    lanes: float
    present: float
    requests: float
    sectors: float
    least_sectors: float
    lines: float
    missed_requests: float
    missed_sectors: float
    missed_lines: float
    shared_requests: float
    least_passes: float
    conflicts: float
    turns: float
    constant_requests: float
    constant_passes: float
    packed: float
    critical_issues: float
    critical_misses: float
    most_turns: float
    most_slice_turns: float
    stride: float
    window: float

    def scaled(self, factor: float, *names: str) -> "Row":
        return self._replace(**{name: factor * getattr(self, name) for name in names})

    @property
    def is_load(self) -> bool:
        return self.point.access is not None and self.point.access.action == Action.READ


MISSES = ("missed_requests", "missed_sectors", "missed_lines", "critical_misses")
CROWDS = ("most_turns", "most_slice_turns")
# What goes with the number of times that warps run a point, and not with the bytes that they move.
ISSUES = ("issues", "present", "requests", "lines", "shared_requests", "least_passes", "constant_requests")


class Extent(NamedTuple):
    """How far into a buffer a launch read and wrote."""

    read: int
    written: int
    is_hosts: bool = False


@dataclass(frozen=True)
class Work:
    rows: dict[int, Row]  # by point
    blocks: float
    threads: int  # of a block
    shared_bytes: int
    extents: Mapping[float, Extent]  # by window. A point that used several has -1, whose extent is their sum
    imbalance: float = 1  # the slowest block against the average

    @property
    def warps(self) -> int:
        return math.ceil(self.threads / hardware.WARP_SIZE)

    @property
    def resident_blocks(self) -> int:
        return max(hardware.resident_blocks(self.threads, self.shared_bytes), 1)

    def by_buffer(self) -> dict[tuple[float, bool], list[int]]:
        """The points that use global memory, by window and by whether they load."""
        groups = defaultdict(list)
        for number, row in self.rows.items():
            if row.requests and row.point.access and row.point.access.share:
                groups[row.window, row.is_load].append(number)
        return groups

    def extent(self, window: float, is_load: bool) -> int:
        extent = self.extents.get(window, Extent(0, 0))
        return extent.read if is_load else extent.written

    def total(self, numbers: Iterable[int], name: str) -> float:
        return sum(getattr(self.rows[number], name) for number in numbers)


def counted(
    points: Sequence[CountPoint], counts: Mapping[int, Sequence[float]], extents: Mapping[float, Extent], **shape: float
) -> Work:
    """The runtime gives each block an empty cache, and cannot see a loop come back to what it has loaded."""
    everything = Extent(sum(one.read for one in extents.values()), sum(one.written for one in extents.values()))
    rows = {number: Row(points[number], *figures) for number, figures in counts.items()}
    work = Work(rows, extents={**extents, -1: everything}, **shape)  # type: ignore[arg-type]
    for (window, is_load), numbers in work.by_buffer().items():
        extent, missed = work.extent(window, is_load), work.total(numbers, "missed_sectors")
        caches = min(work.blocks, MULTIPROCESSORS) if extent <= _L1_BYTES else math.inf
        if is_load and missed > (most := caches * math.ceil(extent / SECTOR_BYTES)):
            rows.update({number: rows[number].scaled(most / missed, *MISSES) for number in numbers})
    return work
