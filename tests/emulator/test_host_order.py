# ruff: noqa: E501
"""What the host may assume has happened, and the errors that end a script."""

import sys

import pytest

from checker.emulator.events import Launched
from checker.worker.programs import RunProgram

C_PROGRAM = """#include <chrono>
#include <stdlib.h>
#include <time.h>
#include <thread>
__global__ void put(int *a) { a[threadIdx.x] = 1; }
void nothing(void *) {}
double seconds() { return clock() / 1e6; }
__global__ void follow(int **table, int i) { (*table)[i] = (*table)[0] + 1; }
int through_memory(int i) {
    int own[8] = {6}, *address = own, **table;
    cudaHostRegister(own, 16, 0), cudaMalloc(&table, 8), cudaMemcpy(table, &address, 8, cudaMemcpyHostToDevice);
    follow<<<1, 1>>>(table, i), cudaDeviceSynchronize(), cudaHostUnregister(own), cudaFree(table);
    return own[i];
}
int main(int, char **argv) {
    int *d, *pooled, h[2];
    cudaStream_t s, apart;
    cudaEvent_t event;
    cudaMalloc(&d, 8192), cudaStreamCreate(&s), cudaEventCreate(&event);
    switch (atoi(argv[1])) {
    case 0: cudaMallocAsync(&pooled, 8, s), put<<<1, 2, 0, s>>>(pooled), cudaFree(pooled); break;
    case 1: cudaMallocAsync(&pooled, 8, s), put<<<1, 2, 0, s>>>(pooled), cudaStreamSynchronize(s), cudaFree(pooled); break;
    case 2: put<<<1, 2, 0, s>>>(d), cudaMemcpy(h, d, 8, cudaMemcpyDeviceToHost); break;
    case 3: put<<<1, 2, 0, cudaStreamLegacy>>>(d), put<<<1, 2>>>(d); break;
    case 4: seconds(), put<<<1, 2>>>(d), seconds(); break;
    case 5: put<<<1, 2>>>(d), seconds(), seconds(); break;
    case 6: seconds(), put<<<1, 2>>>(d), cudaEventRecord(event), seconds(); break;
    case 7: cudaLaunchHostFunc(s, nothing, 0); break;
    case 8: put<<<1, 2>>>(d), cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking), cudaMemsetAsync(d, 0, 4, apart); break;
    case 9: std::thread([&] { put<<<1, 2, 0, cudaStreamPerThread>>>(d), put<<<1, 2, 0, cudaStreamPerThread>>>(d); }).join(); break;
    case 10: cudaStreamCreate(&apart); for (int i = 0; i < 1100; i++) cudaMemsetAsync(d + i, 0, 4, s); cudaMemsetAsync(d, 0, 4, apart); break;
    case 11: seconds(), put<<<1, 2>>>(d); for (int i = 0; i < 100; i++) h[i % 2] = i; seconds(); break;
    case 12: seconds(), put<<<1, 2>>>(d), std::this_thread::sleep_for(std::chrono::microseconds(1)), seconds(); break;
    case 13: seconds(), seconds(), put<<<1, 2>>>(d), seconds(), seconds(); break;
    case 14: seconds(), seconds(), put<<<1, 2>>>(d), seconds(), cudaDeviceSynchronize(), seconds(); break;
    case 15: seconds(); for (int i = 0; i < 20; i++) put<<<1, 2>>>(d); seconds(), seconds(), seconds(); break;
    case 16: if (through_memory(2) != 7) return 1; break;
    case 17: through_memory(4);
    }
    cudaDeviceSynchronize(), cudaMemset(d, 0, 8), cudaMemcpy(h, d, 8, cudaMemcpyDeviceToHost), cudaFree(d);
}
"""
FIRST_CASE_LINE = 21
PER_THREAD = ("--default-stream", "per-thread")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    (path := tmp_path_factory.mktemp("order") / "main.cu").write_text(C_PROGRAM)
    return path


@pytest.mark.parametrize(
    ("case", "options", "cause", "not_checked"),
    [
        (0, (), "unordered.stream-ordered-free", None),
        (1, (), None, None),
        (2, (), None, None),
        (2, PER_THREAD, "unordered.no-event", None),
        (3, PER_THREAD, None, None),
        (4, (), "early-clock", None),
        (5, (), None, None),
        (6, (), None, None),
        (7, (), None, "callback"),
        (8, (), None, "before the first non-blocking stream"),
        (9, (), None, "host threads"),
        (10, (), None, "1,024"),
        (11, (), None, None),
        (12, (), None, None),
        (13, (), None, None),
        (14, (), "early-clock", None),
        (15, (), "early-clock", None),
        (16, (), None, None),
    ],
)
def test_a_c_program(worker, program, monkeypatch, case, options, cause, not_checked):
    monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "120")
    run, line = worker.run(RunProgram((program,), options, (str(case),), detailed=False)), FIRST_CASE_LINE + case
    found = [(finding.cause, finding.where.line) for finding in run.findings if finding.kind != "unread-result"]
    assert (run.exit, found) == (0, [(cause, line)] if cause else [])
    assert [(gap.where.line, not_checked in gap.what) for gap in run.not_checked] == (
        [(line, True)] if not_checked else []
    )


def test_an_overrun_through_a_stored_host_address_blames_the_registered_memory(worker, program):
    run = worker.run(RunProgram((program,), (), ("17",), detailed=False))
    assert [(found.kind, found.where.line) for found in run.findings if found.severity == "error"] == [
        ("out-of-bounds", 8)
    ]


HEAD = """import time, timeit; from pycuda import gpuarray; from time import perf_counter
d, h = cuda.mem_alloc(8), np.zeros(2, np.int32)
put = SourceModule("__global__ void put(int *a) { *a = 1; }").get_function("put")
"""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cuda.memcpy_htod(d, h); put(d, block=(1, 1, 1), stream=cuda.Stream(1))", "unordered.upload"),
        ("cuda.memcpy_htod(d, h); put(d, block=(1, 1, 1), stream=cuda.Stream())", None),
        ("perf_counter(); put(d, block=(1, 1, 1)); time.time_ns()", "early-clock"),
        ("timeit.timeit(lambda: put(d, block=(1, 1, 1)), number=2)", "early-clock"),
        ("time.time(); put(d, block=(1, 1, 1)); cuda.Context.synchronize(); time.time()", None),
        ("time.time(); time.time(); put(d, block=(1, 1, 1)); time.time(); h.sum(); time.time()", None),
        ("time.time(); time.time(); put(d, block=(1, 1, 1)); time.time()", "early-clock"),
        ("type('Timer', (), {'now': time.time})().now()", None),
        ("cuda.Event().time_till(cuda.Event().record())", "event-not-recorded"),
        ("cuda.Event(2).record().synchronize().time_till(cuda.Event().record())", "event-not-timed"),
        ("cuda.Device(1)", "raised"),
        ("put(d, block=(1, 1, 1), blocks=2)", "raised"),
        ("gpuarray.zeros(3, np.int32).set(h)", "raised"),
        ("cuda.memcpy_htod(d)", "raised"),
        ("d[0]", "raised"),
        ("d += 4", "raised"),
        ("cuda.mem_alloc(-4)", "raised.range"),
        ("cuda.mem_alloc(1 << 40)", "raised.memory"),
        ("put.prepared_call((1, 1), (1, 1, 1), d)", "raised.attribute"),
        ("d.nbytes", "raised.attribute"),
        ("cuda.mem_alloc(4.0)", "python-type.float"),
        ("h.nbyte", None),
        ("cuda.mem_alloc(len(4))", None),
        ("try: cuda.Device(1)\nexcept cuda.LogicError: pass", None),
    ],
)
def test_a_script(run_program, line, cause):
    run = run_program(HEAD + line)
    found = [(finding.cause, finding.where.line) for finding in run.findings if finding.kind != "unread-result"]
    assert found == ([(cause, 4)] if cause else [])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_what_python_leaves_unset_in_an_array_that_it_shares(run_program):
    run = run_program("""
count = SourceModule("__global__ void count(unsigned char *a) { a[threadIdx.x]++; }").get_function("count")
for dtype in (np.uint8, np.int32, np.float64):
    for end in (None, -8 // np.dtype(dtype).itemsize):
        pinned = cuda.pagelocked_empty(64 // np.dtype(dtype).itemsize, dtype)
        managed = cuda.managed_empty_like(pinned, mem_flags=cuda.mem_attach_flags.GLOBAL)
        pinned[:end] = managed[:end] = 254
        count(managed, block=(64, 1, 1)), count(cuda.In(pinned), block=(64, 1, 1))
        cuda.Context.synchronize()
        pinned[:] = 0
padded = cuda.pagelocked_empty(2, np.dtype([("a", "u1"), ("b", "f8")], align=True))
padded["a"] = padded["b"] = 1
halved = cuda.pagelocked_empty(8, np.float32)
halved[:4] = 1
""")
    faults = [[(fault.low, fault.high) for fault in launch.faults] for launch in run.of(Launched)]
    assert faults == [[], [], [(56, 63)], [(56, 63)]] * 3
    assert [gap.what for gap in run.not_checked] == [
        "whether a library read the 16 of 32 bytes of `halved` that nothing ever set"
    ]


def test_an_unset_shared_array_is_seen_through_a_table_of_pointers(run_program):
    run = run_program("""
count = SourceModule("__global__ void count(int **rows) { rows[0][threadIdx.x]++; }").get_function("count")
for end in (None, 6):
    row = cuda.pagelocked_empty(8, np.int32, mem_flags=cuda.host_alloc_flags.DEVICEMAP)
    row[:end] = 1
    count(cuda.In(np.array([row.base.get_device_pointer()], np.uint64)), block=(8, 1, 1))
""")
    assert [len(launch.faults) for launch in run.of(Launched)] == [0, 1]


def test_a_scripts_forked_child_has_its_own_status(run_program):
    run = run_program("import os, sys\nif not os.fork(): sys.exit(3)\nprint(os.waitstatus_to_exitcode(os.wait()[1]))")
    assert (run.exit, run.stdout) == (0, "3\n")


def test_a_kernel_that_waits_for_the_host_says_what_was_not_checked(run_program, monkeypatch):
    monkeypatch.setenv("PITFALLS_BLOCK_STEPS", "10000")
    run = run_program("""flag = cuda.pagelocked_zeros(1, np.int32)
wait = SourceModule("__global__ void wait(volatile int *flag) { while (!*flag); }").get_function("wait")
wait(np.intp(flag.base.get_device_pointer()), block=(1, 1, 1))
flag[0] = 1""")
    assert [(gap.where.line, "the host" in gap.what) for gap in run.not_checked] == [(3, True)]
