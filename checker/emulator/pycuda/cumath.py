"""`pycuda.cumath`: maths functions on each element of a GPUArray."""

from collections.abc import Callable
from typing import Any

import numpy as np

from checker.emulator.own_kernels.sources import MATHS_FUNCTIONS
from checker.emulator.pycuda._arithmetic import compute, refuse_type
from checker.emulator.pycuda._array import GPUArray
from checker.emulator.pycuda._calls import unsupported
from checker.emulator.pycuda._generated import require_contiguous


def _function(name: str) -> Callable[..., Any]:
    # PyCUDA accepts the second argument, and then ignores it.
    def apply(array: GPUArray, stream_or_out: object = None, *, out: Any = None, stream: object = None) -> Any:
        require_contiguous(array)
        if array.dtype.kind in "biu":
            refuse_type(f"cumath.{name}", array.dtype)
        out = array._new_like_me() if out is None else out
        if (out.dtype, out.shape, out.strides) != (array.dtype, array.shape, array.strides):
            raise AssertionError("`out` must have the array's dtype, shape and strides")
        return compute(name, out, array, stream=stream)

    return apply


globals().update({name: _function(name) for name in MATHS_FUNCTIONS})


def _on_floats(formula: str, stream: object, *arrays: GPUArray) -> Any:
    require_contiguous(*arrays)
    if any(array.dtype != np.float32 for array in arrays):
        unsupported("`fmod`, `ldexp`, `frexp` and `modf` on arrays that PyCUDA misreads as float32")
    return compute(formula, GPUArray(arrays[0].shape, np.float32), *arrays, stream=stream)


def fmod(arg: GPUArray, mod: GPUArray, stream: object = None) -> Any:
    return _on_floats("fmod", stream, arg, mod)


def ldexp(significand: GPUArray, exponent: GPUArray, stream: object = None) -> Any:
    return _on_floats("ldexp", stream, significand, exponent)


def frexp(arg: GPUArray, stream: object = None) -> tuple[Any, Any]:
    return _on_floats("significand", stream, arg), _on_floats("exponent", stream, arg)


def modf(arg: GPUArray, stream: object = None) -> tuple[Any, Any]:
    return _on_floats("fraction", stream, arg), _on_floats("whole part", stream, arg)
