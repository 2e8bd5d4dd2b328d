"""Times the emulator beside its peers.

    python benchmarks/emulator.py [--peers PYTHON]

Needs Linux, with gcc and nvcc on the PATH. `--peers` is an interpreter that has numba and pyopencl, and needs oclgrind
too; it must be another environment's, because numba needs a different llvmlite. Every measurement is a process of its
own.
"""

import argparse
import ctypes
import importlib
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

MILLION, TILE, BLOCK, WARP, LAUNCHES = 1 << 20, 16, 256, 32, 2000
SAXPY = """
__global__ void saxpy(int n, GLOBAL const float *x, GLOBAL float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2 * x[i] + y[i];
}"""
MATMUL = """
__global__ void matmul(int n, GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}"""
OTHERS = """
__global__ void stencil(int n, const float *a, float *b) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1) b[i] = a[i - n] + a[i - 1] + a[i] + a[i + 1] + a[i + n];
}
__global__ void reduction(int n, const float *a, float *sums) {
    __shared__ float part[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? a[i] : 0;
    __syncthreads();
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) part[t] += part[t + gap];
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = part[0];
}
__global__ void scatter(int n, char *bytes) {
    for (unsigned seed = threadIdx.x; n; seed = seed * 1664525u + 1013904223u) bytes[seed % n] = seed;
}"""
CUDA = (SAXPY + MATMUL + OTHERS).replace("GLOBAL ", "")
OPENCL_WORDS = {
    "__global__": "kernel",
    "GLOBAL": "global",
    "__shared__": "local",
    "__syncthreads()": "barrier(CLK_LOCAL_MEM_FENCE)",
    "blockDim.x": "get_local_size(0)",
    **{f"threadIdx.{axis}": f"get_local_id({number})" for number, axis in enumerate("xy")},
    **{f"blockIdx.{axis}": f"get_group_id({number})" for number, axis in enumerate("xy")},
}
LOOPS = """
void saxpy(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = 2 * x[i] + y[i]; }
void stencil(int n, const float *a, float *b) {
    for (int y = 1; y < n - 1; y++)
        for (int i = y * n + 1; i < y * n + n - 1; i++) b[i] = a[i - n] + a[i - 1] + a[i] + a[i + 1] + a[i + n];
}
void reduction(int n, const float *a, float *sums) {
    for (int block = 0; block < n / 256; block++) {
        float sum = 0;
        for (int t = 0; t < 256; t++) sum += a[block * 256 + t];
        sums[block] = sum;
    }
}
void matmul(int n, const float *a, const float *b, float *c) {
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++) {
            float sum = 0;
            for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
            c[row * n + column] = sum;
        }
}"""
SMALL_PROGRAM = """
import numpy as np, pycuda.autoinit, pycuda.driver as cuda
from pycuda.compiler import SourceModule
x, y = np.ones((2, 1000), np.float32)
SourceModule({!r}).get_function("saxpy")(np.int32(1000), cuda.In(x), cuda.InOut(y), block=(256, 1, 1), grid=(4, 1))
assert (y == 3).all()
"""


cuda: Any  # Numba's simulator swaps this name in a kernel's globals.


class Sample(NamedTuple):
    cpu: float
    wall: float
    megabytes: float = 0


class Work:
    """A kernel's launch and arrays. The last array is its result. Small whole numbers keep the sums exact."""

    def __init__(self, kernel: str, size: int) -> None:
        self.kernel, self.size, random = kernel, size, np.random.default_rng(0)
        is_flat = kernel in ("saxpy", "reduction")
        self.grid, self.block = ((size // BLOCK, 1), (BLOCK, 1)) if is_flat else ((size // TILE,) * 2, (TILE, TILE))
        shape = (3 if kernel == "matmul" else 2, *[size] * (2 - is_flat))
        self.arrays = list(random.integers(8, size=shape, dtype=np.uint8).astype(np.float32))
        a, b = self.arrays[:2]
        self.expected = b.copy()
        if kernel == "saxpy":
            self.expected += 2 * a
        elif kernel == "reduction":
            self.expected[: size // BLOCK] = a.reshape(-1, BLOCK).sum(axis=1)
        elif kernel == "stencil":
            self.expected[1:-1, 1:-1] = a[:-2, 1:-1] + a[1:-1, :-2] + a[1:-1, 1:-1] + a[1:-1, 2:] + a[2:, 1:-1]
        else:
            self.expected = np.einsum("ik,kj", a, b)

    def check(self, result: Any) -> None:
        np.testing.assert_array_equal(result, self.expected)


def timed(action: Callable[[], object]) -> Sample:
    cpu, wall = time.process_time(), time.perf_counter()
    action()
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    return Sample(cpu, wall, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)


def emulated_kernel(name: str) -> tuple[Any, Any]:
    from checker import backend

    backend.activate("emulator")
    import pycuda.autoinit
    import pycuda.compiler
    import pycuda.driver

    return pycuda.driver, pycuda.compiler.SourceModule(CUDA).get_function(name)


def emulator(kernel: str, size: int) -> Sample:
    work, (cuda, function) = Work(kernel, size), emulated_kernel(kernel)
    buffers = [cuda.to_device(array) for array in work.arrays]
    sample = timed(lambda: function(np.int32(size), *buffers, block=(*work.block, 1), grid=work.grid))
    work.check(cuda.from_device_like(buffers[-1], work.expected))
    return sample


def checked(kernel: str, size: int) -> Sample:
    """As the check of an exercise without rules runs it."""
    from checker.emulator import device
    from checker.worker.jobs import MOST_DETAILED_THREADS

    emulated_kernel(kernel)
    device.current().detailed, device.current().most_detailed_threads = True, MOST_DETAILED_THREADS
    return emulator(kernel, size)


def warps(kernel: str, size: int) -> Sample:
    cuda, function = emulated_kernel(kernel)
    x, y = (cuda.to_device(np.ones(WARP, np.float32)) for _ in range(2))
    sample = timed(lambda: [function(np.int32(WARP), x, y, block=(WARP, 1, 1)) for _ in range(size)])
    np.testing.assert_array_equal(cuda.from_device(y, WARP, np.float32), 1 + 2 * size)
    return sample


def endless(kernel: str, size: int) -> Sample:
    from checker.emulator.driver.launches import KernelStopped

    cuda, function = emulated_kernel(kernel)
    buffer = cuda.mem_alloc(size)
    return timed(lambda: np.testing.assert_raises(KernelStopped, function, np.int32(size), buffer, block=(BLOCK, 1, 1)))


def oclgrind(kernel: str, size: int) -> Sample:
    import pyopencl as cl

    work, source = Work(kernel, size), SAXPY + MATMUL
    for word, translation in OPENCL_WORDS.items():
        source = source.replace(word, translation)
    platform = next(known for known in cl.get_platforms() if known.name == "Oclgrind")
    queue = cl.CommandQueue(context := cl.Context(platform.get_devices()))
    function = cl.Kernel(cl.Program(context, source).build(), kernel)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in work.arrays]
    function.set_args(np.int32(size), *buffers)
    threads = tuple(blocks * width for blocks, width in zip(work.grid, work.block, strict=True))
    sample = timed(lambda: cl.enqueue_nd_range_kernel(queue, function, threads, work.block).wait())
    cl.enqueue_copy(queue, work.arrays[-1], buffers[-1])
    work.check(work.arrays[-1])
    return sample


def numba(kernel: str, size: int) -> Sample:
    global cuda
    import numba

    cuda, float32 = importlib.import_module("numba.cuda"), numba.float32

    def saxpy(n: int, x: Any, y: Any) -> None:
        i = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x
        if i < n:
            y[i] = 2 * x[i] + y[i]

    def matmul(n: int, a: Any, b: Any, c: Any) -> None:
        left = cuda.shared.array((TILE, TILE), float32)
        right = cuda.shared.array((TILE, TILE), float32)
        x, y = cuda.threadIdx.x, cuda.threadIdx.y
        row, column, total = cuda.blockIdx.y * TILE + y, cuda.blockIdx.x * TILE + x, 0
        for start in range(0, n, TILE):
            left[y, x], right[y, x] = a[row, start + x], b[start + y, column]
            cuda.syncthreads()
            for k in range(TILE):
                total += left[y, k] * right[k, x]
            cuda.syncthreads()
        c[row, column] = total

    work = Work(kernel, size)
    buffers = [cuda.to_device(array) for array in work.arrays]
    function = cuda.jit(saxpy if kernel == "saxpy" else matmul)
    # Only the first blocks run, on the full problem, and the time is scaled to the whole grid.
    blocks = min(16 if kernel == "saxpy" else 2, work.grid[0])
    sample = timed(lambda: function[(blocks, 1), work.block](size, *buffers))
    done = np.s_[: blocks * BLOCK] if kernel == "saxpy" else np.s_[:TILE, : blocks * TILE]
    np.testing.assert_array_equal(buffers[-1].copy_to_host()[done], work.expected[done])
    scale = work.grid[0] * work.grid[1] / blocks
    return Sample(sample.cpu * scale, sample.wall * scale)


def gcc(kernel: str, size: int) -> Sample:
    work, function = Work(kernel, size), ctypes.CDLL("./loops.so")[kernel]
    pointers = [ctypes.c_void_p(array.ctypes.data) for array in work.arrays]
    sample = timed(lambda: function(size, *pointers))
    work.check(work.arrays[-1])
    return sample


CONTESTANTS = {one.__name__: one for one in (emulator, checked, warps, endless, oclgrind, numba, gcc)}
KERNELS = {"saxpy": 4 * MILLION, "stencil": 2048, "matmul": 384, "reduction": 4 * MILLION}
# The peers would take minutes over those sizes.
PEERS_KERNELS = {"saxpy": MILLION, "matmul": 128}
ONE_BLOCK = {"saxpy": BLOCK, "stencil": TILE, "matmul": TILE, "reduction": BLOCK}
GROWTH = (1, 2, 5, 10)


class Contest:
    def __init__(self, peers: str | None, folder: Path) -> None:
        self.peers, self.folder = peers, folder
        self.samples: dict[tuple[object, ...], list[Sample]] = defaultdict(list)
        self.environment = os.environ | {
            "NUMBA_ENABLE_CUDASIM": "1",
            "PYOPENCL_NO_CACHE": "1",
            "PITFALLS_CACHE": str(folder / "cache"),
            # An installed package has its bytecode, which a checkout may not.
            "PYTHONDONTWRITEBYTECODE": "",
        }
        (folder / "loops.c").write_text(LOOPS)
        self.command("gcc", "-O2", "-shared", "-fPIC", "loops.c", "-o", "loops.so")
        # The first run ever compiles the emulator's own runtime, and both tools have files to read from disk.
        self.start_up()
        self.samples.clear()

    def command(self, *arguments: str) -> tuple[Sample, str]:
        def children() -> float:
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

        cpu, wall = children(), time.perf_counter()
        done = subprocess.run(arguments, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(arguments)} failed:\n{done.stderr}")
        return Sample(children() - cpu, time.perf_counter() - wall), done.stdout

    def measure(self, name: str, kernel: str, size: int, python: str | None = sys.executable) -> None:
        if python:
            start = ["oclgrind", "--data-races", "--uninitialized"] if name == "oclgrind" else []
            _, output = self.command(*start, python, os.path.abspath(__file__), "--one", name, kernel, str(size))
            self.samples[name, kernel, size].append(Sample(*json.loads(output)))

    def start_up(self) -> None:
        source = f"// {time.time_ns()}, so that no cache has it{SAXPY.replace('GLOBAL ', '')}"
        (self.folder / "small.py").write_text(SMALL_PROGRAM.format(source))
        (self.folder / "small.cu").write_text(source)
        run = sys.executable, "-m", "checker", "run", "--backend", "emulator", "small.py"
        self.samples["run",].append(self.command(*run)[0])
        self.samples["nvcc",].append(self.command("nvcc", "--cubin", "-arch=sm_90", "small.cu")[0])

    def round(self) -> None:
        for kernel, size in KERNELS.items():
            for name in ("emulator", "checked", "gcc"):
                self.measure(name, kernel, size)
        self.measure("warps", "saxpy", LAUNCHES)
        for millions in GROWTH:
            self.measure("emulator", "saxpy", millions * MILLION)
        for kernel, size in PEERS_KERNELS.items():
            for peer in ("oclgrind", "numba") if self.peers else ():
                self.measure("emulator", kernel, size)
                self.measure(peer, kernel, size, self.peers)
        self.start_up()
        self.measure("endless", "scatter", 64 * MILLION)

    def row(self, label: str, key: tuple[object, ...], against: tuple[object, ...] | None = None) -> None:
        if not self.samples[key]:
            return
        ours, other = (
            Sample(*map(statistics.median, zip(*self.samples[k], strict=True))) for k in (key, against or key)
        )
        ratios = f"{ours.cpu / other.cpu:12,.3f}{ours.wall / other.wall:12,.3f}" if against else " " * 24
        memory = f"{ours.megabytes:10,.0f}" if str(key[0]).endswith(("emulator", "endless")) else ""
        print(f"{label:34}{ours.cpu * 1e3:12,.1f}{ours.wall * 1e3:12,.1f}{ratios}{memory}".rstrip())

    def report(self) -> None:
        print(f"{'medians':34}{'CPU ms':>12}{'wall ms':>12}{'CPU ratio':>12}{'wall ratio':>12}{'peak MB':>10}")
        labels = {"checked": "in a check", "gcc": "gcc -O2"}
        labels |= {"oclgrind": "Oclgrind", "numba": "Numba's simulator, scaled"}
        growing = [("saxpy", millions * MILLION) for millions in GROWTH]
        for kernel, size in dict.fromkeys([*KERNELS.items(), *PEERS_KERNELS.items(), *growing]):
            self.row(f"{kernel} {size:,}: emulator", ours := ("emulator", kernel, size))
            for name, label in labels.items():
                self.row(f"  {label}", (name, kernel, size), ours)
        self.row(f"{LAUNCHES:,} launches of one warp", ("warps", "saxpy", LAUNCHES))
        self.row("nvcc --cubin", ("nvcc",))
        self.row("  pitfalls run, uncached", ("run",), ("nvcc",))
        self.row("endless byte writes over 64 MiB", ("endless", "scatter", 64 * MILLION))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", help="an interpreter that has numba and pyopencl")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--one", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        name, kernel, size = options.one
        if kernel in ONE_BLOCK and name != "warps":
            CONTESTANTS[name](kernel, ONE_BLOCK[kernel])  # What a first launch loads is timed under start-up.
        print(json.dumps(CONTESTANTS[name](kernel, int(size))))
        return
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    tools = ["gcc", "nvcc", options.peers, options.peers and "oclgrind"]
    if missing := [tool for tool in tools if tool and not shutil.which(tool)]:
        parser.error(f"cannot find {', '.join(missing)}")
    peers = options.peers and os.path.abspath(shutil.which(options.peers) or "")
    with tempfile.TemporaryDirectory() as folder:
        contest = Contest(peers, Path(folder))
        for _ in range(options.rounds):
            contest.round()
    contest.report()


if __name__ == "__main__":
    main()
