"""Loads the C runtime, which is compiled on first use."""

import ctypes
import pickle
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from checker.emulator import jit
from checker.emulator.cache import remember
from checker.emulator.events import Array
from checker.emulator.pages import untouched_zeros
from checker.emulator.runtime import abi

if TYPE_CHECKING:
    from checker.emulator.compiler.ir import Module

_LONGEST_STRING = 1 << 16


class _Compiled(NamedTuple):
    machine_code: bytes
    symbols: list[str]
    offsets: dict[str, int]
    inlined: bytes  # a pickled `Module`, which is slow to load, and of use only to the compiler


def _compile() -> _Compiled:
    from checker.emulator.compiler import runtime_build

    machine_code, symbols, offsets, inlined = runtime_build.build()
    return _Compiled(machine_code, symbols, offsets, pickle.dumps(inlined))


@cache
def inlined_module() -> "Module":
    """The functions of inlined.c, which are copied into each module."""
    module: Module = pickle.loads(remember(["runtime"], _compile).inlined)
    return module


def offsets() -> dict[str, int]:
    """From `pf_state`, of each variable that kernels can reach. One register then serves them for all."""
    return remember(["runtime"], _compile).offsets


class Runtime:
    def __init__(self) -> None:
        machine_code, symbols, offsets, _ = remember(["runtime"], _compile)
        state = untouched_zeros(offsets["pf_sites"] + abi.MAX_SITES * abi.SITE.itemsize)
        self._sites = state[offsets["pf_sites"] :].view(abi.SITE)
        self._site_bytes = self._sites.view(np.uint8).data
        given = {"pf_state": state.ctypes.data}
        self._code = jit.LoadedCode(machine_code, given)
        self.symbols = {symbol: self._code.address(symbol) for symbol in symbols} | given
        number = ctypes.c_int64
        self.launch = ctypes.CFUNCTYPE(None, number)(self._code.address("pf_launch"))
        self.forget = ctypes.CFUNCTYPE(None, number)(self._code.address("pf_forget"))
        self.forget_footprint = ctypes.CFUNCTYPE(None, number)(self._code.address("pf_forget_footprint"))
        self.peek_argument = ctypes.CFUNCTYPE(*[number] * 5)(self._code.address("pf_peek_argument"))
        self._peek_string = ctypes.CFUNCTYPE(*[number] * 5)(self._code.address("pf_peek_string"))
        self.trace_buffer = state.ctypes.data + offsets["pf_trace_buffer"]
        self._text = ctypes.create_string_buffer(_LONGEST_STRING)

    def load_sites(self, sites: Array) -> Array:
        """Gives the next launch a copy of a module's sites, in which it leaves its results."""
        self._site_bytes[: sites.nbytes] = sites.tobytes()
        return self._sites[: len(sites)]

    def peek_string(self, address: int, site: int) -> bytes:
        length = self._peek_string(address, site, ctypes.addressof(self._text), _LONGEST_STRING)
        return ctypes.string_at(self._text, length)


@cache
def runtime() -> Runtime:
    first = Runtime()
    jit.export(first.symbols)
    return first
