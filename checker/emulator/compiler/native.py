"""Compiles and loads the C runtime."""

import ctypes
import pickle
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from checker.emulator import jit
from checker.emulator.cache import remember
from checker.emulator.compiler import clang
from checker.emulator.compiler.ir import Function, Global, Module, symbol_of
from checker.emulator.compiler.reader import read_module
from checker.emulator.events import Array
from checker.emulator.pages import untouched_zeros
from checker.emulator.runtime import abi

_FLAGS = "-O2 -S -emit-llvm -nostdinc -I. -fno-stack-protector -fno-strict-aliasing -fwrapv".split()
_INLINED = Path(abi.__file__).with_name("inlined.c")
_LONGEST_STRING = 1 << 16


class _Compiled(NamedTuple):
    machine_code: bytes
    symbols: list[str]
    inlined: bytes  # a pickled `Module`, which is slow to load, and of use only to the compiler


def _to_ir(sources: list[Path], *flags: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "constants.h").write_text(abi.constants_header())
        done = clang.run(
            [*_FLAGS, *flags, f"--target={jit.host_triple()}", *map(str, sources)], Path(folder), is_limited=False
        )
        if done.returncode:
            raise RuntimeError(f"The emulator's runtime did not compile:\n{done.stderr}")
        return [Path(folder, source.stem + ".ll").read_text(encoding="utf-8") for source in sources]


def _compile() -> _Compiled:
    parts = _to_ir(sorted(set(_INLINED.parent.glob("*.c")) - {_INLINED}), "-Xclang", "-disable-llvm-passes")
    symbols = set()
    for module in (read_module(part, is_shallow=True) for part in parts):
        symbols |= {*module.functions, *module.declarations, *map(symbol_of, module.globals)}
    exported = sorted(symbol for symbol in symbols if symbol.startswith("pf_"))
    machine_code = jit.machine_code(jit.optimised(*parts, level=2, exported=exported), level=2, exported=exported)
    return _Compiled(machine_code, exported, pickle.dumps(_without_target(read_module(_to_ir([_INLINED])[0]))))


def _without_target(module: Module) -> Module:
    """Code that goes into a module must be as neutral as the module is."""
    everything: list[Function | Global] = [*module.functions.values(), *module.declarations.values()]
    for known in [*everything, *module.globals.values()]:
        known.linkage = tuple(word for word in known.linkage if word not in ("dso_local", "local_unnamed_addr"))
    numbered = {node: record for node, record in module.metadata.items() if not node.startswith("!llvm.")}
    return replace(module, target={}, attributes={}, metadata=numbered)


@cache
def inlined_module() -> Module:
    """The functions of inlined.c, which are copied into each module."""
    module: Module = pickle.loads(remember(["runtime"], _compile).inlined)
    return module


class Runtime:
    def __init__(self) -> None:
        machine_code, symbols, *_ = remember(["runtime"], _compile)
        self._sites = untouched_zeros(abi.MAX_SITES * abi.SITE.itemsize)
        given = {"pf_sites": self._sites.ctypes.data}
        self._code = jit.LoadedCode(machine_code, given)
        self.symbols = {symbol: self._code.address(symbol) for symbol in symbols if symbol not in given} | given
        number = ctypes.c_int64
        self.launch = ctypes.CFUNCTYPE(None, number)(self._code.address("pf_launch"))
        self.forget = ctypes.CFUNCTYPE(None, number)(self._code.address("pf_forget"))
        self.forget_footprint = ctypes.CFUNCTYPE(None, number)(self._code.address("pf_forget_footprint"))
        self.peek_argument = ctypes.CFUNCTYPE(*[number] * 5)(self._code.address("pf_peek_argument"))
        self._peek_string = ctypes.CFUNCTYPE(*[number] * 5)(self._code.address("pf_peek_string"))
        self.trace_buffer = self._code.address("pf_trace_buffer")
        self._text = ctypes.create_string_buffer(_LONGEST_STRING)

    def load_sites(self, sites: Array) -> Array:
        """Gives the next launch a copy of a module's sites, in which it leaves its results."""
        self._sites[: sites.nbytes] = sites.view(np.uint8)
        return self._sites[: sites.nbytes].view(abi.SITE)

    def peek_string(self, address: int, site: int) -> bytes:
        length = self._peek_string(address, site, ctypes.addressof(self._text), _LONGEST_STRING)
        return ctypes.string_at(self._text, length)


@cache
def runtime() -> Runtime:
    first = Runtime()
    jit.export(first.symbols)
    return first
