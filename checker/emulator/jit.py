"""Turns host IR into machine code, and loads it into this process."""

import threading
from collections.abc import Collection, Mapping, Sequence
from functools import cache

import llvmlite
import llvmlite.binding as llvm

from checker.emulator import dump


@cache
def _processor() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.get_process_triple()
    # The JIT's linker reads ELF better than it reads Windows's own format.
    if "windows" in triple:
        triple += "-elf"
    return triple, llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def identity() -> str:
    """Machine code may be reused wherever this is the same."""
    return " ".join([llvmlite.__version__, *_processor()])


def host_triple() -> str:
    return str(llvm.get_process_triple())


def _target_machine(optimisation: int) -> llvm.TargetMachine:
    triple, name, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=optimisation, jit=True)


def _linked(parts: Sequence[str], machine: llvm.TargetMachine, exported: Collection[str]) -> llvm.ModuleRef:
    """Only what is `exported` can be reached from outside, which frees the optimiser."""
    context = llvm.create_context()
    module, *others = (llvm.parse_assembly(part, context) for part in parts)
    for other in others:
        module.link_in(other)
    for value in (*module.functions, *module.global_variables):
        if not (value.is_declaration or value.name in exported):
            value.linkage = "internal"
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    return module


def _builder(machine: llvm.TargetMachine, level: int) -> llvm.PassBuilder:
    tuning = llvm.create_pipeline_tuning_options(speed_level=level)
    tuning.loop_unrolling = False
    return llvm.create_pass_builder(machine, tuning)


def internalise(module: llvm.ModuleRef) -> None:
    passes = llvm.create_new_module_pass_manager()
    passes.add_internalize_pass()
    passes.run(module, _builder(_target_machine(0), 0))


def optimised(*parts: str, level: int, exported: Collection[str]) -> str:
    machine = _target_machine(level)
    module, builder = _linked(parts, machine, exported), _builder(machine, level)
    dump.keep("before-optimising", module)
    builder.getModulePassManager().run(module, builder)
    dump.keep("optimised", module)
    return str(module)


def machine_code(*parts: str, level: int, exported: Collection[str], inlined: Collection[str] = ()) -> bytes:
    """Of IR that is already optimised, but for the functions that are still to be `inlined`."""
    machine, passes = _target_machine(level), llvm.create_new_module_pass_manager()
    module = _linked(parts, machine, exported)
    for name in inlined:
        module.get_function(name).add_function_attribute("alwaysinline")
    passes.add_always_inliner_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, _builder(machine, level))
    dump.keep("final", module)
    return bytes(machine.emit_object(module))


_linking = threading.Lock()
_exported: dict[str, int] = {}


def _define(symbols: Mapping[str, int]) -> None:
    for name, address in symbols.items():
        llvm.add_symbol(name, address)


def export(symbols: Mapping[str, int]) -> None:
    """Lets code that is loaded later use these."""
    with _linking:
        _exported.update(symbols)
        _define(symbols)


class LoadedCode:
    """Machine code in memory, for as long as this object lives."""

    def __init__(self, code: bytes, instead: Mapping[str, int] = {}) -> None:
        """It is linked to the symbols `instead` of those that were exported under their names."""
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine(0))
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        with _linking:
            _define(instead)
            self._engine.finalize_object()
            _define({name: _exported[name] for name in instead if name in _exported})
        self._addresses: dict[str, int] = {}

    def address(self, symbol: str) -> int:
        if symbol not in self._addresses:
            self._addresses[symbol] = int(self._engine.get_global_value_address(symbol))
        return self._addresses[symbol]
