"""Compiles and loads the C runtime."""

import ctypes
import re
import tempfile
from collections.abc import Container
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from checker.emulator import jit
from checker.emulator.cache import remember
from checker.emulator.compiler import clang
from checker.emulator.events import Array
from checker.emulator.pages import untouched_zeros
from checker.emulator.runtime import abi

_FLAGS = "-O2 -S -emit-llvm -nostdinc -I. -fno-stack-protector -fno-strict-aliasing -fwrapv".split()
_INLINED = Path(abi.__file__).with_name("inlined.c")
_DEFINITION = re.compile(r"^define .*?@(\w+)\(.*?^}\n", re.MULTILINE | re.DOTALL)
# Code that goes into a module must be as neutral as the module is.
_TIED_TO_TARGET = re.compile(r"^(target|attributes|!llvm\.).*| #\d+\b| dso_local| local_unnamed_addr", re.MULTILINE)
_LONGEST_STRING = 1 << 16


class _Compiled(NamedTuple):
    machine_code: bytes
    symbols: list[str]
    inlined_preamble: str
    inlined: dict[str, str]  # the IR of each function of inlined.c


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
    symbols = sorted(set(re.findall(r"@(pf_\w+)(?:\(| =)", "\n".join(parts))))
    inlined = _TIED_TO_TARGET.sub("", _to_ir([_INLINED])[0])
    functions = {match[1]: match[0] for match in _DEFINITION.finditer(inlined)}
    machine_code = jit.machine_code(jit.optimised(*parts, level=2, exported=symbols), level=2, exported=symbols)
    return _Compiled(machine_code, symbols, _DEFINITION.sub("", inlined), functions)


def inlined_functions(names: Container[str], attribute: str) -> str:
    """The IR of those of these functions that are copied into a module."""
    compiled = remember(["runtime"], _compile)
    wanted = (text.replace(") {", f") {attribute} {{", 1) for name, text in compiled.inlined.items() if name in names)
    return "\n".join([compiled.inlined_preamble, *wanted])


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
        self.forget_marks = ctypes.CFUNCTYPE(None, number)(self._code.address("pf_forget_marks"))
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
