"""`gpuarray`'s sums, products and extremes."""

import builtins
from typing import Any

import numpy as np

from checker.emulator.pycuda._arithmetic import common_dtype
from checker.emulator.pycuda._array import Allocator, GPUArray
from checker.emulator.pycuda._generated import Line, ours
from checker.emulator.pycuda._type_names import dtype_to_ctype
from checker.emulator.pycuda.reduction import ReductionKernel


class _ReadyMade(ReductionKernel):
    _is_ready_made = True

    def _typed(self, snippet: str) -> list[Line]:
        return ours(snippet)


def _neutral_and_step(name: str, dtype: Any) -> tuple[str, str]:
    if name not in ("max", "min"):
        return {"any": ("0", "a || b"), "all": ("1", "a && b")}.get(name, ("0", "a + b"))
    if dtype.kind not in "iuf":
        raise TypeError("unsupported dtype specified")
    if name == "max":
        return "-INFINITY" if dtype.kind == "f" else f"{np.iinfo(dtype).min + 1}LL - 1", "b > a ? b : a"
    return "INFINITY" if dtype.kind == "f" else f"{np.iinfo(dtype).max}ULL", "b < a ? b : a"


def _fold(name: str, dtype: Any, subset: GPUArray | None, *factors: GPUArray, **options: Any) -> GPUArray:
    """Folds the products of the factors' elements: all of them, or those whose indices `subset` lists."""
    named = dict(zip(("left", "right") if len(factors) > 1 else ("array",), factors, strict=True))
    # A complex number is multiplied only by its own kind.
    cast = "(out_type)" if builtins.any(factor.dtype.kind == "c" for factor in factors) else ""
    product = " * ".join(f"{cast}{name}[{'i' if subset is None else 'subset[i]'}]" for name in named)
    arrays = named if subset is None else {"subset": subset, **named}
    parameters = ", ".join(f"const {dtype_to_ctype(array.dtype)} *{name}" for name, array in arrays.items())
    dtype = np.dtype(factors[0].dtype if dtype is None else dtype)
    kernel = _ReadyMade(dtype, *_neutral_and_step(name, dtype), product, parameters, f"gpuarray_{name}", options=["-w"])
    return kernel(*arrays.values(), **options)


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
