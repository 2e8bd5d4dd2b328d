"""`pycuda.scan`: running totals. One thread makes them, in order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from checker.emulator.pycuda._array import GPUArray
from checker.emulator.pycuda._generated import SnippetKernel, launch, load, ours, require_contiguous
from checker.emulator.pycuda._type_names import dtype_to_ctype

# Elements in one launch, to stay well inside a block's limit on steps.
_STRETCH = 1 << 18
# How many triples of neighbours in a stretch are tried in both groupings.
_SAMPLES = 1024


class _ScanKernel(SnippetKernel):
    _is_exclusive: bool

    def __init__(
        self,
        dtype: Any,
        scan_expr: str,
        neutral: object = None,
        name_prefix: str = "scan",
        options: Sequence[str] | None = None,
        preamble: str = "",
        devices: object = None,
    ) -> None:
        if self._is_exclusive and neutral is None:
            raise ValueError("neutral element is required for exclusive scan")
        self.dtype, self.neutral, self._name, self._options = np.dtype(dtype), neutral, f"{name_prefix}_all", options
        kind = dtype_to_ctype(dtype)
        output = f"i ? _total : ({neutral})" if self._is_exclusive else "_next"
        self._source = [
            *ours("#include <grouping.h>"),
            *self._typed(preamble),
            *ours(f"struct _Join {{ __device__ {kind} operator()({kind} a, {kind} b) {{ return ("),
            *self._typed(scan_expr),
            *ours(f"""); }} }};
                extern "C" __global__ void {self._name}({kind} *input, {kind} *output, {kind} *_carry,
                        long _start, long _stop) {{
                    {kind} _total = _start ? *_carry : input[0];
                    _Join _join;
                    long _gap = 1 + (_stop - _start) / {_SAMPLES};
                    for (long i = _start + 2; i < _stop; i += _gap) {{
                        {kind} _first = input[i - 2], _second = input[i - 1], _third = input[i];"""),
            *self._beside(scan_expr, "if (pf_is_order_dependent(_join, _first, _second, _third)) break; }"),
            *ours(f"""
                    for (long i = _start; i < _stop; i++) {{
                        {kind} _next = i ? _join(_total, input[i]) : _total;
                        output[i] = {output};
                        _total = _next;
                    }}
                    *_carry = _total;
                }}"""),
        ]
        load(self._source, options)

    def __call__(
        self, input_ary: GPUArray, output_ary: Any = None, allocator: object = None, stream: object = None
    ) -> Any:
        if isinstance(output_ary, str):
            raise TypeError("empty_like() got an unexpected keyword argument 'allocator'")
        output_ary = input_ary if output_ary is None else output_ary
        if input_ary.shape != output_ary.shape:
            raise ValueError("input and output must have the same shape")
        require_contiguous(input_ary)
        (count,) = input_ary.shape
        carry = GPUArray((), self.dtype)
        for start in range(0, count, _STRETCH):
            values = [input_ary.gpudata, output_ary.gpudata, carry.gpudata, start, min(start + _STRETCH, count)]
            launch(self._source, self._name, 1, "PPPqq", values, stream, self._options)
        return output_ary


class InclusiveScanKernel(_ScanKernel):
    _is_exclusive = False


class ExclusiveScanKernel(_ScanKernel):
    _is_exclusive = True
