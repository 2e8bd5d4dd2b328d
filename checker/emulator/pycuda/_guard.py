"""Notices Python using page-locked or managed arrays while work on them is unfinished, by protecting their pages."""

import mmap

from checker.emulator import device, faults, pages
from checker.emulator.events import NotChecked
from checker.emulator.footprints import BufferAccess, Footprint
from checker.emulator.memory import Allocation
from checker.emulator.order import Watcher
from checker.emulator.pages import Access
from checker.emulator.runtime.abi import Action
from checker.source.calls import current_line

# A page may hold both busy and idle bytes. Each harmless access to it costs two signals, so only so many are followed;
# after that the page stays open until the next call.
_STEPS_BETWEEN_CALLS, _STEPS_IN_ALL = 5_000, 100_000


class Guard(Watcher):
    def __init__(self, gpu: device.Device) -> None:
        self._order, self._memory = gpu.order, gpu.memory
        self._closed: list[Allocation] = []
        self._steps = self._last_step = 0
        faults.watch(_on_fault)

    def pause(self) -> None:
        while self._closed:
            self._open(self._closed.pop())

    def resume(self) -> None:
        self.pause()
        self._last_step = min(self._steps + _STEPS_BETWEEN_CALLS, _STEPS_IN_ALL)
        for allocation in self._memory.shared_with_host:
            if accesses := [work.access for work in self._order.unfinished(allocation.buffer)]:
                self._closed.append(allocation)
                for access in sorted(accesses, key=lambda access: access.action != Action.READ):
                    allowed = Access.READ if access.action == Action.READ else Access.NONE
                    pages.protect(allocation.data[access.bytes.start : access.bytes.end], allowed)

    def _open(self, allocation: Allocation) -> None:
        pages.protect(allocation.data, Access.ALL)

    def handle(self, fault: faults.Fault) -> bool:
        allocation = self._memory.owner_of(fault.address)
        if not (allocation and any(allocation is closed for closed in self._closed)):
            return False
        buffer, offset = allocation.buffer, fault.address - allocation.buffer.address
        first = offset - offset % mmap.PAGESIZE
        page = allocation.data[first : first + mmap.PAGESIZE]
        if not (offset >= 0 and page.size):
            return False
        busy = (work.access for work in self._order.unfinished(buffer))
        on_page = [access for access in busy if access.bytes.start < first + page.size and access.bytes.end > first]
        allowed = Access.READ if all(access.action == Action.READ for access in on_page) else Access.NONE
        is_write = allowed == Access.READ if fault.is_write is None else fault.is_write
        access = BufferAccess(buffer, Action.WRITE if is_write else Action.READ, Footprint(offset, offset + 1))
        if self._order.access(current_line(), access):
            self._open(allocation)
            return True
        pages.protect(page, Access.ALL)
        if on_page and self._steps < self._last_step and faults.CAN_STEP:
            self._steps += 1
            fault.after_instruction(lambda: pages.protect(page, allowed))
        elif on_page:
            what = "whether the host's further accesses beside the bytes that unfinished work uses also reach them"
            device.current().record(NotChecked(current_line(), what))
        return True


def _on_fault(fault: faults.Fault) -> bool:
    guard = device.current().order.watcher
    return isinstance(guard, Guard) and guard.handle(fault)


def install() -> None:
    gpu = device.current()
    if not isinstance(gpu.order.watcher, Guard):
        gpu.order.watcher = Guard(gpu)
