"""Compares the emulator with a real GPU on seeded random kernels, and a few fixed ones.

    python tools/record_agreement.py record FILE.npz [--kernels 600]    needs real PyCUDA and a GPU
    python tools/record_agreement.py compare FILE.npz                   needs neither
    python tools/record_agreement.py show SEED

Each random kernel is recorded as nvcc optimises it, and again with -G. `record` also renews the tests' slice.
"""

import argparse
import multiprocessing
import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from zipfile import BadZipFile

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from agreement import comparing, recording
from agreement.constructs import CONSTRUCTS
from agreement.fixed import FIXED
from agreement.kernels import ROUND, generate
from agreement.probes import Kernel
from agreement.recording import SLICE, Recording

from checker.worker.process import Worker
from checker.worker.run import Run

# The driver cannot work out how much stack a recursion needs, and -G makes frames large.
_STACK_BYTES = 16384
_CORES = os.cpu_count() or 1
_WRONG = "are wrong in the emulator"


def _build(kernel: Kernel, architecture: str) -> list[bytes]:
    from pycuda.compiler import compile

    return [
        compile(kernel.source, options=list(options), no_extern_c=True, arch=architecture, cache_dir=False)
        for options in kernel.builds
    ]


def _launch(kernel: Kernel, cubins: list[bytes]) -> np.ndarray | str:
    """Each build's output, or the driver's error."""
    from agreement.launch import cuda, launch

    try:
        cuda.Context.set_limit(cuda.limit.STACK_SIZE, _STACK_BYTES)
        return np.stack([launch(cuda.module_from_buffer(cubin), **kernel.arguments).copy() for cubin in cubins])
    except cuda.Error as error:
        return str(error)


def _run_on_gpu(kernels: Sequence[Kernel], architecture: str) -> Iterator[tuple[str, np.ndarray]]:
    """Digests and outputs. A kernel that faults is named and left out."""
    warnings.filterwarnings("ignore", "The CUDA compiler succeeded")
    start = partial(ProcessPoolExecutor, 1, multiprocessing.get_context("spawn"))
    launcher = start()
    with ThreadPoolExecutor(_CORES) as compilers:
        built = compilers.map(partial(_build, architecture=architecture), kernels)
        for kernel, cubins in zip(kernels, built, strict=True):
            out = launcher.submit(_launch, kernel, cubins).result()
            if isinstance(out, str):
                print(f"{kernel.name}: {out}")
                # Only a new process recovers from a fault.
                launcher.shutdown(wait=False)
                launcher = start()
            else:
                yield kernel.digest, out
    launcher.shutdown()


def record(file: Path, seeds: int) -> int:
    try:
        from agreement.launch import cuda
    except ImportError as error:
        sys.exit(f"Recording needs real PyCUDA and a GPU: {error}")
    device, plain = cuda.Context.get_device(), generate(0)
    detours = [
        replace(generate(0, [construct]), name=name, builds=plain.builds[:1]) for name, construct in CONSTRUCTS.items()
    ]
    kernels = recording.kernels(seeds)
    outputs = dict(_run_on_gpu(kernels + detours, "sm_{}{}".format(*device.compute_capability())))
    for path, count, some in ((file, seeds, kernels), (SLICE, ROUND, recording.kernels(ROUND))):
        kept = {kernel.digest: outputs[kernel.digest] for kernel in some if kernel.digest in outputs}
        Recording(device.name(), count, kept).save(path)
    print(f"Recorded {seeds} random kernels on {device.name()} in {file}, and the first {ROUND} in {SLICE}.")
    if len(outputs) < len(kernels + detours):
        return 1
    # The tests of the IR reader rely on this.
    changing = [
        detour.name for detour in detours if not np.array_equal(outputs[detour.digest], outputs[plain.digest][:1])
    ]
    for name in changing:
        print(f"The construct '{name}' changes its kernel's output.")
    return int(bool(changing))


def _emulate_all(kernels: Sequence[Kernel]) -> Iterator[tuple[Run, np.ndarray | None]]:
    idle: SimpleQueue[Worker] = SimpleQueue()

    def emulate(kernel: Kernel) -> tuple[Run, np.ndarray | None]:
        worker = idle.get()
        try:
            return comparing.emulate(worker, kernel)
        finally:
            idle.put(worker)

    with ExitStack() as workers, ThreadPoolExecutor(_CORES) as threads:
        for _ in range(_CORES):
            idle.put(workers.enter_context(closing(Worker("emulator"))))
        yield from threads.map(emulate, kernels)


def _judge(kernel: Kernel, builds: np.ndarray, run: Run, out: np.ndarray | None) -> str:
    """Prints whatever needs a look, and returns the verdict."""
    if (faults := comparing.faults(kernel, builds, run, out)) or out is None:
        print(*(f"{kernel.name}: FAULT, the GPU against the emulator: {fault}" for fault in faults), sep="\n")
        return _WRONG
    found = [comparing.differences(kernel, build, out) for build in builds]
    if not any(found):
        return "agree with every build"
    which = "-G" if found[0] else "optimised"
    print(f"{kernel.name}: the GPU's builds disagree, and the emulator equals the {which} one: {max(found)[0]}")
    return f"agree only with the {which} build"


def compare(file: Path) -> int:
    try:
        recorded = Recording.load(file)
    except OSError as error:
        sys.exit(f"Cannot read {file}: {error.strerror}.")
    except (EOFError, ValueError, KeyError, TypeError, BadZipFile):
        sys.exit(f"{file} is not a recording that `record` made.")
    kernels = recording.kernels(recorded.seeds)
    if missing := [kernel.name for kernel in kernels if kernel.digest not in recorded.outputs]:
        sys.exit(f"'{missing[0]}' has changed since {file} was recorded, or faulted then. Record it again.")
    results = zip(kernels, _emulate_all(kernels), strict=True)
    verdicts = [_judge(kernel, recorded.outputs[kernel.digest], *result) for kernel, result in results]
    print(f"Against {recorded.device}:")
    for group, some in (("fixed", verdicts[: len(FIXED)]), ("random", verdicts[len(FIXED) :])):
        for verdict, count in Counter(some).most_common():
            print(f"  {count} of {len(some)} {group} kernels {verdict}")
    return int(_WRONG in verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    recorder = commands.add_parser("record")
    recorder.add_argument("file", type=Path)
    recorder.add_argument("--kernels", type=int, default=600)
    commands.add_parser("compare").add_argument("file", type=Path)
    commands.add_parser("show").add_argument("seed", type=int)
    given = parser.parse_args()
    if given.command == "show":
        print(generate(given.seed).source)
        return 0
    if given.command == "compare":
        return compare(given.file)
    if given.kernels < ROUND:
        parser.error(f"the tests' slice needs at least {ROUND} kernels")
    if not given.file.parent.is_dir():
        parser.error(f"no such folder: {given.file.parent}")
    return record(given.file, given.kernels)


if __name__ == "__main__":
    sys.exit(main())
