"""A compiled module on a device: its code, and its variables in memory."""

import weakref
from collections.abc import Sequence

import numpy as np

from checker import limits
from checker.emulator import exceptions, hardware
from checker.emulator.compiler.build import build
from checker.emulator.compiler.jit import LoadedCode
from checker.emulator.compiler.options import clang_flags
from checker.emulator.compiler.program import MAIN_FILE, Program, SourceLine, Variable
from checker.emulator.device import Device
from checker.emulator.events import CompilerSaid
from checker.emulator.memory import Allocation
from checker.emulator.runtime import abi
from checker.emulator.runtime.native import runtime
from checker.errors import Unsupported
from checker.source.calls import current_call
from checker.source.texts import Location, locate


class LoadedModule:
    def __init__(
        self,
        device: Device,
        source: str,
        lines: Sequence[Location | None],
        options: Sequence[str],
        include_dirs: Sequence[str],
        extern_c: bool,
    ) -> None:
        self.device, self._lines = device, lines
        try:
            self.program: Program = build(source, clang_flags(options, include_dirs), extern_c)
        except Unsupported as error:
            device.unsupported(str(error))
        self._report_diagnostics()
        device.enter("cuModuleLoadDataEx", waits=True, suffix=" - ")
        device.memory.forget_races = runtime().forget
        self.code = LoadedCode(self.program.machine_code)

        self.allocations = [self._allocate(variable) for variable in self.program.variables]
        self.addresses = np.array([it.buffer.address for it in self.allocations], np.int64)
        self.dynamic_shared = [number for number, it in enumerate(self.program.variables) if is_dynamic_shared(it)]
        for variable, allocation in zip(self.program.variables, self.allocations, strict=True):
            self._initialise(variable, allocation)
            weakref.finalize(self, device.collect, allocation).atexit = False
        self.sites = np.zeros(len(self.program.sites), abi.SITE)
        for field in ("action", "size", "align", "flags", "partner"):
            self.sites[field] = [getattr(site, field) for site in self.program.sites]

    def locate(self, line: SourceLine) -> Location | None:
        if line.file == MAIN_FILE and line.number:
            # A missing brace is noticed just past the last line.
            return self._lines[min(line.number, len(self._lines)) - 1] or current_call().where
        return locate(line.file, line.number) if line.number else current_call().where

    def _report_diagnostics(self) -> None:
        errors = []
        for severity, line, message in self.program.diagnostics:
            where = self.locate(line)
            if severity == "unsupported":
                self.device.unsupported(message, where)
            self.device.record(CompilerSaid(where, severity, message))
            if severity == "error":
                errors.append(f"{where}: {message}")
        if errors:
            raise exceptions.CompileError(f"nvcc compilation of {MAIN_FILE} failed", stderr="\n".join(errors))

    def _allocate(self, variable: Variable) -> Allocation:
        size = hardware.SHARED_BYTES_OPT_IN if is_dynamic_shared(variable) else variable.size
        where = self.locate(variable.line) if variable.line.number else None
        allocation = self.device.memory.allocate(
            size, "module", variable.name, where, variable.space, type=variable.type
        )
        return allocation or self.device.unsupported(f"module variables above a quarter of {limits.DEVICE_MEMORY}")

    def _initialise(self, variable: Variable, allocation: Allocation) -> None:
        if variable.space == abi.Space.SHARED:
            return
        allocation.data[:], allocation.state[:] = 0, abi.ByteState.WRITTEN
        allocation.data[: len(variable.initial)] = np.frombuffer(variable.initial, np.uint8)
        for offset, other, distance in variable.pointers:
            allocation.data[offset : offset + 8].view(np.int64)[0] = self.addresses[other] + distance


def is_dynamic_shared(variable: Variable) -> bool:
    return variable.space == abi.Space.SHARED and variable.size == 0
