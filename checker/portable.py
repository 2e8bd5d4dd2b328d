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

# A name that several of these hold travels under the first.
_PUBLIC_NAMES = "driver compiler tools elementwise reduction gpuarray cumath scan characterize autoinit autoprimaryctx"
_PUBLIC_MODULES = [f"pycuda.{name}" for name in _PUBLIC_NAMES.split()]
# A variable's address is a plain int, but it only means something together with its module.
_symbols: dict[int, tuple["weakref.ref[Any]", str]] = {}


def wrap_source_module() -> None:
    """Makes `SourceModule` and its kernels remember how they were made. Real PyCUDA's do not pickle."""
    compiler: Any = importlib.import_module("pycuda.compiler")

    class SourceModule(compiler.SourceModule):  # type: ignore[misc]
        source_lines: Sequence[Location] = ()

        def __init__(self, source: str, *args: Any, **options: Any) -> None:
            self.source_lines = self.source_lines or locate_lines(source)
            recipe = "pycuda.compiler", "SourceModule", (source, *args), options, self.source_lines
            self.pitfalls_recipe = _rebuild, recipe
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
    _wrap_snippet_kernel("pycuda.elementwise", "ElementwiseKernel")
    _wrap_snippet_kernel("pycuda.reduction", "ReductionKernel")


def _wrap_snippet_kernel(module: str, name: str) -> None:
    original = _look_up(module, name)

    def remember(self: Any, *args: Any, **options: Any) -> None:
        if "source_lines" not in vars(self):
            self.source_lines = {
                text: locate_lines(text) for text in (*args, *options.values()) if isinstance(text, str)
            }
        self.pitfalls_recipe = _rebuild, (module, name, args, options, self.source_lines)
        original.__init__(self, *args, **options)

    setattr(sys.modules[module], name, type(name, (original,), {"__init__": remember, "__module__": module}))


def _rebuild(module: str, name: str, args: Any, options: Any, lines: object) -> Any:
    kind = _look_up(module, name)
    made = kind.__new__(kind)
    made.source_lines = lines
    made.__init__(*args, **options)
    return made


def _rebuild_function(module: Any, name: str, prepared: str | None = None) -> Any:
    function = module.get_function(name)
    return function if prepared is None else function.prepare(prepared)


def _look_up(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def _is_pycudas_own(value: object) -> bool:
    """Not what a module merely imports, such as `partial`, which the other back end's module may lack."""
    home = getattr(value, "__module__", None) or ""
    return "pycuda" in home or home in (__name__, "Boost.Python") or (callable(value) and not home)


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
    def __init__(self, file: io.BytesIO, is_students: bool) -> None:
        super().__init__(file)
        self._is_students = is_students
        self.files: set[str] = set()
        self._public = {
            id(value): (module, name)
            for module in reversed(_PUBLIC_MODULES)
            for name, value in vars(sys.modules.get(module, ModuleType(""))).items()
            if not name.startswith("_") and _is_pycudas_own(value)
        }

    def persistent_id(self, value: Any) -> Any:
        if type(value) is int and value in _symbols and (module := _symbols[value][0]()):
            return module, _symbols[value][1]
        return None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            # cloudpickle would drop the file name, and with it the line's text in every finding.
            self.files.add(value.co_filename)
            return marshal.loads, (marshal.dumps(value if self._is_students else _without_file(value)),)
        if isinstance(value, Location):
            self.files.add(value.file)
        if isinstance(value, ModuleType):
            # The emulator's modules go by PyCUDA's names, so that a GPU's worker gets the real ones.
            name = next((known for known in ("pycuda", *_PUBLIC_MODULES) if sys.modules.get(known) is value), None)
            return (importlib.import_module, (name,)) if name else super().reducer_override(value)
        if id(value) in self._public:
            return _look_up, self._public[id(value)]
        attributes = {} if isinstance(value, type) else getattr(value, "__dict__", {})
        if "pitfalls_recipe" in attributes:
            rebuild, arguments = attributes["pitfalls_recipe"]
            return rebuild, (*arguments, attributes["arg_format"]) if "arg_format" in attributes else arguments
        return super().reducer_override(value)


def _without_file(code: CodeType) -> CodeType:
    constants = tuple(_without_file(value) if isinstance(value, CodeType) else value for value in code.co_consts)
    return code.replace(co_filename="<string>", co_consts=constants)


def pack(value: object, is_students: bool = True) -> Parcel:
    """A harness is not the student's, so no finding may cite its lines."""
    pickler = _Pickler(file := io.BytesIO(), is_students)
    pickler.dump(value)
    return Parcel(file.getvalue(), tuple(cell for cell in cells() if cell.file in pickler.files))
