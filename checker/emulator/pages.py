"""Large arrays of zeros that cost no memory until they are used. numpy's own would be backed by huge pages."""

import ctypes
import mmap
import sys
import weakref

import numpy as np

from checker.emulator.events import Array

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

else:

    def reserve(size: int) -> Array:
        """Bytes that must be given to `make_usable` before they are touched."""
        return np.frombuffer(mmap.mmap(-1, size, mmap.MAP_PRIVATE), np.uint8)

    def make_usable(part: Array) -> None:
        """These systems provide each page when it is first touched."""


def bytes_at(address: int, size: int) -> Array:
    """A view of host memory that keeps nothing alive."""
    return np.frombuffer(memoryview((ctypes.c_char * size).from_address(address)), np.uint8)


def untouched_zeros(count: int, dtype: "np.typing.DTypeLike" = np.uint8) -> Array:
    make_usable(memory := reserve(count * np.dtype(dtype).itemsize))
    return memory.view(dtype)
