"""Adds to a launch's faults how their first threads came to them."""

import functools
import json
import zlib
from collections import Counter
from dataclasses import replace
from weakref import WeakKeyDictionary

from checker.emulator.compiler import analysis, indirect_calls
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.inlining import inline_device_functions
from checker.emulator.compiler.program import Kernel, Variable
from checker.emulator.compiler.reader import read_module
from checker.emulator.events import Derivation, Dimensions, Fault
from checker.emulator.module import LoadedModule
from checker.emulator.retracing.derivations import Retracer
from checker.emulator.retracing.interpreter import KernelCode, Surroundings
from checker.emulator.runtime.abi import Problem, Space
from checker.source.texts import Location

# In instructions, of which about 300,000 take a second.
_STEPS_OF_A_THREAD, _STEPS_OF_A_LINE, _STEPS_OF_A_START = 40_000, 150_000, 1_000
# By the line that launches, so that a loop of faulty launches stays quick.
_spent: WeakKeyDictionary[LoadedModule, Counter[Location | None]] = WeakKeyDictionary()


@functools.lru_cache(maxsize=8)
def _code(origin: bytes, symbol: str) -> KernelCode:
    ir, _ = json.loads(zlib.decompress(origin))
    written = analysis.reached_from(indirect_calls.lowered(read_module(ir)), [symbol])
    module = inline_device_functions(written, debug := DebugInfo(written.metadata))
    return KernelCode(module, debug, module.functions[symbol])


class LaunchRetracer:
    def __init__(
        self,
        module: LoadedModule,
        kernel: Kernel,
        grid: Dimensions,
        block: Dimensions,
        arguments: bytes,
        written: set[int],
        where: Location | None,
    ) -> None:
        """`written` has the windows of the buffers that the launch changed."""
        self._module, self._grid, self._block, self._written = module, grid, block, written
        self._symbol, self._where, self._spent = kernel.symbol, where, _spent.setdefault(module, Counter())
        self._accesses = [site for number in kernel.sites if (site := module.program.sites[number]).size]
        self._arguments = [
            (arguments[one.offset :][: one.type.size], any(scalar.is_unsigned for scalar in one.type.scalars))
            for one in kernel.parameters
        ]

    def explained(self, fault: Fault, site: int, other_site: int, address: int) -> Fault:
        is_race = fault.problem == Problem.RACE
        try:
            other = self._derivation(fault, fault.other_thread, other_site, address) if is_race else None
            own = self._derivation(fault, fault.thread, site, address)
        except Exception as error:  # A verdict matters more than its explanation.
            return replace(fault, retracing_error=repr(error))
        return replace(fault, derivation=own, other_derivation=other)

    def _derivation(self, fault: Fault, thread: int, site: int, address: int) -> Derivation | None:
        module, steps = self._module, min(_STEPS_OF_A_LINE - self._spent[self._where], _STEPS_OF_A_THREAD)
        if thread < 0 or steps <= 0:
            return None
        around = Surroundings(self._builtins(thread), self._arguments, self._address_of, self._read)
        code = _code(module.program.origin, self._symbol)
        retracer = Retracer(code, around, fault, module.program.sites[site], self._accesses, steps, module.locate)
        derivation = retracer.derivation(address)
        self._spent[self._where] += _STEPS_OF_A_START + steps - retracer.thread.steps_left
        return derivation

    def _builtins(self, thread: int) -> dict[str, int]:
        builtins = {}
        for index, size, extents in (("threadIdx", "blockDim", self._block), ("blockIdx", "gridDim", self._grid)):
            for axis, extent in zip("xyz", extents, strict=True):
                thread, builtins[f"{index}.{axis}"] = divmod(thread, extent)
                builtins[f"{size}.{axis}"] = extent
        return builtins

    def _address_of(self, variable: Variable) -> int | None:
        placed = zip(self._module.program.variables, self._module.addresses.tolist(), strict=True)
        return next((address for known, address in placed if variable.symbol and known.symbol == variable.symbol), None)

    def _read(self, address: int, size: int) -> bytes | None:
        allocation = self._module.device.memory.owner_of(address)
        if not allocation or allocation.is_freed or allocation.window in self._written:
            return None
        buffer = allocation.buffer
        start = address - buffer.address
        if buffer.space == Space.SHARED or not 0 <= start <= buffer.size - size:
            return None
        is_set = allocation.state[start : start + size].all()
        return allocation.data[start : start + size].tobytes() if is_set else None
