"""Carries which bytes are unset between a C program's host memory and the device. See also support/unset.c."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from checker.emulator import pages
from checker.emulator.cuda_c.host.sites import Site
from checker.emulator.cuda_c.support.records import SET, Block, Process
from checker.emulator.datatypes import DataType, Scalar
from checker.emulator.device import Device
from checker.emulator.driver.copies import rows_of
from checker.emulator.events import Array, HostUnsetUse, NotChecked, UnsetOrigin, UnsetUploaded
from checker.emulator.memory import Allocation
from checker.emulator.runtime.abi import POISON, WINDOW_COUNT, ByteState
from checker.source.texts import Location


class Rows(NamedTuple):
    """One side of a copy."""

    address: int
    width: int
    height: int
    pitch: int

    @property
    def extent(self) -> int:
        return (self.height - 1) * self.pitch + self.width

    def within(self, flat: Array, offset: int = 0) -> Array:
        return rows_of(flat, offset, self.width, self.height, self.pitch)


@dataclass(eq=False, repr=False)
class _Shadowed:
    """Bytes, and which of them are set."""

    data: Array
    shadow: Array
    block: Block | None  # if the host can reach it
    allocation: Allocation | None  # if the device can


class UnsetMemory:
    def __init__(
        self,
        device: Device,
        library: ctypes.CDLL,
        process: Process,
        sites: tuple[Site, ...],
        locate: Callable[[int], Location | None],
    ) -> None:
        self._device, self._sites, self._locate = device, sites, locate
        word = ctypes.c_uint64
        self.mark_set = ctypes.CFUNCTYPE(None, word, word)(("pf_mark_set", library))
        self._find = ctypes.CFUNCTYPE(word, word, word, ctypes.c_int)(("pf_shadowed", library))
        self._origin_at = ctypes.CFUNCTYPE(ctypes.c_int, word, word)(("pf_origin", library))
        self._has_marked_bits = ctypes.CFUNCTYPE(ctypes.c_bool)(("pf_may_be_partly_set", library))
        self._table = pages.untouched_zeros(WINDOW_COUNT * ctypes.sizeof(Block))
        process.mapped = self._table.ctypes.data
        self._mapped: dict[Allocation, Array] = {}  # keeps each shadow for as long as the support code knows of it
        self._origins: list[UnsetOrigin] = []  # those that are not sites, numbered from -1 down
        self._buffer_origins: dict[int, int] = {}  # by each buffer's number
        self._reported: set[int] = set()

    def _block_at(self, address: int, size: int, must_have_shadow: bool) -> Block | None:
        record = self._find(address, size, must_have_shadow)
        return Block.from_address(record) if record else None

    def _mapped_block(self, allocation: Allocation) -> Block:
        return Block.from_buffer(self._table.data, allocation.window * ctypes.sizeof(Block))

    def follow(self, allocation: Allocation) -> None:
        """Page-locked or managed memory starts unset, and host code and kernels then share its shadow."""
        allocation.data[:], allocation.state[:] = POISON, 0
        block, buffer = self._mapped_block(allocation), allocation.buffer
        block.address, block.size, block.is_trusted = buffer.address, buffer.size, False
        block.shadow_offset, block.origin = allocation.state.ctypes.data - buffer.address, self._origin_of(allocation)
        self._mapped[allocation] = allocation.state

    def share(self, registered: Allocation, start: int) -> None:
        """Lets kernels use the shadow of the host's memory that they have been given."""
        if block := self._block_at(start, registered.buffer.size, must_have_shadow=True):
            shadow = pages.bytes_at(start + block.shadow_offset, registered.buffer.size)
            shadow[registered.data != POISON] = SET
            self._device.memory.use_state(registered, shadow)

    def forget_freed(self) -> None:
        for allocation in [allocation for allocation in self._mapped if allocation.is_freed]:
            self._mapped_block(allocation).size = 0
            del self._mapped[allocation]

    def _origin_of(self, allocation: Allocation) -> int:
        buffer = allocation.buffer
        if buffer.number not in self._buffer_origins:
            self._origins.append(UnsetOrigin(buffer.name, buffer.where, buffer=buffer))
            self._buffer_origins[buffer.number] = -len(self._origins)
        return self._buffer_origins[buffer.number]

    def _describe(self, origin: int) -> UnsetOrigin:
        if origin < 0:
            return self._origins[-origin - 1]
        site = self._sites[origin]
        return UnsetOrigin(site.name, self._locate(origin), is_variable=site.callee is None)

    def _shadowed(self, rows: Rows, must_have_shadow: bool = False) -> _Shadowed | None:
        allocation, offset = self._device.memory.reached_by(rows.address) or (None, 0)
        if allocation and not allocation.buffer.is_host_accessible:
            return _Shadowed(
                rows.within(allocation.data, offset), rows.within(allocation.state, offset), None, allocation
            )
        if not (block := self._block_at(rows.address, rows.extent, must_have_shadow)):
            return None
        data, shadow = (pages.bytes_at(rows.address + moved, rows.extent) for moved in (0, block.shadow_offset))
        return _Shadowed(rows.within(data), rows.within(shadow), block, allocation)

    def follow_copy(self, where: Location | None, to_rows: Rows, from_rows: Rows, element: DataType | None) -> None:
        """Just after a copy that was carried out."""
        source = self._shadowed(from_rows)
        unset = _unset_bytes(source, element) if source else None
        if not (to := self._shadowed(to_rows, must_have_shadow=unset is not None)):
            self.mark_set(to_rows.address, to_rows.extent)  # as much as is inside, if it overran
            return
        if to.block:
            # The driver has seen to managed memory, and may have left more in its shadow than this.
            np.maximum(to.shadow, SET, out=to.shadow)
        if source and to.allocation and self._has_partly_set_bytes(source):
            what = "whether the bit fields that are still unset are read after this copy"
            self._device.record(NotChecked(where, what))
        if source is None or unset is None:
            return
        to.shadow[unset] = 0
        if source.block:
            origin = source.block.origin
        else:
            assert source.allocation
            origin = self._origin_of(source.allocation)
        if to.block:
            to.data[unset], to.block.origin = POISON, origin
        if to.allocation and to.allocation is not source.allocation:
            self._buffer_origins[to.allocation.buffer.number] = origin
            if source.block:
                self._device.record(UnsetUploaded(where, to.allocation.buffer, self._describe(origin)))

    def _has_partly_set_bytes(self, side: _Shadowed) -> bool:
        """See `pf_mark_bits`."""
        return bool(side.block and self._has_marked_bits() and (side.shadow > SET | ByteState.FROM_KERNEL.value).any())

    def unset_members(self, address: int, kind: DataType) -> list[Scalar]:
        """Following an unset pointer is found where that happens, with more to say."""
        members = (one for one in kind.scalars if one.path and one.kind != "pointer")
        poisoned = (one for one in members if set(ctypes.string_at(address + one.offset, one.size)) == {POISON})
        return [one for one in poisoned if self._origin_at(address + one.offset, one.size)]

    def report_use(self, number: int, unsigned_origin: int, address: int) -> int:
        origin, site = ctypes.c_int32(unsigned_origin).value, self._sites[number]
        if origin not in self._reported:
            self._reported.add(origin)
            expression, inside = (None, site.callee) if site.callee else (site.name, None)
            use = self._describe(origin), expression, inside, self._element_at(address)
            self._device.record(HostUnsetUse(self._locate(number), *use))
        return 0

    def _element_at(self, address: int) -> int | None:
        target = self._device.memory.describe(address)
        memory = target.buffer or target.block
        element = memory and memory.type and (memory.type.element or memory.type)
        return target.offset // element.size if memory and element and 0 < element.size < memory.size else None


def _unset_bytes(source: _Shadowed, element: DataType | None) -> Array | None:
    """None if there are none. Padding counts as set, so that it slows no kernel and spoils no `memcmp`."""
    if source.shadow.min():
        return None
    unset: Array = source.shadow == 0
    if source.block:
        unset &= source.data == POISON
    width = unset.shape[1]
    if element and element.size and width % element.size == 0:
        unset &= np.tile(element.used_bytes(), width // element.size)
    return unset if unset.any() else None
