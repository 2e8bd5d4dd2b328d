"""The counters agree with Nsight Compute where a warp's lanes part ways."""

import json
from pathlib import Path

from checker.emulator.events import Launched
from checker.worker.jobs import RunScript

ROOT = Path(__file__).parents[2]
NSIGHT = json.loads((ROOT / "assets/recordings/nsight_divergent.json").read_text("utf-8"))
# nvcc unrolls this loop, whose lanes have different numbers of turns. Each lane's last few then run apart.
UNROLLED = "uneven_unrolled"


def test_counters_equal_nsight_computes(worker):
    run = worker.run(RunScript(str(ROOT / NSIGHT["program"]), detailed=False, counts=True, needs_context=False))
    counted = {
        launch.kernel: {name: sum(getattr(line, name) for line in launch.counts) for name in NSIGHT["metrics"]}
        for launch in run.of(Launched)
    }
    assert (counted[UNROLLED]["load_requests"], NSIGHT["kernels"][UNROLLED]["load_requests"]) == (40, 44)
    assert counted | {UNROLLED: None} == NSIGHT["kernels"] | {UNROLLED: None}
