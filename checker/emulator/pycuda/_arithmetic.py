"""The element-by-element kernels behind `gpuarray` and `cumath`.

One kernel serves a whole family of formulas, so each mix of types is compiled once and not once for each operator.
"""

import struct
from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn

import numpy as np

from checker.emulator.pycuda._calls import refuse, unsupported
from checker.emulator.pycuda._exceptions import CompileError
from checker.emulator.pycuda._generated import Line, launch, ours, require_elements
from checker.emulator.pycuda._type_names import Dtype, dtype_to_ctype

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
MATHS_FUNCTIONS = "fabs ceil floor exp log log10 sqrt sin cos tan asin acos atan sinh cosh tanh".split()
# `x`, `y` and `z` are the operands' elements. `R` is the result's type, which the factors `a` and `b` have too.
_FAMILIES = {
    "arithmetic": {
        "ax+b": "a * x + b",
        "ax+by": "a * (R)x + b * (R)y",
        "a/x": "a / x",
        **{sign: f"(R)x {sign} (R)y" for sign in ("*", "/", "&&", "||", *COMPARISONS)},
        **{f"{sign} number": f"x {sign} y" for sign in COMPARISONS},
        "power": "pow((double)x, (double)y)",
        "abs": "x > 0 ? x : 0 - x",
        "not": "x == 0",
        "convert": "x",
        "maximum": "x > y || y != y ? x : y",
        "minimum": "x < y || y != y ? x : y",
    },
    "selection": {"if_positive": "x > 0 ? y : z", "where": "x != 0 ? y : z", "reverse": "ys[count - 1 - i]"},
    "maths": {
        **{name: f"{name}((double)x)" for name in MATHS_FUNCTIONS},
        "fmod": "fmod((double)x, (double)y)",
        "ldexp": "ldexp((double)x, (int)y)",
        "whole part": "trunc((double)x)",
        "fraction": "modf((double)x, &spare)",
        "significand": "frexp((double)x, &exponent)",
        "exponent": "(frexp((double)x, &exponent), exponent)",
    },
    # `Z` is the widest complex type among the operands and the result.
    "complex": {
        "ax+b": "Z(a) * Z(x) + Z(b)",
        "ax+by": "Z(a) * Z(x) + Z(b) * Z(y)",
        "a/x": "Z(a) / Z(x)",
        **{sign: f"Z(x) {sign} Z(y)" for sign in ("*", "/", "==", "!=")},
        **{f"{sign} number": f"Z(x) {sign} Z(y)" for sign in ("==", "!=")},
        "convert": "x",
        "conj": "conj(Z(x))",
    },
    "complex_maths": {
        "power": "pow(Z(x), Z(y))",
        **{name: f"{name}(Z(x))" for name in "exp log log10 sqrt sin cos tan sinh cosh tanh".split()},
    },
    "complex_parts": {name: f"{name}(Z(x))" for name in ("abs", "real", "imag")},
}
_WITH_FACTORS = ("arithmetic", "complex")


@cache
def _source(family: str, result: str, *operands: str) -> list[Line]:
    """An operand comes as an address and a step, or as a number beside a null address."""
    named = list(zip("xyz", operands, strict=False))
    parameters = (f"const {kind} *{name}s, long {name}_step, {kind} {name}" for name, kind in named)
    loads = (f"if ({name}s) {name} = {name}s[i * {name}_step];" for name, _ in named)
    cases = (
        f"case {number}: result[i] = {formula}; break;" for number, formula in enumerate(_FAMILIES[family].values())
    )
    factors = "R a, R b, " if family in _WITH_FACTORS else ""
    widest = "double" if any("double" in kind for kind in (result, *operands)) else "float"
    complex_type = f"typedef pycuda::complex<{widest}> Z;" if family.startswith("complex") else ""
    return ours(f"""
        typedef {result} R; {complex_type}
        extern "C" __global__ void gpuarray_{family}(R *result, long count, long formula,
                {factors}{", ".join(parameters)}) {{
            long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
            if (i >= count) return;
            double spare; int exponent;
            {" ".join(loads)}
            switch (formula) {{ {" ".join(cases)} }}
        }}""")


def common_dtype(array: Any, other: Any) -> Dtype:
    """That of their sum in numpy, under whose rule a Python number takes the array's precision."""
    partner = np.zeros(1, other.dtype) if hasattr(other, "dtype") else other
    dtype: Dtype = (np.zeros(1, array.dtype) + partner).dtype
    return dtype


def as_scalar(value: Any, dtype: Dtype) -> Any:
    """`value` as a kernel's parameter of this type receives it. Nothing is rounded or wrapped to make it fit."""
    dtype_to_ctype(dtype)
    try:
        if dtype.kind == "c":
            return dtype.type(value)
        if isinstance(value, complex | np.complexfloating):
            raise TypeError("required argument is not a float")
        if dtype.kind == "V":
            return np.frombuffer(struct.pack(f"{dtype.itemsize}s", memoryview(value).tobytes()), dtype)[0]
        return np.frombuffer(struct.pack(dtype.char, value), dtype)[0]
    except (struct.error, TypeError) as error:
        refuse(struct.error(str(error)), "array-scalar", value=str(value)[:40], dtype=dtype.name)


def refuse_type(function: str, dtype: Dtype) -> NoReturn:
    """For a type on which PyCUDA's own kernel does not compile."""
    error = CompileError("nvcc compilation of kernel.cu failed")
    refuse(error, "array-type", function=function, dtype=dtype.name)


def _family(formula: str, result: Any, operands: Sequence[Any]) -> str:
    families = [name for name, formulas in _FAMILIES.items() if formula in formulas]
    complex_type = next((array.dtype for array in (*operands, result) if array.dtype.kind == "c"), None)
    if complex_type is None or (families == ["selection"] and operands[0].dtype.kind != "c"):
        return families[0]
    if not families[-1].startswith("complex") or (result.dtype.kind != "c" and families[-1] != "complex_parts"):
        refuse_type(f"`{formula}`", complex_type)
    return families[-1]


def compute(formula: str, result: Any, *operands: Any, a: Any = 0, b: Any = 0, stream: object = None) -> Any:
    """Each operand is a GPUArray or a numpy scalar. An array with no axes pairs with every element."""
    require_elements(result)
    family = _family(formula, result, operands)
    # Unused operands take the last one's type, so that more formulas share a compiled kernel.
    unused = (3 if family == "selection" else 2) - len(operands)
    operands += (np.zeros((), operands[-1].dtype)[()],) * unused
    source = _source(family, *(dtype_to_ctype(array.dtype) for array in (result, *operands)))
    if family != "selection" and any(array.dtype.kind == "V" for array in (result, *operands)):
        unsupported("GPUArray arithmetic on vectors and structs")
    codes: list[str | Dtype] = ["Pqq"]
    values = [result.gpudata, result.size, list(_FAMILIES[family]).index(formula)]
    if family in _WITH_FACTORS:
        codes += [result.dtype] * 2
        values += [as_scalar(a, result.dtype), as_scalar(b, result.dtype)]
    for operand in operands:
        is_number = isinstance(operand, np.generic)
        codes += ["Pq", operand.dtype]
        values += (
            [0, 0, operand]
            if is_number
            else [operand.gpudata, int(bool(operand.shape)), np.zeros((), operand.dtype)[()]]
        )
    # Some formulas make no sense for some types, and the compiler need not say so.
    launch(source, f"gpuarray_{family}", result.size, codes, values, stream, ["-w"], is_library_kernel=True)
    return result
