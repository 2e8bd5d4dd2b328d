"""What the runtime keeps for a program, and what its calls have in common."""

import ctypes
import importlib
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Protocol, TypeVar, cast

from checker.emulator import driver
from checker.emulator.compiler.clang import INCLUDE, is_library
from checker.emulator.compiler.program import Program
from checker.emulator.cuda_c.host.sites import Entry, Pointer, Site
from checker.emulator.cuda_c.host_memory import HostMemory
from checker.emulator.cuda_c.support.records import Span
from checker.emulator.device import Device
from checker.emulator.driver import Call, Status
from checker.emulator.events import ApiError, Buffer, PrintfLost, Stream
from checker.emulator.module import LoadedModule
from checker.emulator.order import DEFAULT
from checker.emulator.runtime.abi import Action
from checker.frozen import frozen
from checker.source.texts import Location

Function = Callable[..., Status | int]
Work = Callable[["ApiCall"], Status]
F = TypeVar("F", bound=Function)
T = TypeVar("T")
_FUNCTIONS: dict[str, Function] = {}
# The stream of a call that has none and waits, and CUDA's two fixed handles.
WAITS, _LEGACY, _PER_THREAD = 2**64 - 1, 1, 2
_FIRST_HANDLE = 0x1000


def provided(function: F) -> F:
    _FUNCTIONS[function.__name__] = function
    return function


def function_named(name: str) -> Function:
    """`library.name` is in a module of `cuda_c.libraries`, which only a program that uses it loads."""
    if name not in _FUNCTIONS:
        library, function = name.split(".")
        _FUNCTIONS[name] = getattr(importlib.import_module(f"checker.emulator.cuda_c.libraries.{library}"), function)
    return _FUNCTIONS[name]


def signed(word: int) -> int:
    return ctypes.c_int64(word).value


@cache
def error_name(number: int) -> str:
    listed = re.search(rf"PF_ERROR\({number}, (\w+)", (INCLUDE / "recorded/runtime_errors.h").read_text())
    return f"cudaError{listed[1] if listed else 'Unknown'}"


class Failure(Exception):
    def __init__(self, status: Status, reason: str = "") -> None:
        self.status, self.reason = status, reason


def require(condition: object, status: Status = Status.INVALID_VALUE, reason: str = "") -> None:
    if not condition:
        raise Failure(status, reason)


def succeed(status: Status) -> None:
    require(not status, status)


@dataclass(eq=False, repr=False)
class Handle:
    """What a program's handle stands for."""

    held: Any  # a stream, an event or a graph
    priority: int = 0
    destroyed_at: Location | None = None
    is_destroyed: bool = False


@dataclass(eq=False, repr=False)
class _HostThread:
    """What CUDA keeps for each."""

    last_error: Status = Status.SUCCESS
    stream: Stream | None = None
    is_in_callback: bool = False


class Capture(Protocol):
    """Of streams' work into a graph. See libraries/graphs.py."""

    def perform(self, api: "ApiCall", function: Function, words: list[int]) -> Status | int: ...

    def add(self, api: "ApiCall", stream: Stream, work: Work) -> Status: ...


class Runtime:
    def __init__(
        self,
        device: Device,
        host: HostMemory,
        programs: Sequence[Program],
        tables: Sequence[Sequence[tuple[Entry, Span]]],
        lines: Sequence[Location | None],
    ) -> None:
        self.device, self.host = device, host
        # Not `threading.local`: Python forgets a thread that it did not start after each call from it.
        self._threads: dict[int, _HostThread] = defaultdict(_HostThread)
        self._programs, self._tables, self._lines = programs, tables, lines
        self.handles: dict[int, Handle] = {}
        self.capture: Capture | None = None
        self.unprinted: PrintfLost | None = None
        self.has_context = self._has_reported_threads = False
        self.lost = Status.SUCCESS  # what every call gives, once this process can have no context
        self.load()

    @property
    def thread(self) -> _HostThread:
        return self._threads[threading.get_native_id()]

    def report_threads(self, call: Call) -> None:
        """With only the default stream and nothing shared with the host, no thread's wait matters to another."""
        may_matter = call.stream != DEFAULT or self.device.memory.shared_with_host
        if len(self._threads) > 1 and may_matter and not self._has_reported_threads:
            self._has_reported_threads = True
            call.not_checked("the order among host threads; what one has waited for is taken to hold for all")

    def load(self) -> None:
        """By the address of each kernel's stub, and of each variable's stand-in on the host."""
        self.kernels: dict[int, driver.Function] = {}
        self.refused: dict[int, tuple[str, Location | None]] = {}
        self.library_kernels: dict[tuple[str, str], driver.Function] = {}  # by file and macros
        self.symbols: dict[int, Buffer] = {}
        self._kept: dict[type, Any] = {}
        self._managed_symbols: set[int] = set()
        self.modules: list[LoadedModule] = []
        for program, table in zip(self._programs, self._tables, strict=True):
            addresses = {entry.symbol: span.start for entry, span in table if entry.symbol}
            homes = {
                known.symbol: addresses[known.symbol]
                for known in program.variables
                if known.is_managed and known.symbol in addresses
            }
            _, module = driver.load(Call(self.device, "", None), program, self._lines, homes)
            assert module
            self.modules.append(module)
            for symbol in program.kernels.keys() & addresses.keys():
                kernel = program.kernels[symbol]
                self.kernels[addresses[symbol]] = function = driver.Function(
                    module, kernel, is_library(kernel.line.file)
                )
                function.is_loaded = False
            for symbol in program.refused.keys() & addresses.keys():
                self.refused[addresses[symbol]] = (
                    program.refused[symbol].message,
                    module.locate(program.refused[symbol].line),
                )
            for variable, allocation in zip(program.variables, module.allocations, strict=True):
                if variable.symbol in addresses:
                    self.symbols[addresses[variable.symbol]] = allocation.buffer
            self._managed_symbols.update(homes.values())
        # Warnings are given once.
        self._programs = [replace(program, diagnostics=[]) for program in self._programs]

    def kept(self, kind: type[T]) -> T:
        """What a library remembers between calls, until the device is reset."""
        if kind not in self._kept:
            self._kept[kind] = kind()
        return cast(T, self._kept[kind])

    def host_may_use(self, stand_in: int) -> bool:
        return stand_in in self._managed_symbols

    def perform(
        self, function: Function, site: Site, where: Location | None, words: list[int], is_per_thread: bool
    ) -> int:
        """It `is_per_thread` if its file was compiled with a default stream for each host thread."""
        # A C++ library looks at each status itself.
        is_wrapped = "::" in (site.callee or "")
        name = site.callee if site.callee and (is_wrapped or site.callee.startswith("cuda")) else ""
        call = ApiCall(self, Call(self.device, name, where), site, is_per_thread)
        try:
            status, reason = self.capture.perform(call, function, words) if self.capture else function(call, *words), ""
        except Failure as failure:
            status, reason = failure.status, failure.reason
        if not self.device.printed:
            self.unprinted = None
        # A plain number is an answer, such as the last error, and no failure of this call.
        if isinstance(status, Status) and status not in (Status.SUCCESS, Status.NOT_READY):
            self.thread.last_error = status
            is_launch = function.__name__ == "launch" and not name
            failed = (site.callee if is_launch else name) or "", error_name(status), is_launch
            is_discarded = site.is_discarded and bool(name or is_launch) and not is_wrapped
            self.device.record(ApiError(where, *failed, is_discarded, self.device.has_reported_abort, reason))
        return status

    def end(self, is_complete: bool) -> None:
        if self.unprinted and is_complete:
            self.device.record(self.unprinted)
        self.device.printed.clear()

    def new_handle(self, handle: Handle) -> int:
        self.handles[number := _FIRST_HANDLE + 16 * len(self.handles)] = handle
        return number


@frozen
class ApiCall:
    runtime: Runtime
    unchecked: Call  # for the few calls that work whatever has happened
    site: Site
    is_per_thread: bool
    graph_stream: Stream | None = None  # takes the place of the stream that it names, when a graph makes it again

    def submit(self, stream: int, work: Work) -> Status:
        """Does work for a stream, or leaves it to the graph that is being captured."""
        capture = self.runtime.capture
        return capture.add(self, self.stream(stream), work) if capture else work(self)

    def on(self, stream: int = 0) -> Call:
        require(not self.runtime.thread.is_in_callback, Status.NOT_PERMITTED)
        succeed(self.runtime.lost)
        self.runtime.has_context, call = True, self.unchecked
        self.runtime.report_threads(call := Call(call.device, call.name, call.where, self.stream(stream)))
        return call

    def begin(self) -> Call:
        succeed((call := self.on()).begin())
        return call

    def pointer(self, position: int) -> Pointer:
        """How the program wrote its argument, counting only pointers."""
        pointers = self.site.pointers if self.unchecked.name else ()
        return pointers[position] if position < len(pointers) else Pointer()

    def name_at(self, result: int) -> str | None:
        """Of what the call stores there. `rows[i]` becomes `rows[2]`, where the array is known."""
        pointer, block = self.pointer(0), self.runtime.host.block_at(result)
        kind = block and block.type and (block.type.element or block.type)
        if block and block.name and block.size > 8 and kind and kind.target:
            return f"{block.name}[{(result - block.address) // 8}]"
        if pointer.is_address or not pointer.text:
            return pointer.text
        return block.name if block and kind and kind.target else f"*{pointer.text}"

    def stream(self, stream: int) -> Stream:
        if self.graph_stream:
            return self.graph_stream
        thread = self.runtime.thread
        if stream == _PER_THREAD or (self.is_per_thread and stream in (0, WAITS)):
            thread.stream = thread.stream or self.runtime.device.order.new_stream(
                "cudaStreamPerThread", is_blocking=True
            )
            return thread.stream
        return DEFAULT if stream in (0, _LEGACY, WAITS) else cast(Stream, self.handle(stream, Stream).held)

    def event(self, number: int) -> driver.CudaEvent:
        return cast(driver.CudaEvent, self.handle(number, driver.CudaEvent).held)

    def handle(self, number: int, kind: type) -> Handle:
        handle = self.runtime.handles.get(number)
        if handle and isinstance(handle.held, kind) and not handle.is_destroyed:
            return handle
        succeed(self.unchecked.begin())
        require(not (kind is Stream and number in (_LEGACY, _PER_THREAD)), Status.INVALID_HANDLE)
        facts: dict[str, Any] = {"what": {Stream: "stream", driver.CudaEvent: "event"}.get(kind, "graph")}
        if handle and isinstance(handle.held, kind):
            facts |= {"name": cast(Any, handle.held).name, "destroyed_at": handle.destroyed_at}
        raise Failure(
            self.unchecked.refuse(
                "handle-destroyed" if "name" in facts else "handle-unset", Status.INVALID_HANDLE, **facts
            )
        )

    def store(self, address: int, value: Any) -> None:
        """`value` is of a ctypes type."""
        require(address, reason="null-result")
        if self.runtime.host.may_use(address, ctypes.sizeof(value), Action.WRITE):
            ctypes.memmove(address, ctypes.addressof(value), ctypes.sizeof(value))
