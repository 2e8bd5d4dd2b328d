"""Each slow kernel is told the cause that its fast twin removes, and the twin is told nothing."""

import json

import pytest

from checker.views import profile as views
from checker.views import report
from checker.worker.jobs import RunScript

N = 1 << 19
GRID = (N // 256, 256)
TREE = "for (int d = 128; d; d /= 2) { if (t < d) s[t] += s[t + d]; __syncthreads(); } if (!t) out[blockIdx.x] = s[0];"
LOOP = "for (int k = 0; k < 24; k++)"
TWO_WAYS = f"float v = in[i]; if (PICK) {LOOP} v = sqrtf(v + 1); else {LOOP} v = sqrtf(v + 2); out[i] = v;"
STRIDING = f"for (int k = i; k < {N}; k += gridDim.x * blockDim.x) out[k] = in[k];"
CHASE = f"float v = 0; for (int k = 0; k < 8; k++) v += in[(i + (int)v + 4096 * k) % {N}]; out[i] = v;"
# Each cause: a body that has it, one that does not, and their launches as blocks, threads and shared bytes.
CASES = {
    "scattered": ("out[i % 512 * 1024 + i / 512] = in[i];", "out[i] = in[i];", GRID, GRID),
    "bank-conflicts": (
        "__shared__ float s[8448]; float v = 0; s[PITCH * t] = in[i]; "
        f"{LOOP} {{ __syncthreads(); v += s[PITCH * t]; }} out[i] = v;",
        {"PITCH": ("32", "1")},
        (512, 256),
        (512, 256),
    ),
    "constant-addresses": (
        f"float v = 0; {LOOP} v += table[PICK + k]; out[i] = v;",
        {"PICK": ("t % 32", "n")},
        GRID,
        GRID,
    ),
    "divergence": (TWO_WAYS, {"PICK": ("t % 2", "t / 32 % 2")}, (1024, 256), (1024, 256)),
    "atomics": ("atomicAdd(out + PICK, in[i]);", {"PICK": ("0", "i")}, GRID, GRID),
    "double": (f"float v = in[i]; {LOOP} v = v * HALF + 1; out[i] = rsqrtf(v);", {"HALF": ("0.5", "0.5f")}, GRID, GRID),
    "few-threads": (STRIDING, STRIDING, (2, 256), GRID),
    "small-blocks": ("out[i] = in[i];", "out[i] = in[i];", (N // 8, 8), GRID),
    "shared-limit": (CHASE, CHASE, (N // 128, 128, 48 << 10), GRID),
    "repeated-store": (
        f"{LOOP} out[i] += in[k * n];",
        f"float v = 0; {LOOP} v += in[k * n]; out[i] = v;",
        GRID,
        GRID,
    ),
    "pointer-table": (
        f"float v = 0; {LOOP} v += rows[(n + 17 * k) % 64][t / 32]; out[i] = v;",
        f"float v = 0; {LOOP} v += in[(n + 17 * k) % 64 * 32 + t / 32]; out[i] = v;",
        GRID,
        GRID,
    ),
    "refetch": (
        "float v = 0; for (int k = 0; k < 256; k++) v += in[k]; out[i] = v;",
        "__shared__ float s[256]; s[t] = in[t]; __syncthreads(); float v = 0; for (int k = 0; k < 256; k++) v += s[k]; "
        "out[i] = v;",
        (1024, 256),
        (1024, 256),
    ),
    "one-thread": (
        "__shared__ float s[256]; s[t] = in[i]; __syncthreads(); "
        "if (!t) { float v = 0; for (int k = 0; k < blockDim.x; k++) v = sqrtf(v + s[k]); out[blockIdx.x] = v; }",
        f"__shared__ float s[256]; s[t] = sqrtf(in[i]); __syncthreads(); {TREE}",
        (1024, 256),
        (1024, 256),
    ),
    "declared-double": (
        f"REAL v = in[i]; unsigned h = i; {LOOP} v = exp(-v) + (h = h % (k + n) % (t + n) + t); out[i] = v;",
        {"REAL": ("double", "float")},
        (1024, 256),
        (1024, 256),
    ),
    "barriers": (
        f"__shared__ float s[256]; s[t] = in[i]; __syncthreads(); {TREE}",
        f"__shared__ float s[256]; float v = 0; for (int k = i; k < {N}; k += 256 * 528) v += in[k]; s[t] = v; "
        f"__syncthreads(); {TREE}",
        GRID,
        (528, 256),
    ),
}
START = "(float *out, const float *in, float **rows, int n) { int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;"
PROGRAM = """
import numpy as np, pycuda.autoinit, pycuda.driver as cuda
from pycuda.compiler import SourceModule
module = SourceModule('''__constant__ float table[64];
{kernels}''')
out, given = (cuda.to_device(np.zeros({n}, np.float32)) for _ in range(2))
rows = cuda.to_device(np.array([int(given) + 128 * row for row in range(64)]))
def launch(name, blocks, threads, shared=0):
    module.get_function(name)(out, given, rows, np.int32(1), block=(threads, 1, 1), grid=(blocks, 1), shared=shared)
{launches}
for row in range(64):
    launch("fast0", 1, 128)
for row in range(512):
    cuda.memcpy_htod(int(given) + 64 * row, np.zeros(16, np.float32))
for turn in range(8):
    cuda.memcpy_htod(out, cuda.from_device(out, {n}, np.float32))
"""


def bodies(slow, fast):
    if isinstance(fast, str):
        return slow, fast
    ((word, choices),) = fast.items()
    return [slow.replace(word, choice) for choice in choices]


@pytest.fixture(scope="module")
def run(worker, tmp_path_factory):
    kernels, launches = [], []
    for number, (slow, fast, *shapes) in enumerate(CASES.values()):
        for name, body, shape in zip(("slow", "fast"), bodies(slow, fast), shapes, strict=True):
            kernels.append(f"__global__ void {name}{number}{START}\n{body} }}")
            launches.append(f"launch('{name}{number}', *{shape})")
    path = tmp_path_factory.mktemp("profile") / "kernels.py"
    path.write_text(PROGRAM.format(kernels="\n".join(kernels), launches="\n".join(launches), n=N), "utf-8")
    return worker.run(RunScript(str(path), detailed=False, profiles=True, seconds=120))


def named(run, name):
    return [kernel for kernel in run.profile.kernels if kernel.name == name]


@pytest.mark.parametrize(("number", "cause"), list(enumerate(CASES)), ids=CASES)
def test_the_first_cause_is_the_one_that_the_fast_twin_removes(run, number, cause):
    slow, fast = (named(run, f"{name}{number}")[0] for name in ("slow", "fast"))
    assert slow.causes[0].id == cause and cause not in [one.id for one in fast.causes]
    assert slow.seconds > 1.2 * fast.seconds and 0 < slow.causes[0].saving < slow.seconds
    assert sum(share for _, share in slow.lines) == pytest.approx(1)


def test_a_cause_has_its_line_its_figure_and_its_ideal(run):
    (scattered,), (diverging, *_) = named(run, "slow0")[0].causes, named(run, "slow3")[0].causes
    assert scattered.where.text.startswith("out[i % 512") and (scattered.figure, scattered.ideal) == (32, 4)
    assert (scattered.facts["indices"], scattered.facts["stride_bytes"]) == (("i",), 4096)
    assert (diverging.figure, diverging.ideal) == (16, 32)
    assert named(run, "slow3")[0].active_lanes < 0.6 < 0.99 < named(run, "fast3")[0].active_lanes


def test_a_good_kernel_is_told_that_it_is_near_the_ceiling(run):
    kernel = named(run, "fast0")[0]
    assert kernel.is_near_ceiling and not kernel.causes and kernel.ceiling == "memory"


def test_the_programs_own_causes_and_every_sentence(run):
    assert named(run, "fast0")[1].causes[0].id == "small-launches"
    assert {cause.id for cause in run.profile.copy_causes} >= {"small-copies", "pageable", "round-trips"}
    facts = json.loads(json.dumps(report.run(run, False)))["profile"]
    assert {cause["cause"] for kernel in facts["kernels"] for cause in kernel["causes"]} >= {*CASES}
    assert len(facts["timeline"]) == 3 + 2 * len(CASES) + 64 + 512 + 16
    assert "many small copies" in views.text(run.profile)
