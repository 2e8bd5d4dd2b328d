"""The program's host memory as Python sees it, and what the checks of its accesses ask about it."""

import ctypes
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from checker.emulator.cuda_c.host.sites import Site
from checker.emulator.cuda_c.support.records import (
    LARGEST_FOLLOWED,
    STOP,
    Access,
    Arithmetic,
    Block,
    Gap,
    Kind,
    Process,
    Span,
)
from checker.emulator.cuda_c.unset_memory import UnsetMemory
from checker.emulator.device import Device
from checker.emulator.events import (
    Conversion,
    HostBadIndex,
    HostBlock,
    HostInvalidAccess,
    HostInvalidFree,
    HostKept,
    HostOverflow,
    HostSegfault,
    NotChecked,
    Overflow,
    Target,
)
from checker.emulator.footprints import BufferAccess, Footprint, conflict
from checker.emulator.memory import Allocation
from checker.emulator.order import Watcher
from checker.emulator.runtime.abi import FIRST_ADDRESS, Action
from checker.source.texts import Location

_KINDS = {Kind.NEW_ARRAY: "new[]"}
_RELEASED_BY = {Kind.MALLOC: "free", Kind.NEW: "delete", Kind.NEW_ARRAY: "delete[]"}

_GAPS = {
    Gap.LOOP_VARIABLE: "whether the later turns of a long loop use what an earlier turn left in this large variable",
    Gap.MANY_BIT_FIELDS: "whether each bit field is set before it is read, as they are used too much to follow",
    Gap.SHARED_BIT_FIELDS: "whether this word's other bit fields are set before they are read, as the device can "
    "reach them too",
    Gap.PASSED_BIT_FIELDS: "whether the bit fields that are still unset are read after their struct is passed by value",
    Gap.REAL_POISON: "whether a member of a struct that was passed by value is set. It holds 0xFE, as unset memory "
    "does, and as some of this program's real data does too",
}


class HostMemory(Watcher):
    def __init__(
        self,
        device: Device,
        library: ctypes.CDLL,
        process: Process,
        sites: tuple[Site, ...],
        locate: Callable[[int], Location | None],
    ) -> None:
        self._device, self._library, self._process, self._sites, self._locate = device, library, process, sites, locate
        self._find = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_uint64)(("pf_find", library))
        self._check = ctypes.CFUNCTYPE(*[ctypes.c_uint64] * 4, ctypes.c_int)(("pf_check_range", library))
        self._reported: set[object] = set()
        self._shared: Any = None
        self.unset = UnsetMemory(device, library, process, sites, locate)
        process.windows = device.memory.windows.ctypes.data
        device.memory.host_block_at, device.order.watcher = self.block_at, self

    def close(self) -> None:
        self._device.memory.host_block_at, self._device.order.watcher = lambda address: None, Watcher()

    def resume(self) -> None:
        if self._device.memory.shared_with_host or self._process.shared_count:
            self.forget_spans()

    def forget_spans(self) -> None:
        """What the device shares with the host has changed, or the work on it has."""
        shared = self._device.memory.shared_with_host
        own = [allocation.data for allocation in shared if allocation.data.ctypes.data != allocation.buffer.address]
        self._shared = (Span * len(own))(*(Span(data.ctypes.data, data.size) for data in own))
        self._process.shared, self._process.shared_count = ctypes.addressof(self._shared), len(own)
        self._library.pf_forget_spans()
        self.unset.forget_freed()

    def may_use(self, address: int, size: int, action: Action) -> bool:
        """Checks an access that the runtime API makes for the program."""
        if action == Action.WRITE:
            self.unset.mark_set(address, size)
        return bool(self._check(address, 1, size, action))

    def describe(self, record: int) -> HostBlock:
        block = Block.from_address(record)
        site, kind = self._sites[block.site], Kind(block.kind)
        name: Any = "parameter" if site.is_parameter else _KINDS.get(kind, kind.name.lower())
        where, freed_at = self._locate(block.site), self._locate(block.freed_site)
        return HostBlock(block.address, block.size, name, site.name, where, site.type, bool(block.is_gone), freed_at)

    def block_at(self, address: int) -> HostBlock | None:
        record = self._find(address % 2**64)
        return self.describe(record) if record else None

    def report_kept(self) -> None:
        following = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t)(("pf_next_allocated", self._library))
        record = following(0)
        while record and not self.describe(record).where:
            record = following(record)
        if record:
            block = self.describe(record)
            self._device.record(HostKept(block.where, block))

    def _words(self, access: Access, number: int) -> tuple[str | None, str | None]:
        """The pointer's name, and the library function that followed it."""
        site = self._sites[number]
        return (site.name, None) if access.site else (None, site.callee)

    def _stray(self, number: int, access: Access, target: Target) -> None:
        if (key := (number, target.buffer or (target.block and target.block.where))) not in self._reported:
            self._reported.add(key)
            words = self._words(access, number)
            self._device.record(
                HostInvalidAccess(self._locate(number), target, access.size, Action(access.action), *words)
            )

    def stray(self, number: int, access_at: int, record: int) -> int:
        access = Access.from_address(access_at)
        self._stray(number, access, Target(access.address, "host", block=self.describe(record)))
        return 0

    def fault(self, number: int, access_at: int, _: int = 0) -> int:
        access = Access.from_address(access_at)
        target = self._device.memory.describe(access.address)
        self._device.record(HostSegfault(self._locate(number), target, *self._words(access, number)))
        return STOP

    def bad_index(self, number: int, index: int, length: int, is_vector: bool = False) -> int:
        if (key := (number, "index")) not in self._reported:
            self._reported.add(key)
            facts = self._sites[number].name, ctypes.c_int64(index).value, length, is_vector
            self._device.record(HostBadIndex(self._locate(number), *facts))
        return 0

    def overflow(self, number: int, facts_at: int, _: int) -> int:
        facts = Arithmetic.from_address(facts_at)
        if (key := (number, "overflow")) not in self._reported:
            self._reported.add(key)
            operator = facts.operation.to_bytes(2).lstrip(b"\0").decode()
            operation = Overflow(facts.left, operator, facts.right, facts.bits)
            self._device.record(HostOverflow(self._locate(number), operation, self._sites[number].callee))
        return 0

    def conversion(self, number: int, value_at: int, bits: int) -> int:
        """`bits` is negative for a signed type."""
        if (key := (number, "conversion")) not in self._reported:
            self._reported.add(key)
            value, bits = ctypes.c_double.from_address(value_at).value, ctypes.c_int64(bits).value
            self._device.record(Conversion(self._locate(number), value, abs(bits), is_signed=bits < 0))
        return 0

    def too_large(self, number: int, record: int, _: int) -> int:
        what = f"whether this block is set before it is used, as it is larger than {LARGEST_FOLLOWED >> 20} MiB"
        return self._leave_unchecked(number, what)

    def unchecked(self, number: int, gap: int, _: int) -> int:
        return self._leave_unchecked(number, _GAPS[Gap(gap)])

    def _leave_unchecked(self, number: int, what: str) -> int:
        if (key := (number, what)) not in self._reported:
            self._reported.add(key)
            self._device.record(NotChecked(self._locate(number), what))
        return 0

    def misfree(self, number: int, address: int, how: int) -> int:
        site = self._sites[number]
        call = "realloc" if site.callee == "realloc" else _RELEASED_BY[Kind(how // 2)]
        pointer = site.pointers[0].spelling if site.pointers else None
        target = self._device.memory.describe(address)
        self._device.record(HostInvalidFree(self._locate(number), call, target, pointer, is_fatal=bool(how % 2)))
        return 0

    def reach(self, number: int, access_at: int, answer_at: int) -> int:
        """Answers with the span around the access in which others like it are safe too."""
        access, answer, memory = Access.from_address(access_at), Span.from_address(answer_at), self._device.memory
        answer.start, answer.length = access.address, access.size
        allocation = memory.owner_of(access.origin) or memory.owner_of(access.address)
        if allocation is None:
            allocation = memory.owner_of(memory.seen_by_device(access.address) or FIRST_ADDRESS - 1)
            if allocation:
                self._use(number, access, allocation, allocation.data.ctypes.data, answer)
            return 0
        buffer = allocation.buffer
        if buffer.owner not in ("managed", "pagelocked"):
            return self.fault(number, access_at)
        if allocation.is_freed or not 0 <= access.address - buffer.address <= buffer.size - access.size:
            self._stray(number, access, replace(memory.describe(buffer.address), address=access.address))
            inside = 0 <= access.address - buffer.address < buffer.size and not allocation.is_freed
            answer.length = buffer.address + buffer.size - access.address if inside else 0
            return STOP if allocation.is_freed or abs(access.address - buffer.address) > buffer.size + (1 << 20) else 0
        self._use(number, access, allocation, buffer.address, answer)
        return 0

    def _use(self, number: int, access: Access, allocation: Allocation, start: int, answer: Span) -> None:
        buffer, order, offset = allocation.buffer, self._device.order, access.address - start
        used = BufferAccess(buffer, Action(access.action), Footprint(offset, min(offset + access.size, buffer.size)))
        low, high = 0, buffer.size
        # One clash is enough, so after it the whole buffer is left open.
        if not order.access(self._locate(number), used):
            for work in order.unfinished(buffer):
                if conflict(work.access.action, used.action):
                    busy = work.access.bytes
                    low = max(low, min(busy.end, offset)) if busy.start <= offset else low
                    high = min(high, max(busy.start, used.bytes.end)) if busy.end > offset else high
        answer.start, answer.length = start + low, max(high, offset + access.size) - low
