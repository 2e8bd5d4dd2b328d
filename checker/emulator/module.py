"""A compiled module on a device: its code, and its variables in memory."""

import weakref
from collections.abc import Mapping, Sequence

import numpy as np

from checker import limits
from checker.emulator import hardware
from checker.emulator.compiler.clang import is_library
from checker.emulator.compiler.native import runtime
from checker.emulator.compiler.program import MAIN_FILE, Program, SourceLine, Variable
from checker.emulator.device import Device
from checker.emulator.jit import LoadedCode
from checker.emulator.memory import Allocation
from checker.emulator.runtime import abi
from checker.source.texts import Location, locate


def place(line: SourceLine, lines: Sequence[Location | None]) -> Location | None:
    """None for a line that nobody typed, which belongs to the call that led there."""
    if line.file == MAIN_FILE and line.number and lines:
        # A missing brace is noticed just past the last line.
        return lines[min(line.number, len(lines)) - 1]
    return locate(line.file, line.number) if line.number and not is_library(line.file) else None


class LoadedModule:
    def __init__(
        self,
        device: Device,
        program: Program,
        lines: Sequence[Location | None],
        where: Location | None,
        homes: Mapping[str, int],
    ) -> None:
        """`homes` says where in the host's memory each `__managed__` variable lies, if the host has a name for it."""
        self.device, self.program, self.lines, self._where = device, program, lines, where
        self.has_launched = False
        self.event_parts: dict[object, object] = {}  # see launch_report.py
        self._places: dict[SourceLine, Location | None] = {}
        device.memory.forget_races = runtime().forget
        self.code = LoadedCode(self.program.machine_code)

        self.allocations = [
            self._allocate(variable, homes.get(variable.symbol, 0)) for variable in self.program.variables
        ]
        self.addresses = np.array([allocation.buffer.address for allocation in self.allocations], np.int64)
        self.dynamic_shared = [number for number, known in enumerate(program.variables) if is_dynamic_shared(known)]
        for variable, allocation in zip(self.program.variables, self.allocations, strict=True):
            self._initialise(variable, allocation)
            weakref.finalize(self, device.collect, allocation).atexit = False
        self.sites = np.zeros(len(self.program.sites), abi.SITE)
        for field in ("action", "size", "align", "flags", "partner", "kind"):
            self.sites[field] = [getattr(site, field) for site in self.program.sites]

    def locate(self, line: SourceLine) -> Location | None:
        if line not in self._places:
            self._places[line] = place(line, self.lines)
        return self._places[line]

    def _allocate(self, variable: Variable, home: int) -> Allocation:
        size = hardware.SHARED_BYTES_OPT_IN if is_dynamic_shared(variable) else variable.size
        where = self.locate(variable.line) or self._where if variable.line.number else None
        allocation = self.device.memory.allocate(
            size, "module", variable.name, where, variable.space, variable.is_managed, home, type=variable.type
        )
        too_much = f"module variables above a quarter of {limits.DEVICE_MEMORY}"
        return allocation or self.device.unsupported(too_much, self._where)

    def _initialise(self, variable: Variable, allocation: Allocation) -> None:
        self.device.memory.records["is_literal"][allocation.window] = not variable.symbol
        if variable.space == abi.Space.SHARED:
            return
        allocation.data[:], allocation.state[:] = 0, abi.ByteState.WRITTEN
        allocation.data[: len(variable.initial)] = np.frombuffer(variable.initial, np.uint8)
        for offset, other, distance in variable.pointers:
            allocation.data[offset : offset + 8].view(np.int64)[0] = self.addresses[other] + distance


def is_dynamic_shared(variable: Variable) -> bool:
    return variable.space == abi.Space.SHARED and variable.size == 0
