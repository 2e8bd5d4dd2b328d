"""`gpuarray`'s sums, products and extremes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from checker.emulator.own_kernels.recipes import Recipe
from checker.emulator.pycuda._arithmetic import common_dtype
from checker.emulator.pycuda._array import Allocator, GPUArray
from checker.emulator.pycuda._type_names import dtype_to_ctype
from checker.emulator.pycuda.reduction import ReductionKernel


class _ReadyMade(ReductionKernel):
    def __init__(self, name: str, dtype: Any, subset: GPUArray | None, factors: Sequence[GPUArray]) -> None:
        self.dtype_out, self._name, self._options = np.dtype(dtype), f"gpuarray_{name}", None
        indices = "" if subset is None else dtype_to_ctype(subset.dtype)
        kinds = [indices, *(dtype_to_ctype(factor.dtype) for factor in factors)]
        self._arguments = ", ".join(f"{kind} *array" for kind in kinds if kind)
        self._source = Recipe("fold", (name, dtype_to_ctype(dtype), _neutral(name, self.dtype_out), *kinds))


def _neutral(name: str, dtype: Any) -> str:
    if name not in ("max", "min"):
        return "1" if name == "all" else "0"
    if dtype.kind not in "iuf":
        raise TypeError("unsupported dtype specified")
    if name == "max":
        return "-INFINITY" if dtype.kind == "f" else f"{np.iinfo(dtype).min + 1}LL - 1"
    return "INFINITY" if dtype.kind == "f" else f"{np.iinfo(dtype).max}ULL"


def _fold(name: str, dtype: Any, subset: GPUArray | None, *factors: GPUArray, **options: Any) -> GPUArray:
    """Folds the products of the factors' elements: all of them, or those whose indices `subset` lists."""
    kernel = _ReadyMade(name, factors[0].dtype if dtype is None else dtype, subset, factors)
    return kernel(*factors, **options) if subset is None else kernel(subset, *factors, **options)


def sum(a: GPUArray, dtype: Any = None, stream: object = None, allocator: Allocator | None = None) -> GPUArray:
    return _fold("sum", dtype, None, a, stream=stream, allocator=allocator)


def subset_sum(
    subset: GPUArray, a: GPUArray, dtype: Any = None, stream: object = None, allocator: Allocator | None = None
) -> GPUArray:
    return _fold("sum", dtype, subset, a, stream=stream, allocator=allocator)


def dot(
    a: GPUArray, b: GPUArray, dtype: Any = None, stream: object = None, allocator: Allocator | None = None
) -> GPUArray:
    return _fold("dot", common_dtype(a, b) if dtype is None else dtype, None, a, b, stream=stream, allocator=allocator)


def subset_dot(
    subset: GPUArray,
    a: GPUArray,
    b: GPUArray,
    dtype: Any = None,
    stream: object = None,
    allocator: Allocator | None = None,
) -> GPUArray:
    return _fold("dot", dtype, subset, a, b, stream=stream, allocator=allocator)


def any(a: GPUArray, stream: object = None, allocator: Allocator | None = None) -> GPUArray:
    return _fold("any", bool, None, a, stream=stream, allocator=allocator)


def all(a: GPUArray, stream: object = None, allocator: Allocator | None = None) -> GPUArray:
    return _fold("all", bool, None, a, stream=stream, allocator=allocator)


def max(a: GPUArray, stream: object = None) -> GPUArray:
    return _fold("max", None, None, a, stream=stream)


def min(a: GPUArray, stream: object = None) -> GPUArray:
    return _fold("min", None, None, a, stream=stream)


def subset_max(subset: GPUArray, a: GPUArray, stream: object = None) -> GPUArray:
    return _fold("max", None, subset, a, stream=stream)


def subset_min(subset: GPUArray, a: GPUArray, stream: object = None) -> GPUArray:
    return _fold("min", None, subset, a, stream=stream)
