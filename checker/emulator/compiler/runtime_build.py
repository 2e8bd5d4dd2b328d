"""Compiles the C runtime. native.py keeps and loads the result."""

import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from checker.emulator.compiler import clang, codegen
from checker.emulator.compiler.ir import Function, Global, Module, symbol_of
from checker.emulator.compiler.machine import with_one_base
from checker.emulator.compiler.printer import print_module
from checker.emulator.compiler.reader import read_module
from checker.emulator.datatypes import round_up
from checker.emulator.runtime import abi

_FLAGS = (
    "-O2 -S -emit-llvm -o - -nostdinc -I. "
    "-fno-stack-protector -fno-strict-aliasing -fwrapv -fsigned-char -ffp-contract=off"
).split()
_INLINED = Path(abi.__file__).with_name("inlined.c")
_CACHE_LINE, _ZEROS = 64, ("0", "false", "null", "zeroinitializer")


def _to_ir(sources: list[Path]) -> list[str]:
    """Only inlined.c is optimised by itself."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(folder, "constants.h").write_text(abi.constants_header())
        flags = [*_FLAGS, f"--target={codegen.host_triple()}"]
        linked_flags = [*flags, "-Xclang", "-disable-llvm-passes"]
        if codegen.host_triple().startswith("x86_64"):  # Its oldest processors lack the vectors that barriers.c uses.
            linked_flags.append("-march=native")

        def compiled(source: Path) -> str:
            done = clang.run(
                [*(flags if source == _INLINED else linked_flags), str(source)], Path(folder), is_limited=False
            )
            if done.returncode:
                raise RuntimeError(f"The emulator's runtime did not compile:\n{done.stderr}")
            return done.stdout

        return list(pool.map(compiled, sources))


def build() -> tuple[bytes, list[str], dict[str, int], Module]:
    """Its machine code, the functions that it exports, `native.offsets`, and the functions of inlined.c."""
    inlined, *texts = _to_ir([_INLINED, *sorted(set(_INLINED.parent.glob("*.c")) - {_INLINED})])
    exported = {name for text in texts for name in re.findall(r"@(pf_\w+)", text)}
    module = read_module(codegen.optimised(*texts, level=2, exported=exported), is_shallow=True)
    offsets, functions = _lay_out(module), sorted(exported.intersection(module.functions))
    machine_code = codegen.machine_code(print_module(with_one_base(module, offsets)), level=2, exported=functions)
    reachable = {name: offset for name, offset in offsets.items() if name in exported}
    return machine_code, functions, reachable, _without_target(read_module(inlined))


def _lay_out(module: Module) -> dict[str, int]:
    """The offset of each variable that starts as zeros, in the block that native.py provides. The sites come last."""
    offsets, end = {}, 0
    # A thread that runs through barriers indexes the first, and LLVM would keep a second counter for an offset.
    for known in sorted(module.globals.values(), key=lambda known: (known.name != "@pf_barriers", known.type.size)):
        if "global" in known.linkage and known.initial and known.initial.text in _ZEROS:
            align = next(int(words.split()[1]) for words in known.suffix if words.startswith("align "))
            offsets[symbol_of(known.name)] = start = round_up(end, align)
            end = start + known.type.size
    return offsets | {"pf_sites": round_up(end, _CACHE_LINE)}


def _without_target(module: Module) -> Module:
    """Code that goes into a module must be as neutral as the module is."""
    everything: list[Function | Global] = [*module.functions.values(), *module.declarations.values()]
    for known in [*everything, *module.globals.values()]:
        known.linkage = tuple(word for word in known.linkage if word not in ("dso_local", "local_unnamed_addr"))
    numbered = {node: record for node, record in module.metadata.items() if not node.startswith("!llvm.")}
    return replace(module, target={}, attributes={}, metadata=numbered)
