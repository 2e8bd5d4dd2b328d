"""Pickles an answer so that either back end can load it: modules and kernels travel as their source."""

import importlib
import io
import marshal
import pickle
import sys
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from checker.source.kernel_lines import locate_lines
from checker.source.texts import Cell, Location, cells

_PUBLIC_MODULES = ("pycuda.driver", "pycuda.compiler", "pycuda.gpuarray", "pycuda.autoinit")
# A variable's address is a plain int, but it only means something together with its module.
_symbols: dict[int, tuple["weakref.ref[Any]", str]] = {}


def wrap_source_module() -> None:
    """Makes `SourceModule` and its kernels remember how they were made. Real PyCUDA's do not pickle."""
    compiler: Any = importlib.import_module("pycuda.compiler")

    class SourceModule(compiler.SourceModule):  # type: ignore[misc]
        source_lines: Sequence[Location] = ()

        def __init__(self, source: str, *args: Any, **options: Any) -> None:
            self.source_lines = self.source_lines or locate_lines(source)
            self.pitfalls_recipe = _rebuild_module, (source, args, options, self.source_lines)
            super().__init__(source, *args, **options)
            # Real PyCUDA binds this to the instance, so the method cannot simply be overridden.
            self._find_global = self.__dict__.pop("get_global", None)

        def get_global(self, name: str) -> Any:
            address, size = (self._find_global or super().get_global)(name)
            _symbols[address] = weakref.ref(self), name
            return address, size

        def get_function(self, name: str) -> Any:
            function = super().get_function(name)
            function.pitfalls_recipe = _rebuild_function, (self, name)
            return function

    compiler.SourceModule = SourceModule


def _rebuild_module(source: str, args: Any, options: Any, lines: Sequence[Location]) -> Any:
    kind = _look_up("pycuda.compiler", "SourceModule")
    module = kind.__new__(kind)
    module.source_lines = lines
    module.__init__(source, *args, **options)
    return module


def _rebuild_function(module: Any, name: str, prepared: str | None = None) -> Any:
    function = module.get_function(name)
    return function if prepared is None else function.prepare(prepared)


def _look_up(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


@dataclass(frozen=True)
class Parcel:
    data: bytes
    cells: tuple[Cell, ...]  # those that its code came from, oldest first

    def open(self) -> Any:
        for cell in self.cells:
            cell.register()
        return _Unpickler(io.BytesIO(self.data)).load()


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, symbol: Any) -> Any:
        module, name = symbol
        return module.get_global(name)[0]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.files: set[str] = set()
        self._public = {
            id(value): (module, name)
            for module in reversed(_PUBLIC_MODULES)
            for name, value in vars(sys.modules.get(module, ModuleType(""))).items()
            if not name.startswith("_") and (callable(value) or module == "pycuda.autoinit")
        }

    def persistent_id(self, value: Any) -> Any:
        if type(value) is int and value in _symbols and (module := _symbols[value][0]()):
            return module, _symbols[value][1]
        return None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            # cloudpickle would drop the file name, and with it the line's text in every finding.
            self.files.add(value.co_filename)
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, Location):
            self.files.add(value.file)
        if id(value) in self._public and not isinstance(value, ModuleType):
            return _look_up, self._public[id(value)]
        attributes = {} if isinstance(value, type) else getattr(value, "__dict__", {})
        if "pitfalls_recipe" in attributes:
            rebuild, arguments = attributes["pitfalls_recipe"]
            return rebuild, (*arguments, attributes["arg_format"]) if "arg_format" in attributes else arguments
        return super().reducer_override(value)


def pack(value: object) -> Parcel:
    pickler = _Pickler(file := io.BytesIO())
    pickler.dump(value)
    return Parcel(file.getvalue(), tuple(cell for cell in cells() if cell.file in pickler.files))
