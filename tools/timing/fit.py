"""Fits the timing model's constants to the micro-benchmarks' recorded times, and writes them into the package.

python tools/timing/fit.py h200|h100 [COUNTS.pickle]

It reads the recording from that card. With a file, the emulator's counts are kept there for the next time. After a new
fit, record and score a new set of variants for the figures in docs/profile.md.
"""

import contextlib
import json
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np

from checker.emulator import device
from checker.emulator.events import Launched
from checker.emulator.timing import model, tasks
from checker.emulator.timing.clock import DeviceClock, Ran
from checker.emulator.timing.launches import Measurement
from checker.emulator.timing.profiling import Profiler
from checker.emulator.timing.timeline import Task
from checker.emulator.timing.work import Work
from checker.worker.programs import RunProgram

HERE = Path(__file__).parent
RECORDINGS = HERE.parents[1] / "assets" / "recordings"
# The two have the same multiprocessors and clock. By the data sheets their memories move 3.35 and 4.8 TB a second.
H100_AGAINST_H200 = {
    **dict.fromkeys(("dram.byte", "dram.sparse.byte"), 4.8 / 3.35),
    **dict.fromkeys(("l2.fitting.bytes", "l2.overflowing.bytes"), 50 / 60),
}
# Where the fit starts, in cycles. For each kind of operation: a multiprocessor's time for a warp, and its latency.
OPERATIONS = {
    "integer": (0.35, 5), "float": (0.25, 4), "double": (0.5, 8), "convert.float": (1, 16),
    "convert.double": (2, 16), "fast": (2, 24),
    "shuffle": (1, 24), "barrier": (1, 24), "local": (1, 20), "divide.int": (6, 100), "divide.long": (25, 350),
    "divide.float": (3, 50), "divide.double": (6, 120), "sqrt.float": (3, 50), "sqrt.double": (6, 100),
    "exp.float": (3, 50), "exp.double": (10, 160), "log.float": (6, 90), "log.double": (20, 300),
    "sin.float": (8, 110), "sin.double": (12, 200), "atan.float": (6, 100), "atan.double": (16, 300),
    "pow.float": (18, 230), "pow.double": (60, 700),
}  # fmt: skip
GUESSES = {
    **{kind: cost for kind, (cost, _) in OPERATIONS.items()},
    **{f"{kind}.latency": latency for kind, (_, latency) in OPERATIONS.items()},
    "overlap": 3, "block.start": 160, "warp.start": 5, "block.latency": 300, "warp.latency": 5,
    "pass": 1, "l1.line": 1, "l1.request": 0.3, "constant.request": 1, "constant.pass": 4,
    "shared.atomic.int": 1, "shared.atomic.float": 6, "shared.turn.int": 1, "shared.turn.float": 20,
    "link.read": 0.4, "link.write": 0.8, "link.atomic": 1, "link.line": 0.5,
    "l2.read": 0.008, "l2.write": 0.012, "l2.atomic": 0.02,
    "l2.line.read": 0.008, "l2.line.write": 0.02, "l2.line.atomic": 0.01,
    "atomic.slice": 1.5, "atomic.turn.int": 1.5, "atomic.turn.float": 3.5,
    "shared.latency": 24, "l1.latency": 34, "l2.latency": 240, "dram.latency": 350, "request.latency": 2,
    "dram.byte": 0.00066, "dram.sparse.byte": 0.0015, "pcie.byte": 0.04,
    "l2.fitting.bytes": 24e6, "l2.overflowing.bytes": 50e6,
}  # fmt: skip
PULL_OF_A_GUESS = 0.1  # against that of a benchmark. It holds in place what the benchmarks leave open
ONLY_LAUNCHES = ("sgemm.256", "sgemm.768", "sgemv", "saxpy")  # The other calls also allocate, copy or wait.
BY_SIZE = "pageable_upload pageable_download pinned_upload pinned_download device_copy memset allocation free pinning"


class Collector(Profiler):
    def __init__(self) -> None:
        super().__init__()
        self.launches: list[Ran] = []

    def add_launch(self, ran: Ran, measurement: Measurement | None, task: Task) -> None:
        self.launches.append(ran)


def launches_of(program: str) -> list[Ran]:
    gpu, collector = device.switch_to(device.Device(lambda event: None)), Collector()
    gpu.clock = DeviceClock(collector)
    with open(os.devnull, "w") as nowhere, contextlib.ExitStack() as stack:
        stack.callback(os.dup2, os.dup(1), 1)
        os.dup2(nowhere.fileno(), 1)
        RunProgram((HERE / program,), arguments=("1",)).run(True, print, lambda: None)
    return collector.launches


def counted(kept: Path | None) -> tuple[list[Work], list[list[tuple[Launched, int]]]]:
    """Each kernel's work, and each library call's launches with their steps."""
    if kept and kept.exists():
        works, calls = pickle.loads(kept.read_bytes())
        return works, calls
    works = [ran.work for ran in launches_of("kernels.cu") if ran.work]
    by_line = groupby(launches_of("libraries.cu"), lambda ran: ran.event.where)
    calls = [[(ran.event, ran.steps) for ran in call] for where, call in by_line if where and "TIME(" in where.text]
    if kept:
        kept.write_bytes(pickle.dumps((works, calls)))
    return works, calls


def least_squares(
    errors: Callable[[Mapping[str, float]], Iterable[float]], guesses: Mapping[str, float]
) -> dict[str, float]:
    """Levenberg and Marquardt's method on the logarithms. Large errors count for less, so that no oddity rules."""
    start = np.log(list(guesses.values()))

    def residuals(logs: np.ndarray) -> np.ndarray:
        raw = np.fromiter(errors(dict(zip(guesses, np.exp(logs).tolist(), strict=True))), float)
        return np.concatenate([raw / (1 + (raw / 0.5) ** 2) ** 0.25, PULL_OF_A_GUESS * (logs - start)])

    logs, damping = start, 0.1
    for _ in range(12):
        now = residuals(logs)
        slopes = np.array([(residuals(logs + 1e-3 * step) - now) / 1e-3 for step in np.eye(len(logs))]).T
        for _ in range(8):
            moved = logs - np.linalg.solve(slopes.T @ slopes + damping * np.eye(len(logs)), slopes.T @ now)
            if is_better := np.sum(residuals(moved) ** 2) < np.sum(now**2):
                logs = moved
            damping *= 0.3 if is_better else 5
            if is_better:
                break
    return dict(zip(guesses, np.exp(logs).tolist(), strict=True))


def call_costs(calls: Mapping[str, float]) -> dict[str, float]:
    """In seconds. They follow from how timeline.py plays each benchmark."""
    call, gap = calls["launches.500"] / 500, calls["busy.100"] / 100 - (calls["busy"] - calls["launch"])
    costs = {
        "launch.call": call,
        "launch.python": calls["pycuda_launches.500"] / 500,
        "launch.gap": gap,
        "record.call": calls["records.100"] / 100,
        "record": calls["no_work"],
        "wait": calls["launches_and_waits.100"] / 100 - call - gap,
        "module_loading": calls["first_launch.of_program"] - calls["launch"],
        "kernel_loading": calls["first_launch.second_kernel"] - calls["launch"],
    }
    for name in BY_SIZE.split():
        times = [calls[f"{name}.{size}"] for size in tasks.SIZES]
        if name in ("device_copy", "memset"):
            times = [max(time - call, gap) for time in times]
        costs |= {f"{name}.{size}": time for size, time in zip(tasks.SIZES, accumulate(times, max), strict=True)}
    return {f"{name}.seconds": microseconds / 1e6 for name, microseconds in costs.items()}


def fitted(
    times: Mapping[str, float], estimates: Callable[[Mapping[str, float]], list[float]], guesses: Mapping[str, float]
) -> dict[str, float]:
    costs = least_squares(lambda tried: np.log(np.array(estimates(tried)) / list(times.values())), guesses)
    for (name, time), estimate in zip(times.items(), estimates(costs), strict=True):
        print(f"{name:32} {time:10.1f} {estimate:10.1f} {estimate / time:6.2f}")
    return costs


def main(card: str, kept: Path | None) -> None:
    file = RECORDINGS / f"micro_benchmarks_{card}.json"
    recorded, (works, library_calls) = json.loads(file.read_bytes()), counted(kept)
    empty, costs = recorded["kernels"]["nothing"], call_costs(recorded["calls"])
    calls = dict(zip(recorded["libraries"], library_calls, strict=True))
    libraries = {name: recorded["libraries"][name] for name in ONLY_LAUNCHES}

    def of_kernels(tried: Mapping[str, float]) -> list[float]:
        return [empty + 1e6 * model.Estimate(work, tried).seconds for work in works]

    def of_libraries(tried: Mapping[str, float]) -> list[float]:
        gap, known = costs["launch.gap.seconds"], {**costs, **tried}
        sums = (sum(gap + model.library_seconds(*launch, known) for launch in calls[name]) for name in libraries)
        return [empty + 1e6 * (seconds - gap) for seconds in sums]

    costs |= fitted(recorded["kernels"], of_kernels, GUESSES)
    costs |= fitted(libraries, of_libraries, {"library.latency": 6000, "library.step": 2e-6})
    if card == "h200":
        costs |= {name: costs[name] * factor for name, factor in H100_AGAINST_H200.items()}
    costs["dram.byte"] = max(costs["dram.byte"], 1 / (model.DRAM_BYTES_A_SECOND * model.CYCLE))
    rounded = {name: float(f"{cost:.3g}") for name, cost in sorted(costs.items())}
    model.CONSTANTS.write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]) if sys.argv[2:] else None)
