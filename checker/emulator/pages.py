"""Large arrays of zeros that cost no memory until they are used. numpy's own would be backed by huge pages."""

import ctypes
import mmap
import sys
import weakref
from enum import IntEnum

import numpy as np

from checker.emulator.events import Array


class Access(IntEnum):
    NONE = 0
    READ = 1
    ALL = 3


if sys.platform == "win32":
    # Windows counts a whole mapping against its paging file at once, unless it is only reserved.
    _COMMIT, _RESERVE, _RELEASE, _READ_WRITE = 0x1000, 0x2000, 0x8000, 0x04
    _kernel = ctypes.WinDLL("kernel32")
    _kernel.VirtualAlloc.restype = ctypes.c_void_p

    def _allocate(address: int, size: int, how: int) -> int:
        if placed := _kernel.VirtualAlloc(ctypes.c_void_p(address), ctypes.c_size_t(size), how, _READ_WRITE):
            return int(placed)
        raise MemoryError(f"Windows cannot provide {size:,} bytes for the emulator")

    def reserve(size: int) -> Array:
        address = _allocate(0, size, _RESERVE)
        memory = (ctypes.c_char * size).from_address(address)
        release = weakref.finalize(memory, _kernel.VirtualFree, ctypes.c_void_p(address), ctypes.c_size_t(0), _RELEASE)
        release.atexit = False
        return np.frombuffer(memoryview(memory), np.uint8)

    def make_usable(part: Array) -> None:
        if part.size:
            _allocate(part.ctypes.data, part.size, _COMMIT)

    def _map(address: int, size: int) -> int:
        return int(
            _kernel.VirtualAlloc(ctypes.c_void_p(address), ctypes.c_size_t(size), _RESERVE | _COMMIT, _READ_WRITE) or 0
        )

    def unmap(address: int, size: int) -> None:
        _kernel.VirtualFree(ctypes.c_void_p(address), ctypes.c_size_t(0), _RELEASE)

    def _protect(address: int, size: int, access: Access) -> None:
        _kernel.VirtualProtect(
            ctypes.c_void_p(address), ctypes.c_size_t(size), access + 1, ctypes.byref(ctypes.c_ulong())
        )

else:

    def reserve(size: int) -> Array:
        """Bytes that must be given to `make_usable` before they are touched."""
        return np.frombuffer(mmap.mmap(-1, size, mmap.MAP_PRIVATE), np.uint8)

    def make_usable(part: Array) -> None:
        """These systems provide each page when it is first touched."""

    _system = ctypes.CDLL(None)
    _system.mmap.restype = ctypes.c_size_t

    def _map(address: int, size: int) -> int:
        how = Access.ALL, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, ctypes.c_int64(0)
        return int(_system.mmap(ctypes.c_void_p(address), ctypes.c_size_t(size), *how))

    def unmap(address: int, size: int) -> None:
        _system.munmap(ctypes.c_void_p(address), ctypes.c_size_t(size))

    def _protect(address: int, size: int, access: Access) -> None:
        _system.mprotect(ctypes.c_void_p(address), ctypes.c_size_t(size), access)


def map_at(address: int, size: int) -> Array | None:
    """Zeros at exactly this address, for as long as the array lives."""
    if (placed := _map(address, size)) != address:
        unmap(placed, size)
        return None
    memory = (ctypes.c_char * size).from_address(address)
    weakref.finalize(memory, unmap, address, size).atexit = False
    return np.frombuffer(memoryview(memory), np.uint8)


def protect(part: Array, access: Access) -> None:
    """Of each page that holds any of these bytes."""
    before = part.ctypes.data % mmap.PAGESIZE
    _protect(part.ctypes.data - before, part.size + before, access)


def bytes_at(address: int, size: int) -> Array:
    """A view of host memory that keeps nothing alive."""
    return np.frombuffer(memoryview((ctypes.c_char * size).from_address(address)), np.uint8)


def untouched_zeros(count: int, dtype: "np.typing.DTypeLike" = np.uint8) -> Array:
    make_usable(memory := reserve(count * np.dtype(dtype).itemsize))
    return memory.view(dtype)
