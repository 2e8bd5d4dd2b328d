"""Runs the later half of a large grid beside the first, in a second copy of the runtime and of the module.

Only a launch whose blocks are proved to have nothing to do with each other is split. Until a half meets a fault, its
order cannot matter. At its first fault the second half waits for the first to end, and the first half waits for the
second to end or to wait. So the outcome is the same however the two are scheduled, and on one core.
"""

import ctypes
import threading
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from checker.emulator import hardware
from checker.emulator.compiler.native import Runtime
from checker.emulator.compiler.program import Kernel
from checker.emulator.events import Array
from checker.emulator.jit import LoadedCode
from checker.emulator.module import LoadedModule
from checker.emulator.pages import untouched_zeros
from checker.emulator.runtime import abi
from checker.emulator.runtime.abi import Abort, Space

if TYPE_CHECKING:
    from checker.emulator.counting import LaunchCounts

_CAUSE = ["problem", "site", "other_site"]
_TOTALS = ("global_reads", "global_writes", "steps", "blocks_run", "out_of_memory", "traced", "block_cycles")
_copies: WeakKeyDictionary[LoadedModule, dict[bytes, LoadedCode]] = WeakKeyDictionary()


@cache
def _runtime() -> Runtime:
    return Runtime()


def _copy(module: LoadedModule, machine_code: bytes) -> LoadedCode:
    if machine_code not in (copies := _copies.setdefault(module, {})):
        copies[machine_code] = LoadedCode(machine_code, _runtime().symbols)
    return copies[machine_code]


class SecondHalf:
    def __init__(
        self,
        module: LoadedModule,
        kernel: Kernel,
        first: abi.LaunchState,
        windows: Iterable[int],
        counts: "LaunchCounts | None",
    ) -> None:
        """Made between two blocks of the `first` half, which it shortens. The kernel can reach only `windows`."""
        self._first, self._memory, self._counts = first, module.device.memory, counts
        self._sites = _runtime().load_sites(module.sites)
        self._faults, self._touched = np.empty(abi.MAX_FAULTS, abi.FAULT), untouched_zeros(abi.WINDOW_COUNT, np.int32)
        self._stacks = untouched_zeros(hardware.MAX_THREADS * first.stack_bytes)
        self._shared = np.zeros((2, first.shared_bytes), np.uint8)
        self._records = untouched_zeros(abi.WINDOW_COUNT, abi.BUFFER)
        self._windows = list(windows)
        for window in self._windows:
            self._records[window] = self._memory.records[window]
            record = self._records[window]
            record["cells"] = record["last_launch"] = 0
            if record["space"] == Space.SHARED:
                moved = self._shared[1].ctypes.data - first.shared_state
                record["data"], record["state"] = record["data"] + moved, record["state"] + moved

        self.state = second = abi.LaunchState.from_buffer_copy(first)
        first.end_block = second.first_block = (first.blocks_run + first.end_block + 1) // 2
        for total in (*_TOTALS, "touched_count"):
            setattr(second, total, 0)
        second.start, second.resume = map(_copy(module, module.program.machine_code).address, kernel.loops)
        if counts:
            self._own_counts = np.zeros_like(counts.by_point)
            second.counts = self._own_counts.ctypes.data
            second.counted_start, second.counted_resume = map(
                _copy(module, counts.build.machine_code).address, kernel.loops
            )
        second.faults, second.touched = self._faults.ctypes.data, self._touched.ctypes.data
        second.stacks, second.buffers = self._stacks.ctypes.data, self._records.ctypes.data
        second.shared_state = self._shared[1].ctypes.data
        self._service = abi.SERVICE(self._wait_for_first)
        second.service = ctypes.c_size_t.from_address(ctypes.addressof(self._service)).value

        self.is_still, self._may_go_on = threading.Event(), threading.Event()
        self._has_ended = threading.Event()
        threading.Thread(target=self._run, name="second half", daemon=True).start()

    def _run(self) -> None:
        _runtime().launch(ctypes.addressof(self.state))
        self._has_ended.set()
        self.is_still.set()

    def _wait_for_first(self, *_: int) -> int:
        self.is_still.set()
        self._may_go_on.wait()
        return 0

    def finish(self, sites: Array, faults: Array, touched: Array) -> None:
        """Once the first half has ended: lets this one end, and adds its results to the first's."""
        first, second = self._first, self.state
        is_cut_short = first.interrupted or first.abort == Abort.STOPPED
        second.interrupted |= is_cut_short
        self._may_go_on.set()
        self._has_ended.wait()
        for window in self._windows:
            _runtime().forget(self._records[window : window + 1].ctypes.data)
        if is_cut_short:
            return
        for total in _TOTALS:
            setattr(first, total, getattr(first, total) + getattr(second, total))
        for axis in ("last_storing_x", "last_storing_y", "last_storing_z"):
            setattr(first, axis, max(getattr(first, axis), getattr(second, axis)))
        first.abort = first.abort or second.abort
        first.has_gaps, first.is_inexact = first.has_gaps or second.has_gaps, first.is_inexact or second.is_inexact
        sites["gap"] = np.maximum(sites["gap"], self._sites["gap"])
        if self._counts:
            self._counts.add(self._own_counts)
            first.most_block_cycles = max(first.most_block_cycles, second.most_block_cycles)
        self._add_reach(touched)
        self._add_guards(sites)
        self._add_faults(faults)

    def _add_reach(self, touched: Array) -> None:
        for window in self._touched[: self.state.touched_count].tolist():
            known = self._memory.records[window]
            if window not in touched[: self._first.touched_count]:
                touched[self._first.touched_count], known["read_end"], known["write_end"] = window, 0, 0
                self._first.touched_count += 1
            for end in ("read_end", "write_end"):
                known[end] = max(known[end], self._records[window][end])

    def _add_guards(self, sites: Array) -> None:
        for number in np.flatnonzero(self._sites["lowest"] <= self._sites["highest"]):
            known, seen = sites[number], self._sites[number]
            indices = sorted({half[end] for half in (known, seen) for end in ("highest", "second_highest")})
            known["second_highest"], known["highest"] = indices[-2:]
            known["lowest"], known["bound"] = min(known["lowest"], seen["lowest"]), seen["bound"]

    def _add_faults(self, faults: Array) -> None:
        """The first half's threads have the lower numbers, so its examples stand."""
        for fault in self._faults[: self.state.fault_count]:
            alike = [known for known in faults[: self._first.fault_count] if known[_CAUSE] == fault[_CAUSE]]
            if alike:
                alike[0]["site_threads"] += fault["site_threads"]
            if same := [known for known in alike if known[["buffer", "variable"]] == fault[["buffer", "variable"]]]:
                same[0]["threads"] += fault["threads"]
                same[0]["low"], same[0]["high"] = min(same[0]["low"], fault["low"]), max(same[0]["high"], fault["high"])
            elif self._first.fault_count < abi.MAX_FAULTS:
                faults[self._first.fault_count] = fault
                self._first.fault_count += 1
