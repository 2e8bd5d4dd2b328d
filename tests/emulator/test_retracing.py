"""A finding says how its first thread came to the mistake, and every number that it gives is that thread's own."""

import pytest

from checker.views import text
from checker.worker.jobs import RunScript

IMPORTS = "import numpy as np, pycuda.driver as cuda; from pycuda.compiler import SourceModule; "
PROGRAM = '''module = SourceModule("""
struct Matrix { int width; float *cells; };
__device__ float cell(Matrix m, int row) { return m.cells[row * m.width]; }
#define KERNEL(name) __global__ void name(float *a, const int *offsets, int n)
#define I int i = blockIdx.x * blockDim.x + threadIdx.x;
KERNEL(no_guard) { I a[i] = 1; }
KERNEL(inclusive) { I if (i < 2) for (int j = offsets[i]; j <= offsets[i + 1]; j++) n += a[j]; }
KERNEL(byte_off) { I if (i < n) ((char *)a)[4 * i + 4] = 1; }
KERNEL(neighbour) { I if (i < n) n = a[i - 1]; }
KERNEL(wraps) { if (threadIdx.x < 1) n = a[(threadIdx.x - 1) % 64]; }
KERNEL(in_helper) { I Matrix m = {n, a}; if (i == 3) cell(m, i - 1); }
KERNEL(by_floats) { I if (i == 9) { int bin = a[i] * 2.5f; n = a[bin]; } }
#define MIX(x) ((x) * 3 + (x))
#define SHARE(value) __shared__ int s[16]; s[threadIdx.x] = value;
KERNEL(through_shared) { SHARE(99) for (int k = 0; k < 3; k++) n = a[k * s[threadIdx.x]]; }
KERNEL(after_a_secret) { SHARE(1) int k = 1; if (s[threadIdx.x]) k = 30; n = a[k]; }
KERNEL(from_shared) { SHARE(31) I if (i == 2) { int j = s[i] - 1; n = a[2 * j + n]; } }
KERNEL(from_a_float) { I if (i == 1) { a[0] = 30.5f; int j = a[0]; n = a[j]; } }
KERNEL(from_an_atomic) { SHARE(25) I if (i == 3) { int slot = atomicAdd(&s[3], 1); a[slot] = 1; } }
KERNEL(from_a_shuffle) { int far = __shfl_sync(0xffff, 7, 0); n = a[far % 8 + n]; }
KERNEL(hashes) { I if (i == 2) { unsigned h = i; h = (MIX(MIX(MIX(MIX(MIX(h)))))) % 4 + 20; n = a[h]; } }
KERNEL(narrows) { if (threadIdx.x + blockIdx.x == 0) { signed char at = n * 10; n = a[at]; } }
KERNEL(divides) { I int gap = i - 17; n /= gap; }
KERNEL(skips) { if (threadIdx.x < n / 4) __syncthreads(); }
KERNEL(stuck) { for (int step = n; step >= 0; step /= 2) a[threadIdx.x] = 1; }
KERNEL(sums) { I if (i < n) a[n - 1] += 1; }
""")
offsets = cuda.to_device(np.array([0, 7, 20], np.int32))
for name in NAMES:
    a = cuda.to_device(np.arange(20, dtype=np.float32))
    module.get_function(name)(a, offsets, np.int32(20), block=(16, 1, 1), grid=(1 if name == "stuck" else 2, 1))
'''
# Each kernel's cause, and all that is said of its thread's values.
CASES = {
    "no_guard": ("overrun.no-guard", "`i` = 1 * 16 + 4 = 20"),
    "inclusive": (
        "overrun.inclusive-test",
        "`offsets[2]` = 20; `i` = 0 * 16 + 1 = 1; `offsets[1]` = 7; `j` starts at 7; "
        "`j` is 20 after 13 steps (the last is 19 + 1); "
        "`i < 2` is 1 < 2, which is true; `j <= offsets[2]` is 20 <= 20, which is true",
    ),
    "byte_off": (
        "overrun",
        "`i` = 1 * 16 + 3 = 19; the index `4 * i + 4` = 4 * 19 + 4 = 80; `i < n` is 19 < 20, which is true",
    ),
    "neighbour": (
        "overrun.no-neighbour",
        "`i` = 0 * 16 + 0 = 0; the index `i - 1` = 0 - 1 = -1; `i < n` is 0 < 20, which is true",
    ),
    "wraps": (
        "overrun",
        "the index `(threadIdx.x - 1) % 64` = (0 - 1) % 64 = 63; `threadIdx.x < 1` is 0 < 1, which is true",
    ),
    "in_helper": (
        "overrun",
        "`m.width` = 20; the index `row * m.width` = 2 * 20 = 40 "
        "`i` = 0 * 16 + 3 = 3; passes `row` = 3 - 1 = 2; `i == 3` is 3 == 3, which is true",
    ),
    "by_floats": (
        "overrun",
        "`i` = 0 * 16 + 9 = 9; `a[9]` = 9.0; `bin` = 9.0 * 2.5 = 22; `i == 9` is 9 == 9, which is true",
    ),
    # The turn of the loop is not known, and nor is what a branch on shared memory did.
    "through_shared": ("overrun", ""),
    "after_a_secret": ("overrun", ""),
    # What other threads could have changed is worked out backwards from the address, where that is exact.
    "from_shared": (
        "overrun",
        "`i` = 0 * 16 + 2 = 2; `s[2]` = 31; `j` = 31 - 1 = 30; "
        "the index `2 * j + n` = 2 * 30 + 20 = 80; `i == 2` is 2 == 2, which is true",
    ),
    "from_a_float": (
        "overrun",
        "`i` = 0 * 16 + 1 = 1; `j` = 30, which comes from `a[0]`; `i == 1` is 1 == 1, which is true",
    ),
    "from_an_atomic": ("overrun", "`i` = 0 * 16 + 3 = 3; `slot` = 25; `i == 3` is 3 == 3, which is true"),
    "from_a_shuffle": ("overrun", "`far` gets its value here; the index `far % 8 + n` = `far` % 8 + 20 = 27"),
    "hashes": ("overrun", None),
    "divides": ("division-by-zero", "`i` = 1 * 16 + 1 = 17; `gap` = 17 - 17 = 0"),
    "skips": ("skipped-barrier", "`threadIdx.x < n / 4` is 5 < 5, which is false"),
    "sums": ("race.lost-update", None),
    "stuck": (
        "endless",
        "`step` starts at 20; `step` is 0 after 6 steps (the last is 0 / 2); `step >= 0` is 0 >= 0, which is true",
    ),
}


@pytest.fixture(scope="module")
def findings(worker, tmp_path_factory):
    path = tmp_path_factory.mktemp("retracing") / "program.py"
    path.write_text(IMPORTS + PROGRAM.replace("NAMES", repr(["narrows", *CASES])), "utf-8")
    found = worker.run(RunScript(str(path))).findings
    return {finding.evidence.launch.kernel: finding for finding in found if finding.kind != "compile-warning"}


@pytest.mark.parametrize("kernel", CASES)
def test_the_thread_is_retraced(findings, kernel):
    finding, (cause, values) = findings[kernel], CASES[kernel]
    labels = sorted(finding.labels, key=lambda label: label.where.line)
    told = " ".join(label.text for label in labels if label.role in ("calculation", "test"))
    assert (finding.cause, told if values is not None else None) == (cause, values)


def test_a_value_that_is_cut_to_fit_is_no_false_sum(findings):
    told = " ".join(label.text for label in findings["narrows"].labels)
    assert "`at` = 20 * 10 = 200, which its type holds as -56" in told


def test_each_line_is_shown_once_and_in_order(findings):
    assert [line[:40] for line in text.excerpt(findings["no_guard"])] == [
        ">  6 | KERNEL(no_guard) { I a[i] = 1; }",
        "     |   - `i` = 1 * 16 + 4 = 20",
        "     |   ^ block 1, thread 4 wrote eleme",
        "  30 | a = cuda.to_device(np.arange(20, ",
        "     |   - `a` is allocated here, with 8",
        "  31 | module.get_function(name)(a, offs",
        "     |   - launches 2 blocks of 16 threa",
    ]
