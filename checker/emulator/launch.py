"""Runs one kernel launch in the native runtime, and serves the calls that it makes back to Python."""

import ctypes
import threading
from collections import defaultdict
from functools import lru_cache

import numpy as np

from checker import limits
from checker.emulator import hardware, printf
from checker.emulator.compiler.ir import round_up
from checker.emulator.compiler.native import runtime
from checker.emulator.compiler.program import Kernel, Sharing
from checker.emulator.events import Allocated, Array, Dimensions
from checker.emulator.footprints import Footprint, Touch
from checker.emulator.launch_report import LaunchReport
from checker.emulator.module import LoadedModule
from checker.emulator.pages import untouched_zeros
from checker.emulator.runtime import abi
from checker.emulator.runtime.abi import Abort, Action, Problem, Service, Space
from checker.errors import Unsupported
from checker.source.texts import Location

# Room for coroutine frames and recursion, beside the variables that the kernel declares.
_SPARE_STACK = 64 << 10
_MAX_STACK = 2 << 20


@lru_cache(maxsize=4)
def _scratch(purpose: str, size: int) -> Array:
    return untouched_zeros(size)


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
        self._arguments = np.frombuffer(arguments.ljust(kernel.argument_bytes + 1, b"\0"), np.uint8)
        self._report = LaunchReport(module, kernel, grid, block, shared, self._arguments, where)
        self._request = np.zeros((), abi.LAUNCH)
        self._set(**{f"{name}_{axis}": size for name, sizes in (("grid", grid), ("block", block))
                     for axis, size in zip("xyz", sizes, strict=True)})  # fmt: skip
        self._passed_limit: str | None = None
        self.touches: list[Touch] = []

    def _set(self, **fields: int | Array) -> None:
        for name, value in fields.items():
            self._request[name] = value.ctypes.data if isinstance(value, np.ndarray) else value

    def run(self, is_ready_made: bool, exact: bool = False) -> Abort:
        """Leaves `touches` behind. Unless `exact`, they hold only the last byte read and written in each buffer."""
        memory, code = self.device.memory, self.module.code
        sites = self.module.sites.copy()
        faults, accesses = np.empty(abi.MAX_FAULTS, abi.FAULT), np.empty(abi.SAMPLED_ACCESSES, abi.ACCESS)
        touched = _scratch("touched", 4 * abi.WINDOW_COUNT).view(np.int32)
        stack_bytes = min(round_up(2 * self.kernel.local_bytes, _SPARE_STACK) + _SPARE_STACK, _MAX_STACK)
        # The odd size keeps the threads' stacks from sharing cache sets.
        stack_bytes -= 192
        stacks = _scratch("stacks", hardware.MAX_THREADS * stack_bytes)
        service = abi.SERVICE(self._serve)
        shared_memory = self._place_shared_variables()
        self._set(
            entry=code.address(self.kernel.entry),
            resume=code.address("resume"),
            # ctypes.cast would make a cycle, and the module would outlive its last name.
            service=ctypes.c_size_t.from_address(ctypes.addressof(service)).value,
            arguments=self._arguments,
            variables=self.module.addresses,
            windows=memory.windows,
            buffers=memory.records,
            sites=sites,
            site_count=len(sites),
            stacks=stacks,
            stack_bytes=stack_bytes,
            shared_state=shared_memory[1],
            shared_bytes=shared_memory.shape[1],
            block_steps=limits.BLOCK_STEPS.value,
            launch_steps=limits.LAUNCH_STEPS.value,
            detailed=self.device.detailed,
            is_exact=exact,
            faults=faults,
            touched=touched,
            accesses=accesses,
            access_stride=1,
        )
        race_free = self._race_free_windows()
        memory.records["is_race_free"][race_free] = 1
        try:
            self._execute()
        finally:
            memory.records["is_race_free"][race_free] = 0
            self._retire_shared_variables()
            used = touched[: self._request["touched_count"]]
            self.touches = [touch for window in used.tolist() for touch in self._touches_of(window)]
        request = self._request
        found = faults[: request["fault_count"]]
        sampled = accesses[: request["access_count"]]
        self.device.record(self._report.event(request, sites, found, used, sampled, is_ready_made))
        return self._finish(found)

    def _touches_of(self, window: int) -> list[Touch]:
        memory = self.device.memory
        buffer, record = memory.by_window[window].buffer, memory.records[window]
        read_end, write_end, first = int(record["read_end"]), int(record["write_end"]), int(record["first_mark"])
        if not record["marks"]:
            ends = {Action.READ: read_end, Action.ATOMIC if self.kernel.polls else Action.WRITE: write_end}
            is_lasting = buffer.space != Space.SHARED
            return [Touch(buffer, way, Footprint(end - 1, end)) for way, end in ends.items() if end and is_lasting]
        length = max(read_end, write_end) - first
        marks = np.ctypeslib.as_array((ctypes.c_uint8 * length).from_address(int(record["marks"]) + first))
        ways = (Action.READ, Action.WRITE, Action.ATOMIC)
        footprints = {way: Footprint.of_marks(marks & 1 << way.value, first) for way in ways}
        runtime().forget_marks(memory.records.ctypes.data + window * abi.BUFFER.itemsize)
        return [Touch(buffer, way, footprint) for way, footprint in footprints.items() if footprint]

    def _race_free_windows(self) -> list[int]:
        """Of the buffers that this launch cannot race on. A detailed run takes no short way."""
        if self.device.detailed:
            return []
        uses = defaultdict(list)
        for parameter in self.kernel.parameters:
            address = int.from_bytes(self._arguments[parameter.offset : parameter.offset + 8].tobytes(), "little")
            # A kernel can also reach a module's variable by its name.
            if (found := self.device.memory.owner_of(address)) and found.buffer.owner != "module":
                uses[found.window].append(parameter.sharing)
        grid, block = self._report.grid, self._report.block
        has_own_indices = grid[1:] == block[1:] == (1, 1) and grid[0] * block[0] <= 1 << 31
        return [
            window
            for window, ways in uses.items()
            if set(ways) == {Sharing.ONLY_READ} or (ways == [Sharing.OWN_ELEMENT] and has_own_indices)
        ]

    def _execute(self) -> None:
        """Runs the kernel on another thread, so that Ctrl-C is heard."""
        launch, has_ended = runtime().launch, threading.Event()

        def run() -> None:
            launch(self._request.ctypes.data)
            has_ended.set()

        threading.Thread(target=run, name="kernel", daemon=True).start()
        try:
            while not has_ended.wait(0.1):
                pass
        except BaseException:
            self._set(interrupted=1)
            has_ended.wait()
            raise

    def _finish(self, faults: Array) -> Abort:
        if self._request["out_of_memory"]:
            self.device.unsupported("a launch whose checks need more memory than this machine has", self._where)
        if self._passed_limit:
            self.device.unsupported(self._passed_limit, self._where)
        if Problem.TOO_LONG in faults["problem"]:
            self.device.unsupported(f"a launch that would pass {limits.LAUNCH_STEPS}", self._where)
        return Abort(int(self._request["abort"]))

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

    def _serve(self, service: int, site: int, first: int, second: int) -> int:
        try:
            if service == Service.PRINTF:
                return self._print(site, first, second)
            if service == Service.MISSING:
                asked = self.module.program.sites[site]
                self._where = self.module.locate(asked.line)
                raise Unsupported(asked.name)
            return self._malloc(site, first % 2**64) if service == Service.MALLOC else self._free(site, first % 2**64)
        except Exception as error:  # An exception cannot cross the native code, so it is raised afterwards.
            self._passed_limit = str(error)
            self._set(interrupted=1)
            return 0

    def _print(self, site: int, template: int, arguments: int) -> int:
        text, count = printf.format_call(site, template, arguments)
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
