"""Writes what a build makes."""

import os
from collections.abc import Sequence
from pathlib import Path

from checker.emulator.cuda_c import objects
from checker.emulator.cuda_c.objects import Archive, Object
from checker.errors import UsageError
from checker.toolchain import launchers

_WRITTEN_BY_HAND = ".cu .cuh .c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .py .ipynb".split()
# How the objects, libraries and programs of other compilers begin: ELF, ar, Mach-O, Windows and COFF.
_BUILT = (b"\x7fELF", b"!<arch>", b"!<thin>", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ", b"d\x86")


def check(output: Path, inputs: Sequence[Path], is_text: bool) -> None:
    """Before any work, for slips such as `nvcc -o main.cu kernels.cu`."""
    if not output.is_file() or not output.stat().st_size:
        return
    if any(os.path.isfile(file) and output.samefile(file) for file in inputs):
        raise UsageError(f"{output} is an input of this command, so it cannot be the output too.")
    with output.open("rb") as file:
        was_built = file.read(8).startswith(_BUILT) or objects.is_ours(output)
    if not was_built and (not is_text or output.suffix.lower() in _WRITTEN_BY_HAND):
        raise UsageError(f"{output} exists and no compiler made it, so it was left as it is. Choose another output.")


def write(path: Path, built: Object | Archive) -> None:
    launchers.write(path, objects.to_bytes(built))
