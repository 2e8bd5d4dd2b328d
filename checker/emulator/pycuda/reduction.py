"""`pycuda.reduction`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from checker.emulator.own_kernels.recipes import Recipe
from checker.emulator.pycuda._array import GPUArray
from checker.emulator.pycuda._calls import unsupported
from checker.emulator.pycuda._generated import Line, SnippetKernel, launch, load, ours
from checker.emulator.pycuda._strict import missing_names
from checker.emulator.pycuda._type_names import dtype_to_ctype

__getattr__ = missing_names(
    "pycuda.reduction",
    "get_all_kernel get_any_kernel get_dot_kernel get_minmax_kernel get_reduction_kernel_and_types "
    "get_reduction_module get_subset_dot_kernel get_subset_minmax_kernel get_subset_sum_kernel get_sum_kernel",
)
# Each pass folds this many values into one. Short runs keep a float sum about as exact as a GPU's tree does.
_RUN = 32
_SAMPLED_RUNS = 256
# Three values in one run, against two runs that are joined. As in PyCUDA, each run starts from the neutral value.
_TRY_GROUPINGS = """if (_is_sample && i != _turn) {
    out_type _one = _fold(_fold(_head, _last), _next), _two = _fold(_head, _fold(_fold(_neutral, _last), _next));
    _is_sample = !pf_groupings_differ(_one, _two, _head, _last, _next);
    _head = _fold(_neutral, _last);
}
if (_is_sample) _last = _next;"""


class ReductionKernel(SnippetKernel):
    _ignores_extras = True

    def __init__(
        self,
        dtype_out: Any,
        neutral: object,
        reduce_expr: str,
        map_expr: str | None = None,
        arguments: str | None = None,
        name: str = "reduce_kernel",
        keep: bool = False,
        options: Sequence[str] | None = None,
        preamble: str = "",
    ) -> None:
        self.dtype_out, self._name, self._options = np.dtype(dtype_out), name, options
        kind = dtype_to_ctype(dtype_out)
        self._arguments = str(arguments)  # PyCUDA's default does not compile either.
        self._source: list[Line] | Recipe = [
            *ours("#include <stdint.h>\n#include <grouping.h>"),
            *self._typed(preamble),
            *ours(
                f'typedef {kind} out_type; extern "C" __global__ void {name}({kind} *_totals, const {kind} *_earlier,'
            ),
            *self._typed(self._arguments),
            *ours(", size_t n, size_t _count) { size_t _turn = blockIdx.x * (size_t)blockDim.x + threadIdx.x;"),
            *ours(f"auto _fold = [&]({kind} a, {kind} b) -> {kind} {{ return ("),
            *self._typed(reduce_expr),
            *ours(f"); }}; if (_turn >= _count) return; {kind} _neutral = ("),
            *self._typed(str(neutral)),
            *ours("), _total = _neutral, _head = _neutral, _last = _neutral;"),
            *ours(f"bool _is_sample = _turn < {_SAMPLED_RUNS}; for (size_t i = _turn; i < n; i += _count) {{"),
            *ours(f"{kind} _next = _neutral; if (_earlier) _next = _earlier[i]; else _next = ("),
            *self._typed(map_expr or "in[i]"),
            *ours(");"),
            *self._beside(reduce_expr, _TRY_GROUPINGS),
            *ours("_total = _fold(_total, _next); } _totals[_turn] = _total; }"),
        ]
        load(self._source, options)

    def __call__(
        self,
        *args: Any,
        stream: object = None,
        allocator: Callable[[int], Any] | None = None,
        out: GPUArray | None = None,
        **ignored: Any,
    ) -> GPUArray:
        if ignored.get("kernel_wrapper"):
            unsupported("`kernel_wrapper`")
        codes, values, first = self._bind(self._arguments, args)
        if out is not None and (out.dtype != self.dtype_out or not out.size):
            raise ValueError("out must have the same dtype as dtype_out" if out.size else "out array is empty")
        codes, size = ["P", "P", *codes, "q", "q"], first.size
        earlier: GPUArray | None = None
        while True:
            count = -(-size // _RUN)
            if count == 1:
                totals = GPUArray((), self.dtype_out, allocator or first.allocator) if out is None else out
            else:
                totals = GPUArray(count, self.dtype_out)
            given = [totals.gpudata, 0 if earlier is None else earlier.ptr, *values, size, count]
            launch(self._source, self._name, count, codes, given, stream, self._options)
            if count == 1:
                return totals
            earlier, size = totals, count
