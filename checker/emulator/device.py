"""The emulated GPU: its memory, its late errors, and the record of what was asked of it."""

import sys
import threading
from collections.abc import Callable, Container
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

from checker import limits
from checker.emulator import events, hardware
from checker.emulator.generators import Generators
from checker.emulator.memory import Allocation, Memory
from checker.emulator.order import Clock, Order
from checker.emulator.runtime.abi import Abort, ByteState
from checker.emulator.thinning import Thinner
from checker.emulator.unset_arrays import UnsetArrays
from checker.errors import Unsupported
from checker.source.texts import Location

if TYPE_CHECKING:
    from checker.emulator.timing.clock import DeviceClock


class Recorder(Protocol):
    """See recording/recorder.py."""

    def launching(self, module: Any) -> AbstractContextManager[None]: ...

    def point(self, where: Location | None, addresses: dict[str, int | None]) -> None: ...


class HostProgram(Protocol):
    """A C program that is loaded into this process. See cuda_c/running.py."""

    @property
    def current_line(self) -> Location | None: ...

    def report_fault(self, address: int) -> None: ...


class Device:
    def __init__(
        self, listener: Callable[[events.Event], None], detailed: bool = False, scramble: ByteState | None = None
    ) -> None:
        """`detailed` adds sampled accesses and copied values to the events.

        `scramble` alters bytes in that state as they are copied back, to show whether a result depends on them.
        """
        self.listener, self.detailed, self.scramble = listener, detailed, scramble
        self.memory = Memory()
        self.recorder: Recorder | None = None
        self.interceptor: Callable[..., Any] | None = None  # is handed each driver function, with its arguments
        self.program: HostProgram | None = None
        # The loop that the host is in, if it can be told how far its counter still has to go, and how far that is.
        self.counted_loop: Callable[[], tuple[Location, int] | None] = lambda: None
        self.is_interrupted = False  # a long launch is to give up, as on Ctrl-C
        self.events_left = limits.TRACE.value
        self._thinner = Thinner()
        self._reported_omissions = self._thinner.left_out
        # A larger launch takes the fast paths, and has no sampled accesses.
        self.most_detailed_threads: int | None = None
        self.is_checking = False  # for an exercise, which must not pass by luck
        # Each is turned off to find out whether an answer depends on it.
        self.frees_wait = self.runs_kernels = True
        self.slows_clocks = False
        self.counts = False  # every warp's requests, in each launch
        self.clock: DeviceClock | None = None  # It starts when it is first needed, as keeping it takes time.
        self.abort = Abort.NONE
        self.has_reported_abort = False
        self.printed: list[bytes] = []
        self.printed_size = 0
        self._has_printed = False
        self.kernel_heap_used = 0
        self.order = Order(self.record)
        self.generators = Generators()
        self.unset_arrays = UnsetArrays(self.memory, self.record)
        self.polled: dict[object, Clock] = {}  # what was unfinished when each question was last answered "not ready"
        self.forget_clock_readings()
        self.stream_ordered: set[int] = set()  # the buffers from cudaMallocAsync
        self.used_services: set[int] = set()  # such as printf, by any kernel so far
        self.launching = threading.Lock()
        # The emulator's stacks and printf buffer have limits of their own, so those values are only kept.
        self.settings = {
            "STACK_SIZE": 1024,
            "PRINTF_FIFO_SIZE": 8_650_752,
            "MALLOC_HEAP_SIZE": hardware.KERNEL_HEAP_BYTES,
        }
        self._collected: list[tuple[Allocation, Location | None]] = []
        self._unrecorded: list[events.Event] = []

    def forget_clock_readings(self) -> None:
        self.clocks_read: set[bool] = set()  # see events.ClockRead
        self.clock_read_after: int | None = None  # the latest launch's step when the host last read a clock
        self.host_readings = 0  # those that reached the driver
        self.clock_readings = 0  # by a script

    def start_clock(self, profiles: bool = False) -> "DeviceClock":
        if not self.clock:
            from checker.emulator.timing.clock import DeviceClock
            from checker.emulator.timing.profiling import Profiler

            self.clock = DeviceClock(Profiler() if profiles else None)
            self.order.on_wait = self.clock.wait
        return self.clock

    def record(self, event: events.Event) -> None:
        self._record_pending()
        self._send(event)

    def record_with_next(self, event: events.Event) -> None:
        self._unrecorded.append(event)

    def has_pending(self, kind: type[events.Event]) -> bool:
        return any(isinstance(event, kind) for event in self._unrecorded)

    def withdraw(self, kind: type[events.Event]) -> None:
        """Drops such events that still wait for the next."""
        for event in [event for event in self._unrecorded if isinstance(event, kind)]:
            self._unrecorded.remove(event)

    def _record_pending(self) -> None:
        while self._unrecorded:
            self._send(self._unrecorded.pop(0))

    def _send(self, event: events.Event) -> None:
        # Counters and rules about technique need every event.
        if not (self.detailed or self.counts or self._thinner.keeps(event)):
            return
        self.events_left -= 1
        if self.events_left >= 0:
            self.listener(event)

    def _report_omissions(self) -> None:
        if self._reported_omissions != self._thinner.left_out:
            self._reported_omissions = self._thinner.left_out
            self.listener(self._reported_omissions)

    def unsupported(self, feature: str, where: Location | None, advice: str = "") -> NoReturn:
        self._report_omissions()
        self.listener(events.NotSupported(where, feature, advice))
        raise Unsupported(f"The emulator does not support {feature}.") from None

    def flush_printf(self) -> None:
        if self.printed:
            output, self.printed, self.printed_size = b"".join(self.printed), [], 0
            if hasattr(sys.stdout, "buffer"):
                sys.stdout.flush()
                sys.stdout.buffer.write(output)
                sys.stdout.buffer.flush()
            else:  # A notebook's takes only text.
                sys.stdout.write(output.decode(errors="replace"))
            self._has_printed = True

    def wait(self, where: Location | None = None) -> None:
        """Waits as a side effect, as the end of the program does."""
        self.order.wait(where, "", self.order.clock_of(None))
        self._record_pending()
        self.deliver_kernel_output(where)
        self._report_omissions()

    def wait_to_free(self, where: Location | None, call: str = "") -> None:
        """A finalizer may call this in the middle of sending an event, so its own is sent with the next."""
        if self.order.has_busy_stream:
            self.record_with_next(events.WaitedToFree(where))
        if self.frees_wait:
            self.order.wait(where, call, self.order.clock_of(None))

    def deliver_kernel_output(self, where: Location | None) -> None:
        self.flush_printf()
        if self._has_printed:
            self._has_printed = False
            self.record(events.Printed(where))
        self.has_reported_abort = bool(self.abort)

    def free(
        self,
        address: int,
        where: Location | None,
        owners: Container[events.Owner] = ("kernel",),
        **facts: Any,
    ) -> bool:
        """Frees whatever starts at this address on a GPU, if one of `owners` has it. Returns whether anything did."""
        target, reached = self.memory.describe(address), self.memory.reached_by(address)
        released = reached[0] if reached and reached[1] == 0 and reached[0].buffer.owner in owners else None
        if released:
            self._release(released)
        facts.setdefault("how", "kernel" if "kernel" in owners else "call")
        self.record(events.Freed(where, target, released.buffer if released else None, **facts))
        return released is not None

    def _release(self, allocation: Allocation) -> None:
        if allocation in self.unset_arrays.followed:
            self.order.watcher.pause()
            self.unset_arrays.forget(allocation)
            self.order.watcher.resume()
        self.memory.release(allocation)

    def end_job(self) -> None:
        self.wait()
        for allocation in self.unset_arrays.followed[:]:
            self.unset_arrays.forget(allocation)

    def collect(self, allocation: Allocation, where: Location | None = None) -> None:
        """The last reference has gone. That can happen at any moment, so the next driver call does the work."""
        self._collected.append((allocation, where))
        # Freeing memory and unloading a module both wait for the device.
        Device.wait_to_free(self, where)  # A subclass may take a lock, which a finalizer must not.
        if self.frees_wait:
            self.flush_printf()

    def release_collected(self) -> None:
        while self._collected:
            allocation, where = self._collected.pop(0)
            if not allocation.is_freed:
                target = self.memory.describe(allocation.buffer.address)
                self._release(allocation)
                if allocation.buffer.owner not in ("module", "pagelocked"):
                    self.record(events.Freed(where, target, allocation.buffer, "collected"))


_current: Device | None = None


def current() -> Device:
    return _current or switch_to(Device(lambda event: None))


def switch_to(device: Device) -> Device:
    global _current
    if _current:
        _current.order.watcher.pause()
        _current.memory.close()
    _current = device
    return device
