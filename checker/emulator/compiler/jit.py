"""Turns host IR into machine code, and loads it into this process."""

from collections.abc import Collection
from functools import cache

import llvmlite
import llvmlite.binding as llvm


@cache
def _processor() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.get_process_triple()
    # The JIT's linker reads ELF better than it reads Windows's own format.
    triple += "-elf" * ("windows" in triple)
    return triple, llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def identity() -> str:
    """Machine code may be reused wherever this is the same."""
    return " ".join([llvmlite.__version__, *_processor()])


def host_triple() -> str:
    return str(llvm.get_process_triple())


def _target_machine(optimisation: int) -> llvm.TargetMachine:
    triple, name, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=optimisation, jit=True)


def machine_code(*parts: str, optimisation: int = 1, exported: Collection[str] = ()) -> bytes:
    """Given `exported`, nothing else can be reached from outside, which frees the optimiser."""
    machine, context = _target_machine(optimisation), llvm.create_context()
    module, *others = (llvm.parse_assembly(part, context) for part in parts)
    for other in others:
        module.link_in(other)
    for value in (*module.functions, *module.global_variables) if exported else ():
        if not (value.is_declaration or value.name in exported):
            value.linkage = "internal"
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=optimisation)
    tuning.loop_unrolling = False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    return bytes(machine.emit_object(module))


class LoadedCode:
    """Machine code in memory, for as long as this object lives."""

    def __init__(self, code: bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine(0))
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def address(self, symbol: str) -> int:
        return int(self._engine.get_global_value_address(symbol))

    def export(self, symbol: str) -> None:
        """Lets code that is loaded later use this symbol."""
        llvm.add_symbol(symbol, self.address(symbol))
