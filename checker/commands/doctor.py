"""`pitfalls doctor`."""

import importlib.machinery
import importlib.util
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import llvmlite.binding as llvm

from checker import backend
from checker.course import progress
from checker.diagnosis.wording import count
from checker.emulator import cache
from checker.emulator.compiler import clang
from checker.errors import UsageError
from checker.portable import pack
from checker.source.texts import Cell
from checker.worker import confinement
from checker.worker.jobs import RunCell
from checker.worker.process import Disturbed, Worker

_TRIAL = """
import numpy as np, pycuda.driver as cuda
from pycuda.compiler import SourceModule
squares = np.zeros(4, np.int32)
source = "__global__ void square(int *out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }"
SourceModule(source).get_function("square")(cuda.Out(squares), block=(4, 1, 1))
print(squares.tolist())
"""
_REINSTALL = "In the project's folder, run `pip install .` again; it pins ziglang and llvmlite as a pair."


class Result(NamedTuple):
    text: str
    fix: str = ""
    mark: str = "ok"  # where there is no fix


@click.command("doctor")
def command() -> None:
    """Say which back end will be used and why, try each one present, and give the fix for what is missing."""
    requested = backend.requested()
    found = backend.activate("auto")
    damage = list(_cache_damage())  # before the trial kernel, which would mend some of it unseen
    results = [*_emulator(), *_gpu(found), _folder("kernel cache", cache.folder(), "PITFALLS_CACHE"), *damage]
    results.append(_folder("progress folder", progress.folder(), "PITFALLS_HOME"))
    results += _confinement()
    try:
        click.echo(backend.decide(requested, found.gpu, found.reason))
    except UsageError as error:
        results.insert(0, Result(str(error), "Unset PITFALLS_BACKEND to use the emulator."))
    for result in results:
        click.echo(f"FIX  {result.text}\n     {result.fix}" if result.fix else f"{result.mark:<4} {result.text}")
    sys.exit(any(result.fix for result in results))


def _emulator() -> Iterator[Result]:
    try:
        version = re.search(r"clang version (\d+)", clang.run(["--version"], Path.cwd()).stdout)
    except (UsageError, OSError) as error:
        yield Result(f"The emulator's compiler does not start: {error}", _REINSTALL)
        return
    writes, reads = version[1] if version else "unknown", str(llvm.llvm_version_info[0])
    if writes != reads:
        yield Result(f"ziglang has LLVM {writes}, but llvmlite has LLVM {reads}.", _REINSTALL)
        return
    yield Result(f"ziglang and llvmlite both have LLVM {reads}.")
    yield _try_kernel("emulator", "the emulator", _REINSTALL)


def _gpu(found: backend.Backend) -> Iterator[Result]:
    if found.gpu:
        yield _try_kernel("gpu", found.gpu, "Check that nvcc's CUDA version is no newer than `nvidia-smi` shows.")
    elif not backend.has_driver():
        yield Result("No NVIDIA GPU answers here. The whole course works without one.")
    elif not _is_pycuda_installed():
        fix = 'Use environment.yml, or beside a CUDA toolkit run `pip install ".[gpu]"` in the project\'s folder.'
        yield Result("There is a GPU, but PyCUDA is not installed.", fix)
    elif not backend.has_nvcc():
        fix = "Add the CUDA toolkit's bin folder to the PATH, or use environment.yml."
        yield Result("There is a GPU and PyCUDA, but no nvcc to compile kernels.", fix)
    else:
        yield Result(f"There is a GPU, but {found.reason}.", "Reinstall PyCUDA for this machine's CUDA version.")


def _is_pycuda_installed() -> bool:
    # By now `import pycuda` finds the emulator, so ask the path alone.
    return importlib.machinery.PathFinder.find_spec("pycuda") is not None


def _try_kernel(name: str, place: str, fix: str) -> Result:
    worker = Worker(name)
    try:
        run = worker.run(RunCell(Cell("<doctor>", "the trial kernel", _TRIAL), pack({})))
    except Disturbed as error:
        return Result(f"A trial kernel failed on {place}: {error.cause}.", fix)
    finally:
        worker.close()
    if run.stdout == "[0, 1, 4, 9]\n":
        return Result(f"A kernel compiled and ran on {place}.")
    return Result(f"A trial kernel failed on {place}. {run.ending} {run.stdout}{run.stderr}".strip(), fix)


def _confinement() -> Iterator[Result]:
    """Only for an instructor. A lack is no fault of the install's, so it does not fail the command."""
    if not importlib.util.find_spec("nbgrader"):
        return
    if confinement.is_off():
        yield Result(f"Submissions are NOT confined while they are graded: {confinement.SWITCH} is 0.", mark="note")
    elif lack := confinement.lack():
        yield Result(f"Grading will stop, as submissions cannot be confined: {lack}. {confinement.ADVICE}", mark="note")
    else:
        yield Result("Submissions are confined while they are graded.")


def _cache_damage() -> Iterator[Result]:
    if not (damaged := cache.damaged()):
        return
    found = f"The kernel cache had {count(len(damaged), 'damaged file')}"
    try:
        for entry in damaged:
            entry.unlink(missing_ok=True)
    except OSError as error:
        yield Result(f"{found}, which cannot be removed ({error.strerror}).", f"Delete {cache.folder()}.")
    else:
        yield Result(f"{found}, now removed. Damaged code is never run: it is compiled again.")


def _folder(purpose: str, folder: Path, variable: str) -> Result:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return Result(
            f"The {purpose}, {folder}, is not writable ({error.strerror}).", f"Set {variable} to a folder of yours."
        )
    return Result(f"The {purpose}, {folder}, is writable.")
