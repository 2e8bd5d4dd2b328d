"""From a module's rewritten functions to its machine code."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from functools import cache

from checker.emulator import dump
from checker.emulator.compiler import codegen, native
from checker.emulator.compiler.ir import POINTER, VOID, Function, Instruction, Module, Value
from checker.emulator.compiler.printer import print_module
from checker.emulator.compiler.reader import read_module
from checker.emulator.compiler.writer import Unit

# Optimising a larger module takes longer than running it.
_MOST_OPTIMISED_SITES, _MOST_INLINED_SITES = 2000, 500
_EMPTY_FRAME_BYTES = 24  # two function pointers, and where to resume
_PREAMBLE = """
@pf_builtins = external global [12 x i32]
@pf_current = external global ptr
@pf_variables = external global ptr
@pf_fuel = external global i64
@pf_returned = external global i64
@pf_shuffle_taint = external global i64
@pf_in_step = external global i64
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare ptr @llvm.coro.begin(token, ptr)
declare i64 @llvm.coro.size.i64()
declare void @llvm.coro.end(ptr, i1, token)
declare void @llvm.coro.resume(ptr)
declare ptr @pf_frame(i64, i64)
"""


def machine_code(
    unit: Unit, functions: Sequence[str], entries: Sequence[str], optimises: bool = True
) -> tuple[bytes, dict[str, int]]:
    """Also returns the size of each kernel's frame, by its entry."""
    level, inlines = int(optimises and len(unit.sites) <= _MOST_OPTIMISED_SITES), len(unit.sites) <= _MOST_INLINED_SITES
    text = "\n".join([_PREAMBLE, *unit.declarations.values(), *functions])
    dump.keep("instrumented", text)
    helpers = _helpers(unit.declarations, "alwaysinline" if level and inlines else "noinline")
    module = read_module(codegen.optimised(text, print_module(helpers), level=level, exported=entries), is_shallow=True)

    # LLVM has now split each kernel into its start and its `resume`. Each goes inside a loop over a warp's lanes.
    frames = {entry: _expose_resume(module, entry) for entry in entries}
    for name in (inlined := [name for entry in entries for name in (entry, f"{entry}.resume")]):
        module.functions[name] = _given_its_thread(module.functions[name])
    parts = map(print_module, [with_one_base(module, native.offsets()), *map(_lane_loops, entries)])
    exported = [f"{entry}_{loop}" for entry in entries for loop in ("start", "resume")]
    return codegen.machine_code(*parts, level=level, exported=exported, inlined=inlined), frames


def _helpers(names: Container[str], *attributes: str) -> Module:
    """Those of these functions that inlined.c has."""
    module = native.inlined_module()
    wanted = (function for name, function in module.functions.items() if name in names)
    return replace(module, functions={function.name: replace(function, suffix=attributes) for function in wanted})


def with_one_base(module: Module, offsets: Mapping[str, int]) -> Module:
    """Reaches each of the runtime's variables from `pf_state`. An address for each is slower to link and run."""
    places = {f"@{name}": f"getelementptr (i8, ptr @pf_state, i64 {at})" for name, at in offsets.items()}
    others = {name: known for name, known in module.globals.items() if name not in places}
    return replace(module, globals=others, others=[*module.others, "@pf_state = external global [0 x i8]"]).renamed(
        places
    )


def _expose_resume(module: Module, entry: str) -> int:
    """Lets a kernel's `resume` be called by name, and by nothing else. Returns the size of its frame."""
    name, start = f"{entry}.resume", module.functions[entry]
    pieces = {f"@{entry}.{piece}" for piece in ("resume", "destroy", "cleanup")}
    start.blocks = {
        label: [step for step in block if step.opcode != "store" or pieces.isdisjoint(step.globals())]
        for label, block in start.blocks.items()
    }
    if name not in module.functions:  # It never waits.
        frame = Value(POINTER, "%frame")
        module.functions[name] = Function(name, f"@{name}", VOID, [frame], blocks={"": [Instruction("ret")]})
    resume = module.functions[name]
    resume.linkage = ("fastcc",)
    return resume.parameters[0].dereferenceable or _EMPTY_FRAME_BYTES


def _given_its_thread(function: Function) -> Function:
    running = Value(POINTER, "%pf.running")
    return replace(function.renamed({"@pf_current": running.text}), parameters=[*function.parameters, running])


def _lane_loops(entry: str) -> Module:
    names = {"@pf_start_lanes": f"@{entry}_start", "@pf_resume_lanes": f"@{entry}_resume"}
    return _any_lane_loops().renamed(names | {"@pf_kernel": f"@{entry}", "@pf_kernel_resume": f"@{entry}.resume"})


@cache
def _any_lane_loops() -> Module:
    loops = _helpers(("pf_start_lanes", "pf_resume_lanes")).renamed({})  # a copy, to change
    loops.declarations["pf_kernel_resume"].linkage = ("fastcc",)
    for block in loops.functions["pf_resume_lanes"].blocks.values():
        block[:] = [replace(step, flags=("fastcc",)) if step.detail == "pf_kernel_resume" else step for step in block]
    return with_one_base(read_module(print_module(loops), is_shallow=True), native.offsets())
