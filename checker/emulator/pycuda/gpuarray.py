"""`pycuda.gpuarray`: making arrays, joining them, and choosing between their elements."""

# ruff: noqa: F401

import builtins
import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from checker.emulator.events import Array
from checker.emulator.pycuda._arithmetic import as_scalar, compute, refuse_type
from checker.emulator.pycuda._array import Allocator, GPUArray, splay
from checker.emulator.pycuda._calls import refuse
from checker.emulator.pycuda._folds import (
    all,
    any,
    dot,
    max,
    min,
    subset_dot,
    subset_max,
    subset_min,
    subset_sum,
    sum,
)  # fmt: skip
from checker.emulator.pycuda._generated import require_elements
from checker.emulator.pycuda._memory import mem_alloc
from checker.emulator.pycuda._strict import missing_names
from checker.emulator.pycuda._strided import axes_by_stride, packed_strides
from checker.emulator.pycuda._type_names import vec

# The `take` family reads through textures.
__getattr__ = missing_names("pycuda.gpuarray", "multi_put multi_take multi_take_put take")
empty = GPUArray


def _room_for(ary: Array, allocator: Allocator) -> GPUArray:
    strides = packed_strides(ary.shape, ary.itemsize, axes_by_stride(ary))
    return GPUArray(ary.shape, ary.dtype, allocator, strides=None if ary.flags.c_contiguous else strides)


def to_gpu(ary: Array, allocator: Allocator = mem_alloc) -> GPUArray:
    result = _room_for(ary, allocator)
    result.set(ary)
    return result


def to_gpu_async(ary: Array, allocator: Allocator = mem_alloc, stream: object = None) -> GPUArray:
    result = _room_for(ary, allocator)
    result.set_async(ary, stream)
    return result


def zeros(shape: Any, dtype: Any = np.float64, allocator: Allocator = mem_alloc, order: Any = "C") -> GPUArray:
    return GPUArray(shape, dtype, allocator, order=order).fill(np.zeros((), dtype))


def ones(shape: Any, dtype: Any = np.float64, allocator: Allocator = mem_alloc, order: Any = "C") -> GPUArray:
    return GPUArray(shape, dtype, allocator, order=order).fill(np.ones((), dtype))


def empty_like(other_ary: Any, dtype: Any = None, order: str = "K") -> GPUArray:
    if order not in ("A", "C", "F", "K"):
        raise ValueError(f"Unsupported order: {order!r}")
    if isinstance(other_ary, np.ndarray):
        facts = {"function": "a `_like` function", "role": "the model", "type": "ndarray", "wanted": "a GPUArray"}
        error = AttributeError("'numpy.ndarray' object has no attribute 'allocator'")
        refuse(error, "python-type", **facts)
    dtype, strides = np.dtype(other_ary.dtype if dtype is None else dtype), None
    if order == "K" and other_ary.ndim > 1 and not other_ary.flags.forc:
        strides = [abs(stride) * dtype.itemsize // other_ary.itemsize for stride in other_ary.strides]
    if order in "AK":
        order = "F" if other_ary.flags.f_contiguous and not other_ary.flags.c_contiguous else "C"
    return GPUArray(other_ary.shape, dtype, other_ary.allocator, strides=strides, order=order)


def zeros_like(other_ary: GPUArray, dtype: Any = None, order: str = "K") -> GPUArray:
    result = empty_like(other_ary, dtype, order)
    return result.fill(np.zeros((), result.dtype))


def ones_like(other_ary: GPUArray, dtype: Any = None, order: str = "K") -> GPUArray:
    result = empty_like(other_ary, dtype, order)
    return result.fill(np.ones((), result.dtype))


def arange(*args: Any, **named: Any) -> GPUArray:
    given: dict[str, Any] = {"dtype": args[-1]} if isinstance(args[-1], np.dtype) else {}
    bounds = args[: len(args) - len(given)]
    if not 0 < len(bounds) <= 3:
        raise ValueError("too many arguments" if bounds else "stop argument required")
    given |= zip(("start", "stop", "step") if len(bounds) > 1 else ("stop",), bounds, strict=False)
    for name in named:
        if name in given:
            raise ValueError(f"may not specify '{name}' by position and keyword")
        if name not in ("start", "step", "dtype"):
            raise ValueError(f"unexpected keyword argument '{name}'")
    given = {"start": 0, "step": 1, **given, **named}
    numbers = np.array([given[name] for name in ("start", "stop", "step")], given.get("dtype"))
    if "dtype" not in given and numbers.dtype != np.float32:
        warnings.warn(f"arange guessed the dtype {numbers.dtype}; better to name one", stacklevel=2)
    start, stop, step = numbers
    result = GPUArray(math.ceil((stop - start) / step), numbers.dtype)
    require_elements(result)
    result.set((start.item() + np.arange(result.size) * step.item()).astype(result.dtype))
    return result


def reshape(a: GPUArray, *shape: Any, order: Any = "C") -> GPUArray:
    return a.reshape(*shape, order=order)


def transpose(a: GPUArray, axes: Any = None) -> GPUArray:
    return a.transpose(axes)


def concatenate(arrays: Sequence[GPUArray], axis: int = 0, allocator: Allocator | None = None) -> GPUArray:
    first = arrays[0]
    for number, array in enumerate(arrays):
        if array.ndim != first.ndim:
            raise ValueError(f"{number}'th array has different number of axes")
        if array.shape[:axis] + array.shape[axis + 1 :] != first.shape[:axis] + first.shape[axis + 1 :]:
            raise ValueError(f"{number}'th array has residual not matching other arrays")
    shape, start = list(first.shape), 0
    shape[axis] = builtins.sum(array.shape[axis] for array in arrays)
    result = GPUArray(shape, np.result_type(*(array.dtype for array in arrays)), allocator or first.allocator)
    whole = (slice(None),) * first.ndim
    for array in arrays:
        result[(*whole[:axis], slice(start, start := start + array.shape[axis]), *whole[axis + 1 :])] = array
    return result


def stack(arrays: Sequence[GPUArray], axis: int = 0, allocator: Allocator | None = None) -> GPUArray:
    first = arrays[0]
    axis = first.ndim if axis == -1 else axis
    if len({array.shape for array in arrays}) > 1:
        raise ValueError("arrays must have the same shape")
    if axis not in range(first.ndim + 1):
        raise ValueError("invalid axis")
    shape, dtype = (
        (*first.shape[:axis], len(arrays), *first.shape[axis:]),
        np.result_type(*(array.dtype for array in arrays)),
    )
    result = GPUArray(shape, dtype, allocator or first.allocator, order="F" if axis else "C")
    for number, array in enumerate(arrays):
        result[(*(slice(None),) * axis, number)] = array
    return result


def if_positive(criterion: Any, then_: Any, else_: Any, out: GPUArray | None = None, stream: object = None) -> Any:
    if len({criterion.shape, then_.shape, else_.shape}) > 1:
        raise ValueError("shapes do not match")
    if then_.dtype != else_.dtype:
        raise ValueError("dtypes do not match")
    return compute("if_positive", empty_like(then_) if out is None else out, criterion, then_, else_, stream=stream)


def where(criterion: Any, then_: Any, else_: Any, out: GPUArray | None = None, stream: object = None) -> Any:
    if then_.shape not in (criterion.shape, else_.shape):
        raise NotImplementedError("shape broadcast not implemented")
    if then_.dtype != else_.dtype:
        raise NotImplementedError("dtype broadcast not implemented")
    return compute("where", empty_like(then_) if out is None else out, criterion, then_, else_, stream=stream)


def _extreme(formula: str, a: Any, b: Any, out: GPUArray | None, stream: object) -> Any:
    array, other = (a, b) if isinstance(a, GPUArray) else (b, a)
    out = empty_like(array) if out is None else out
    other = other if isinstance(other, GPUArray) else as_scalar(other, array.dtype)
    if {operand.dtype.kind for operand in (array, other, out)} <= set("biu"):
        refuse_type(f"gpuarray.{formula}", array.dtype)
    return compute(formula, out, array, other, stream=stream)


def maximum(a: Any, b: Any, out: GPUArray | None = None, stream: object = None) -> Any:
    return _extreme("maximum", a, b, out, stream)


def minimum(a: Any, b: Any, out: GPUArray | None = None, stream: object = None) -> Any:
    return _extreme("minimum", a, b, out, stream)


def _logical(formula: str, operands: Sequence[Any], out: GPUArray | None, allocator: Allocator | None) -> Any:
    arrays = [operand for operand in operands if not np.isscalar(operand)]
    if not arrays:
        # PyCUDA assigns to `[:]` of an array that has no axes.
        raise IndexError("tuple index out of range")
    if not builtins.all(isinstance(array, GPUArray) for array in arrays):
        raise ValueError("logical_and can take either scalar or GPUArrays as inputs")
    if len({array.shape for array in arrays}) > 1:
        raise NotImplementedError("Broadcasting not supported")
    out = GPUArray(arrays[0].shape, np.bool_, allocator or arrays[0].allocator) if out is None else out
    if (out.shape, out.dtype) != (arrays[0].shape, np.bool_):
        raise AssertionError("`out` must hold one bool for each element")
    return compute(formula, out, *arrays, *(np.bool_(operand) for operand in operands if np.isscalar(operand)))


def logical_and(x1: Any, x2: Any, /, out: GPUArray | None = None, *, allocator: Allocator | None = None) -> Any:
    return _logical("&&", (x1, x2), out, allocator)


def logical_or(x1: Any, x2: Any, /, out: GPUArray | None = None, *, allocator: Allocator | None = None) -> Any:
    return _logical("||", (x1, x2), out, allocator)


def logical_not(x: Any, /, out: GPUArray | None = None, *, allocator: Allocator = mem_alloc) -> Any:
    return _logical("not", (x,), out, allocator)
