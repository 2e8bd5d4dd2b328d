"""Tells why a name or a header is unknown: the emulator lacks it, CUDA has removed it, or it never existed."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from checker.emulator.compiler.clang import INCLUDE, zig

NAMES_FILE = Path(__file__).with_name("cuda_names.json")
ALWAYS_INCLUDED = "cuda_runtime.h"

# Libraries that come with the toolkit, with its host compiler, or with many courses' machines.
_LIBRARY_HEADER = re.compile(
    r"(thrust|cub|cuda|nv|nvtx3|crt|cooperative_groups|cute|cutlass|bits|ext|tr1|experimental|parallel"
    r"|GL|GLUT|GLFW|OpenGL|glad|glm|SDL[23]?|X11|opencv2?|Eigen|eigen3|boost|gtest|gsl|tbb|CL|OpenCL|hip"
    r"|torch|ATen|c10|pybind11|numpy)/.+"
    r"|(cublas(_v2|_api|Lt|Xt)?|curand\w*|cufft(w|Xt)?|cusparse(_v2)?|cusolver\w+|cudnn\w*|cutensor|npp\w*|nvrtc|nvml"
    r"|nvjpeg|nccl|nvshmemx?|openacc|mpi|cblas|lapacke|mkl\w*|fftw3|Python|png|jpeglib|zlib|sndfile|FreeImage|SDL"
    r"|(free)?glut|glew)\.h|pycuda-.+\.hpp"
)
# A student's variable may well be called `norm`, but not `cudaAnything`.
_RESERVED = re.compile(r"__|cu(da)?[A-Z]|CU|\w+::")
# The recorded names are the public ones of Thrust's outermost namespace, so only there can a slip be told.
# Our generators' states have members of their own.
_UNKNOWN_INNER_NAME = re.compile(
    r"named '(?P<name>\w+)' in (namespace '(?=cub\b|cuda::std|thrust::)|'(?=curandState))(?P<owner>[\w:]+)'"
)
_RESULT_OF_A_CALL = re.compile(r"pf_from_(thrust|cub)_(\w+)")
_QUALIFIED_NAME = re.compile(r"\b((?:thrust|cub)::(?:\w+::)*)(\w+)")

_TEXTURE_REFERENCES = (
    "texture surface textureReference surfaceReference cudaBindTexture cudaBindTexture2D cudaBindTextureToArray "
    "cudaBindTextureToMipmappedArray cudaUnbindTexture cudaBindSurfaceToArray cudaGetTextureReference"
)
# What CUDA 13 no longer has, and what to use in its place. A whole program has some of it, from include/old_forms.h.
REMOVED = {
    **{
        f"__{call}": f"`__{call}_sync`, with a mask of lanes such as `0xffffffff` as its first argument"
        for call in ("shfl", "shfl_up", "shfl_down", "shfl_xor", "ballot", "any", "all")
    },
    "cudaPointerAttributes::memoryType": "`type`",
    "cudaPointerAttributes::isManaged": "`type == cudaMemoryTypeManaged`",
    **dict.fromkeys(("cudaConfigureCall", "cudaSetupArgument", "cudaLaunch"), "`<<<...>>>` or `cudaLaunchKernel`"),
    "cudaLaunchCooperativeKernelMultiDevice": "`cudaLaunchCooperativeKernel` on each device",
    **dict.fromkeys(_TEXTURE_REFERENCES.split(), "a texture or surface object, or a plain pointer"),
}


@cache
def _recorded() -> Any:
    return json.loads(NAMES_FILE.read_bytes())


def is_real_header(name: str) -> bool:
    is_linuxs = (zig().with_name("lib") / "libc/include/generic-glibc" / name).is_file()
    return is_linuxs or name in _recorded()["headers"] or bool(_LIBRARY_HEADER.fullmatch(name))


@cache
def maths_names() -> frozenset[str]:
    """Every word that could call for prelude_maths.h or prelude_intrinsics.h, and some more."""
    basics = "".join((INCLUDE / name).read_text() for name in ("prelude.h", "prelude_threads.h", "vector_types.h"))
    names = set(_recorded()["names"][ALWAYS_INCLUDED]) - set(re.findall(r"\w+", basics))
    headers = "cuda_fp16 cooperative_groups curand_kernel cuComplex complex"
    return frozenset(names | set(f"min max std isnan isinf isfinite signbit {headers}".split()))


def header_of(name: str, is_variable: bool) -> str | None:
    """The header that declares it, if this use means CUDA's own name. A member is given as `owner::name`."""
    headers = (header for header, names in _recorded()["names"].items() if name in names)
    return next(headers, None) if _could_be_cudas(name, is_variable) else None


def c_function(name: str) -> list[str] | None:
    """The forms of the function that nvcc always declares by this name, if it does. None of a C++ function's is given.

    A form has a letter for each parameter: `p` for a pointer, `f` for a float, `d` for a double, or else `i`.
    """
    forms: list[str] | None = _recorded()["functions"].get(name)
    return forms


def lacking_name(complaint: str) -> str | None:
    """What a complaint names of CUB, of a library's inner parts, or of the part of Thrust that is only declared."""
    if unknown := _UNKNOWN_INNER_NAME.search(complaint):
        return f"{unknown['owner']}::{unknown['name']}"
    if result := _RESULT_OF_A_CALL.search(complaint):
        return "::".join(result.groups())
    for scope, name in _QUALIFIED_NAME.findall(complaint):
        if scope.startswith("cub") or name in _declared_only():
            return f"{scope}{name}"
    return None


@cache
def _declared_only() -> frozenset[str]:
    text = "".join((INCLUDE / "libraries/thrust/pf_thrust" / name).read_text() for name in ("lacking.h", "random.h"))
    return frozenset(re.findall(r'PF_THRUST_\w+\((?:"[\w:]*", (?:\(.*?\), )?)?(\w+)', text))


def replacement(name: str, is_variable: bool) -> str | None:
    return REMOVED.get(name) if _could_be_cudas(name, is_variable) else None


def _could_be_cudas(name: str, is_variable: bool) -> bool:
    return not is_variable or bool(_RESERVED.match(name))
