"""Optimises host IR, and turns it into machine code."""

from collections.abc import Collection, Sequence

import llvmlite.binding as llvm

from checker.emulator import dump, jit


def host_triple() -> str:
    return str(llvm.get_process_triple())


def _target_machine(optimisation: int) -> llvm.TargetMachine:
    triple, name, features = jit.processor()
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
    if level == 1:
        # This level leaves it out. It takes a thread that ran through a barrier straight to its next turn.
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_jump_threading_pass()
        passes.run(module, builder)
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
    passes.add_sroa_pass()
    passes.run(module, _builder(machine, level))
    dump.keep("final", module)
    return bytes(machine.emit_object(module))
