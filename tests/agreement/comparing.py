"""Runs kernels in the emulator, and compares what they store with what a GPU's builds stored."""

import tempfile
from pathlib import Path

import numpy as np
from agreement.probes import Kernel

from checker.worker.jobs import RunScript
from checker.worker.process import Worker
from checker.worker.run import Run

# How far the emulator may be from each of the GPU's values.
TOLERANCES = {
    # In units in the last place. CUDA's own functions err by up to about ten.
    "library": lambda gpu: 16 * np.spacing(np.abs(gpu)),
    # For `__sinf` and its kin: relative above 1, absolute below. `__powf` rounds a power of two of up to 128.
    "fast": lambda gpu: 2.0**-16 * np.maximum(np.abs(gpu), 1),
    # However they are fused, two products under 4 and their sum lose at most 1 + 1 + 2 epsilons, on either side.
    "products": lambda gpu: 8 * np.finfo(gpu.dtype).eps,
}


def emulate(worker: Worker, kernel: Kernel) -> tuple[Run, np.ndarray | None]:
    """The run, and the kernel's output if it got that far."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "kernel.cu").write_text(kernel.source, "utf-8")
        np.savez(folder / "arguments.npz", **kernel.arguments)
        program = str(Path(__file__).with_name("launch.py"))
        run = worker.run(RunScript(program, (name, *kernel.builds[0]), detailed=False))
        return run, np.load(folder / "out.npy") if run.exit == 0 else None


def faults(kernel: Kernel, recorded: np.ndarray, run: Run, out: np.ndarray | None) -> list[str]:
    """Everything that is wrong with an emulated run, as lines. These kernels are correct, so any finding is.

    nvcc has faults of its own. Where the GPU's builds of one source disagree, the emulator must equal one throughout.
    """
    expected = "integer-overflow" if kernel.name == "undefined arithmetic" else None
    lines = [f"{found.kind}: {found.headline} {found.detail}" for found in run.findings if found.kind != expected]
    if out is None:
        return [*lines, f"ended with {run.exit}: {run.raised or run.stopped or run.stderr}"]
    return lines + min((differences(kernel, build, out) for build in recorded), key=len)


def differences(kernel: Kernel, first: np.ndarray, second: np.ndarray) -> list[str]:
    """A line for each probe at which two outputs differ."""
    return [line for row in zip(kernel.probes, first, second, strict=True) if (line := difference(*row))]


def difference(probe, first, second):
    """In words, or None if every thread agrees."""
    left, right = _decode(probe, first), _decode(probe, second)
    threads = np.flatnonzero(~_is_close(left, right, probe.tolerance) if probe.tolerance else first != second)
    if not len(threads):
        return None
    at = threads[0]
    return f"{probe.text} differs in {len(threads)} threads; thread {at} has {left[at]} against {right[at]}"


def _decode(probe, words):
    if probe.kind == "f32":
        return words.astype(np.uint32).view(np.float32)
    return words.view({"f": np.float64, "i": np.int64}.get(probe.kind[0], np.uint64))


def _is_close(gpu, other, tolerance):
    with np.errstate(all="ignore"):
        is_near = np.isfinite(gpu) & (np.abs(gpu - other) <= TOLERANCES[tolerance](gpu))
        return is_near | (gpu == other) | (np.isnan(gpu) & np.isnan(other))
