"""Kernels that never end, and kernels that only take a while."""

import json
import re
import signal
import subprocess
import sys
import time

import pytest
from support import pitfalls

ENDLESS = [
    ("while (n) {}", 3),
    ("for (;;) __syncthreads();", 3),
    ("while (n) atomicAdd(a, 1);", 3),
    ("while (atomicCAS(a, 0, 1)) {}", 3),
    ("while (((volatile int *)a)[0] == 0) {}", 3),
    (r'while (n) printf("thread %d is waiting\n", t);', 3),
    ("double x = t; while (n) x = sin(x) + pow(x, 1.5); a[i] = x;", 3),
    ("double x = 1e300 * n; while (n) x = fmod(x, 1e-300) + 1e300; a[i] = x;", 3),
    ("int v = t; while (n) v += __shfl_xor_sync(~0u, v, 1);", 3),
    ("if (t == 0) while (n) __syncwarp(1);", 3),
    ("while (n) free(malloc(8));", 3),
    ("while (n) a[-1 - t]++;", 3),
    ("while (n) memset(a, t, 4096);", 3),
    ("for (unsigned j = 5; j >= 0; j--) a[i] += j;", 3),
    ("while (n) {\nfor (int j = 0; j < 100; j++)\na[i] += j;\n}", 3),
    ("for (int j = 0; j < 100; j++) {\nwhile (n)\na[i]++;\n}", 4),
    ("for (int j = 0; j < 100; j++) a[i]++;\nwhile (n) a[i] = sum_to(50);", 4),
    ("int sum = 0; for (int j = 0; j < n; sum++) if (a[j] > 0) sum += a[j];", 3),
    ("for (int gap = 16; gap >= 0; gap /= 2) { if (t < gap) a[t] += a[t + gap]; __syncthreads(); }", 3),
    ("for (char j = 0; j < 200 * n; j++) a[i] += j;", 3),
    ("int at = 0; while (at >= 0) at = (a[at] + at + 1) % 7;", 3),
    ("again: a[i]++;\nif (n) goto again;", 4),
]
SUM_TO = "__device__ int sum_to(int n) { int sum = 0; for (int j = 0; j < n; j++) sum += j; return sum; }"


@pytest.mark.parametrize(("body", "line"), ENDLESS)
def test_an_endless_kernel_is_stopped_at_its_loop(run_kernel, found, monkeypatch, body, line):
    monkeypatch.setenv("PITFALLS_BLOCK_STEPS", "20000000")
    run = run_kernel(body, SUM_TO, grid=4, detailed=True)
    assert found(run)[-1] == ("never-ends", line)
    assert run.raised.type == "KernelStopped"


@pytest.mark.parametrize(
    "loop",
    [
        "for (int gap = 16; gap >= 0; gap /= 2) { if (t < gap) a[t] += a[t + gap]; __syncthreads(); }",
        # Only the last thread never leaves it, and it comes there ahead of its block.
        "__syncthreads(); for (int j = 0; j < 3 || t == 63; j = 3) if (j < 3) __syncthreads();",
    ],
)
def test_so_is_one_whose_threads_run_ahead(run_kernel, found, monkeypatch, loop):
    monkeypatch.setenv("PITFALLS_BLOCK_STEPS", "2000000")
    assert found(run_kernel(loop)) == [("never-ends", 3)]


# Each goes on for many times the age at which a block is first watched. The first three values of `a` that it leaves:
FINITE = {
    "int sum = 0; for (int j = 0; j < 400000; j++) sum += j & 1; a[0] = sum;": [200000, 0, 0],
    "while (a[0] < 99999) a[0]++;": [99999, 0, 0],
    "int count = 0; bool done = false; while (!done) if (++count > 400000) done = true; a[0] = count;": [400001, 0, 0],
    "int count = 0; while (n) if (count++ == 400000) { if (n) break; } a[0] = count;": [400001, 0, 0],
    "int count = 0; while (!a[0]) a[0] = count++ / 99999;": [1, 0, 0],
    "int local[1] = {0}; while (local[0] < 99999) local[0]++; a[0] = local[0];": [99999, 0, 0],
    "for (int j = 0; j < 3000; j++) a[0] = sum_to(100);": [4950, 0, 0],
    "a[0] = fibonacci(21);": [10946, 0, 0],
    "long long start = clock64(); while (clock64() - start < 5000000) {}": [0, 0, 0],
    "for (int j = 0; j < 200; j++) a[j] = 200 - j; for (bool moved = true; moved;) { moved = false; "
    "for (int j = 0; j < 199; j++) if (a[j] > a[j + 1]) a[j] ^= a[j + 1] ^= a[j] ^= a[j + 1], moved = true; }": [
        1,
        2,
        3,
    ],
    "if (t == 63) { for (int j = 0; j < 99999; j++) atomicAdd(a + 1, 1); atomicExch(a, 1); } "
    "else while (!atomicAdd(a, 0)) {}": [1, 99999, 0],
}
FIBONACCI = "__device__ int fibonacci(int n) { int sum = n == 1; "
FIBONACCI += "for (int back = 1; back < 3 && n > 1; back++) sum += fibonacci(n - back); return sum; }"


@pytest.mark.parametrize("body", FINITE)
def test_a_finite_loop_runs_on_however_long_it_is(run_kernel, monkeypatch, body):
    monkeypatch.setenv("PITFALLS_BLOCK_STEPS", "100000")
    run = run_kernel(body, SUM_TO + FIBONACCI, block=64 if "t ==" in body else 1)
    assert (run.findings, json.loads(run.stdout)[:3]) == ([], FINITE[body])


def test_a_loop_that_is_too_long_is_unsupported(run_kernel, monkeypatch):
    monkeypatch.setenv("PITFALLS_LAUNCH_STEPS", "300000000")
    (finding,) = run_kernel("for (long j = 0; j < 1L << 40; j += n) {}").findings
    assert finding.kind == "unsupported" and "still making progress" in finding.advice


def test_a_launch_that_is_too_large_is_checked_at_its_edges_and_told_what_would_fit(run_program, found, monkeypatch):
    monkeypatch.setenv("PITFALLS_LAUNCH_STEPS", "1000000000")
    program = '''
product = SourceModule("""__global__ void product(const float *a, float *c, int n) {
    int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    float sum = 0;
    if (column < n) for (int k = 0; k < n; k++) sum += a[row * n + k] * a[k * n + column];
    if (row < n && column < n) c[row * n + column] = sum;
}""").get_function("product")
n = %d
a = np.ones((n, n), np.float32)
product(cuda.In(a), cuda.Out(a), np.int32(n), block=(16, 16, 1), grid=(-(-n // 16),) * 2)
'''
    run = run_program(program % 1000)
    assert found(run) == [("out-of-bounds", 5), ("unsupported", 10)]
    fitting = int(re.search(r"`n` at about (\d+) in place of 1,000", run.findings[1].advice)[1])
    assert fitting > 200
    assert "unsupported" not in dict(found(run_program(program % fitting)))


def test_the_default_limit_stops_it_too(run_kernel, found):
    assert found(run_kernel("while (n) {}")) == [("never-ends", 3)]


# Each block keeps values of its own in shared memory and on its stack, and meets the others twice in each turn.
MEET = """__device__ void meet(int *arrived, int goal) { __threadfence(); __syncthreads();
    if (!threadIdx.x) { atomicAdd(arrived, 1); %s __threadfence(); } __syncthreads(); }"""
EXCHANGE = """__shared__ int s[64]; int own[2] = {i, 1}, count = gridDim.x, total = count * 64, *data = a + 1; s[t] = t;
    for (int turn = 0; turn < 3; turn++) {
        data[i] = own[0]; meet(a, count * (2 * turn + 1));
        own[n - 1] = data[(i + 64) % total] + s[63 - t] + t - 63; meet(a, count * (2 * turn + 2));
    }"""


@pytest.mark.parametrize(
    "wait",
    [
        "while (atomicAdd(arrived, 0) < goal);",
        "for (int tries = 0; *(volatile int *)arrived < goal && tries < 100000; tries++) __nanosleep(20);",
    ],
)
def test_blocks_that_a_gpu_holds_at_once_can_wait_for_each_other(run_kernel, wait):
    run = run_kernel(EXCHANGE, MEET % wait, grid=60)
    assert (run.findings, run.not_checked, run.stdout) == ([], [], "[360, 128, 129, 130]\n")


def test_a_race_in_shared_memory_is_found_across_a_wait_for_another_block(run_kernel):
    body = "__shared__ int s; if (!t) s = 1; if (t == 63) { atomicAdd(a, 1); while (atomicAdd(a, 0) < 2) {} a[i] = s; }"
    (finding,) = run_kernel(body, grid=2).findings
    assert (finding.kind, finding.evidence.fault.threads) == ("race", 2)


@pytest.mark.parametrize(("blocks", "goal", "cause"), [(265, 265, "endless.polling"), (3, 4, "endless")])
def test_waiting_for_a_block_that_cannot_come_never_ends(run_kernel, monkeypatch, blocks, goal, cause):
    monkeypatch.setenv("PITFALLS_BLOCK_STEPS", "1000000")
    body = f"if (!t) {{ atomicAdd(a, 1); while (atomicAdd(a, 0) < {goal}) {{}} }}"
    assert [finding.cause for finding in run_kernel(body, block=1024, grid=blocks).findings] == [cause]


@pytest.mark.parametrize(
    ("body", "block", "grid", "first"),
    [
        ("a[i] = i + 7;", 256, 4096, 7),
        ("for (int j = 0; j < 1 << 20; j++) a[j] = j + 7;", 1, 1, 7),
        ("for (int j = 0; j < 1000; j++) { a[t] += 1; __syncthreads(); }", 1024, 1, 1000),
    ],
)
def test_course_sized_work_fits(run_kernel, body, block, grid, first):
    run = run_kernel(body, block=block, grid=grid, size=1 << 20)
    assert (run.findings, run.stdout.partition(",")[0]) == ([], f"[{first}")


SPINNING = '''
module = SourceModule("""
__global__ void spin(int n) { while (n) {} }
__global__ void put(int *out) { *out = 7; }
""")
try:
    print("launching", flush=True)
    module.get_function("spin")(np.int32(1), block=(32, 1, 1))
except KeyboardInterrupt:
    out = np.zeros(1, np.int32)
    module.get_function("put")(cuda.Out(out), block=(1, 1, 1))
    print(out)
'''
IN_PROCESS = "import runpy, sys; from checker import backend; backend.activate(); runpy.run_path(sys.argv[1])"


def test_a_thread_that_outlives_the_script_still_launches_and_is_checked(write_program):
    program = """
import threading
kernel = SourceModule("__global__ void k(int *a) { a[threadIdx.x] = 1; }").get_function("k")
def late():
    threading.main_thread().join()
    pycuda.autoinit.context.push()
    kernel(cuda.Out(np.zeros(4, np.int32)), block=(5, 1, 1))
    cuda.Context.pop()
threading.Thread(target=late).start()
"""
    done = pitfalls("run", write_program(program))
    assert done.returncode == 1 and "out-of-bounds" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("command", [["-c", IN_PROCESS], ["-m", "checker", "run"]])
def test_ctrl_c_stops_a_kernel_and_the_script_may_go_on(write_program, monkeypatch, command):
    monkeypatch.setenv("PITFALLS_BLOCK_STEPS", str(10**15))
    with subprocess.Popen(
        [sys.executable, *command, write_program(SPINNING)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background inherits "ignore".
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == "launching\n"
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            stdout, stderr = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (process.returncode, stdout) == (0, "[7]\n")
    assert "Traceback" not in stderr
