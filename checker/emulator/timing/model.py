"""How long a launch takes. Each part of the GPU needs some time for its share, and the busiest all but sets the total.

tools/timing/fit.py fits the constants in h100.json to micro-benchmarks.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from checker.emulator import hardware
from checker.emulator.compiler.count_points import Access, CountPoint, Operation
from checker.emulator.compiler.program import SourceLine
from checker.emulator.events import Launched
from checker.emulator.runtime.abi import Action
from checker.emulator.timing.work import MULTIPROCESSORS, SECTOR_BYTES, Row, Work

Costs = Mapping[str, float]  # in cycles, unless a name says otherwise
CONSTANTS = Path(__file__).with_name("h100.json")
CYCLE = 1 / (1000 * hardware.attribute("CLOCK_RATE"))
DRAM_BYTES_A_SECOND = 2000 * hardware.attribute("MEMORY_CLOCK_RATE") * hardware.attribute("GLOBAL_MEMORY_BUS_WIDTH") / 8
SCHEDULERS = 4  # of a multiprocessor. Each starts one instruction in a cycle
_WIDEST_ELEMENT = 8
_INTEGER_KINDS = ("integer", "divide.int", "divide.long", "barrier", "shuffle", "local", "convert.float")


@cache
def h100() -> Costs:
    costs: Costs = json.loads(CONSTANTS.read_bytes())
    return costs


class Estimate:
    def __init__(self, work: Work, costs: Costs | None = None) -> None:
        self.work, self._costs = work, costs or h100()
        per_multiprocessor = math.ceil(work.blocks / MULTIPROCESSORS)
        # The busiest multiprocessor's share of the work, and how many times over it is filled with blocks.
        self._load = max(per_multiprocessor, work.imbalance) / work.blocks
        self._waves = max(per_multiprocessor / work.resident_blocks, work.imbalance)
        self._bytes = {
            key: min(work.extent(*key), SECTOR_BYTES * work.total(numbers, "missed_sectors"))
            for key, numbers in work.by_buffer().items()
        }
        self._from_dram = _share_from_dram(self._bytes, self._costs)
        self._parts = [*self._of_blocks(), *self._of_rows(), *self._of_buffers()]
        self.limits = dict.fromkeys([limit for limit, _, _ in self._parts], 0.0)
        for limit, _, cycles in self._parts:
            self.limits[limit] += cycles
        power = self._costs["overlap"]
        self.seconds: float = CYCLE * sum(cycles**power for cycles in self.limits.values()) ** (1 / power)

    @property
    def limit(self) -> str:
        return max(self.limits, key=self.limits.__getitem__)

    @property
    def busy_seconds(self) -> float:
        """For how long it keeps other kernels from the GPU: the time that it would take if it had the whole of it."""
        spread = 1 / (self._load * MULTIPROCESSORS)
        shares = {"latency": min(self.work.blocks / (self.work.resident_blocks * MULTIPROCESSORS), 1)}
        shares |= dict.fromkeys(("arithmetic", "on-chip", "constant", "link", "blocks"), spread)
        busiest = max(cycles * shares.get(limit, 1) for limit, cycles in self.limits.items())
        return self.seconds * busiest / self.limits[self.limit]

    def lines(self) -> dict[SourceLine | None, float]:
        """Each one's share of the time. A part of the GPU counts for as much as it adds to the total."""
        power, shares = self._costs["overlap"], defaultdict[SourceLine | None, float](float)
        whole = sum(cycles**power for cycles in self.limits.values())
        for limit, line, cycles in self._parts:
            if cycles:
                shares[line] += cycles * self.limits[limit] ** (power - 1) / whole
        return shares

    def ceilings(self) -> dict[str, float]:
        """The least time in which each byte could move once, and in which full warps could do the arithmetic."""
        work, costs = self.work, self._costs
        moved = sum(
            min(work.extent(*key), sum(_bytes_used(work.rows[number]) for number in numbers))
            for key, numbers in work.by_buffer().items()
        )
        arithmetic = sum(
            row.lanes / hardware.WARP_SIZE * one.count * max(costs[kind], 1 / SCHEDULERS)
            for row in work.rows.values()
            for one in row.point.operations
            if (kind := one.kind if one.narrow_kind is None else one.narrow_kind) and kind not in _INTEGER_KINDS
        )
        return {"memory": moved / DRAM_BYTES_A_SECOND, "arithmetic": CYCLE * arithmetic / MULTIPROCESSORS}

    def _of_blocks(self) -> Iterator[tuple[str, SourceLine | None, float]]:
        costs, work = self._costs, self.work
        yield "blocks", None, self._load * work.blocks * max(costs["block.start"], work.warps * costs["warp.start"])
        yield "latency", None, (self._waves - 1) * (costs["block.latency"] + work.warps * costs["warp.latency"])

    def _of_rows(self) -> Iterator[tuple[str, SourceLine | None, float]]:
        for row in self.work.rows.values():
            in_turn = self._waves * row.critical_issues / self.work.blocks
            for one in row.point.operations:
                yield "arithmetic", one.line, self._load * row.issues * one.count * self._costs[one.kind]
                yield "latency", one.line, in_turn * duration(one, self._costs)
            if (access := row.point.access) and access.share:
                yield from ((limit, row.point.line, cycles) for limit, cycles in self._of_access(row, access, in_turn))

    def _of_access(self, row: Row, access: Access, in_turn: float) -> Iterator[tuple[str, float]]:
        costs, load = self._costs, self._load * access.share
        if not (requests := row.requests + row.shared_requests + row.constant_requests):
            return  # Through a pointer to a local variable.
        way, number = access.action.name.lower(), "float" if access.is_float else "int"
        passes = (row.least_passes + row.conflicts) * costs["pass"]
        if row.requests:
            passes = max(passes, row.lines * costs["l1.line"]) + row.requests * costs["l1.request"]
        elif access.action == Action.ATOMIC:
            passes += (
                requests * costs[f"shared.atomic.{number}"] + (row.turns - requests) * costs[f"shared.turn.{number}"]
            )
        constant = row.constant_requests * costs["constant.request"]
        constant += (row.constant_passes - row.constant_requests) * costs["constant.pass"]
        link = row.missed_sectors * costs[f"link.{way}"] + row.missed_lines * costs["link.line"]
        yield "arithmetic", load * requests * costs["integer"]
        yield "on-chip", load * passes
        yield "constant", load * constant
        yield "link", load * link
        yield "l2", row.missed_sectors * costs[f"l2.{way}"] + row.missed_lines * costs[f"l2.line.{way}"]
        yield (
            "atomics",
            max(row.most_turns * costs[f"atomic.turn.{number}"], row.most_slice_turns * costs["atomic.slice"]),
        )
        waits = in_turn * access.waits * access.share
        far_waits = min(waits, self._waves * row.critical_misses / self.work.blocks)
        near = costs["l1.latency" if row.requests else "shared.latency"]
        far = costs["l2.latency"] + self._from_dram * costs["dram.latency"]
        own = in_turn * access.share * (costs["request.latency"] + (passes + constant + link) / row.issues)
        yield "latency", waits * near + far_waits * far + own

    def _of_buffers(self) -> Iterator[tuple[str, SourceLine | None, float]]:
        work, costs = self.work, self._costs
        for key, numbers in work.by_buffer().items():
            missed, extent = work.total(numbers, "missed_sectors"), work.extents.get(key[0])
            for row in (work.rows[number] for number in numbers if missed):
                share = row.missed_sectors / missed
                if extent and extent.is_hosts:
                    yield "pcie", row.point.line, SECTOR_BYTES * row.missed_sectors * costs["pcie.byte"]
                # Memory is read in larger pieces than sectors, so one that is alone in its line costs more.
                is_sparse = row.missed_sectors < 2 * row.missed_lines
                cost = costs["dram.sparse.byte" if is_sparse else "dram.byte"]
                yield "dram", row.point.line, share * self._bytes[key] * self._from_dram * cost


def duration(operation: Operation, costs: Costs) -> float:
    """For a warp that has its multiprocessor to itself."""
    overlapped = (operation.count - operation.serial) * SCHEDULERS * costs[operation.kind]
    return operation.serial * costs[f"{operation.kind}.latency"] + overlapped


def instructions_of(point: CountPoint, costs: Costs) -> float:
    """About how many a warp runs at each visit."""
    arithmetic = sum(one.count * max(SCHEDULERS * costs[one.kind], 1) for one in point.operations)
    return point.access.share if point.access else arithmetic


def _bytes_used(row: Row) -> float:
    return min(row.least_sectors * SECTOR_BYTES, row.lanes * row.requests / row.issues * row.point.access.align)  # type: ignore[union-attr]


def _share_from_dram(moved: Mapping[tuple[float, bool], float], costs: Costs) -> float:
    """Data that fit in the L2 cache are taken to be there, as they are after a launch that warms it."""
    footprint = sum(
        max(moved.get((window, is_load), 0) for is_load in (True, False)) for window in {key[0] for key in moved}
    )
    fits, overflows = costs["l2.fitting.bytes"], costs["l2.overflowing.bytes"]
    return min(max((footprint - fits) / (overflows - fits), 0), 1)


def library_seconds(event: Launched, steps: int, costs: Costs | None = None) -> float:
    """Our libraries are written for clarity, and NVIDIA's for speed. So ours only give the size of the task."""
    costs, reach = costs or h100(), sum(use.read_end + use.write_end for use in event.uses)
    moved_bytes = min(reach, _WIDEST_ELEMENT * (event.global_reads + event.global_writes))
    return CYCLE * (costs["library.latency"] + max(moved_bytes * costs["dram.byte"], steps * costs["library.step"]))
