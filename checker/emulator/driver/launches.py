"""Loading modules, and the checks on each launch."""

import math
import operator
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING

from checker.emulator import hardware
from checker.emulator.compiler.program import Kernel, Program
from checker.emulator.driver.allocations import HOSTS
from checker.emulator.driver.calls import Call, Status, logged
from checker.emulator.driver.passed_values import LaunchValues
from checker.emulator.events import CompilerDiagnostic, Dimensions, NotChecked, StreamOp
from checker.emulator.launch import Launch, resident_blocks
from checker.emulator.module import LoadedModule, place
from checker.emulator.order import DEFAULT
from checker.emulator.runtime.abi import FIRST_ADDRESS, WINDOW_BYTES, Abort
from checker.source.texts import Location, locate

if TYPE_CHECKING:
    from checker.emulator.timing.clock import DeviceClock

_MOST_PREPARED = 16


class KernelStopped(Exception):
    """The emulator gave up on a kernel. A GPU would still be running it."""


@logged
def load(
    call: Call,
    program: Program,
    lines: Sequence[Location | None] = (),
    homes: Mapping[str, int] = {},
    waits: bool = True,
) -> tuple[Status, LoadedModule | None]:
    """`lines` says where each line was typed, for a source that has no file of its own."""
    for severity, line, message in program.diagnostics:
        where = place(line, lines) or call.where
        if severity == "unsupported":
            call.device.unsupported(message, where)
        if severity == "note":
            call.device.record(NotChecked(where, message))
            continue
        call.device.record(
            CompilerDiagnostic(where, severity, message, locate(where.file, where.line).text if where else "")
        )
    if any(diagnostic.severity == "error" for diagnostic in program.diagnostics):
        return Status.NOT_COMPILED, None
    status = call.begin(waits)
    return status, None if status else LoadedModule(call.device, program, lines, call.where, homes)


class Function:
    """A kernel of a loaded module, with its settings."""

    def __init__(self, module: LoadedModule, kernel: Kernel, is_library_kernel: bool = False) -> None:
        self.module, self.kernel, self.is_library_kernel = module, kernel, is_library_kernel
        self.key = module.program.origin, kernel.symbol  # the same if the module is loaded again
        self.is_loaded = True  # CUDA C leaves that to a kernel's first launch.
        self.static_shared_bytes = sum(module.program.variables[number].size for number in kernel.shared)
        self.most_dynamic_shared = hardware.SHARED_BYTES - self.static_shared_bytes
        self._prepared: dict[object, Launch] = {}
        self._memory_version = -1
        self._pointers = [slice(one.offset, one.offset + 8) for one in kernel.parameters if one.type.target]

    def prepare(
        self, grid: Dimensions, block: Dimensions, shared: int, values: bytes, where: Location | None
    ) -> Launch:
        """A loop launches on the same few buffers again and again, and to prepare that takes longer than to run it."""
        windows = [(int.from_bytes(values[at], "little") - FIRST_ADDRESS) // WINDOW_BYTES for at in self._pointers]
        version, key = self.module.device.memory.version, (grid, block, shared, where, *windows)
        if version != self._memory_version or len(self._prepared) > _MOST_PREPARED:
            self._prepared, self._memory_version = {}, version
        if prepared := self._prepared.get(key):
            prepared.set_arguments(values)
        else:
            prepared = Launch(self.module, self.kernel, grid, block, shared, values, where)
            if prepared.is_reusable:
                self._prepared[key] = prepared
        return prepared

    def allow_dynamic_shared(self, size: int) -> Status:
        if not 0 <= size <= hardware.SHARED_BYTES_OPT_IN - self.static_shared_bytes:
            return Status.INVALID_VALUE
        self.most_dynamic_shared = size
        return Status.SUCCESS


def _check_sizes(call: Call, what: str, given: Dimensions, most: Dimensions) -> Status:
    fits = min(given) > 0 and all(map(operator.le, given, most))
    return Status.SUCCESS if fits else call.refuse("dimensions", what=what, given=given, most=most)


def check_block(call: Call, function: Function, block: Dimensions) -> Status:
    if min(block) > 0 and math.prod(block) > function.kernel.max_threads:
        return call.refuse("block-size", block=block, threads=math.prod(block), most=function.kernel.max_threads)
    return _check_sizes(call, "block", block, hardware.MAX_BLOCK)


def _may_overlap(call: Call, values: bytes) -> bool:
    """Whether another stream or the host could use the launch's bytes meanwhile, so that it matters which they are."""
    memory = call.device.memory
    if call.stream != DEFAULT or call.device.order.has_non_blocking_stream:
        return True
    if not memory.shared_with_host:
        return False
    if any(allocation.buffer.owner not in HOSTS for allocation in memory.shared_with_host):
        return True
    words = (int.from_bytes(values[start : start + 8], "little") for start in range(0, len(values), 8))
    return any(memory.owner_of(word) in memory.shared_with_host for word in words)


def _is_tuned(call: Call, function: Function) -> bool:
    """Whether it stands in for one of NVIDIA's. A check believes that only of those that are wholly ours."""
    return function.module.program.is_own or (function.is_library_kernel and not call.device.is_checking)


def _time(call: Call, clock: "DeviceClock", function: Function, launched: Launch, step: StreamOp) -> None:
    from checker.emulator.timing.clock import Ran

    steps, traced = launched.effort
    ran = Ran(
        function.key,
        launched.event,
        steps,
        launched.work,
        traced,
        partial(place, lines=function.module.lines),
        call.name,
        _is_tuned(call, function),
    )
    clock.launch(step, call.unfinished, ran)


@logged
def launch(
    call: Call,
    function: Function,
    grid: Dimensions,
    block: Dimensions,
    shared: int,
    values: bytes,
    is_cooperative: bool = False,
    value_state: bytes = b"",
) -> Status:
    """`value_state` has a `ByteState` for each byte of `values`, if some are unset."""
    kernel, device = function.kernel, call.device
    if status := check_block(call, function, block) or _check_sizes(call, "grid", grid, hardware.MAX_GRID):
        return status
    if status := call.begin():
        return status
    if shared > function.most_dynamic_shared:
        return call.refuse("shared-size", size=shared, most=function.most_dynamic_shared)
    if kernel.local_bytes > hardware.LOCAL_BYTES:
        return call.refuse("local-size", kernel=kernel.name, size=kernel.local_bytes, most=hardware.LOCAL_BYTES)
    if is_cooperative and math.prod(grid) > (most := resident_blocks(function.module, kernel, block, shared)):
        return call.refuse("cooperative-size", Status.TOO_LARGE_TO_COOPERATE, blocks=math.prod(grid), most=most)
    device.used_services |= kernel.services
    # After a launch has failed, those queued behind it never run.
    if not device.abort and device.runs_kernels:
        with device.launching, device.recorder.launching(function.module) if device.recorder else nullcontext():
            device.order.watcher.pause()
            work = function.prepare(grid, block, shared, values, call.where)
            passing = LaunchValues(device) if device.is_checking else None
            clock, is_library = device.clock, function.is_library_kernel
            if not function.is_loaded:
                call.set_up("kernel_loading" if function.module.has_launched else "module_loading")
            function.is_loaded = function.module.has_launched = True
            is_sampled = (
                clock
                and not _is_tuned(call, function)
                and clock.wants_count(function.key, (grid, block, shared), values)
            )
            arrays = device.unset_arrays
            with arrays.marked(values, kernel.reads_pointers) if arrays.followed else nullcontext():
                abort = work.run(is_library, _may_overlap(call, values), is_cooperative, bool(is_sampled), value_state)
            passed = passing and passing.finish(call.where, kernel, values, work.accesses)
            step = call.queue("launch", work.accesses, kernel.name)
            if clock:
                _time(call, clock, function, work, step)
        if passed:
            device.record(passed)
        if abort == Abort.STOPPED:
            if kernel.polls and (call.stream != DEFAULT or any(one.buffer.is_host_accessible for one in work.accesses)):
                call.not_checked("whether the host, or work that is queued later, would have ended the kernel's loop")
            raise KernelStopped(f"{kernel.name} has a loop that never ends")
        device.abort = abort
    return Status.SUCCESS
