"""Has a launch count its warps' work, with a second build of its module, and reads the counts."""

import hashlib
import math
from collections import Counter
from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np

from checker.emulator import cache
from checker.emulator.compiler.count_points import CountedBuild, CountPoint
from checker.emulator.compiler.program import Kernel, Program
from checker.emulator.events import Array, LineCounts
from checker.emulator.hardware import WARP_SIZE
from checker.emulator.jit import LoadedCode
from checker.emulator.module import LoadedModule
from checker.emulator.runtime import abi
from checker.emulator.runtime.abi import Action, Space
from checker.emulator.timing import model, work
from checker.source.texts import Location

# A sample has about so many threads, within these numbers of blocks.
_SAMPLED_THREADS, _FEWEST_BLOCKS, _MOST_BLOCKS = 8192, 12, 48
# A block's threads together trace at most so many visits to one point, and each thread at least so many.
_TRACED_IN_SAMPLE, _TRACED_IN_FULL, _FEWEST_TRACED, _MOST_TRACED_IN_SAMPLE = 1 << 14, 1 << 20, 32, 1024


def _counted_build(program: Program) -> CountedBuild:
    def make() -> CountedBuild:
        from checker.emulator.compiler import build  # A cached build needs no compiler.

        return build.counted(program)

    is_traced = str(bool(program.trace_points))
    return cache.remember(["counted", is_traced, hashlib.sha256(program.origin).hexdigest()], make)


class _CountedModule:
    def __init__(self, program: Program) -> None:
        self.build = _counted_build(program)
        self.code = LoadedCode(self.build.machine_code)
        self.points = np.array(list(map(_record_of, self.build.points)), abi.POINT)


def _record_of(point: CountPoint) -> tuple[int, ...]:
    costs, access = model.h100(), point.access
    if not access:
        cycles = sum(model.duration(operation, costs) for operation in point.operations)
        return point.owner, *point.loop, round(cycles) + 1, 0, 0, 0, 0
    waits = (round(access.waits * costs[name]) for name in ("l1.latency", "l2.latency"))
    return point.owner, *point.loop, *waits, access.action, access.align, access.is_combined


_modules: WeakKeyDictionary[LoadedModule, _CountedModule] = WeakKeyDictionary()


class LaunchCounts:
    def __init__(self, module: LoadedModule, kernel: Kernel, state: abi.LaunchState, every_block: bool) -> None:
        """Sets up the `state` of a launch that is about to run."""
        if module not in _modules:
            _modules[module] = _CountedModule(module.program)
        self._module, self._state, counted = module, state, _modules[module]
        self.build, self.by_point = counted.build, np.zeros(len(counted.points), abi.COUNTS)
        self._blocks, self._threads = state.end_block, state.block_x * state.block_y * state.block_z
        state.points, state.point_count = counted.points.ctypes.data, len(counted.points)
        state.counts = self.by_point.ctypes.data
        state.counted_start, state.counted_resume = map(counted.code.address, kernel.loops)
        state.frame_bytes = max(state.frame_bytes, counted.build.frame_bytes[kernel.symbol])
        sampled = min(max(_SAMPLED_THREADS // self._threads, _FEWEST_BLOCKS), _MOST_BLOCKS)
        state.block_stride = 1 if every_block else math.ceil(self._blocks / sampled)
        traced = min(_TRACED_IN_SAMPLE // self._threads, _MOST_TRACED_IN_SAMPLE)
        state.most_traced = _TRACED_IN_FULL // self._threads if every_block else max(traced, _FEWEST_TRACED)

    def add(self, counts: Array) -> None:
        """Those of the other half of the grid."""
        own = self.by_point
        for name in set(abi.COUNTS.names or ()) - {*work.CROWDS, "stride", "window"}:
            own[name] += counts[name]
        for name in work.CROWDS:
            own[name] = np.maximum(own[name], counts[name])
        for name in ("stride", "window"):
            own[name] = np.where(own[name] != 0, own[name], counts[name])

    def _seen(self) -> dict[int, tuple[float, ...]]:
        numbers = np.flatnonzero(self.by_point["issues"])
        return dict(zip(numbers.tolist(), self.by_point[numbers].tolist(), strict=True))

    def work(self, reached: Mapping[int, tuple[int, int]], shared_bytes: int) -> work.Work:
        """`reached` says, by window, how far each buffer was read and written."""
        buffers = {window: self._module.device.memory.by_window[window].buffer for window in reached}
        extents = {
            float(window): work.Extent(*reached[window], is_hosts=buffer.owner in ("pagelocked", "registered"))
            for window, buffer in buffers.items()
            if buffer.space == Space.GLOBAL
        }
        imbalance = max(self._state.most_block_cycles * self._blocks / max(self._state.block_cycles, 1), 1)
        shape = {"blocks": self._blocks, "threads": self._threads, "shared_bytes": shared_bytes}
        return work.counted(self.build.points, self._seen(), extents, imbalance=imbalance, **shape)

    def by_line(self, launched_at: Location | None) -> tuple[LineCounts, ...]:
        """The lines that use memory, and those where some of a warp's lanes sit idle."""
        lines: dict[Location | None, Counter[str]] = {}
        shown = set()
        for number, counted in self._seen().items():
            row = work.Row(self.build.points[number], *counted)
            for operation in row.point.operations:
                where = self._module.locate(operation.line) or launched_at
                figures = {"instructions": operation.count * row.issues, "lanes": operation.count * row.lanes}
                lines.setdefault(where, Counter()).update(figures)
                shown |= {where} if row.lanes < row.present - WARP_SIZE else set()
            if (access := row.point.access) and access.is_counted and row.requests + row.shared_requests:
                way = "load" if access.action == Action.READ else "store"
                shown.add(where := self._module.locate(row.point.line) or launched_at)
                figures = {f"{way}_requests": row.requests, f"{way}_sectors": row.sectors, "atomic_turns": row.turns}
                if row.shared_requests:
                    figures |= {"shared_requests": row.shared_requests, "bank_conflicts": row.conflicts}
                lines.setdefault(where, Counter()).update(figures | {"instructions": row.issues, "lanes": row.lanes})
        return tuple(_line_counts(where, counts) for where, counts in lines.items() if where in shown)


def _line_counts(where: Location | None, counts: Counter[str]) -> LineCounts:
    lanes, instructions = counts.pop("lanes"), counts.pop("instructions")
    whole = {name: round(count) for name, count in counts.items()}
    return LineCounts(where, active_lanes=round(lanes / instructions, 1), **whole)
