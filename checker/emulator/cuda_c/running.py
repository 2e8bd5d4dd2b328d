"""Runs an `Executable` in this process, on a thread of its own."""

import _ctypes
import ctypes
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from checker.emulator import driver, pages
from checker.emulator.cuda_c import api, signals
from checker.emulator.cuda_c.api.runtime import Runtime
from checker.emulator.cuda_c.host.sites import Entry
from checker.emulator.cuda_c.host_memory import HostMemory
from checker.emulator.cuda_c.objects import LIBRARY_SUFFIX, Executable
from checker.emulator.cuda_c.support import records
from checker.emulator.cuda_c.support.records import STOP, Block, Death, Kind, Request, Span
from checker.emulator.device import Device
from checker.emulator.events import HostCrashed, HostSegfault, NotChecked
from checker.emulator.module import place
from checker.errors import OutOfAddressSpace
from checker.source.texts import Location


def _remove(path: str) -> None:
    with suppress(OSError):  # Windows keeps a library until it is unloaded.
        os.unlink(path)


class Process:
    """One run. The library is loaded afresh, so that its variables start as the program says."""

    def __init__(self, device: Device, executable: Executable, lines: Sequence[Location | None] = ()) -> None:
        """`lines` says where each line was typed, for a source that has no file of its own."""
        self._device, self._executable, self._lines = device, executable, lines
        self._record = records.Process(has_threads=executable.has_threads)
        self._has_ended, self._status = threading.Event(), 0
        self._error: BaseException | None = None
        self._serving = threading.RLock()

    def locate(self, site: int) -> Location | None:
        return place(self._executable.sites[site].line, self._lines)

    @property
    def current_line(self) -> Location | None:
        at = self._record.main_site
        return self.locate(ctypes.c_int32.from_address(at).value) if at else None

    def _counted_loop(self) -> tuple[Location, int] | None:
        where, left = self.locate(self._record.loop_site), self._record.loop_left
        return (where, left) if where and left else None

    def report_fault(self, address: int) -> None:
        site = self._library.pf_site()
        target, inside = self._device.memory.describe(address), self._executable.sites[site].callee
        self._device.record(HostSegfault(self.locate(site), target, None, inside))

    def run(self, arguments: Sequence[str]) -> int:
        """Returns the exit status. If the program did not compile, that is 1, as nvcc's is."""
        if not self._executable.library:
            driver.load(driver.Call(self._device, "", None), self._executable.programs[0], self._lines)
            return 1
        descriptor, path = tempfile.mkstemp(LIBRARY_SUFFIX, "program")
        try:
            with open(descriptor, "wb") as file:
                file.write(self._executable.library)
            self._library = ctypes.CDLL(path)
        finally:
            _remove(path)
        self._library.pf_memory.restype = ctypes.POINTER(Span)
        reserved = Span.from_buffer_copy(self._library.pf_memory().contents)
        if not reserved.start:
            raise OutOfAddressSpace
        self._host = HostMemory(self._device, self._library, self._record, self._executable.sites, self.locate)
        self._prepare(arguments)
        self._device.program, self._device.counted_loop = self, self._counted_loop
        self._run_main()
        if self._library.pf_has_lost_output():
            lost = OSError("Some of the program's output could not be written; the disk may be full")
            self._error = self._error or lost
        self._runtime.end(is_complete=self._error is None)
        # Another thread may still be in its code.
        if not self._executable.has_threads:
            if self._device.is_checking:
                self._host.report_kept()
            self._host.close()
            getattr(_ctypes, "FreeLibrary" if sys.platform == "win32" else "dlclose")(self._library._handle)
            _remove(path)
            pages.unmap(reserved.start, reserved.length)
            self._device.program = None
        if self._error:
            raise self._error
        return self._status & 0xFF

    def _prepare(self, arguments: Sequence[str]) -> None:
        tables: list[list[tuple[Entry, Span]]] = [[] for _ in self._executable.programs]
        listed: list[tuple[Entry, Span]] = []
        for table in self._executable.tables:
            rows = list(
                zip(table.entries, (Span * len(table.entries)).in_dll(self._library, table.symbol), strict=True)
            )
            listed += rows
            if table.program is not None:
                tables[table.program] += rows
        self._runtime = Runtime(self._device, self._host, self._executable.programs, tables, self._lines)
        for entry, span in listed:
            if entry.role == "sites":
                ctypes.c_int32.from_address(span.start).value = entry.site
        blocks = {
            span.start: Block(span.start, span.length, site=entry.site, kind=self._kind(entry, span))
            for entry, span in listed
            if entry.role not in ("sites", "constructor", "kernel")
        }
        constructors = [span.start for entry, span in listed if entry.role == "constructor"]
        self._kept: dict[str, Any] = {
            "serve": records.SERVE(self._serve),
            "statics": (Block * len(blocks))(*(blocks[address] for address in sorted(blocks))),
            "constructors": (ctypes.c_size_t * (len(constructors) + 1))(*constructors),
            "arguments": (ctypes.c_char_p * (len(arguments) + 1))(*map(os.fsencode, arguments)),
        }
        for name, value in self._kept.items():
            setattr(self._record, name, ctypes.cast(value, ctypes.c_void_p))
        self._record.static_count, self._record.argument_count = len(blocks), len(arguments)
        self._library.pf_prepare(ctypes.byref(self._record))
        self._host.forget_spans()

    def _kind(self, entry: Entry, span: Span) -> Kind:
        is_host_accessible = entry.role == "symbol" and self._runtime.host_may_use(span.start)
        return Kind.STATIC if is_host_accessible else Kind[entry.role.upper()]

    def _run_main(self) -> None:
        def run() -> None:
            try:
                self._status = self._library.pf_run()
            except OSError as error:  # On Windows, ctypes catches what the system raises in native code.
                self._error = error
            self._has_ended.set()

        usual = threading.stack_size(records.THREAD_STACK_BYTES)
        thread = threading.Thread(target=run, name="program", daemon=True)
        thread.start()
        threading.stack_size(usual)
        signals.wait_for_program(thread, self._has_ended, self._device, self._library.pf_has_handler)
        if not self._executable.has_threads:
            thread.join()

    def _serve(self, request: int, site: int, first: int, second: int) -> int:
        host = self._host
        services: dict[int, Callable[[int, int, int], int]] = {
            Request.API: self._call_api,
            Request.REACH: host.reach,
            Request.STRAY: host.stray,
            Request.BAD_INDEX: host.bad_index,
            Request.BAD_VECTOR_INDEX: partial(host.bad_index, is_vector=True),
            Request.FAULT: host.fault,
            Request.MISFREE: host.misfree,
            Request.UNSET: host.unset.report_use,
            Request.TOO_LARGE: host.too_large,
            Request.UNCHECKED: host.unchecked,
            Request.OVERFLOW: host.overflow,
            Request.CONVERSION: host.conversion,
            Request.DIE: self._die,
            Request.FORK: self._fork,
        }
        if request == Request.EXIT:
            self._status = first
            self._has_ended.set()
            threading.Event().wait()
        try:
            with self._serving:
                return services[request](site, first, second)
        except BaseException as error:  # An exception cannot cross the native code, so it is raised afterwards.
            self._error = self._error or error
            return STOP

    def _call_api(self, site: int, name: int, arguments: int) -> int:
        plain_name, per_thread, _ = ctypes.string_at(name).decode().partition("_ptsz")
        function = api.function_named(plain_name)
        words = (ctypes.c_uint64 * (function.__code__.co_argcount - 1)).from_address(arguments)
        record = self._record
        if clock := self._device.clock:
            clock.host_worked(record.worked_ns / 1e9)
            record.worked_ns = 0
        status = self._runtime.perform(
            function, self._executable.sites[site], self.locate(site), list(words), bool(per_thread)
        )
        if clock := self._device.clock:
            record.is_timed, record.added_ns = True, round(clock.added_seconds * 1e9)
        return status

    def _fork(self, site: int, *_: int) -> int:
        """Python does it, so that the child finds the interpreter's locks free."""
        if sys.platform == "win32":
            raise NotImplementedError
        if child := os.fork():
            return child
        listener = self._device.listener

        def report_once(event: object) -> None:
            """The child's events would be taken for its parent's."""
            self._device.listener = lambda event: None
            listener(NotChecked(self.locate(site), "what the child process does"))

        self._device.listener = report_once
        if self._runtime.has_context:
            self._runtime.lost = driver.Status.NOT_INITIALISED
        return 0

    def _die(self, site: int, death: int, record: int) -> int:
        cause: Any = Death(death).name.lower()
        self._device.record(HostCrashed(self.locate(site), cause, self._host.describe(record) if record else None))
        return 0
