"""A device that logs each call that reaches it from a front end, and leaves out the calls that those make in turn."""

import pickle
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from checker.emulator import driver
from checker.emulator.audit import entries
from checker.emulator.compiler.program import Program
from checker.emulator.device import Device
from checker.emulator.events import Array, Event
from checker.emulator.memory import Allocation
from checker.emulator.module import LoadedModule
from checker.source.texts import Location

_BATCH_BYTES = 1 << 20
_USE_SHARED_MEMORY = ("launch", "copy", "fill")
_HOST_SIDE_DETAILS = ("name", "address_taken_at", "span", "type", "unset")


class LoggingDevice(Device):
    def __init__(self, send: Callable[[bytes], None], *arguments: Any) -> None:
        """`send` is given the log, a piece at a time."""
        super().__init__(*arguments)
        self.interceptor = self._perform
        self._send_log, self._unsent = send, bytearray()
        # One call at a time, so that the log's order is the order in which they took effect.
        self._lock, self._depth = threading.RLock(), 0
        # Holding a module would keep it from being unloaded.
        self._modules: weakref.WeakKeyDictionary[LoadedModule, int] = weakref.WeakKeyDictionary()
        self._module_count = 0
        self._events: dict[driver.CudaEvent, int] = {}
        self._shared_contents: dict[Allocation, Array] = {}  # as the device last left them

    def end_log(self) -> None:
        self._log(entries.End(frozenset(self.memory.skipped_windows)))
        self._flush()

    def _log(self, entry: object) -> None:
        data = pickle.dumps(entry)
        self._unsent.extend(data)

    def _flush(self) -> None:
        full, self._unsent = self._unsent, bytearray()
        self._send_log(bytes(full))

    @contextmanager
    def _call(self) -> Iterator[bool]:
        """Gives whether it is the outermost."""
        with self._lock:
            self._depth += 1
            try:
                yield self._depth == 1
            finally:
                self._depth -= 1

    def _perform(self, function: Callable[..., Any], call: driver.Call, *arguments: Any, **options: Any) -> Any:
        name = function.__name__
        with self._call() as is_outermost:
            if not is_outermost:
                return function(call, *arguments, **options)
            uses_shared = name in _USE_SHARED_MEMORY and self.memory.shared_with_host
            with self._unwatched() if uses_shared else nullcontext():
                if uses_shared:
                    self._log_host_writes()
                plain = tuple(self._plain(value, is_source=position > 0) for position, value in enumerate(arguments))
            self._log(entries.DriverCall(name, call.name, call.where, call.stream, plain, options))
            result = function(call, *arguments, **options)
            if uses_shared:
                with self._unwatched():
                    self._shared_contents = {shared: shared.data.copy() for shared in self.memory.shared_with_host}
            if name == "load" and result[1]:
                self._modules[result[1]] = self._module_count
                self._module_count += 1
            if len(self._unsent) > _BATCH_BYTES:
                self._flush()
            return result

    @contextmanager
    def _unwatched(self) -> Iterator[None]:
        """Our reading of shared memory is not the program's."""
        self.order.watcher.pause()
        try:
            yield
        finally:
            self.order.watcher.resume()

    def _log_host_writes(self) -> None:
        for shared in self.memory.shared_with_host:
            if (before := self._shared_contents.get(shared)) is None:
                self._log(entries.HostWrite(shared.window, 0, shared.data))
            elif (changed := np.flatnonzero(before != shared.data)).size:
                self._log(entries.HostWrite(shared.window, int(changed[0]), shared.data[changed[0] : changed[-1] + 1]))

    def _plain(self, value: Any, is_source: bool = False) -> object:
        match value:
            case Program():
                return entries.ProgramRef(value.origin)
            case driver.Function():
                module, symbol = self._modules.get(value.module, -1), value.kernel.symbol
                return entries.FunctionRef(
                    module, symbol, value.is_library_kernel, value.most_dynamic_shared, value.is_loaded
                )
            case driver.CudaEvent():
                return entries.EventRef(self._events.setdefault(value, len(self._events)), value.name, value.is_timed)
            case driver.Pitched():
                return entries.DeviceRows(*value)
            case driver.HostSide():
                return self._host_rows(value, is_source)
        return value

    def _host_rows(self, side: driver.HostSide, is_source: bool) -> entries.HostRows:
        rows, array = side.rows, side.array
        shared_at = self.memory.seen_by_device(rows.ctypes.data)
        return entries.HostRows(
            rows.shape,
            rows.strides[0],
            shared_at,
            rows if is_source and shared_at is None else None,
            array.dtype,
            array.shape,
            array.flags.fnc,
            {name: getattr(side, name) for name in _HOST_SIDE_DETAILS},
        )

    def _logged(self, method: str, *arguments: Any, **options: Any) -> Any:
        with self._call() as is_outermost:
            if is_outermost:
                self._log(entries.DeviceCall(method, arguments, options))
            return getattr(super(), method)(*arguments, **options)

    def wait(self, where: Location | None = None) -> None:
        self._logged("wait", where)

    def wait_to_free(self, where: Location | None, call: str = "") -> None:
        self._logged("wait_to_free", where, call)

    def deliver_kernel_output(self, where: Location | None) -> None:
        self._logged("deliver_kernel_output", where)

    def release_collected(self) -> None:
        if self._collected:
            self._logged("release_collected")

    # A launch has a thread of its own, on which the next three may be called. They must not wait for its lock.

    def free(self, address: int, where: Location | None, *owners: Any, **facts: Any) -> bool:
        is_kernels = not owners
        return (
            super().free(address, where) if is_kernels else bool(self._logged("free", address, where, *owners, **facts))
        )

    def record(self, event: Event) -> None:
        if not self._depth:
            self._log(entries.DeviceCall("record", (event,), {}))
        super().record(event)

    def collect(self, allocation: Allocation, where: Location | None = None) -> None:
        """A finalizer calls it, perhaps in the middle of another call."""
        self._log(entries.DeviceCall("collect", (entries.AllocationRef(allocation.window), where), {}))
        super().collect(allocation, where)
