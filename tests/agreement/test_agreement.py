"""The emulator against what an H100 made of the same kernels."""

import numpy as np
import pytest
from agreement import comparing, recording
from agreement.fixed import REDUCED
from agreement.kernels import ROUND
from agreement.probes import Probe
from support import sample

from checker.worker.run import Run

KERNELS = recording.kernels(ROUND)
# Half precision is slow to build, and the reduced kernels are about nvcc. The tool's `compare` runs them all.
QUICK = [kernel for kernel in KERNELS if kernel.name not in ("half precision", *REDUCED)]


def test_the_kernels_are_still_the_recorded_ones(recorded):
    assert [kernel.digest for kernel in KERNELS] == list(recorded), "record again with tools/record_agreement.py"


@pytest.mark.parametrize("kernel", sample(QUICK, 2), ids=lambda kernel: kernel.name)
def test_a_kernel_agrees_with_the_gpu_and_has_no_finding(worker, recorded, kernel):
    assert comparing.faults(kernel, recorded[kernel.digest], *comparing.emulate(worker, kernel)) == []


def test_where_builds_disagree_an_output_must_equal_one_of_them_throughout():
    kernel = KERNELS[-1]
    default = np.zeros_like(kernel.arguments["out"])
    unoptimised, mixed = default.copy(), default.copy()
    unoptimised[:2] = mixed[:1] = 1
    builds = np.stack([default, unoptimised])
    faults = [comparing.faults(kernel, builds, Run("emulator"), out) for out in (default, unoptimised, mixed)]
    assert list(map(len, faults)) == [0, 0, 1]


@pytest.mark.parametrize(
    ("probe", "gpu", "emulated", "agrees"),
    [
        (Probe("f32", "x"), 1, 1 + 2**-23, False),
        (Probe("f32", "x"), 0.0, -0.0, False),
        (Probe("f32", "x", tolerance="library"), 1, 1 + 16 * 2**-23, True),
        (Probe("f32", "x", tolerance="library"), 1, 1 + 17 * 2**-23, False),
        (Probe("f32", "x", tolerance="library"), 1, np.nan, False),
        (Probe("f32", "x", tolerance="library"), np.inf, 1, False),
        (Probe("f32", "x", tolerance="fast"), 0, 2**-16, True),
        (Probe("f32", "x", tolerance="fast"), 0, 2**-15, False),
        (Probe("f32", "x", tolerance="products"), 0, 8 * 2**-23, True),
        (Probe("f32", "x", tolerance="products"), 0, 9 * 2**-23, False),
    ],
)
def test_the_comparison_allows_only_its_stated_tolerance(probe, gpu, emulated, agrees):
    words = np.float32([[gpu], [emulated]]).view(np.uint32).astype(np.uint64)
    assert (comparing.difference(probe, *words) is None) == agrees
