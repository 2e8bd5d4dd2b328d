"""`pycuda.elementwise`."""

import builtins
from collections.abc import Sequence
from typing import Any

from checker.emulator.pycuda._generated import Line, SnippetKernel, launch, ours
from checker.emulator.pycuda._strict import missing_names
from checker.emulator.pycuda._type_names import Argument
from checker.emulator.pycuda._type_names import ScalarArg as ScalarArg
from checker.emulator.pycuda._type_names import VectorArg as VectorArg

__getattr__ = missing_names(
    "pycuda.elementwise",
    "get_elwise_kernel get_elwise_kernel_and_types get_elwise_module get_elwise_range_module "
    "get_linear_combination_kernel",
)


class ElementwiseKernel(SnippetKernel):
    __getattr__ = missing_names("ElementwiseKernel", "get_texref generate_stride_kernel_and_types")

    def __init__(
        self,
        arguments: str | Sequence[Argument],
        operation: str,
        name: str = "kernel",
        keep: bool = False,
        options: Sequence[str] | None = None,
        preamble: str = "",
        loop_prep: str = "",
        after_loop: str = "",
    ) -> None:
        if not isinstance(arguments, str):
            arguments = ", ".join(argument.declarator() for argument in arguments)
        self._arguments, self._name, self._options = arguments, name, options
        self._snippets = [self._typed(snippet) for snippet in (preamble, arguments, loop_prep, operation, after_loop)]

    def _source(self, bounds: str, index: str) -> list[Line]:
        """Each thread takes one element. The loop is there for an operation that says `continue`."""
        preamble, arguments, before, operation, after = self._snippets
        return [
            *ours("#include <stdint.h>"),
            *preamble,
            *ours(f'extern "C" __global__ void {self._name}('),
            *arguments,
            *ours(f", {bounds}, long _count) {{ long _turn = blockIdx.x * (long)blockDim.x + threadIdx.x; {index};"),
            # PyCUDA's own kernel has these variables, and some operations use them.
            *ours("[[maybe_unused]] size_t tid = threadIdx.x, cta_start = _turn - tid;"),
            *ours("[[maybe_unused]] size_t total_threads = gridDim.x * (size_t)blockDim.x;"),
            *before,
            *ours("; if (_turn < _count) do {"),
            *operation,
            *ours("; } while (0);"),
            *after,
            *ours("; }"),
        ]

    def __call__(self, *args: Any, range: Any = None, slice: Any = None, stream: object = None) -> None:
        codes, values, first = self._bind(self._arguments, args)
        if range is not None and slice is not None:
            raise TypeError("may not specify both range and slice keyword arguments")
        if range is not None and range.step is None:
            raise TypeError("unsupported operand type(s) for //: 'int' and 'NoneType'")
        if range is None and slice is None:
            source, numbers = self._source("size_t n", "size_t i = _turn"), [first.size, first.size]
        else:
            start, stop, step = slice.indices(first.size) if slice else (range.start, range.stop, range.step)
            source = self._source("long start, long stop, long step", "long i = start + _turn * step")
            numbers = [start, stop, step, len(builtins.range(start, stop, step))]
        launch(source, self._name, numbers[-1], codes + ["q"] * len(numbers), values + numbers, stream, self._options)
