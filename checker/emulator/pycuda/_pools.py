"""Memory pools. They keep PyCUDA's counts, but really free each block, so that a stale pointer is still caught."""

from collections import Counter
from typing import Any

from checker.emulator.events import Array
from checker.emulator.pycuda._memory import DeviceAllocation, allocate
from checker.emulator.pycuda._pagelocked import pagelocked_empty
from checker.emulator.pycuda._strict import missing_names, unsigned

# Sizes that agree in their highest bit and this many after it share a bin.
_BIN_BITS = 4


def bitlog2(number: int) -> int:
    return max(number.bit_length() - 1, 0)


class DeviceMemoryPool:
    def __init__(self) -> None:
        self._held: Counter[int] = Counter()  # by bin
        self._is_holding = True
        self.active_blocks = self.active_bytes = self.managed_bytes = 0

    @property
    def held_blocks(self) -> int:
        return self._held.total()

    def bin_number(self, size: int) -> int:
        power = bitlog2(size)
        return power << _BIN_BITS | (size << _BIN_BITS >> power) % (1 << _BIN_BITS)

    def alloc_size(self, bin_number: int) -> int:
        """The largest size in the bin."""
        power, leading = divmod(bin_number, 1 << _BIN_BITS)
        return ((1 << _BIN_BITS) + leading + 1 << power) - 1 >> _BIN_BITS

    def allocate(self, size: int, /) -> "PooledDeviceAllocation":
        block = PooledDeviceAllocation(self, unsigned("allocate", "the size", size))
        if self._held[number := self.bin_number(size)]:
            self._held[number] -= 1
        else:
            self.managed_bytes += self.alloc_size(number)
        self.active_blocks += 1
        self.active_bytes += size
        return block

    def _take_back(self, size: int) -> None:
        self.active_blocks -= 1
        self.active_bytes -= size
        self._held[self.bin_number(size)] += 1
        if not self._is_holding:
            self.free_held()

    def free_held(self) -> None:
        self.managed_bytes -= sum(map(self.alloc_size, self._held.elements()))
        self._held.clear()

    def stop_holding(self) -> None:
        self._is_holding = False
        self.free_held()


class PooledDeviceAllocation(DeviceAllocation):
    def __init__(self, pool: DeviceMemoryPool, size: int) -> None:
        super().__init__(allocate("cuMemAlloc", max(size, 1)))
        self._pool, self._size = pool, size

    def __len__(self) -> int:
        return self._size

    def free(self) -> None:
        super().free()
        self._pool._take_back(self._size)

    def __del__(self) -> None:
        if self._is_valid:
            self._pool._take_back(self._size)
        super().__del__()


class PageLockedAllocator:
    def __init__(self, flags: int = 0) -> None:
        self._flags = flags


class PageLockedMemoryPool:
    __getattr__ = missing_names(
        "PageLockedMemoryPool", "held_blocks active_blocks managed_bytes active_bytes bin_number alloc_size"
    )

    def __init__(self, allocator: PageLockedAllocator | None = None) -> None:
        self._flags = allocator._flags if allocator else 0

    def allocate(self, shape: Any, dtype: Any, order: str = "C") -> Array:
        return pagelocked_empty(shape, dtype, order, self._flags)

    def free_held(self) -> None:
        """Nothing is ever held."""

    stop_holding = free_held
