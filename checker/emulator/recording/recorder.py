"""Listens to a device, and adds what its kernels' threads did and what its memory held. All of it is bounded."""

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from checker.emulator.compiler.native import runtime
from checker.emulator.compiler.program import SourceLine
from checker.emulator.device import Device
from checker.emulator.events import Allocated, Array, Buffer, Copied, Event, Launched
from checker.emulator.memory import Allocation
from checker.emulator.module import LoadedModule
from checker.emulator.pages import untouched_zeros
from checker.emulator.recording.records import CUT, PAGE, TRACE_RECORD, Contents, Hit, Pointed, Quoted, Request, Traced
from checker.emulator.runtime.abi import Space
from checker.source.texts import Location, text_of

# In records. Up to the routine number, blocks are kept even if nothing goes wrong in them.
_ROUTINE, _ROUTINE_IN_A_LAUNCH, _MOST_IN_A_BLOCK, _MOST = 120_000, 40_000, 80_000, 1_500_000
# In pages.
_FIRST_PAGES, _MOST_TOUCHED_PAGES, _MOST_PAGES = 16, 128, 10_000
_MOST_POINTER_MOVES = 2000


class _TraceBuffer(ctypes.Structure):
    """As in runtime/trace.c."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            "records capacity routine block_capacity wanted_block only_thread watched_window watched_low watched_high "
            "count block block_start faults_before hit_start hit_end hits hit_block hit_thread hit_point"
        ).split()
    )


class Recorder:
    def __init__(self, device: Device, request: Request) -> None:
        self._device, self._request, self._send = device, request, device.listener
        device.listener, device.recorder = self._hear, self
        self._records = untouched_zeros(_MOST * TRACE_RECORD.itemsize).view(TRACE_RECORD)
        self._launches = self._records_sent = self._pages_sent = self._moves = 0
        self._launched: Launched | None = None
        self._quoted: set[str] = set()
        self._pointers: dict[str, int] = {}
        self._watched_window = -(1 << 40)

    @property
    def follows_pointers(self) -> bool:
        return self._moves < _MOST_POINTER_MOVES

    def point(self, where: Location | None, addresses: dict[str, int | None]) -> None:
        """Takes what some of the host's variables hold now, and passes on what is news."""
        owner_of = self._device.memory.owner_of
        now = {name: address if address and owner_of(address) else None for name, address in addresses.items()}
        moved = {name: address for name, address in now.items() if address != self._pointers.get(name)}
        if moved and self.follows_pointers:
            self._moves += 1
            self._pointers = {name: address for name, address in (self._pointers | moved).items() if address}
            self._hear(Pointed(where, moved)) if self.follows_pointers else self.drop_pointers()

    def drop_pointers(self) -> None:
        """No arrow is better than one that has stopped moving."""
        self._moves = _MOST_POINTER_MOVES
        self._send(Pointed(None, {}))

    def _hear(self, event: Event) -> None:
        self._quote(event.where)
        self._send(event)
        if isinstance(event, Launched):
            self._launched = event
        elif isinstance(event, Allocated) and event.buffer.is_host_accessible:
            self._send_contents(event.buffer)
        elif isinstance(event, Copied) and not event.refused:
            for span in filter(None, (event.source, event.destination)):
                if reached := self._device.memory.reached_by(span.target.address):
                    self._send_contents(reached[0].buffer, [reached[1] // PAGE])

    def _quote(self, where: Location | None) -> None:
        if where and where.file not in self._quoted:
            self._quoted.add(where.file)
            self._send(Quoted(where, text_of(where.file)))

    def _send_contents(self, buffer: Buffer, touched: Iterable[int] = ()) -> None:
        allocation = self._device.memory.owner_of(buffer.address)
        if not allocation or buffer.space == Space.SHARED or self._pages_sent > _MOST_PAGES:
            return
        last, watch = (buffer.size - 1) // PAGE, self._request.watch
        watched = [watch.low // PAGE] if watch and watch.buffer == buffer.number else []
        pages = {page for page in (*range(_FIRST_PAGES), last, *touched, *watched) if 0 <= page <= last}
        self._pages_sent += len(pages)
        self._device.order.watcher.pause()
        self._send(Contents(None, buffer, {page: _page(allocation, page) for page in pages}))

    @contextmanager
    def launching(self, module: LoadedModule) -> Iterator[None]:
        request, self._launched = self._request, None
        self._launches += 1
        is_wanted = request.launch in (None, self._launches)
        is_routine = request.launch == self._launches or (request.launch is None and self._records_sent < _ROUTINE)
        watch = request.watch
        if watch and self._watched_window < 0:
            known = self._device.memory.by_window.items()
            self._watched_window = next((at for at, held in known if held.buffer.number == watch.buffer), -(1 << 40))
        trace = _TraceBuffer.from_address(runtime().trace_buffer)
        blank = _TraceBuffer(
            records=self._records.ctypes.data,
            capacity=_MOST,
            routine=_ROUTINE_IN_A_LAUNCH if is_routine else 0,
            block_capacity=_MOST_IN_A_BLOCK,
            wanted_block=request.block if is_wanted and request.block is not None else -1,
            only_thread=-1 if request.thread is None else request.thread,
            watched_window=self._watched_window,
            watched_low=watch.low if watch else 0,
            watched_high=watch.high if watch else 0,
            block=-1,
            hit_end=-1,
        )
        ctypes.pointer(trace)[0] = blank
        try:
            yield
        finally:
            if self._launched:
                matters = is_routine or trace.hits or self._launched.faults or (trace.wanted_block >= 0)
                is_kept = matters and (self._records_sent < _MOST or request.launch == self._launches)
                self._send_trace(self._launched, module, trace, self._records[: trace.count if is_kept else 0].copy())

    def _send_trace(self, launched: Launched, module: LoadedModule, trace: _TraceBuffer, records: Array) -> None:
        self._records_sent += len(records)
        program, by_window = module.program, self._device.memory.by_window

        # Nobody declared the constants from which the compiler fills in a variable.
        held = (allocation for allocation in module.allocations if allocation.buffer.space == Space.CONSTANT)
        records = records[
            ~np.isin(records["buffer"], [constant.window for constant in held if not constant.buffer.where])
        ]

        def place(number: int) -> Location | None:
            self._quote(where := module.locate(SourceLine(*program.trace_points[number].line)))
            return where

        numbers = (number for number in np.unique(records["point"]).tolist() if number != CUT)
        points = {number: (program.trace_points[number], place(number)) for number in numbers}
        windows, which = np.unique(records["buffer"], return_inverse=True)
        dynamic = {module.allocations[number].window for number in module.dynamic_shared}
        buffers = {
            window: replace(buffer, size=launched.shared_bytes) if window in dynamic else buffer
            for window in windows.tolist()
            if window > 0 and (buffer := by_window[window].buffer)
        }
        sites = {window: program.sites[-1 - window] for window in windows.tolist() if window < 0}
        records["buffer"] = np.array([buffers[at].number if at > 0 else at for at in windows.tolist()], int)[which]
        hit = Hit(trace.hits, trace.hit_block, trace.hit_thread, place(trace.hit_point)) if trace.hits else None
        numbered = {buffer.number: buffer for buffer in buffers.values()}
        locals_ = {window: (site.name, site.line.number) for window, site in sites.items()}
        self._send(Traced(launched.where, records, points, numbered, locals_, hit))

        touched: dict[int, list[int]] = {}
        accesses = records[records["buffer"] > 0]
        pages = np.unique(accesses["buffer"].astype(np.int64) << 32 | np.clip(accesses["offset"] // PAGE, 0, 1 << 31))
        for page in pages.tolist():
            touched.setdefault(page >> 32, []).append(page & 0xFFFFFFFF)
        used = [*(use.buffer for use in launched.uses), *(fault.neighbour for fault in launched.faults)]
        for number, buffer in ({buffer.number: buffer for buffer in used if buffer} | numbered).items():
            self._send_contents(buffer, touched.get(number, [])[-_MOST_TOUCHED_PAGES:])


def _page(allocation: Allocation, page: int) -> tuple[bytes, bytes]:
    part = slice(page * PAGE, (page + 1) * PAGE)
    return allocation.data[part].tobytes(), allocation.state[part].tobytes()
