"""`pycuda.compiler`."""

from collections.abc import Sequence
from typing import Any

from checker.emulator import device, driver
from checker.emulator.compiler.build import build
from checker.emulator.compiler.options import clang_flags
from checker.emulator.compiler.program import MAIN_FILE, Program
from checker.emulator.compiler.trace_points import TRACED
from checker.emulator.module import LoadedModule, place
from checker.emulator.pycuda._calls import call_of, check, perform, refuse, session, unsupported
from checker.emulator.pycuda._clocks import emulated
from checker.emulator.pycuda._exceptions import CompileError, LogicError
from checker.emulator.pycuda._function import Function
from checker.emulator.pycuda._strict import missing_names
from checker.emulator.runtime.abi import Space
from checker.errors import Unsupported
from checker.source.calls import current_call
from checker.source.kernel_lines import locate_lines
from checker.source.texts import Location

__getattr__ = missing_names(
    "pycuda.compiler",
    "DynamicModule DynamicSourceModule CudaModule compile compile_plain preprocess_source get_nvcc_version",
)
DEFAULT_NVCC_FLAGS: list[str] = []


@emulated
def _load(
    source: str, lines: Sequence[Location | None], options: Sequence[str], include_dirs: Sequence[str], extern_c: bool
) -> LoadedModule:
    try:
        program = build(
            source, clang_flags(options, include_dirs) + ([TRACED] if device.current().recorder else []), extern_c
        )
    except Unsupported as error:
        unsupported(str(error))
    return _load_program(program, lines)


def _load_program(program: Program, lines: Sequence[Location | None]) -> LoadedModule:
    errors = [diagnostic for diagnostic in program.diagnostics if diagnostic.is_fatal]
    # The compiler needs no context, so its complaints come first.
    name, where = "cuModuleLoadDataEx", current_call().where
    call = driver.Call(device.current(), name, where) if errors else call_of(name, suffix=" - ")
    status, module = driver.load(call, program, lines)
    if errors:
        said = "\n".join(f"{place(error.line, lines) or where}: {error.message}" for error in errors)
        raise CompileError(f"nvcc compilation of {MAIN_FILE} failed", stderr=said)
    check(name, status, suffix=" - ")
    assert module
    return module


class SourceModule:
    __getattr__ = missing_names("SourceModule", "get_texref get_surfref module")
    # Set in advance by whoever rebuilds a module far from the code that held its source.
    source_lines: Sequence[Location] = ()

    @emulated
    def __init__(
        self,
        source: str,
        nvcc: str = "nvcc",
        options: Sequence[str] | None = None,
        keep: bool = False,
        no_extern_c: bool = False,
        arch: str | None = None,
        code: str | None = None,
        cache_dir: Any = None,
        include_dirs: Sequence[str] | None = None,
    ) -> None:
        lines = self.source_lines or locate_lines(source)
        flags = DEFAULT_NVCC_FLAGS if options is None else options
        self._module = _load(source, lines, flags, include_dirs or (), not no_extern_c)
        self._context = session.contexts[-1]

    @emulated
    def get_function(self, name: str) -> Function:
        kernels = self._module.program.kernels
        perform("cuModuleGetFunction")
        if refusal := self._module.program.refused.get(name):
            device.current().unsupported(refusal.message, self._module.locate(refusal.line) or current_call().where)
        if name not in kernels:
            error = LogicError("cuModuleGetFunction failed: named symbol not found")
            for kernel in kernels.values():
                if kernel.name.partition("<")[0] == name:
                    refuse(error, "mangled", name=name, symbol=kernel.symbol)
            refuse(error, "unknown-name", what="`__global__` function", name=name, known=list(kernels))
        return Function(driver.Function(self._module, kernels[name]), self._context)

    def get_global(self, name: str) -> tuple[int, int]:
        module = self._module
        perform("cuModuleGetGlobal")
        pairs = zip(module.program.variables, module.allocations, strict=True)
        symbols = {known.symbol: held.buffer for known, held in pairs if known.symbol and known.space != Space.SHARED}
        if name not in symbols:
            error = LogicError("cuModuleGetGlobal failed: named symbol not found")
            what = "`__device__` or `__constant__` variable"
            refuse(error, "unknown-name", what=what, name=name, known=list(symbols))
        return symbols[name].address, symbols[name].size
