"""The C name of each numpy type, the vector types among them."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from checker.emulator.events import Array
from checker.emulator.pycuda._calls import unsupported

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
            raise RuntimeError(f"name '{name}' already registered to different dtype")
    _names.setdefault(wanted, names[0])
    return wanted


def register_dtype(dtype: Any, c_names: str | Sequence[str], alias_ok: bool = False) -> None:
    if np.dtype(dtype) in _names and not alias_ok:
        raise RuntimeError(f"dtype '{np.dtype(dtype)}' already registered")
    get_or_register_dtype(c_names, dtype)


def dtype_to_ctype(dtype: Any, with_fp_tex_hack: bool = False) -> str:
    if with_fp_tex_hack:
        unsupported("textures")
    if dtype is None:
        raise ValueError("dtype may not be None")
    if np.dtype(dtype) not in _names:
        raise ValueError(f"unable to map dtype '{np.dtype(dtype)}'")
    return _names[np.dtype(dtype)]


class Argument:
    """A parameter of a generated kernel."""

    _stars = ""

    def __init__(self, dtype: Any, name: str) -> None:
        self.dtype: Dtype = np.dtype(dtype)
        self.name = name

    def declarator(self) -> str:
        return f"{dtype_to_ctype(self.dtype)} {self._stars}{self.name}"


class ScalarArg(Argument):
    pass


class VectorArg(Argument):
    _stars = "*"


def parse_c_arg(c_arg: str) -> Argument:
    words = re.findall(r"[\w:<>]+", c_arg.partition("[")[0])
    words = [word for word in words if word not in ("const", "volatile", "__restrict__", "restrict")]
    if not words:
        raise ValueError(f"couldn't parse C declarator '{c_arg}'")
    if (kind := " ".join(words[:-1])) not in _dtypes:
        raise ValueError(f"unknown type '{kind}'")
    return (VectorArg if "*" in c_arg or "[" in c_arg else ScalarArg)(_dtypes[kind], words[-1])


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
    """Only those that PyCUDA knows, which leaves out `size_t`, `long long` and the names in stdint.h."""
    for name, dtype in (("bool", "?"), ("float", "f4"), ("double", "f8"), ("signed char", "i1"), ("char", "i1")):
        get_or_register_dtype(name, dtype)
    for name, dtype in (("unsigned char", "u1"), ("int", "i4"), ("signed int", "i4"), ("unsigned", "u4")):
        get_or_register_dtype(name, dtype)
    get_or_register_dtype("unsigned int", "u4")
    get_or_register_dtype("pycuda::complex<float>", "c8")
    get_or_register_dtype("pycuda::complex<double>", "c16")
    for name, size, other in (("short", 2, "signed short"), ("long", 8, "long int")):
        get_or_register_dtype([name, other, f"signed {name} int", f"{name} signed int"], f"i{size}")
        get_or_register_dtype([f"unsigned {name}", f"unsigned {name} int", f"{name} unsigned int"], f"u{size}")

    elements = {"char": "i1", "short": "i2", "int": "i4", "long": "i8", "longlong": "i8"}
    elements |= {f"u{name}": f"u{code[1]}" for name, code in elements.items()} | {"float": "f4", "double": "f8"}
    for name, code in elements.items():
        for count in range(1, 3 if name.endswith(("longlong", "double")) else 5):
            vector = get_or_register_dtype(f"{name}{count}", [(member, code) for member in "xyzw"[:count]])
            setattr(vec, f"{name}{count}", vector)
            setattr(vec, f"make_{name}{count}", staticmethod(_maker(vector)))


_register_built_in_types()
