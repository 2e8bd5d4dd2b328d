"""Runs one kernel launch in the native runtime, and serves the calls that it makes back to Python."""

import _thread
import ctypes
import math
import os
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from checker import limits
from checker.emulator import hardware, long_work, printf
from checker.emulator.compiler.formulas import is_one_to_one
from checker.emulator.compiler.native import runtime
from checker.emulator.compiler.program import Kernel, Parameter
from checker.emulator.datatypes import round_up
from checker.emulator.events import Allocated, Array, Dimensions, Launched, LibraryReport
from checker.emulator.footprints import BufferAccess, Footprint
from checker.emulator.launch_report import LaunchReport
from checker.emulator.module import LoadedModule
from checker.emulator.pages import untouched_zeros
from checker.emulator.runtime import abi
from checker.emulator.runtime.abi import Abort, Action, Problem, Service, Space
from checker.emulator.second_core import SecondHalf
from checker.errors import Unsupported
from checker.frozen import copy_with
from checker.source.texts import Location

if TYPE_CHECKING:
    from checker.emulator.counting import LaunchCounts
    from checker.emulator.timing.work import Work

# Room for coroutine frames and recursion, beside the variables that the kernel declares.
_SPARE_STACK = 64 << 10
_MAX_STACK = 2 << 20
# A few milliseconds, for which Ctrl-C can wait.
_BRIEF_STEPS = 20_000_000


class _ScratchBuffer(NamedTuple):
    array: Array
    address: int


@lru_cache(maxsize=8)
def _scratch(purpose: str, count: int, dtype: Any = np.uint8) -> _ScratchBuffer:
    """Kept from launch to launch."""
    array = untouched_zeros(count, dtype)
    return _ScratchBuffer(array, array.ctypes.data)


def _address(array: Array) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data)) if array.size else 0


class _BackgroundCall:
    """Work on a thread of its own. `threading.Thread` and `Event` would take longer than a small launch."""

    def __init__(self, work: Callable[[], object]) -> None:
        self._busy, self._is_done = threading.Lock(), False
        self._busy.acquire()
        _thread.start_new_thread(self._run, (work,))

    def _run(self, work: Callable[[], object]) -> None:
        try:
            work()
        finally:
            self._is_done = True
            self._busy.release()

    def wait(self, seconds: float = -1) -> bool:
        return self._is_done or self._busy.acquire(timeout=seconds)


_running: "Launch | None" = None
_service = abi.SERVICE(lambda *call: _running.serve(*call) if _running else 0)
_SERVICE_ADDRESS = ctypes.cast(_service, ctypes.c_void_p).value


def resident_blocks(module: LoadedModule, kernel: Kernel, block: Dimensions, shared: int) -> int:
    """How many the GPU holds at once."""
    return _resident_blocks(math.prod(block), _shared_bytes(module, kernel, shared))


def _shared_bytes(module: LoadedModule, kernel: Kernel, dynamic: int) -> int:
    return dynamic + sum(module.program.variables[number].size for number in kernel.shared)


@lru_cache(maxsize=64)
def _resident_blocks(threads: int, shared: int) -> int:
    return hardware.resident_blocks(threads, shared) * hardware.attribute("MULTIPROCESSOR_COUNT")


class Launch:
    def __init__(
        self,
        module: LoadedModule,
        kernel: Kernel,
        grid: Dimensions,
        block: Dimensions,
        shared: int,
        arguments: bytes,
        where: Location | None,
    ) -> None:
        self.module, self.kernel, self.device = module, kernel, module.device
        self._shared, self._where = shared, where
        self._arguments = arguments.ljust(kernel.argument_bytes + 1, b"\0")
        self._report = LaunchReport(module, kernel, grid, block, shared, self._arguments, where)
        self._blocks, self._uses = math.prod(grid), self._argument_windows()
        self._threads = self._blocks * math.prod(block)
        self._second: SecondHalf | None = None
        self._passed_limit: str | None = None
        self.accesses: list[BufferAccess] = []
        self._counts: LaunchCounts | None = None
        self.work: Work | None = None

        self._state = self._initial = initial = abi.LaunchState(*grid, *block, end_block=self._blocks)
        self._faults, initial.faults = _scratch("faults", abi.MAX_FAULTS, abi.FAULT)
        self._samples, initial.accesses = _scratch("accesses", abi.SAMPLED_ACCESSES, abi.ACCESS)
        self._touched, initial.touched = _scratch("touched", abi.WINDOW_COUNT, np.int32)
        # The odd size keeps the threads' stacks from sharing cache sets.
        initial.stack_bytes = min(round_up(2 * kernel.local_bytes, _SPARE_STACK) + _SPARE_STACK, _MAX_STACK) - 192
        self._stacks, initial.stacks = _scratch("stacks", hardware.MAX_THREADS * initial.stack_bytes)
        initial.start, initial.resume = (module.code.address(loop) for loop in kernel.loops)
        initial.frame_bytes, initial.service = kernel.frame_bytes, _SERVICE_ADDRESS
        self._argument_memory = ctypes.create_string_buffer(self._arguments, len(self._arguments))
        initial.arguments = ctypes.addressof(self._argument_memory)
        memory = self.device.memory
        initial.variables, initial.windows, initial.buffers = map(
            _address, (module.addresses, memory.windows, memory.records)
        )
        self._registered = memory.registered_windows
        initial.registered = ctypes.addressof(self._registered)
        initial.site_count, initial.thread_steps, initial.access_stride = len(module.sites), kernel.steps, 1
        initial.block_steps, initial.launch_steps = limits.BLOCK_STEPS.value, limits.LAUNCH_STEPS.value
        initial.orders_partly, initial.has_block_fence = kernel.orders_partly, kernel.has_block_fence
        # Blocks of one thread take turns if they are given a library's own memory: each leaves its state there.
        self._handed_on = [
            window for window in self._uses if block == (1, 1, 1) and memory.by_window[window].buffer.owner == "library"
        ]
        initial.resident_blocks = 1 if self._handed_on else resident_blocks(module, kernel, block, shared)
        initial.detailed = self.device.detailed and self._threads <= (
            self.device.most_detailed_threads or self._threads
        )
        # A detailed run takes no fast path.
        initial.may_run_ahead = not (initial.detailed or module.program.trace_points)
        self._index_names = {name for one in kernel.parameters for names, _ in one.index or () for name in names}
        self._find_race_free()

    def set_arguments(self, arguments: bytes) -> None:
        """For the next run of one that `is_reusable`. Each pointer must stay in the window that it was in."""
        earlier, arguments = self._arguments, arguments.ljust(self.kernel.argument_bytes + 1, b"\0")
        if arguments != earlier:
            changed = self._report.update_arguments(earlier, arguments)
            if not self._index_names.isdisjoint(changed):
                self._find_race_free()
            self._arguments = self._argument_memory.raw = arguments

    def _find_race_free(self) -> None:
        module, kernel, initial = self.module, self.kernel, self._initial
        uses = {} if initial.detailed else self._uses
        self._race_free = [window for window, parameters in uses.items() if self._is_race_free(window, parameters)]
        self._race_free += self._handed_on
        if self._blocks > 2 and kernel.is_separable and not (initial.detailed or module.program.trace_points):
            initial.may_split = all(self._is_race_free(*use, by_block=True) for use in uses.items())

    @property
    def effort(self) -> tuple[int, int]:
        """Of its latest run: the emulator's steps, and the visits that it traced."""
        return self._state.steps, self._state.traced

    @property
    def is_reusable(self) -> bool:
        """Whether it may run again, for as long as nothing is allocated or freed."""
        return self._report.is_reusable

    def run(
        self, is_library_kernel: bool, exact: bool, is_cooperative: bool, is_sampled: bool, argument_state: bytes
    ) -> Abort:
        """Leaves `accesses` behind. Unless `exact`, they hold only the last byte read and written in each buffer.

        It leaves its `event` too, and its `work` if it `is_sampled` or the device counts every launch.
        """
        global _running
        device, memory = self.device, self.device.memory
        self._state = state = abi.LaunchState.from_buffer_copy(self._initial)
        self._second = self._passed_limit = None
        self._reported: set[int] = set()
        self._operands: tuple[float, ...] = ()
        self._report.declare_elements()
        sites, faults, touched = runtime().load_sites(self.module.sites), self._faults, self._touched
        state.is_exact, state.may_split = exact, state.may_split and not exact
        state.is_cooperative = is_cooperative
        counts = self._counts = self.work = None
        if (is_sampled or device.counts) and not self.module.program.is_own:
            from checker.emulator.counting import LaunchCounts  # Most programs read no clock.

            counts = self._counts = LaunchCounts(self.module, self.kernel, state, every_block=device.counts)
        if argument_state:
            state.argument_state = ctypes.cast(ctypes.c_char_p(argument_state), ctypes.c_void_p).value
        if self.kernel.shared:
            shared_memory = self._place_shared_variables()
            state.shared_state, state.shared_bytes = _address(shared_memory[1]), shared_memory.shape[1]
        race_free, is_race_free = self._race_free, memory.records["is_race_free"]
        for window in race_free:
            is_race_free[window] = 1
        interrupt = None
        try:
            _running = self
            self._execute(sites, faults, touched)
        except KeyboardInterrupt as error:
            if not state.fault_count:
                raise
            interrupt = error  # What it has found so far is still reported.
        finally:
            _running = None
            for window in race_free:
                is_race_free[window] = 0
            self._retire_shared_variables()
            read_ends, write_ends = memory.records["read_end"], memory.records["write_end"]
            reached = {
                window: (read_ends.item(window), write_ends.item(window))
                for window in touched[: state.touched_count].tolist()
            }
            self.accesses = [access for window, ends in reached.items() for access in self._accesses_to(window, *ends)]
        found, sampled = faults[: state.fault_count], self._samples[: state.access_count]
        event = self._report.event(state, sites, found, reached, sampled, is_library_kernel)
        if counts:
            self.work = counts.work(reached, _shared_bytes(self.module, self.kernel, self._shared))
            event = copy_with(event, counts=counts.by_line(self._where)) if device.counts else event
        self.event = event
        device.record(event)
        if state.has_gaps or state.is_inexact:
            for gap in self._report.gaps(state, sites):
                device.record(gap)
        if interrupt:
            raise interrupt
        return self._finish(event)

    def _accesses_to(self, window: int, read_end: int, write_end: int) -> list[BufferAccess]:
        memory = self.device.memory
        buffer = memory.by_window[window].buffer
        if not (self._state.is_exact and (record := memory.records[window])["footprint"]):
            ends = (Action.READ, read_end), (Action.ATOMIC if self.kernel.polls else Action.WRITE, write_end)
            is_lasting = buffer.space != Space.SHARED
            return [BufferAccess(buffer, way, Footprint(end - 1, end)) for way, end in ends if end and is_lasting]
        first = int(record["footprint_start"])
        length = max(read_end, write_end) - first
        marks = np.ctypeslib.as_array((ctypes.c_uint8 * length).from_address(int(record["footprint"]) + first))
        ways = (Action.READ, Action.WRITE, Action.ATOMIC)
        footprints = {way: Footprint.of_marks(marks & 1 << way.value, first) for way in ways}
        runtime().forget_footprint(memory.records.ctypes.data + window * abi.BUFFER.itemsize)
        return [BufferAccess(buffer, way, footprint) for way, footprint in footprints.items() if footprint]

    def _argument_windows(self) -> dict[int, list[Parameter]]:
        """The buffers that the arguments point into, and by which parameters."""
        uses = defaultdict(list)
        for parameter, argument in zip(self.kernel.parameters, self._report.arguments, strict=True):
            if argument.target and (buffer := argument.target.buffer):
                uses[(buffer.address - abi.FIRST_ADDRESS) // abi.WINDOW_BYTES].append(parameter)
        return uses

    def _is_race_free(self, window: int, parameters: list[Parameter], by_block: bool = False) -> bool:
        """Whether no two threads, or else blocks, can race on this buffer."""
        # A kernel can also reach a module's variable by its name.
        if self.device.memory.by_window[window].buffer.owner == "module":
            return False
        if self._threads == 1 or not any(parameter.is_written for parameter in parameters):
            return True
        report, index = self._report, parameters[0].index
        if len(parameters) > 1 or index is None:
            return False
        # Only those that go into the index, so that the answer is remembered while the others change.
        used = {name for names, _ in index for name in names}
        integers = tuple(
            (one.name, one.integer) for one in report.arguments if one.name in used and one.integer is not None
        )
        return is_one_to_one(index, report.grid, report.block, integers, by_block)

    def _split(self) -> None:
        windows = [*self._uses, *(allocation.window for allocation in self.module.allocations)]
        self._second = SecondHalf(self.module, self.kernel, self._state, windows, self._counts)
        if os.environ.get("OMP_NUM_THREADS") == "1":  # as in a grader's workers, which have a core each
            self._second.is_still.wait()

    def _execute(self, *results: Array) -> None:
        state, tracker = self._state, long_work.tracker_of(self.device)
        launch, began = runtime().launch, tracker.begin_launch()

        def run_both_halves() -> None:
            launch(ctypes.addressof(state))
            if self._second:
                self._second.finish(*results)

        if self.kernel.is_brief and self._threads * self.kernel.steps < _BRIEF_STEPS:
            state.may_split = 0
            launch(ctypes.addressof(state))
        else:
            work = _BackgroundCall(run_both_halves)  # On another thread, so that Ctrl-C is heard.
            try:
                while not work.wait(0.1):
                    done = state.blocks_run + (self._second.state.blocks_run if self._second else 0)
                    tracker.tell(self.device, self._where, self.kernel.name, began, min(done / self._blocks, 1))
            except BaseException:
                state.interrupted = 1
                if self._second:
                    self._second.state.interrupted = 1
                work.wait()
                raise
        tracker.tell(self.device, self._where, self.kernel.name, began)

    def _finish(self, event: Launched) -> Abort:
        state = self._state
        if state.out_of_memory:
            self.device.unsupported("a launch whose checks need more memory than this machine has", self._where)
        if self._passed_limit:
            self.device.unsupported(self._passed_limit, self._where)
        if any(fault.problem == Problem.TOO_LONG for fault in event.faults):
            advice = long_work.advice(state.expected_steps, state.blocks_run, self._blocks, event.arguments)
            self.device.unsupported(f"a launch that would pass {limits.LAUNCH_STEPS}", self._where, advice)
        return event.abort

    def _place_shared_variables(self) -> Array:
        """Packs this kernel's shared variables into one block's memory. Returns its bytes and their states."""
        module, placed, end = self.module, [], 0
        for number in self.kernel.shared:
            if number not in module.dynamic_shared:
                variable = module.program.variables[number]
                placed.append((number, round_up(end, variable.align), variable.size))
                end = placed[-1][1] + variable.size
        # Every `extern __shared__` array is the same memory, known by the first name that this kernel has for it.
        if dynamic := [number for number in self.kernel.shared if number in module.dynamic_shared]:
            placed.append((dynamic[0], round_up(end, 16), self._shared))
            module.addresses[dynamic] = module.allocations[dynamic[0]].buffer.address
        end = round_up(end, 16) + self._shared
        length = hardware.SHARED_SILENT_BEFORE + round_up(end, hardware.SHARED_GRANULE) if placed else 0
        shared_memory = np.zeros((2, length), np.uint8)
        for number, start, size in placed:
            window, start = module.allocations[number].window, start + hardware.SHARED_SILENT_BEFORE
            self.device.memory.drop_race_history(window)
            record = self.device.memory.records[window]
            record["data"], record["state"] = (row.ctypes.data + start for row in shared_memory)
            record["size"], record["floor"], record["ceiling"] = size, -start, length - start
            record["freed"] = 0
        return shared_memory

    def _retire_shared_variables(self) -> None:
        """Their bytes go with this launch, though a pointer to one may have been left in global memory."""
        for number in self.kernel.shared:
            record = self.device.memory.records[self.module.allocations[number].window]
            record["freed"], record["floor"], record["ceiling"] = 1, 0, 0

    def serve(self, service: int, site: int, first: int, second: int) -> int:
        try:
            if service == Service.PRINTF:
                return self._print(site, first, second)
            if service == Service.SPLIT:
                self._split()
                return 0
            if service == Service.TURN:
                return self._second is None or self._second.is_still.wait()
            if service == Service.MISSING:
                asked = self.module.program.sites[site]
                self._where = self.module.locate(asked.line)
                raise Unsupported(asked.name)
            if service == Service.GENERATORS:
                return self.device.generators.address()
            if service == Service.REPORT:
                numbers = np.array([first, second], np.int64).view(np.float64).tolist()
                self._pass_on(site, self.module.program.sites[site].name, *numbers)
                return 0
            return self._malloc(site, first % 2**64) if service == Service.MALLOC else self._free(site, first % 2**64)
        except Exception as error:  # An exception cannot cross the native code, so it is raised afterwards.
            self._passed_limit = str(error)
            self._state.interrupted = 1
            return 0

    def _pass_on(self, site: int, cause: str, one: float, other: float) -> None:
        """Of a launch's threads, the first speaks for all. The cause "operands" only adds to the next report."""
        if cause == "operands":
            self._operands += one, other
            return
        if site not in self._reported:
            self._reported.add(site)
            self.device.record(LibraryReport(self._report.site_line(site), cause, one, other, self._operands))
        self._operands = ()

    def _print(self, site: int, template: int, arguments: int) -> int:
        long_bytes = self.module.program.sites[site].long_bytes
        text, count, first_garbled = printf.format_call(site, template, arguments, long_bytes)
        if first_garbled:
            self._pass_on(site, "garbled-printf", first_garbled, count)
        self.device.printed.append(text)
        self.device.printed_size += len(text)
        if self.device.printed_size > limits.OUTPUT.value << 10:
            self.device.printed.clear()
            self.device.printed_size = 0
            raise OverflowError(f"printf output that passes {limits.OUTPUT}")
        return count

    def _malloc(self, site: int, size: int) -> int:
        device, where = self.device, self._report.site_line(site)
        name = self.module.program.sites[site].name
        fits = 0 < size <= device.settings["MALLOC_HEAP_SIZE"] - device.kernel_heap_used
        allocation = device.memory.allocate(size, "kernel", name or None, where) if fits else None
        if allocation is None:
            return 0
        device.kernel_heap_used += size
        device.record(Allocated(where, allocation.buffer))
        return allocation.buffer.address

    def _free(self, site: int, address: int) -> int:
        """Returns whether a GPU would abort the launch, as it does on a second free."""
        device, where = self.device, self._report.site_line(site)
        reached, is_stale = device.memory.reached_by(address), device.memory.describe(address).kind == "freed"
        if address and device.free(address, where) and reached:
            device.kernel_heap_used -= reached[0].buffer.size
            return 0
        return is_stale
