"""From a module's rewritten functions to its machine code."""

import re
from collections.abc import Sequence

from checker.emulator import jit
from checker.emulator.compiler import native
from checker.emulator.compiler.writer import Unit

# Optimising a larger module takes longer than running it.
_MOST_OPTIMISED_SITES, _MOST_INLINED_SITES = 2000, 500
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
declare void @frame_size(ptr, i64)
"""
_FRAME_SIZE = re.compile(r".*call void @frame_size\(ptr[^@]*@(\w+), i64 (\d+)\).*")


def machine_code(
    unit: Unit, functions: Sequence[str], entries: Sequence[str], optimises: bool = True
) -> tuple[bytes, dict[str, int]]:
    """Also returns the size of each kernel's frame, by its entry."""
    level, inlines = int(optimises and len(unit.sites) <= _MOST_OPTIMISED_SITES), len(unit.sites) <= _MOST_INLINED_SITES
    text = "\n".join([_PREAMBLE, *unit.declarations.values(), *functions])
    helpers = native.inlined_functions(unit.declarations, "alwaysinline" if level and inlines else "noinline")
    text = jit.optimised(text, helpers, level=level, exported=entries)

    # LLVM has now split each kernel into its start and its `resume`. Each goes inside a loop over a warp's lanes.
    frames = {entry: int(size) for entry, size in _FRAME_SIZE.findall(text)}
    text, loops = _FRAME_SIZE.sub("", text), []
    for entry in entries:
        if f"@{entry}.resume(" not in text:
            text += f"define internal fastcc void @{entry}.resume(ptr %frame) {{\nret void\n}}\n"
        text = text.replace(f"define internal fastcc void @{entry}.resume(", f"define fastcc void @{entry}.resume(")
        text = re.sub(rf".*store ptr @{entry}\.(resume|destroy|cleanup),.*", "", text)
        loop = native.inlined_functions(("pf_start_lanes", "pf_resume_lanes"), "")
        loop = loop.replace("void @pf_kernel_resume", f"fastcc void @{entry}.resume").replace("@pf_kernel", f"@{entry}")
        loops.append(re.sub(r"@pf_(start|resume)_lanes", rf"@{entry}_\1", loop))
    exported = [f"{entry}_{loop}" for entry in entries for loop in ("start", "resume")]
    inlined = [name for entry in entries for name in (entry, f"{entry}.resume")]
    return jit.machine_code(text, *loops, level=level, exported=exported, inlined=inlined), frames
