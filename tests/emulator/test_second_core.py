"""A grid that is split between two cores gives what it gives in order, which is how a detailed run takes it."""

import pytest

from checker.emulator.events import Launched

PROGRAM = '''
import threading
kernel = SourceModule("""__device__ int total;
__global__ void k(const int *a, int *out, int n) {
    __shared__ int s[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, v = 0;
    for (int j = 0; j < 64; j++) v += j * t;
    %s
}""").get_function("k")
threads = set()
threading.setprofile(lambda *_: threads.add(threading.current_thread().name))
a, out = np.arange(131000, dtype=np.int32), np.ones(131000, np.int32)
try:
    kernel(cuda.In(a), cuda.InOut(out), np.int32(a.size), block=(256, 1, 1), grid=(512, 1))
    print(out.sum())
finally:
    threading.setprofile(None)
    print("second half" in threads)
'''
SUM = "s[t] = i < n ? a[i] : 0; __syncthreads(); if (!t) out[blockIdx.x] = s[1] + s[255];"
# Each body, and whether it is split.
BODIES = {
    "if (i < n) out[i] += a[i] + v;": True,
    "out[i] = a[i];": True,
    "if (i < n) out[i] = v / (i % 30000 - 29000);": True,
    "if (i < n) out[i] = a[i % 20000 == 19999 ? -1 : i] * 0 + (i == 100000 ? a[n] * 0 : 1);": True,
    "if (i < n) out[i] = a[i == 100000 ? 1 << 30 : i];": True,
    "while (i == 90000 && n) {} if (i < n) out[i] = 2;": True,
    "if (i < n && i > 99999) out[i] = a[i - 99999];": True,
    SUM: True,
    SUM.replace("__syncthreads();", "if (blockIdx.x != 400) __syncthreads();"): True,
    "if (i < n) out[i] = a[i - 1] * 0;": False,
    "if (i < n) out[i % 70000] = i;": False,
    "if (i < n) atomicAdd(out, a[i]);": False,
    "if (i == 9 || i == 99999) total = i; if (i < n) out[i] = 2;": False,
}


@pytest.mark.parametrize("body", BODIES)
def test_a_split_launch_reports_what_it_would_in_order(run_program, body):
    def facts(run):
        (launch,) = run.of(Launched)
        faults = [
            (fault.problem, fault.low, fault.high, fault.thread, fault.threads, fault.site_threads, fault.other_thread)
            for fault in launch.faults
        ]
        guards = [(guard.lowest, guard.highest, guard.stride, guard.size) for guard in launch.guards]
        uses = [(use.buffer.name, use.read_end, use.write_end) for use in launch.uses]
        totals = launch.global_reads, launch.global_writes, launch.last_storing, launch.abort
        return faults, guards, uses, totals, run.stdout.split()[:-1], [finding.kind for finding in run.findings]

    split, ordered = (run_program(PROGRAM % body, detailed) for detailed in (False, True))
    assert facts(split) == facts(ordered)
    assert (split.stdout.split()[-1], ordered.stdout.split()[-1]) == (str(BODIES[body]), "False")
