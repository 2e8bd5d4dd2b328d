"""On a GPU machine: records what lessons 21 to 23 show of a real GPU, in assets/recordings/part_three.txt.

The times are those of the lessons' own cells. It fails if a solution is not faster than its starter.
"""

import contextlib
import io
import statistics
import sys
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import nbformat
import numpy as np

from checker import backend
from checker.course import catalogue, recordings, verifying
from checker.errors import UsageError
from checker.views.text import table

N = 2**26  # floats, five times as many as an H100's L2 cache holds
ROUNDS, CALLS = 7, 4
FLOAT_SUM = """
__global__ void add_up(float *total, const float *values) {
    atomicAdd(total, values[blockIdx.x * blockDim.x + threadIdx.x]);
}
"""
TILED = """
__constant__ float weights[17];

__global__ void smooth(float *out, const float *in) {
    __shared__ float tile[256 + 16];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    tile[t] = in[i];
    if (t < 16) tile[256 + t] = in[256 + i];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 17; k++) sum += weights[k] * tile[t + k];
    out[i] = sum;
}
"""


def names_after(*cells: str) -> dict[str, Any]:
    names: dict[str, Any] = {}
    for cell in cells:
        exec(cell, names)
    return names


def imports_of(lesson: str) -> str:
    return catalogue.find_lesson(lesson).entries[0].preamble[0]


def milliseconds(work: Callable[[], object]) -> float:
    """Calls are timed back to back, so that the GPU waits for Python as little as it can."""
    import pycuda.driver as cuda

    start, end, times = cuda.Event(), cuda.Event(), []
    for _ in range(ROUNDS):
        work()
        start.record()
        for _ in range(CALLS):
            work()
        end.record()
        end.synchronize()
        times.append(float(end.time_since(start)) / CALLS)
    return statistics.median(times)


def kernel_milliseconds(work: Callable[[], object]) -> float:
    """Of the one kernel that it launches, without its allocations and copies."""
    import pycuda.driver as cuda

    launch, times = cuda.Function._launch_kernel, []

    def timed_launch(*arguments: object) -> None:
        times.append(milliseconds(partial(launch, *arguments)))

    with mock.patch.object(cuda.Function, "_launch_kernel", timed_launch):
        work()
    return times[0]


def call_of(entry: catalogue.Entry, cell: str, *arguments: object) -> Callable[[], object]:
    return partial(names_after(imports_of(entry.lesson.name), cell)[entry.exercise.name], *arguments)


def before_and_after(exercise: str, *arguments: object) -> tuple[float, float]:
    entry = catalogue.find_exercise(exercise)
    # A launch for each row is slow for what happens between its kernels.
    measure = milliseconds if exercise == "22_launches" else kernel_milliseconds
    starter, solution = (measure(call_of(entry, cell, *arguments)) for cell in (entry.starter, entry.solution))
    print(f"{exercise}: {starter:.3f} ms for the starter, {solution:.3f} ms for the solution")
    if solution >= starter:
        sys.exit(f"The solution of {exercise} is not faster than its starter.")
    return starter, solution


def timers() -> str:
    """Lesson 22's first demonstration. It shows a first launch, so nothing may have run before it."""
    cells = nbformat.read(catalogue.find_lesson("22").student_notebook, 4).cells
    demonstration = next(cell.source for cell in cells if cell.source.startswith("%%observe"))
    with contextlib.redirect_stdout(io.StringIO()) as output:
        names_after(imports_of("22"), demonstration.partition("\n")[2])
    return output.getvalue().rstrip()


def float_sums() -> str:
    import pycuda.driver as cuda
    from pycuda.compiler import SourceModule

    values = np.random.default_rng(0).random(2**20, np.float32)
    add_up = partial(SourceModule(FLOAT_SUM).get_function("add_up"), block=(256, 1, 1), grid=(values.size // 256, 1))
    lines = [f"atomicAdd of the same {values.size:,} floats, from 0 to 1"]
    for run in range(1, 6):
        add_up(cuda.InOut(total := np.zeros(1, np.float32)), cuda.In(values))
        lines.append(f"run {run}      {total[0]:.2f}")
    return "\n".join([*lines, f"in double  {values.sum(dtype=np.float64):.2f}"])


def slow_causes(d_in: object) -> str:
    import pycuda.driver as cuda

    n, side = N // 4, 4096
    shops = np.random.default_rng(0).integers(0, 8, n, np.int32)
    d_totals, d_shops = cuda.to_device(np.zeros(8, np.int32)), cuda.to_device(shops)
    times = {
        "3: too few threads": before_and_after("22_grid", d_in, n),
        "4: a launch for each row": before_and_after("22_launches", d_in, np.ones(side, np.float32), n // side),
        "5: divergence, over 360 months": before_and_after("22_divergence", d_in, n // 4, 360),
        "6: atomics on few addresses": before_and_after("22_atomics", d_totals, d_shops, d_shops, n),
    }
    rows = [
        (name, f"{slow:8.3f} ms", f"{fast:6.3f} ms", f"{slow / fast:6.0f}x") for name, (slow, fast) in times.items()
    ]
    return table([(f"exercise, on {n:,} elements", "    starter", " solution", " faster"), *rows])


def against_the_ceiling(times: dict[str, float], moved: int) -> str:
    import pycuda.autoinit

    device = pycuda.autoinit.device
    # Two transfers in each cycle of a clock that is given in kHz, over a bus whose width is given in bits.
    bytes_per_ms = 2 * device.memory_clock_rate * device.global_memory_bus_width / 8
    least = moved / bytes_per_ms
    rows = [(step, f"{time:8.3f} ms", f"{100 * least / time:13.2g}%") for step, time in times.items()]
    ceiling = f"The ceiling: {moved / 1e6:,.0f} MB at {bytes_per_ms / 1e6:,.0f} GB/s take {least:.3f} ms."
    return f"{table([(f'{N:,} floats', '       time', 'of the ceiling'), *rows])}\n{ceiling}"


def convolution(d_out: object, d_in: object) -> str:
    import pycuda.driver as cuda
    from pycuda.compiler import SourceModule

    tiled = partial(SourceModule(TILED).get_function("smooth"), d_out, d_in, block=(256, 1, 1), grid=(N // 256, 1))
    steps = ("23_register", "23_constant", "23_coarsen")
    register, constant, coarse = (before_and_after(step, d_out, d_in, np.ones(17, np.float32), N) for step in steps)
    times = {
        "as it was posted": register[0],
        "the sum in a register": register[1],
        "the weights in constant memory": constant[1],
        "  (and a tile in shared memory)": kernel_milliseconds(tiled),
        "four results for each thread": coarse[1],
        "a copy": milliseconds(partial(cuda.memcpy_dtod, d_out, d_in, 4 * N)),
    }
    return against_the_ceiling(times, 8 * N)


def reduction(d_total: object, d_in: object) -> str:
    tree, coarse = (before_and_after(step, d_total, d_in, N) for step in ("23_tree", "23_many_values"))
    entry = catalogue.find_exercise("23_many_values")
    strided = call_of(entry, verifying.text_of(entry, entry.exercise.also_right[0]), d_total, d_in, N)
    times = {
        "an atomic for each value": tree[0],
        "a tree in each block": tree[1],
        "shuffles in each block": coarse[0],
        "32 values each, in a grid-stride loop": kernel_milliseconds(strided),
        "32 values each, in a loop of 32 turns": coarse[1],
    }
    return against_the_ceiling(times, 4 * N)


def main() -> None:
    try:
        gpu = backend.activate("gpu").gpu
    except UsageError as error:
        sys.exit(str(error))
    import pycuda.driver as cuda

    parts = {"timers": timers(), "float_sums": float_sums()}
    d_out, d_in = (cuda.to_device(np.ones(N + 16, np.float32)) for _ in range(2))
    parts |= {
        "slow_causes": slow_causes(d_out),
        "convolution": convolution(d_out, d_in),
        "reduction": reduction(d_out, d_in),
    }
    toolkit = ".".join(map(str, cuda.get_version()[:2]))
    label = f"Recorded on an {gpu} with CUDA {toolkit}, by tools/record_lesson_times.py. It was not run here.\n"
    text = label + "".join(f"== {name}\n{part}\n" for name, part in parts.items())
    (recordings.FOLDER / "part_three.txt").write_text(text, encoding="utf-8", newline="\n")
    print(text)


if __name__ == "__main__":
    main()
