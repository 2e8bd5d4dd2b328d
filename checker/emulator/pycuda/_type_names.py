"""The C name of each numpy type, the vector types among them."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from checker.emulator import device
from checker.emulator.events import Array

Dtype = np.dtype[Any]
_dtypes: dict[str, Dtype] = {}
_names: dict[Dtype, str] = {}


def get_or_register_dtype(c_names: str | Sequence[str], dtype: Any = None) -> Dtype:
    names = [c_names] if isinstance(c_names, str) else list(c_names)
    if dtype is None:
        return _dtypes[names[0]]
    wanted: Dtype = np.dtype(dtype)
    for name in names:
        if _dtypes.setdefault(name, wanted) != wanted:
            raise RuntimeError(f"'{name}' already names another dtype")
    _names.setdefault(wanted, names[0])
    return wanted


def dtype_to_ctype(dtype: Any) -> str:
    if dtype is None:
        raise ValueError("a dtype is needed, not None")
    if np.dtype(dtype).kind == "c":
        device.current().unsupported("complex numbers")
    if np.dtype(dtype) not in _names:
        raise ValueError(f"no C type is registered for the dtype {np.dtype(dtype)}")
    return _names[np.dtype(dtype)]


def parameter_codes(declarations: str) -> list[str | Dtype]:
    """What `prepare` takes for each of these C parameters: "P" for a pointer, and otherwise its dtype."""
    if re.search(r"\bcomplex\s*<", declarations):
        device.current().unsupported("complex numbers")
    codes: list[str | Dtype] = []
    for declaration in declarations.split(","):
        words = [it for it in re.findall(r"\w+", declaration.partition("[")[0]) if it not in ("const", "volatile")]
        name = " ".join(it for it in words[:-1] if it != "__restrict__")
        if name not in _dtypes:
            raise ValueError(f"no dtype is registered for the type in '{declaration.strip()}'")
        codes.append("P" if "*" in declaration or "[" in declaration else _dtypes[name])
    return codes


class vec:
    """Holds a dtype such as `float3`, and a function such as `make_float3`, for each vector type."""


def _maker(dtype: Dtype) -> Callable[..., Array]:
    def make(*values: Any, **named: Any) -> Array:
        members = dtype.names or ()
        if len(values) + len(named) != len(members) or set(named) != set(members[len(values) :]):
            raise TypeError(f"this vector takes exactly {', '.join(members)}")
        return np.array((*values, *(named[member] for member in members[len(values) :])), dtype)

    return make


def _register_built_in_types() -> None:
    for name, dtype in (("bool", "?"), ("float", "f4"), ("double", "f8"), ("signed char", "i1"), ("char", "i1")):
        get_or_register_dtype(name, dtype)
    get_or_register_dtype("unsigned", "u4")
    for name, size in (("char", 1), ("short", 2), ("int", 4), ("long", 8), ("long long", 8)):
        spellings = [name, f"{name} int"] if name not in ("char", "int") else [name]
        get_or_register_dtype([*spellings, *(f"signed {it}" for it in spellings), f"int{8 * size}_t"], f"i{size}")
        get_or_register_dtype([*(f"unsigned {it}" for it in spellings), f"uint{8 * size}_t"], f"u{size}")
    get_or_register_dtype("size_t", "u8")

    elements = {"char": "i1", "short": "i2", "int": "i4", "long": "i8", "longlong": "i8"}
    elements |= {f"u{name}": f"u{code[1]}" for name, code in elements.items()} | {"float": "f4", "double": "f8"}
    for name, code in elements.items():
        for count in range(1, 3 if name.endswith(("longlong", "double")) else 5):
            vector = get_or_register_dtype(f"{name}{count}", [(member, code) for member in "xyzw"[:count]])
            setattr(vec, f"{name}{count}", vector)
            setattr(vec, f"make_{name}{count}", staticmethod(_maker(vector)))


_register_built_in_types()
