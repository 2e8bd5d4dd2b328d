"""Fills the cache of an arm64 install from this machine, where compiling is ten times as quick as under QEMU.

    python tools/cross_build.py SITE_PACKAGES PROCESSOR [PROGRAM.cu ...]

PROCESSOR is that install's `jit.processor()`, as JSON. It builds the C runtime, and with any programs also the C++
library and each program's object and kernels. Linking them is left to the install.
"""

import importlib
import json
import sys
from pathlib import Path

import llvmlite.binding as llvm


def main(site: str, processor: str, *programs: str) -> None:
    # What is compiled names their headers by path, so these two must be that install's own.
    sys.path.insert(0, site)
    for package in ("checker", "ziglang"):
        importlib.import_module(package)
    sys.path.remove(site)

    from checker.emulator import cache, jit
    from checker.emulator.compiler import codegen, command_line, native
    from checker.emulator.cuda_c import compiling, cpp_library, linking

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    triple, name, features = json.loads(processor)
    vars(jit)["processor"] = lambda: (triple, name, features)
    vars(codegen)["host_triple"] = lambda: triple
    target = command_line.target
    vars(command_line)["target"] = lambda system="linux", machine="aarch64": target(system, machine)
    vars(cache)["MOST_BYTES"] = sys.maxsize

    native.inlined_module()
    if programs:
        cpp_library.build(print)
    for program in programs:
        compiled = compiling.compile_source(Path(program), [])
        if not compiled.has_errors:
            linking._device_module([compiled])
    # The precompiled headers would push all that out of the cache.
    for header in cache.folder().glob("*.file") if programs else ():
        header.unlink()


if __name__ == "__main__":
    main(*sys.argv[1:])
