"""Compiles the C runtime. native.py keeps and loads the result."""

import tempfile
from dataclasses import replace
from pathlib import Path

from checker.emulator.compiler import clang, codegen
from checker.emulator.compiler.ir import Function, Global, Module, symbol_of
from checker.emulator.compiler.printer import print_module
from checker.emulator.compiler.reader import read_module
from checker.emulator.datatypes import round_up
from checker.emulator.runtime import abi

_FLAGS = "-O2 -S -emit-llvm -nostdinc -I. -fno-stack-protector -fno-strict-aliasing -fwrapv -fsigned-char".split()
_INLINED = Path(abi.__file__).with_name("inlined.c")
_ALIGNMENT = 64


def _to_ir(sources: list[Path], *flags: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "constants.h").write_text(abi.constants_header())
        done = clang.run(
            [*_FLAGS, *flags, f"--target={codegen.host_triple()}", *map(str, sources)], Path(folder), is_limited=False
        )
        if done.returncode:
            raise RuntimeError(f"The emulator's runtime did not compile:\n{done.stderr}")
        return [Path(folder, source.stem + ".ll").read_text(encoding="utf-8") for source in sources]


def build() -> tuple[bytes, list[str], dict[str, int], Module]:
    """Its machine code, the symbols that it exports, `native.offsets`, and the functions of inlined.c."""
    texts = _to_ir(sorted(set(_INLINED.parent.glob("*.c")) - {_INLINED}), "-Xclang", "-disable-llvm-passes")
    modules = [read_module(text, is_shallow=True) for text in texts]
    offsets = _take_out_variables(modules)
    symbols = set()
    for module in modules:
        symbols |= {*module.functions, *module.declarations, *map(symbol_of, module.globals)}
    exported = sorted(symbol for symbol in symbols if symbol.startswith("pf_") and symbol not in offsets)
    optimised = codegen.optimised(*map(print_module, modules), level=2, exported=exported)
    machine_code = codegen.machine_code(optimised, level=2, exported=exported)
    return machine_code, exported, offsets, _without_target(read_module(_to_ir([_INLINED])[0]))


def _take_out_variables(modules: list[Module]) -> dict[str, int]:
    """Those that kernels can reach are left for native.py to provide, side by side. Returns the offset of each."""
    offsets, end = {}, 0
    for known in (known for module in modules for known in module.globals.values()):
        if known.name.startswith("@pf_") and known.initial and known.initial.text in ("0", "null", "zeroinitializer"):
            known.initial, known.linkage = None, ("external", "global")
            offsets[symbol_of(known.name)] = end
            end += round_up(known.type.size, _ALIGNMENT)
    return offsets | {"pf_sites": end}


def _without_target(module: Module) -> Module:
    """Code that goes into a module must be as neutral as the module is."""
    everything: list[Function | Global] = [*module.functions.values(), *module.declarations.values()]
    for known in [*everything, *module.globals.values()]:
        known.linkage = tuple(word for word in known.linkage if word not in ("dso_local", "local_unnamed_addr"))
    numbered = {node: record for node, record in module.metadata.items() if not node.startswith("!llvm.")}
    return replace(module, target={}, attributes={}, metadata=numbered)
