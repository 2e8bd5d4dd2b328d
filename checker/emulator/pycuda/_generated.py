"""Kernels whose source we write around the user's snippets. They run, and are checked, like any other kernel."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from checker.emulator import device, driver
from checker.emulator.module import LoadedModule
from checker.emulator.own_kernels import recipes
from checker.emulator.own_kernels.recipes import Recipe
from checker.emulator.pycuda._calls import refuse
from checker.emulator.pycuda._clocks import emulated
from checker.emulator.pycuda._function import Function
from checker.emulator.pycuda._type_names import Dtype, VectorArg, parse_c_arg
from checker.emulator.pycuda.compiler import _load, _load_program
from checker.emulator.pycuda.tools import context_dependent_memoize
from checker.source.kernel_lines import locate_lines
from checker.source.texts import Location

_BLOCK = 256
# A line of source, and where the user typed it.
Line = tuple[str, Location | None]


def ours(text: str) -> list[Line]:
    """Lines that nobody typed. What goes wrong in them is placed at the call."""
    return [(line, None) for line in text.split("\n")]


def require_contiguous(*arrays: Any) -> None:
    if not all(array.flags.forc for array in arrays):
        raise RuntimeError("only contiguous arrays may be used as arguments to this operation")


def require_elements(array: Any) -> None:
    """An empty array has None for its address, which PyCUDA cannot pass to a kernel."""
    if array.gpudata is None:
        refuse(struct.error("required argument is not an integer"), "empty-array")


@context_dependent_memoize
def _load_once(lines: tuple[Line, ...], options: tuple[str, ...]) -> LoadedModule:
    texts, places = zip(*lines, strict=True)
    if any("complex" in text for text in texts):  # PyCUDA always has this header, but it takes time to read.
        texts, places = ("#include <pycuda-complex.hpp>", *texts), (None, *places)
    return _load("\n".join(texts), places, options, (), extern_c=False)


@context_dependent_memoize
def _load_own(recipe: Recipe) -> LoadedModule:
    return _load_program(recipes.program(replace(recipe, is_traced=bool(device.current().recorder))), [None])


@emulated
def load(source: Sequence[Line] | Recipe, options: Sequence[str] | None) -> LoadedModule:
    module: LoadedModule = (
        _load_own(source) if isinstance(source, Recipe) else _load_once(tuple(source), tuple(options or ()))
    )
    return module


@emulated
def launch(
    source: Sequence[Line] | Recipe,
    name: str,
    threads: int,
    codes: Sequence[str | Dtype],
    values: Sequence[Any],
    stream: object = None,
    options: Sequence[str] | None = None,
    is_library_kernel: bool = False,
) -> None:
    module, is_library_kernel = load(source, options), is_library_kernel or isinstance(source, Recipe)
    function = Function(driver.Function(module, module.program.kernels[name], is_library_kernel)).prepare(codes)
    threads = max(threads, 1)
    function.prepared_async_call((-(-threads // _BLOCK), 1), (min(threads, _BLOCK), 1, 1), stream, *values)


class SnippetKernel:
    """What the elementwise, reduction and scan kernels share."""

    # Set in advance by whoever rebuilds a kernel far from the code that held its snippets.
    source_lines: Mapping[str, Sequence[Location | None]] = {}
    _ignores_extras = False

    def _typed(self, snippet: str) -> list[Line]:
        places = self.source_lines.get(snippet) or locate_lines(snippet)
        return list(zip(snippet.split("\n"), places, strict=True)) if snippet else []

    def _beside(self, snippet: str, text: str) -> list[Line]:
        """Lines of ours, in which what goes wrong is placed at a snippet of the user's."""
        place = next((place for _, place in self._typed(snippet)), None)
        return [(line, place) for line in text.split("\n")]

    def _bind(self, declarations: str, args: Sequence[Any]) -> tuple[list[str | Dtype], list[Any], Any]:
        """The codes and values to launch with, and the first array, whose size sets the number of elements."""
        parameters = map(parse_c_arg, declarations.split(","))
        codes: list[str | Dtype] = [
            "P" if isinstance(declared, VectorArg) else declared.dtype for declared in parameters
        ]
        pairs = [(isinstance(code, str), value) for code, value in zip(codes, args, strict=False)]
        arrays = [value for is_array, value in pairs if is_array]
        if not any(isinstance(code, str) for code in codes):
            raise AssertionError("the kernel needs at least one array among its arguments")
        if len(args) < len(codes) or (len(args) > len(codes) and not self._ignores_extras):
            text = f"pack requires exactly {len(codes) + 1} arguments"
            error = struct.error(text) if arrays else IndexError("list index out of range")
            refuse(error, "prepared-count", wanted=len(codes), given=len(args))
        for array in arrays:
            if not hasattr(array, "gpudata"):
                kind = type(array).__name__
                facts = {"function": "this kernel", "role": "an array argument", "type": kind, "wanted": "a GPUArray"}
                refuse(AttributeError(f"'{kind}' object is not a GPUArray"), "python-type", **facts)
        require_contiguous(*arrays)
        return codes, [value.gpudata if is_array else value for is_array, value in pairs], arrays[0]
