"""Compares the emulator with a real GPU on seeded random kernels.

    python tools/record_agreement.py record FILE.npz [--kernels 300]    needs real PyCUDA and a GPU
    python tools/record_agreement.py compare FILE.npz                   needs neither
    python tools/record_agreement.py show SEED

`record` also renews the slice that the tests use.
"""

import argparse
import multiprocessing
import os
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from agreement import comparing
from agreement.constructs import CONSTRUCTS
from agreement.kernels import ROUND, THREADS, Kernel, generate

from checker.worker.process import Worker


def _build(kernel: Kernel, architecture: str) -> bytes:
    from agreement.launch import BUILD
    from pycuda.compiler import compile

    return compile(kernel.source, arch=architecture, cache_dir=False, **BUILD)


def _launch(kernel: Kernel, cubin: bytes) -> np.ndarray | str:
    """The kernel's output, or the driver's error."""
    from agreement.launch import cuda, launch

    try:
        return launch(cuda.module_from_buffer(cubin), **kernel.arguments)
    except cuda.Error as error:
        return str(error)


def _run_on_gpu(kernels: dict[str, Kernel], architecture: str) -> Iterator[np.ndarray]:
    """A kernel that faults is named, and has an empty output."""
    warnings.filterwarnings("ignore", "The CUDA compiler succeeded")
    start = partial(ProcessPoolExecutor, 1, multiprocessing.get_context("spawn"))
    launcher = start()
    with ThreadPoolExecutor(os.cpu_count()) as compilers:
        cubins = compilers.map(partial(_build, architecture=architecture), kernels.values())
        for (name, kernel), cubin in zip(kernels.items(), cubins, strict=True):
            out = launcher.submit(_launch, kernel, cubin).result()
            if isinstance(out, str):
                print(f"{name}: {out}")
                # Only a new process recovers from a fault.
                launcher.shutdown(wait=False)
                launcher, out = start(), np.empty((0, THREADS), np.uint64)
            yield out
    launcher.shutdown()


def record(file: Path, count: int) -> int:
    try:
        from agreement.launch import cuda
    except ImportError as error:
        sys.exit(f"Recording needs real PyCUDA and a GPU: {error}")
    device = cuda.Context.get_device()
    kernels = {f"seed {seed}": generate(seed) for seed in range(count)}
    detours = {name: generate(0, [it]) for name, it in CONSTRUCTS.items()}
    outputs = list(_run_on_gpu(kernels | detours, "sm_{}{}".format(*device.compute_capability())))
    for path, size in ((file, count), (comparing.SLICE, ROUND)):
        comparing.save(path, device.name(), list(kernels.values())[:size], outputs[:size])
    print(f"Recorded {count} kernels on {device.name()} in {file}, and the first {ROUND} in {comparing.SLICE}.")
    # The tests of the IR reader rely on this.
    changing = [name for name, out in zip(detours, outputs[count:], strict=True) if not np.array_equal(out, outputs[0])]
    for name in changing:
        print(f"The construct '{name}' changes its kernel's output.")
    return int(bool(changing) or not all(out.size for out in outputs))


def compare(file: Path) -> int:
    device, recorded = comparing.load(file)
    agreeing = 0
    with closing(Worker("emulator")) as worker:
        for seed, (digest, out) in enumerate(recorded):
            kernel = generate(seed)
            if kernel.digest != digest:
                sys.exit(f"The generator has changed since {file} was recorded. Record it again.")
            faults = comparing.faults(kernel, out, *comparing.emulate(worker, kernel))
            agreeing += not faults
            for fault in faults:
                print(f"seed {seed}: {fault}", flush=True)
    values = sum(out.size for _, out in recorded)
    print(f"{agreeing} of {len(recorded)} kernels ({values:,} values) agree with {device} and have no finding.")
    return int(agreeing < len(recorded))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    recording = commands.add_parser("record")
    recording.add_argument("file", type=Path)
    recording.add_argument("--kernels", type=int, default=300)
    commands.add_parser("compare").add_argument("file", type=Path)
    commands.add_parser("show").add_argument("seed", type=int)
    given = parser.parse_args()
    if given.command == "show":
        print(generate(given.seed).source)
        return 0
    if given.command == "compare":
        if not given.file.is_file():
            parser.error(f"no such recording: {given.file}")
        return compare(given.file)
    if given.kernels < ROUND:
        parser.error(f"the tests' slice needs at least {ROUND} kernels")
    return record(given.file, given.kernels)


if __name__ == "__main__":
    sys.exit(main())
