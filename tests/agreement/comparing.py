"""Runs generated kernels in the emulator, and compares what they store with a GPU's recording."""

import tempfile
from pathlib import Path

import numpy as np

from checker.worker.jobs import RunScript

SLICE = Path(__file__).with_name("h100.npz")
# For the maths library, in units in the last place. CUDA's own functions err by up to about ten.
LIBRARY_ULPS = 16
# For `__sinf` and its kin: relative above 1, absolute below. `__powf` rounds a power of two of up to 128 to a float.
FAST_ERROR = 2.0**-16
# The probes, by seed, where the program that nvcc 13.0 built gave a result that the source rules out.
MISCOMPILED = {
    # It folds `ceil` of a constant above 2**63 to -2**63.
    18: {15},
    243: {3},
    # It makes 32768 of `(short)-x` when x is -32768.
    127: {2},
    149: {30},
    # It takes `__mul24(x, x)` to be positive, though the product wraps.
    58: {26, 53},
    # A float that is given the truth value of a vote gets the bits of the integer 1.
    175: {34, 45},
    # After a recursion whose depth differs between lanes, it leaves out the wait that a shuffle or barrier needs.
    11: {26, 29, 30, 49, 52},
    26: {29, 30, 42, 50},
    153: {27, 32, 39, 42, 45},
    194: {26, 33, 52},
    215: {33, 43},
    244: {27, 30, 32, 45, 47, 53},
    259: {28, 42},
    276: {25, 28, 29, 30, 31, 33, 43, 45, 52},
    284: {30, 31, 34, 45, 50, 51, 52},
}


def save(file, device, kernels, outputs):
    """Kernel n is the one from seed n."""
    arrays = {f"out{seed}": out for seed, out in enumerate(outputs)}
    np.savez_compressed(file, device=device, digests=[kernel.digest for kernel in kernels], **arrays)


def load(file):
    """The device's name, and the digest and output of each kernel."""
    with np.load(file) as saved:
        return str(saved["device"]), [(str(it), saved[f"out{seed}"]) for seed, it in enumerate(saved["digests"])]


def emulate(worker, kernel):
    """The run, and the kernel's output if it got that far."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "kernel.cu").write_text(kernel.source, "utf-8")
        np.savez(folder / "arguments.npz", **kernel.arguments)
        run = worker.run(RunScript(str(Path(__file__).with_name("launch.py")), (name,), detailed=False))
        return run, np.load(folder / "out.npy") if run.exit == 0 else None


def faults(kernel, recorded, run, out):
    """Everything that is wrong with an emulated run, as lines. These kernels are correct, so any finding is."""
    lines = [f"{finding.kind}: {finding.headline} {finding.detail}" for finding in run.findings]
    if out is None:
        return [*lines, f"ended with {run.exit}: {run.raised or run.stopped or run.stderr}"]
    rows = enumerate(zip(kernel.probes, recorded, out, strict=True))
    found = (difference(*row) for number, row in rows if number not in MISCOMPILED.get(kernel.seed, ()))
    return lines + [line for line in found if line]


def difference(probe, theirs, ours):
    """In words, or None if every thread agrees."""
    gpu, emulated = _decode(probe, theirs), _decode(probe, ours)
    threads = np.flatnonzero(theirs != ours if probe.is_exact else ~_is_close(probe, gpu, emulated))
    if not len(threads):
        return None
    return (
        f"{probe.text} differs in {len(threads)} threads; "
        f"thread {threads[0]} has {gpu[threads[0]]} on the GPU and {emulated[threads[0]]} in the emulator"
    )


def _decode(probe, words):
    if probe.kind == "f32":
        return words.astype(np.uint32).view(np.float32)
    return words.view({"f": np.float64, "i": np.int64}.get(probe.kind[0], np.uint64))


def _is_close(probe, gpu, emulated):
    with np.errstate(all="ignore"):
        size = np.abs(gpu)
        is_fast = probe.text.startswith("(float)(__")
        allowed = FAST_ERROR * np.maximum(size, 1) if is_fast else LIBRARY_ULPS * np.spacing(size)
        is_near = np.isfinite(gpu) & (np.abs(gpu - emulated) <= allowed)
        return is_near | (gpu == emulated) | (np.isnan(gpu) & np.isnan(emulated))
