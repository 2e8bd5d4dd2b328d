"""Turns the options of nvcc or GCC into clang's."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from checker.errors import Unsupported
from checker.source.compiler_options import ACTIONS, GCC_SEMANTIC, Driver, named, split

RELAXED_CONSTEXPR = "-D__CUDACC_RELAXED_CONSTEXPR__"
RELOCATABLE = "-D__CUDACC_RDC__"
AS_CUDA = "-xcuda"  # every source is CUDA, whatever its name
_PATHS = {"-I", "-isystem", "-iquote"}
_STANDARD = r"(c|gnu)(\+\+(98|03|0x|11|1y|14|1z|17|2a|20|2b|23)|89|90|99|11|17|18|2x|23)"


class Options(NamedTuple):
    flags: list[str]  # for clang
    rest: list[tuple[str, str]]  # each action's short name and value, in their order. A file's name is ""


def read(words: Sequence[str], driver: Driver = "nvcc") -> Options:
    options = Options([], [])
    for name, value in named(words, driver):
        if name == "-dc" or (name, value) == ("-rdc", "true"):
            options.flags.append(RELOCATABLE)
        if not name or name[1:] in ACTIONS[driver]:
            options.rest.append((name, value))
        elif name == "-Xcompiler":
            host = read(split(value), "gcc")
            options.flags.extend(host.flags)
            options.rest.extend(host.rest)
        else:
            options.flags.extend(_for_clang(name, value))
    return options


def clang_flags(options: Sequence[str], include_dirs: Sequence[str]) -> list[str]:
    """For nvcc's options, where the sources are given apart from them and the program is run at once."""
    flags, rest = read(options)
    for name, value in rest:
        if (name, value) == ("-x", "cu"):
            flags.append(AS_CUDA)
        # The system's and CUDA's libraries are linked anyway, and a call to any other is reported by its name.
        elif name not in ("-l", "-L", "-Xlinker", "-v", "-run", "-link"):
            raise Unsupported(f"the compiler option `{name or value}`")
    return [*(f"-I{Path(folder).resolve()}" for folder in include_dirs), *flags]


def _for_clang(name: str, value: str) -> list[str]:
    if name == "-fopenmp":
        return ["-D_OPENMP=201511"]  # Its regions are run by one thread, as include/omp.h says.
    if name in _PATHS or (name == "-include" and Path(value).is_file()):
        return [f"{name}{Path(value).resolve()}"]
    if name in ("-D", "-U", "-include", "-w") or re.fullmatch(GCC_SEMANTIC, name):
        return [name + value]
    if name == "-std":
        if not re.fullmatch(_STANDARD, value):
            raise Unsupported(f"the compiler option `-std={value}`")
        return [f"-std={value}"]
    if name == "-ftemplate-depth":
        return [f"{name}={value}"]
    if (name, value) == ("-fmad", "false"):
        return ["-ffp-contract=off"]
    if name in ("-extended-lambda", "-expt-extended-lambda"):
        return ["-D__CUDACC_EXTENDED_LAMBDA__"]
    if name == "-expt-relaxed-constexpr":
        return [RELAXED_CONSTEXPR]
    if (name, value) == ("-default-stream", "per-thread"):
        return ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"]
    if (name, value) == ("-m", "32"):
        raise Unsupported(f"the compiler option `{name} {value}`")
    return []
