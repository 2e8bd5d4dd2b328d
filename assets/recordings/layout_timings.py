"""Times lesson 12's layouts on a real GPU. `timings()` calls `measure`, and running this file renews the recording."""

import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from checker import backend
from checker.errors import UsageError
from checker.views.text import table

SIDE = 4096  # Two such matrices take 128 MiB, which a small GPU can spare.
COPIED_COLUMNS = 64
REPEATS = 21

_KERNELS = """
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

__global__ void flat_along(float *a, int n) { a[Y * n + X] += 1.0f; }
__global__ void flat_down(float *a, int n) { a[X * n + Y] += 1.0f; }
__global__ void table_along(float **a, int n) { a[Y][X] += 1.0f; }
__global__ void table_down(float **a, int n) { a[X][Y] += 1.0f; }

#define TRANSPOSE(name, width)                                                                          \\
    __global__ void name(float *out, const float *in, int n) {                                          \\
        __shared__ float tile[32][width];                                                               \\
        tile[threadIdx.y][threadIdx.x] = in[Y * n + X];                                                 \\
        __syncthreads();                                                                                \\
        int row = blockIdx.x * 32 + threadIdx.y, column = blockIdx.y * 32 + threadIdx.x;                \\
        out[row * n + column] = tile[threadIdx.x][threadIdx.y];                                         \\
    }
TRANSPOSE(spread, 33)
TRANSPOSE(conflicting, 32)
"""

# For each job, the milliseconds that each way of doing it took. The first way is the one to compare with.
Timings = dict[str, dict[str, float]]


def _milliseconds(work: Callable[[], object]) -> float:
    import pycuda.driver as cuda

    work()  # The first call pays for loading the kernel.
    start, end, times = cuda.Event(), cuda.Event(), []
    for _ in range(REPEATS):
        start.record()
        work()
        end.record()
        end.synchronize()
        times.append(float(end.time_since(start)))
    return statistics.median(times)


def _time_kernels() -> Timings:
    import pycuda.driver as cuda
    from pycuda.compiler import SourceModule

    module = SourceModule(_KERNELS)
    matrix, turned = cuda.mem_alloc(SIDE * SIDE * 4), cuda.mem_alloc(SIDE * SIDE * 4)
    cuda.memset_d32(matrix, 0, SIDE * SIDE)
    # The table points into the same block, so that the pointer fetch is the only difference.
    rows = cuda.to_device(np.array([int(matrix) + row * SIDE * 4 for row in range(SIDE)], np.uintp))

    def timed(name: str, height: int, *pointers: object) -> float:
        # A prepared call keeps most of Python's own work out of the interval.
        kernel = module.get_function(name).prepare("P" * len(pointers) + "i")
        grid, block = (SIDE // 32, SIDE // height), (32, height, 1)
        return _milliseconds(partial(kernel.prepared_call, grid, block, *pointers, SIDE))

    return {
        f"add 1 to {SIDE:,} x {SIDE:,} floats": {
            "flat, warps along rows": timed("flat_along", 8, matrix),
            "table, warps along rows": timed("table_along", 8, rows),
            "flat, warps down columns": timed("flat_down", 8, matrix),
            "table, warps down columns": timed("table_down", 8, rows),
        },
        "transpose them through a tile": {
            "no bank conflicts": timed("spread", 32, turned, matrix),
            "32 threads to a bank": timed("conflicting", 32, turned, matrix),
        },
    }


def _time_copies() -> Timings:
    import pycuda.driver as cuda

    matrix = np.ones((SIDE, COPIED_COLUMNS), np.float32)
    block = cuda.mem_alloc(matrix.nbytes)
    rows = [(int(block) + number * row.nbytes, row) for number, row in enumerate(matrix)]

    def copy_each_row() -> None:
        for address, row in rows:
            cuda.memcpy_htod(address, row)

    return {
        f"upload {SIDE:,} x {COPIED_COLUMNS} floats": {
            "one copy": _milliseconds(partial(cuda.memcpy_htod, block, matrix)),
            "a copy per row": _milliseconds(copy_each_row),
        }
    }


def _driver_version() -> str:
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    try:
        return subprocess.run(query, capture_output=True, text=True, check=True, timeout=10).stdout.split()[0]
    except (OSError, subprocess.SubprocessError, IndexError):
        return "unknown"


def measure() -> tuple[str, str]:
    """On what and how the layouts were timed, and the table of times."""
    chosen = backend.activate()
    if chosen.gpu is None:
        raise UsageError(f"Timings need a real GPU, and the emulator is in use: {chosen.reason}.")
    import pycuda.autoinit
    import pycuda.driver as cuda

    rows = [("job", "layout", "    time", "relative")]
    for job, ways in (_time_kernels() | _time_copies()).items():
        first = next(iter(ways.values()))
        for number, (way, time) in enumerate(ways.items()):
            rows.append(("" if number else job, way, f"{time:8.3f} ms", f"{time / first:7.1f}x"))
    toolkit = ".".join(map(str, cuda.get_version()[:2]))
    gpu = f"{pycuda.autoinit.device.name()} (driver {_driver_version()}, CUDA {toolkit})"
    return f"{gpu} with CUDA events, median of {REPEATS} runs after a warm-up", table(rows)


def main() -> None:
    try:
        how, text = measure()
    except UsageError as error:
        sys.exit(str(error))
    file = Path(__file__).with_suffix(".txt")
    file.write_text(f"Recorded on an {how}. It was not run here.\n{text}\n", encoding="utf-8", newline="\n")
    print(f"{text}\n\nWritten to {file}")


if __name__ == "__main__":
    main()
