"""The element-by-element kernels behind `gpuarray` and `cumath`.

One kernel serves a whole family of formulas, so each mix of types is compiled once and not once for each operator.
"""

import struct
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from checker.emulator.own_kernels.recipes import Recipe
from checker.emulator.own_kernels.sources import FAMILIES, WITH_FACTORS
from checker.emulator.pycuda._calls import refuse, unsupported
from checker.emulator.pycuda._exceptions import CompileError
from checker.emulator.pycuda._generated import launch, require_elements
from checker.emulator.pycuda._type_names import Dtype, dtype_to_ctype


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
    families = [name for name, formulas in FAMILIES.items() if formula in formulas]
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
    source = Recipe("formulas", (family, *(dtype_to_ctype(array.dtype) for array in (result, *operands))))
    if family != "selection" and any(array.dtype.kind == "V" for array in (result, *operands)):
        unsupported("GPUArray arithmetic on vectors and structs")
    codes: list[str | Dtype] = ["Pqq"]
    values = [result.gpudata, result.size, list(FAMILIES[family]).index(formula)]
    if family in WITH_FACTORS:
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
    launch(source, f"gpuarray_{family}", result.size, codes, values, stream)
    return result
