"""Loads machine code into this process.

It calls llvmlite's library directly, whose version is pinned. llvmlite's Python side takes ten times as long to import
as this takes to run, and a program that is already compiled needs none of it.
"""

import ctypes
import threading
import weakref
from collections.abc import Mapping
from ctypes import byref, c_char_p, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
from llvmlite.utils import get_library_name

# Its calls hold Python's lock, so no two threads use our context at once.
_library = ctypes.PyDLL(str(Path(llvmlite.__file__).with_name("binding") / get_library_name()))


def _call(name: str, *arguments: object) -> c_void_p:
    function: Any = getattr(_library, f"LLVMPY_{name}")
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def _create(name: str, *arguments: object) -> c_void_p:
    """For a function that has a last parameter for why it failed."""
    if made := _call(name, *arguments, byref(error := c_char_p())):
        return made
    raise RuntimeError(f"LLVM cannot load machine code here: {error.value!r}")


def _text(name: str) -> str:
    _call(name, byref(text := c_char_p()))
    return (text.value or b"").decode()


@cache
def processor() -> tuple[str, str, str]:
    """Its triple, name and features."""
    _call("InitializeNativeTarget")
    _call("InitializeNativeAsmPrinter")
    triple = _text("GetProcessTriple")
    # The JIT's linker reads ELF better than it reads Windows's own format.
    if "windows" in triple:
        triple += "-elf"
    return triple, _text("GetHostCPUName"), ",".join(sorted(_text("GetHostCPUFeatures").split(",")))


def identity() -> str:
    """Machine code may be reused wherever this is the same."""
    return " ".join([llvmlite.__version__, *processor()])


_context = _call("ContextCreate")


def _new_engine() -> c_void_p:
    triple = processor()[0].encode()
    target = _create("GetTargetFromTriple", triple)
    machine = _call("CreateTargetMachine", target, triple, b"", b"", 0, b"default", b"jitdefault", 0, 1, b"")
    module = _create("ParseAssembly", _context, b"")
    # ARM needs llvmlite's own memory manager, which keeps an object's sections within reach of one another.
    engine = _create("CreateMCJITCompiler", module, machine, triple.startswith((b"arm64", b"aarch64")))
    # An engine must be made with a module, and would start a whole code generator to compile it.
    _call("RemoveModule", engine, module, byref(c_char_p()))
    _call("DisposeModule", module)
    return engine


_linking = threading.Lock()
_exported: dict[str, int] = {}


def _define(symbols: Mapping[str, int]) -> None:
    for name, address in symbols.items():
        _call("AddSymbol", name.encode(), c_void_p(address))


def export(symbols: Mapping[str, int]) -> None:
    """Lets code that is loaded later use these."""
    with _linking:
        _exported.update(symbols)
        _define(symbols)


class LoadedCode:
    """Machine code in memory, for as long as this object lives."""

    def __init__(self, code: bytes, instead: Mapping[str, int] = {}) -> None:
        """It is linked to the symbols `instead` of those that were exported under their names."""
        self._engine = _new_engine()
        weakref.finalize(self, _call, "DisposeExecutionEngine", self._engine).atexit = False
        file = _call("CreateObjectFile", code, c_size_t(len(code)))
        _call("MCJITAddObjectFile", self._engine, file)
        _call("DisposeObjectFile", file)
        with _linking:
            _define(instead)
            _call("FinalizeObject", self._engine)
            _define({name: _exported[name] for name in instead if name in _exported})
        self._addresses: dict[str, int] = {}

    def address(self, symbol: str) -> int:
        if symbol not in self._addresses:
            self._addresses[symbol] = _call("GetGlobalValueAddress", self._engine, symbol.encode()).value or 0
        return self._addresses[symbol]
