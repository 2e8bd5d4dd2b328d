"""Device pointers as C sees them: they move by elements, can be followed, and are never freed for you.

PyCUDA's own allocations hide two classic mistakes, so the lessons use these to show them. They work in
PyCUDA's copies and launches, on a GPU and in the emulator.
"""

import ctypes
import importlib
import operator
from functools import cache, total_ordering
from typing import Any, SupportsIndex

import numpy as np

from checker import backend
from checker.emulator import datatypes, driver
from checker.emulator.pages import bytes_at
from checker.emulator.pycuda._calls import perform
from checker.emulator.pycuda._memory import allocate
from checker.errors import UsageError

__all__ = ["Pointer", "free", "malloc"]

_IS_EMULATED = backend.activate().gpu is None
_cuda: Any = importlib.import_module("pycuda.driver")
_OUT_OF_MEMORY = 2


@total_ordering
class Pointer(_cuda.PointerHolderBase):  # type: ignore[misc]
    """A device address and an element type. `p + n` moves n elements, and `p[i]` touches the address."""

    # Makes numpy integers leave `n + p` to us.
    __array_ufunc__ = None

    def __init__(self, address: SupportsIndex, dtype: "np.typing.DTypeLike" = np.uint8) -> None:
        super().__init__()
        self.gpudata, self.dtype = operator.index(address), np.dtype(dtype)

    def get_pointer(self) -> int:
        return self.gpudata

    __int__ = __index__ = get_pointer

    def __add__(self, elements: SupportsIndex) -> "Pointer":
        if isinstance(elements, Pointer):
            return NotImplemented
        return Pointer(self.gpudata + operator.index(elements) * self.dtype.itemsize, self.dtype)

    __radd__ = __add__

    def __sub__(self, other: "SupportsIndex | Pointer") -> "Pointer | int":
        if isinstance(other, Pointer):
            return (self.gpudata - other.gpudata) // self.dtype.itemsize
        return self + -operator.index(other)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pointer) and self.gpudata == other.gpudata

    def __lt__(self, other: "Pointer") -> bool:
        return self.gpudata < other.gpudata

    def __hash__(self) -> int:
        return hash(self.gpudata)

    def __bool__(self) -> bool:
        return self.gpudata != 0

    def _element(self, index: Any) -> "np.ndarray[Any, Any]":
        if isinstance(index, slice | tuple) or index is Ellipsis:
            raise UsageError(
                "A device pointer is an address, not an array: it has no length or shape, and takes one integer index. "
                "To move many elements, use memcpy_htod or memcpy_dtoh."
            )
        return bytes_at(int(self + index), self.dtype.itemsize).view(self.dtype)

    def __getitem__(self, index: SupportsIndex) -> Any:
        return self._element(index).copy()[0]

    def __setitem__(self, index: SupportsIndex, value: Any) -> None:
        self._element(index)[0] = int(value) if isinstance(value, Pointer) else value

    # Without this, Python would iterate by calling p[0], p[1] and so on.
    __iter__ = None

    def __repr__(self) -> str:
        return f"<{self.dtype} * {self.gpudata:#x}>"

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle a device pointer")


def malloc(nbytes: SupportsIndex, dtype: "np.typing.DTypeLike" = np.uint8) -> Pointer:
    """Allocates `nbytes` bytes on the device, and returns a pointer to elements of `dtype`."""
    size = operator.index(nbytes)
    if size < 0:
        raise OverflowError("can't convert negative value to unsigned int")
    if _IS_EMULATED:
        allocation = allocate("cuMemAlloc", size, "raw", type=datatypes.from_numpy(np.dtype(dtype)))
        return Pointer(allocation.buffer.address, dtype)
    address = ctypes.c_uint64()
    _call_driver("cuMemAlloc", ctypes.byref(address), ctypes.c_size_t(size))
    return Pointer(address.value, dtype)


def free(pointer: SupportsIndex) -> None:
    """Frees the allocation that starts at exactly this address. Freeing 0 does nothing."""
    address = operator.index(pointer)
    if not _IS_EMULATED:
        _call_driver("cuMemFree", ctypes.c_uint64(address))
    elif address:
        perform("cuMemFree", driver.free, address)


@cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL(backend.DRIVER_LIBRARY)


def _call_driver(name: str, *arguments: object) -> None:
    if status := getattr(_driver(), f"{name}_v2")(*arguments):
        text = ctypes.c_char_p()
        _driver().cuGetErrorString(status, ctypes.byref(text))
        kind = _cuda.MemoryError if status == _OUT_OF_MEMORY else _cuda.LogicError
        raise kind(f"{name} failed: {(text.value or b'').decode()}")
