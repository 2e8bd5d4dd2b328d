"""The runtime's short ways must report exactly what its full checks do, which a detailed run always takes."""

import pytest

from checker.emulator.events import Launched

# One kernel that obeys a script, so that every case shares one build.
PROGRAM = '''
kernel = SourceModule("""
__global__ void obey(const int *script, int length, int *data) {
    __shared__ __align__(8) int tile[63];
    int t = threadIdx.x, sum = 0;
    if (t < 63 && t != script[2] - 1) tile[t] = t;
    __syncthreads();
    for (const int *step = script; step < script + 4 * length; step += 4) {
        int *from = step[1] ? tile : data, i = (t * step[2] + step[3] + blockIdx.x) %% 64;
        switch (step[0]) {
        case 0: case 1: case 2: case 3: sum += from[i]; break;
        case 4: case 5: from[i] = step[3] & 1 ? sum : 7; break;
        case 6: case 7: __syncthreads(); break;
        case 8: __syncwarp(); break;
        case 9: __threadfence(); break;
        case 10: atomicAdd(from + i, 1); break;
        case 11: sum += ((long long *)from)[i / 2]; break;
        case 12: ((long long *)from)[i / 2] = sum; break;
        case 13: sum += ((volatile int *)from)[i]; break;
        case 14: if (t == step[3]) from[i] = sum; break;
        default: if (t == step[3]) ((char *)from)[i] = sum;
        }
    }
    data[64 + blockIdx.x * 64 + t] = sum;
}""").get_function("obey")
random = np.random.default_rng(%d)
for case in range(150):
    script, data = random.integers([16, 2, 3, 4], size=(8, 4), dtype=np.int32), np.zeros(192, np.int32)
    kernel(cuda.In(script), np.int32(8), cuda.InOut(data), block=(64, 1, 1), grid=(2, 1))
    print(data.sum())
'''


def observations(run):
    return [
        (
            [
                (it.problem, it.operation.where.line, it.low, it.high, it.thread, it.threads, it.other_thread)
                for it in launch.faults
            ],
            [(use.read_end, use.write_end) for use in launch.uses],
            (launch.global_reads, launch.global_writes, launch.last_storing),
        )
        for launch in run.of(Launched)
    ]


@pytest.mark.parametrize("seed", [0, 1])
def test_random_accesses_give_the_same_faults_either_way(run_program, seed):
    quick, full = (run_program(PROGRAM % seed, detailed) for detailed in (False, True))
    assert quick.has_returned
    assert len({fault[0] for faults, _, _ in observations(full) for fault in faults}) >= 3
    assert (observations(quick), quick.stdout) == (observations(full), full.stdout)


def test_scattered_writes_pay_for_the_memory_that_checking_them_takes(run_kernel, found, monkeypatch):
    monkeypatch.setenv("PITFALLS_BLOCK_STEPS", "2000000")
    body = "for (int j = 0; j < 1000; j++) a[(j & 1) * 500000 + j * %d] = j;"
    assert found(run_kernel(body % 1, block=1, size=1 << 21)) == []
    assert found(run_kernel(body % 1024, block=1, size=1 << 21)) == [("never-ends", 3)]
