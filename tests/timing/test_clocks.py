"""Events and the host's clocks tell an H100's time, and not the emulator's."""

import json

import pytest

from checker.emulator.events import ClockRead, Launched
from checker.judging.auditing import Auditor
from checker.views import text
from checker.worker.jobs import RunScript
from checker.worker.programs import RunProgram, Typed

# One warp goes down a chain of dependent steps: some 6 ms on an H100, and far longer in the emulator.
SLOW = """__global__ void slow(float *out, int n) {
    float v = threadIdx.x;
    for (int k = 0; k < n; k++) v = sinf(v) + 1;
    out[blockIdx.x * 32 + threadIdx.x] = v;
}"""
PYTHON = f'''
import json, time, timeit, numpy as np, pycuda.autoinit, pycuda.driver as cuda
from pycuda.compiler import SourceModule
slow = SourceModule("""{SLOW}""").get_function("slow")
out, other, wait = cuda.mem_alloc(1 << 20), cuda.mem_alloc(1 << 20), pycuda.autoinit.context.synchronize
def launch(to=out, n=100_000, **options):
    return slow(to, np.int32(n), block=(32, 1, 1), **options)
def by_events(work):
    start, end = cuda.Event().record(), cuda.Event()
    work()
    return end.record().synchronize().time_since(start) / 1000
def by_clock(clock, work):
    began = clock()
    work()
    return clock() - began
'''
TIMES = """
streams, pinned = [cuda.Stream(), cuda.Stream()], cuda.pagelocked_zeros(1 << 20, np.uint8)
up = lambda stream: [cuda.memcpy_htod_async(other, pinned, stream) for _ in range(100)]
times = {
    "events": by_events(launch),
    "twice as long": by_events(lambda: launch(n=200_000)),
    "time_kernel": launch(time_kernel=True),
    **{one.__name__: by_clock(one, lambda: (launch(), wait()))
       for one in (time.time, time.perf_counter, time.process_time)},
    "timeit": timeit.timeit(lambda: (launch(), wait()), number=2) / 2,
    "one stream": by_events(lambda: [launch(to, stream=streams[0]) for to in (out, other)]),
    "two streams": by_events(lambda: [launch(to, stream=stream) for to, stream in zip((out, other), streams)]),
    "copies": by_events(lambda: up(streams[0])),
    "copies beside a kernel": by_events(lambda: (up(streams[0]), launch(stream=streams[1]))),
    "copies before a kernel": by_events(lambda: (up(streams[0]), launch(stream=streams[0]))),
    "host by events": by_events(lambda: time.sleep(0.02)),
    "host beside a kernel": by_clock(time.perf_counter, lambda: (launch(n=400_000), time.sleep(0.02), wait())),
}
cuda.memcpy_dtoh(pinned[:128], out)
print(json.dumps(times))
"""
C = f"""
#include <omp.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <chrono>
{SLOW}
double by_timeval() {{ timeval t; gettimeofday(&t, NULL); return t.tv_sec + t.tv_usec / 1e6; }}
template <clockid_t ID> double by_timespec() {{ timespec t; clock_gettime(ID, &t); return t.tv_sec + t.tv_nsec / 1e9; }}
template <class Clock> double by_chrono() {{
    return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}}
double by_clock() {{ return (double)clock() / CLOCKS_PER_SEC; }}
double by_omp() {{ return omp_get_wtime(); }}
int main() {{
    float *d, ms, first;
    cudaEvent_t start, end;
    cudaMalloc(&d, 128), cudaEventCreate(&start), cudaEventCreate(&end);
    for (int turn = 0; turn < 2; turn++) {{
        cudaEventRecord(start), slow<<<1, 32>>>(d, 100000), cudaEventRecord(end), cudaEventSynchronize(end);
        cudaEventElapsedTime(&ms, start, end), printf("%.9f\\n", ms / 1000);
    }}
    double (*clocks[])() = {{by_timeval, by_timespec<CLOCK_MONOTONIC>, by_timespec<CLOCK_PROCESS_CPUTIME_ID>, by_clock,
                            by_omp, by_chrono<std::chrono::steady_clock>, by_chrono<std::chrono::system_clock>}};
    for (auto now : clocks) {{
        double began = now();
        slow<<<1, 32>>>(d, 100000), cudaDeviceSynchronize();
        printf("%.9f\\n", now() - began);
    }}
    cudaMemcpy(&first, d, 4, cudaMemcpyDeviceToHost), cudaFree(d), cudaEventDestroy(start), cudaEventDestroy(end);
}}
"""


@pytest.fixture
def script(worker, tmp_path):
    def run(body, **fields):
        (path := tmp_path / "timed.py").write_text(PYTHON + body, "utf-8")
        return worker.run(RunScript(str(path), detailed=False, **fields))

    return run


def test_pythons_clocks_and_streams_follow_the_model(script):
    run = script(TIMES)
    times = json.loads(run.stdout)
    kernel, copies = times["events"], times["copies"]
    assert run.findings == [] and 0.003 < kernel < 0.01
    assert (times["twice as long"], times["one stream"]) == pytest.approx((2 * kernel, 2 * kernel), rel=0.02)
    assert (times["time_kernel"], times["two streams"]) == pytest.approx((kernel, kernel), rel=0.02)
    assert times["copies beside a kernel"] < kernel + 0.8 * copies < times["copies before a kernel"]
    by_host = [times[name] for name in ("time", "perf_counter", "process_time", "timeit")]
    assert min(by_host) == pytest.approx(kernel, rel=0.05)
    assert times["host by events"] > 0.019
    assert times["host beside a kernel"] >= 3.9 * kernel
    assert {reading.is_hosts for reading in run.of(ClockRead)} == {True, False}
    assert text.report(run, False).endswith(text.ESTIMATES)


def test_cs_clocks_follow_the_model_and_a_first_launch_costs_more(worker):
    run = worker.run(RunProgram((Typed(C, ()),), stdin="", detailed=False))
    first, kernel, *by_host = map(float, run.stdout.split())
    assert run.findings == [] and kernel < first < kernel + 0.001
    # A host's clock also runs while this process is kept waiting, so one or two may be late.
    assert min(by_host) > 0.95 * kernel and sorted(by_host)[-3] < 1.1 * kernel


@pytest.mark.parametrize(
    ("between", "causes"),
    [("None", ["early-clock"]), ("time.sleep(0.001)", []), ("sum(range(300_000))", []), ("wait()", [])],
)
def test_a_timer_with_no_wait_is_a_mistake_unless_it_times_the_host(script, between, causes):
    body = f"print(by_clock(time.perf_counter, lambda: (launch(), {between})))\ncuda.from_device(out, 32, np.float32)"
    assert [finding.cause for finding in script(body).findings] == causes


def test_a_program_that_reads_no_clock_keeps_none(script):
    run = script("launch(n=1); from checker.emulator import device; print(device.current().clock)")
    assert run.stdout == "None\n" and "estimate" not in text.report(run, False)


def test_a_replay_reaches_the_same_profile_whatever_the_host_did(script):
    body = "for n in range(40): launch(n=100 * n); time.sleep(n % 2 / 1000); time.time()\nby_events(launch)"
    run, auditor = script(body, profiles=True, logs_calls=True), Auditor()
    try:
        assert run.profile.kernels and auditor.replayed(run).profile == run.profile
    finally:
        auditor.worker.close()


def test_a_librarys_kernel_gets_a_time_but_no_counts_or_causes(script):
    body = "from pycuda import gpuarray\nprint(gpuarray.sum(gpuarray.to_gpu(np.ones(999, np.float32))).get())"
    run = script(body, profiles=True, counts=True, is_check=True)
    assert run.stdout == "999.0\n" and not any(launch.counts for launch in run.of(Launched))
    assert {(kernel.limit, kernel.causes, kernel.seconds > 0) for kernel in run.profile.kernels} == {
        ("library", (), True)
    }
