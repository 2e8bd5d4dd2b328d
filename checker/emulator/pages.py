"""Large arrays of zeros that cost no memory until they are used. numpy's own would be backed by huge pages."""

import ctypes
import mmap
import sys
import weakref
from enum import IntEnum
from itertools import pairwise

import numpy as np

from checker.emulator.events import Array
from checker.errors import OutOfAddressSpace

_MANY_BYTES = 256 << 20


class Access(IntEnum):
    NONE = 0
    READ = 1
    ALL = 3


if sys.platform == "win32":
    # Windows counts a whole mapping against its paging file at once, unless it is only reserved.
    _COMMIT, _RESERVE, _DECOMMIT, _RELEASE = 0x1000, 0x2000, 0x4000, 0x8000
    _NO_ACCESS, _READ_WRITE = 0x01, 0x04
    _kernel = ctypes.WinDLL("kernel32")
    _kernel.VirtualAlloc.restype = ctypes.c_void_p

    def _allocate(address: int, size: int, how: int) -> int:
        if placed := _kernel.VirtualAlloc(ctypes.c_void_p(address), ctypes.c_size_t(size), how, _READ_WRITE):
            return int(placed)
        raise OutOfAddressSpace

    def reserve(size: int) -> Array:
        address = _allocate(0, size, _RESERVE)
        memory = (ctypes.c_char * size).from_address(address)
        release = weakref.finalize(memory, _kernel.VirtualFree, ctypes.c_void_p(address), ctypes.c_size_t(0), _RELEASE)
        release.atexit = False
        return np.frombuffer(memoryview(memory), np.uint8)

    def make_usable(part: Array) -> None:
        if part.size:
            _allocate(part.ctypes.data, part.size, _COMMIT)

    def reserve_at(address: int, size: int) -> bool:
        return bool(_kernel.VirtualAlloc(ctypes.c_void_p(address), ctypes.c_size_t(size), _RESERVE, _NO_ACCESS))

    def _commit(address: int, size: int) -> None:
        _allocate(address, size, _COMMIT)

    def _decommit(address: int, size: int) -> None:
        _kernel.VirtualFree(ctypes.c_void_p(address), ctypes.c_size_t(size), _DECOMMIT)

    def unmap(address: int, size: int) -> None:
        _kernel.VirtualFree(ctypes.c_void_p(address), ctypes.c_size_t(0), _RELEASE)

    def _protect(address: int, size: int, access: Access) -> None:
        _kernel.VirtualProtect(
            ctypes.c_void_p(address), ctypes.c_size_t(size), access + 1, ctypes.byref(ctypes.c_ulong())
        )

else:

    def reserve(size: int) -> Array:
        """Bytes that must be given to `make_usable` before they are touched."""
        try:
            return np.frombuffer(mmap.mmap(-1, size, mmap.MAP_PRIVATE), np.uint8)
        except OSError as error:
            raise OutOfAddressSpace from error

    def make_usable(part: Array) -> None:
        """These systems provide each page when it is first touched."""

    _system = ctypes.CDLL(None)
    _system.mmap.restype = ctypes.c_ssize_t
    _MAP_FIXED = 0x10

    def _map_inaccessible(address: int, size: int, flags: int = 0) -> int:
        how = Access.NONE, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | flags, -1, ctypes.c_int64(0)
        if (placed := _system.mmap(ctypes.c_void_p(address), ctypes.c_size_t(size), *how)) == -1:
            raise OutOfAddressSpace
        return int(placed)

    def reserve_at(address: int, size: int) -> bool:
        """Keeps everyone else from these addresses for good, unless someone has one already. Using them faults."""
        if (placed := _map_inaccessible(address, size)) != address:
            unmap(placed, size)
        return placed == address

    def _commit(address: int, size: int) -> None:
        if _system.mprotect(ctypes.c_void_p(address), ctypes.c_size_t(size), Access.ALL):
            raise OutOfAddressSpace

    def _decommit(address: int, size: int) -> None:
        _map_inaccessible(address, size, _MAP_FIXED)

    def unmap(address: int, size: int) -> None:
        _system.munmap(ctypes.c_void_p(address), ctypes.c_size_t(size))

    def _protect(address: int, size: int, access: Access) -> None:
        _system.mprotect(ctypes.c_void_p(address), ctypes.c_size_t(size), access)


def map_at(address: int, size: int, unit: int) -> Array:
    """Zeros, for as long as the array lives, at addresses that `reserve_at` took in aligned pieces of `unit` bytes."""
    memory = (ctypes.c_char * size).from_address(address)
    # Windows cannot commit across two reservations at once.
    edges = [address, *range(address - address % unit + unit, address + size, unit), address + size]
    for start, end in pairwise(edges):
        _commit(start, end - start)
        weakref.finalize(memory, _decommit, start, end - start).atexit = False
    return np.frombuffer(memoryview(memory), np.uint8)


def clear(part: Array) -> None:
    """Zeroes usable bytes from `reserve`. Many are swapped for fresh pages, as writing would make them cost memory."""
    if part.size < _MANY_BYTES:
        part[:] = 0
        return
    head = -part.ctypes.data % mmap.PAGESIZE
    whole = (part.size - head) // mmap.PAGESIZE * mmap.PAGESIZE
    part[:head] = part[head + whole :] = 0
    _decommit(part.ctypes.data + head, whole)
    _commit(part.ctypes.data + head, whole)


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
