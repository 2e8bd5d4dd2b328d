"""GPUArray's operators: which formula each one runs, on which types, and what it refuses."""

from collections.abc import Callable
from typing import Any

import numpy as np

from checker.emulator.own_kernels.sources import COMPARISONS
from checker.emulator.pycuda._arithmetic import as_scalar, common_dtype, compute, refuse_type
from checker.emulator.pycuda._generated import require_contiguous


def _result_of(array: Any, other: Any) -> Any:
    model = array
    if isinstance(other, Operators) and other.shape not in (array.shape, ()):
        if array.shape:
            raise NotImplementedError(f"Broadcasting binary operator with shapes: {array.shape}, {other.shape}.")
        model = other
    return model._new_like_me(common_dtype(array, other))


def _pair(formula: str, x: Any, y: Any, out: Any, **more: Any) -> Any:
    require_contiguous(x, y)
    if {x.shape, y.shape} not in ({out.shape}, {out.shape, ()}):
        raise AssertionError(f"the shapes {x.shape} and {y.shape} do not match")
    return compute(formula, out, x, y, **more)


def _weighted_sum(a: Any, x: Any, b: Any, y: Any, out: Any, stream: object = None) -> Any:
    # Each factor must fit its own array's type, which is why unsigned arrays cannot be subtracted.
    a, b = (as_scalar(factor, array.dtype).astype(out.dtype) for factor, array in ((a, x), (b, y)))
    return _pair("ax+by", x, y, out, a=a, b=b, stream=stream)


def _scale(a: Any, x: Any, b: Any, out: Any) -> Any:
    require_contiguous(x)
    return compute("ax+b", out, x, a=a, b=b)


def _apply(sign: str, x: Any, y: Any, out: Any) -> Any:
    if isinstance(y, Operators):
        return _pair(sign, x, y, out) if sign in "*/" else _weighted_sum(1, x, 1 if sign == "+" else -1, y, out)
    if sign in "+-":
        return _scale(1, x, y if sign == "+" else -y, out)
    # PyCUDA multiplies by the reciprocal, which rounds differently and which an integer array refuses.
    return _scale(y if sign == "*" else 1 / y, x, 0, out)


def _operator(sign: str, neutral: int | None = None) -> Callable[[Any, Any], Any]:
    """With the `neutral` number the result is a plain copy, of the array's own type."""

    def apply(array: Any, other: Any) -> Any:
        if not isinstance(other, Operators):
            if not np.isscalar(other):
                return NotImplemented
            if other == neutral:
                return array.copy()
        return _apply(sign, array, other, _result_of(array, other))

    return apply


def _in_place(sign: str) -> Callable[[Any, Any], Any]:
    def apply(array: Any, other: Any) -> Any:
        changes_nothing = sign == "/" and not isinstance(other, Operators) and other == 1
        return array if changes_nothing else _apply(sign, array, other, array)

    return apply


def _comparison(sign: str) -> Callable[[Any, Any], Any]:
    """The answers are ones and zeros of the arrays' own type, not bools."""

    def apply(array: Any, other: Any) -> Any:
        if isinstance(other, Operators):
            return _pair(sign, array, other, _result_of(array, other))
        require_contiguous(array)
        if not np.isscalar(other):
            raise AssertionError("a GPUArray can be compared only with another, or with a number")
        return compute(f"{sign} number", array._new_like_me(), array, as_scalar(other, np.dtype(type(other))))

    return apply


def _power(array: Any, exponent: Any, out: Any) -> Any:
    if isinstance(exponent, Operators):
        if exponent.shape != array.shape:
            raise AssertionError("the exponents must have the array's shape")
        return _pair("power", array, exponent, out)
    require_contiguous(array)
    return compute("power", out, array, as_scalar(exponent, common_dtype(array, exponent)))


class Operators:
    shape: tuple[int, ...]
    # Makes `numpy_scalar * array` come here.
    __array_priority__ = 100

    __add__, __sub__, __mul__, __truediv__ = _operator("+", 0), _operator("-", 0), _operator("*"), _operator("/", 1)
    __iadd__, __isub__, __imul__, __itruediv__ = map(_in_place, "+-*/")
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(_comparison, COMPARISONS)
    __radd__ = __add__

    def __rsub__(self, other: Any) -> Any:
        return _scale(-1, self, other, _result_of(self, other))

    def __rmul__(self, other: Any) -> Any:
        return _scale(other, self, 0, _result_of(self, other))

    def __rtruediv__(self, other: Any) -> Any:
        require_contiguous(self)
        return compute("a/x", _result_of(self, other), self, a=other)

    def __pow__(self: Any, other: Any) -> Any:
        return _power(self, other, self._new_like_me(common_dtype(self, other)))

    def __ipow__(self, other: Any) -> Any:
        return _power(self, other, self)

    def __rpow__(self, other: Any) -> Any:
        result = _result_of(self, other)
        return compute("power", result, as_scalar(result.dtype.type(other), result.dtype), self)

    def __pos__(self) -> Any:
        return self

    def __neg__(self: Any) -> Any:
        return _scale(-1, self, 0, self._new_like_me())

    def __abs__(self: Any) -> Any:
        if self.dtype in (np.uint32, np.uint64):
            refuse_type("abs", self.dtype)
        return compute("abs", self._new_like_me(np.zeros(0, self.dtype).real.dtype), self)

    def mul_add(
        self: Any,
        selffac: Any,
        other: Any,
        otherfac: Any,
        add_timer: Any = None,
        stream: object = None,
        out: Any = None,
    ) -> Any:
        result = self._new_like_me(common_dtype(self, other)) if out is None else out
        return _weighted_sum(selffac, self, otherfac, other, result, stream)
