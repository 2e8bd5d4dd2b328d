"""The emulator against what an H100 made of the same random kernels."""

import numpy as np
import pytest
from agreement import comparing
from agreement.kernels import ROUND, Probe, generate


def test_the_generator_still_writes_the_recorded_kernels(recorded):
    digests = [generate(seed).digest for seed in range(ROUND)]
    assert digests == [digest for digest, _ in recorded], "record again with tools/record_agreement.py"


@pytest.mark.parametrize("seed", range(ROUND))
def test_a_kernel_agrees_with_the_gpu_and_has_no_finding(worker, recorded, seed):
    kernel = generate(seed)
    assert comparing.faults(kernel, recorded[seed][1], *comparing.emulate(worker, kernel)) == []


@pytest.mark.parametrize(
    ("probe", "gpu", "emulated", "agrees"),
    [
        (Probe("f32", "x"), 1, 1 + 2**-23, False),
        (Probe("f32", "x"), 0.0, -0.0, False),
        (Probe("f32", "(float)(sinf(x))", is_exact=False), 1, 1 + 16 * 2**-23, True),
        (Probe("f32", "(float)(sinf(x))", is_exact=False), 1, 1 + 17 * 2**-23, False),
        (Probe("f32", "(float)(sinf(x))", is_exact=False), 1, np.nan, False),
        (Probe("f32", "(float)(sinf(x))", is_exact=False), np.inf, 1, False),
        (Probe("f32", "(float)(__sinf(x))", is_exact=False), 0, 2**-16, True),
        (Probe("f32", "(float)(__sinf(x))", is_exact=False), 0, 2**-15, False),
    ],
)
def test_the_comparison_allows_only_its_stated_tolerance(probe, gpu, emulated, agrees):
    words = np.float32([[gpu], [emulated]]).view(np.uint32).astype(np.uint64)
    assert (comparing.difference(probe, *words) is None) == agrees
