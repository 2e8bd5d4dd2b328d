"""What the device's clock adds to `pitfalls run`: the same programs with and without events, in CPU seconds.

python benchmarks/clock.py
"""

import subprocess
import tempfile
import time
from pathlib import Path

import psutil

PROGRAM = """
#include <stdlib.h>
__global__ void work(float *out, const float *in, int turns) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = out[i];
    for (int k = 0; k < turns; k++) v = v * 0.5f + in[(i + k) % 1024];
    out[i] = v + UNIQUE;
}
__global__ void brief(float *out, int value) { out[threadIdx.x] = value; }
int main(int count, char **given) {
    int is_timed = atoi(given[1]), launches = atoi(given[2]), blocks = atoi(given[3]), turns = atoi(given[4]);
    float *d, *in, ms;
    cudaEvent_t start, end;
    cudaMalloc(&d, 16 << 20), cudaMemset(d, 0, 16 << 20), cudaMalloc(&in, 4096), cudaMemset(in, 0, 4096);
    cudaEventCreate(&start), cudaEventCreate(&end);
    if (is_timed) cudaEventRecord(start);
    if (turns) work<<<blocks, 256>>>(d, in, turns);
    for (int k = 0; k < launches; k++) brief<<<1, 32>>>(d, k);
    if (is_timed) cudaEventRecord(end), cudaEventSynchronize(end), cudaEventElapsedTime(&ms, start, end);
    cudaMemcpy(&ms, d, 4, cudaMemcpyDeviceToHost), cudaFree(d), cudaFree(in);
    cudaEventDestroy(start), cudaEventDestroy(end);
}
"""
# Brief launches; the other kernel's blocks, and the turns of its loop.
CASES = {
    "one small launch": (0, 4, 1),
    "one large launch": (0, 16_000, 16),
    "one block with a long loop": (0, 1, 200_000),
    "200 brief launches": (200, 0, 0),
    "10,000 brief launches": (10_000, 0, 0),
}


def cpu_seconds(program: Path, *arguments: int) -> float:
    def so_far() -> float:
        times = psutil.Process().cpu_times()
        return float(times.children_user + times.children_system)

    before = so_far()
    subprocess.run(["pitfalls", "run", program, "--", *map(str, arguments)], capture_output=True, check=True)
    return so_far() - before


def show(name: str, plain: float, timed: float) -> None:
    print(f"{name:32} {plain:6.2f} {timed:6.2f} {timed / plain:6.2f}")


def main() -> None:
    print(f"{'':32} {'plain':>6} {'timed':>6} {'ratio':>6}")
    with tempfile.TemporaryDirectory() as folder:
        program, firsts = Path(folder, "work.cu"), []
        for is_timed in (0, 0, 1):  # The first also builds what every program shares.
            program.write_text(PROGRAM.replace("UNIQUE", str(time.time_ns() % 10**6)))
            firsts.append(cpu_seconds(program, is_timed, 0, 4, 1))
        show("a first run, which compiles", *firsts[1:])
        for name, case in CASES.items():
            show(name, *(min(cpu_seconds(program, is_timed, *case) for _ in range(2)) for is_timed in (0, 1)))


if __name__ == "__main__":
    main()
