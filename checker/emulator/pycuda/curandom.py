"""`pycuda.curandom`, with the XORWOW generator."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from checker.emulator import hardware
from checker.emulator.pycuda import gpuarray
from checker.emulator.pycuda._array import GPUArray
from checker.emulator.pycuda._generated import launch, ours, require_elements
from checker.emulator.pycuda._memory import mem_alloc
from checker.emulator.pycuda._strict import missing_names
from checker.emulator.pycuda._type_names import dtype_to_ctype

__getattr__ = missing_names(
    "pycuda.curandom",
    "MRG32k3aRandomNumberGenerator Sobol32RandomNumberGenerator Sobol64RandomNumberGenerator "
    "ScrambledSobol32RandomNumberGenerator ScrambledSobol64RandomNumberGenerator direction_vector_set "
    "generate_direction_vectors generate_scramble_constants32 generate_scramble_constants64",
)
_STATE_BYTES = 48
_UNIFORM = {"float32": "curand_uniform", "float64": "curand_uniform_double", "int32": "curand", "uint32": "curand"}


def _run(name: str, parameters: str, body: str, threads: int, codes: str, values: list[Any], stream: object) -> None:
    """`body` runs for each `t` below `threads`."""
    source = f"""#include <curand_kernel.h>
        extern "C" __global__ void {name}(size_t threads, {parameters}) {{
            size_t t = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
            if (t < threads) {{ {body} }}
        }}"""
    launch(ours(source), name, threads, "N" + codes, [threads, *values], stream, is_library_kernel=True)


def _uniform_draw(dtype: Any) -> str:
    if dtype.name not in _UNIFORM:
        raise NotImplementedError
    return _UNIFORM[dtype.name]


def get_curand_version() -> tuple[int, int, int]:
    return 10, 4, 0


def rand(shape: Any, dtype: Any = np.float32, stream: object = None) -> GPUArray:
    """numpy's own generator gives the seed, as in PyCUDA. The numbers are not PyCUDA's, which come from a hash."""
    result = GPUArray(shape, dtype)
    draw = _uniform_draw(result.dtype)
    require_elements(result)
    body = f"curandStatePhilox4_32_10 state; curand_init(seed, t, 0, &state); data[t] = {draw}(&state);"
    values = [result.gpudata, np.random.randint(2**31 - 1)]
    _run("curandom_rand", f"{dtype_to_ctype(dtype)} *data, unsigned seed", body, result.size, "PI", values, stream)
    return result


def seed_getter_uniform(n: int) -> GPUArray:
    return GPUArray(n, np.int32).fill(random.randint(0, 2**31 - 1))


def seed_getter_unique(n: int) -> GPUArray:
    return gpuarray.to_gpu(np.random.randint(0, 2**31 - 1, n).astype(np.int32))


class XORWOWRandomNumberGenerator:
    """It has a state for each thread of a full GPU, and they take turns to give an element."""

    __getattr__ = missing_names("XORWOWRandomNumberGenerator", "fill_poisson gen_poisson module generators")
    block_count, generators_per_block = hardware.attribute("MULTIPROCESSOR_COUNT"), hardware.MAX_THREADS
    _count = block_count * generators_per_block

    def __init__(self, seed_getter: Callable[[int], Any] | None = None, offset: int = 0) -> None:
        seeds = (seed_getter or seed_getter_unique)(self._count)
        if not (isinstance(seeds, GPUArray) and seeds.dtype == np.int32 and seeds.size == self._count):
            raise TypeError("seed must be GPUArray of integers of right length")
        self.state = mem_alloc(self._count * _STATE_BYTES)
        body = "curand_init(seeds[t], t, offset, state + t);"
        self._run("seed", "const unsigned *seeds, size_t offset", body, self._count, "PN", [seeds.gpudata, offset])

    def _run(
        self, name: str, parameters: str, body: str, threads: int, codes: str, values: list[Any], stream: object = None
    ) -> None:
        parameters = f"curandState *state, {parameters}"
        _run(f"curandom_{name}", parameters, body, threads, "P" + codes, [self.state, *values], stream)

    def _fill(self, data: GPUArray, kind: str, draw: str, count: int, stream: object, *shape: float) -> None:
        require_elements(data)
        parameters = f"{kind} *data, size_t count" + (", double mean, double deviation" if shape else "")
        call = f"{draw}(state + t{', mean, deviation' if shape else ''})"
        body = f"for (size_t i = t; i < count; i += {self._count}) data[i] = {call};"
        values = [data.gpudata, count, *shape]
        self._run("fill", parameters, body, min(count, self._count), "PN" + "d" * len(shape), values, stream)

    def _fill_normal(self, data: GPUArray, draw: str, stream: object, *shape: float) -> None:
        """An even number of them is made in pairs."""
        if data.dtype not in (np.float32, np.float64):
            raise NotImplementedError
        kind, suffix = ("float", "") if data.dtype == np.float32 else ("double", "_double")
        two, count = ("", data.size) if data.size % 2 else ("2", data.size // 2)
        self._fill(data, kind + two, draw + two + suffix, count, stream, *shape)

    def fill_uniform(self, data: GPUArray, stream: object = None) -> None:
        self._fill(data, dtype_to_ctype(data.dtype), _uniform_draw(data.dtype), data.size, stream)

    def fill_normal(self, data: GPUArray, stream: object = None) -> None:
        self._fill_normal(data, "curand_normal", stream)

    def fill_log_normal(self, data: GPUArray, mean: float, stddev: float, stream: object = None) -> None:
        self._fill_normal(data, "curand_log_normal", stream, mean, stddev)

    def gen_uniform(self, shape: Any, dtype: Any, stream: object = None) -> GPUArray:
        self.fill_uniform(result := GPUArray(shape, dtype), stream)
        return result

    def gen_normal(self, shape: Any, dtype: Any, stream: object = None) -> GPUArray:
        self.fill_normal(result := GPUArray(shape, dtype), stream)
        return result

    def gen_log_normal(self, shape: Any, dtype: Any, mean: float, stddev: float, stream: object = None) -> GPUArray:
        self.fill_log_normal(result := GPUArray(shape, dtype), mean, stddev, stream)
        return result

    def _skip(self, function: str, states: int, by: int | GPUArray, stream: object) -> None:
        if isinstance(by, GPUArray):
            self._run("skip", "const size_t *by", f"{function}(by[t], state + t);", states, "P", [by.gpudata], stream)
        else:
            self._run("skip", "size_t by", f"{function}(by, state + t);", states, "N", [by], stream)

    def call_skip_ahead(self, i: int | GPUArray, stream: object = None) -> None:
        """As in PyCUDA, only the first block's states move."""
        self._skip("skipahead", self.generators_per_block, i, stream)

    def call_skip_ahead_sequence(self, i: int | GPUArray, stream: object = None) -> None:
        self._skip("skipahead_sequence", self._count, i, stream)

    call_skip_ahead_array, call_skip_ahead_sequence_array = call_skip_ahead, call_skip_ahead_sequence
