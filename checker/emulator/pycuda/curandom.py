"""`pycuda.curandom`, with the XORWOW generator."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from checker.emulator import hardware
from checker.emulator.own_kernels.recipes import Recipe
from checker.emulator.pycuda import gpuarray
from checker.emulator.pycuda._array import GPUArray, splay
from checker.emulator.pycuda._generated import launch, require_elements
from checker.emulator.pycuda._memory import DeviceAllocation, mem_alloc
from checker.emulator.pycuda._strict import missing_names

__getattr__ = missing_names(
    "pycuda.curandom",
    "MRG32k3aRandomNumberGenerator Sobol32RandomNumberGenerator Sobol64RandomNumberGenerator "
    "ScrambledSobol32RandomNumberGenerator ScrambledSobol64RandomNumberGenerator direction_vector_set "
    "generate_direction_vectors generate_scramble_constants32 generate_scramble_constants64",
)
_STATE_BYTES, _DIGEST_BYTES = 48, 16
# The C type that each dtype is drawn as, and the function that draws it.
_UNIFORM = {
    "float32": ("float", "curand_uniform"),
    "float64": ("double", "curand_uniform_double"),
    "int32": ("unsigned", "curand"),
    "uint32": ("unsigned", "curand"),
}


def _run(file: str, name: str, macros: str, threads: int, codes: str, values: list[Any], stream: object) -> None:
    recipe = Recipe("file", (f"curandom/{file}", f"{macros} NAME=curandom_{name}"))
    launch(recipe, f"curandom_{name}", threads, codes, values, stream)


def _uniform(dtype: Any) -> tuple[str, str]:
    if dtype.name not in _UNIFORM:
        raise NotImplementedError
    return _UNIFORM[dtype.name]


def get_curand_version() -> tuple[int, int, int]:
    return 10, 4, 0


def rand(shape: Any, dtype: Any = np.float32, stream: object = None) -> GPUArray:
    """numpy's own generator gives the seed, as in PyCUDA."""
    result = GPUArray(shape, dtype)
    kind, _ = _uniform(result.dtype)
    require_elements(result)
    (blocks, _), (width, _, _) = splay(result.size)
    in_digest = _DIGEST_BYTES // result.dtype.itemsize
    digests = min(result.size, result.size // in_digest + blocks * width)
    values = [result.gpudata, result.size, np.random.randint(2**31 - 1), blocks, width]
    _run("hash", "rand", f"T={kind}", digests, "PNIII", values, stream)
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
        self._state, self._seeds, self._offset = mem_alloc(self._count * _STATE_BYTES), seeds.copy(), offset
        self._seeded = 0

    def _seed(self, states: int, stream: object) -> None:
        """Seeding them all takes seconds here, so each waits until it is needed."""
        if (more := states - self._seeded) > 0:
            values = [self._state, more, self._seeds.gpudata, self._seeded, self._offset]
            _run("states", "seed", "SEEDING", more, "PNPNN", values, stream)
            self._seeded = states

    @property
    def state(self) -> DeviceAllocation:
        self._seed(self._count, None)
        return self._state

    def _run(self, name: str, macros: str, states: int, codes: str, values: list[Any], stream: object) -> None:
        self._seed(states, stream)
        _run("states", name, macros, states, "PN" + codes, [self._state, states, *values], stream)

    def _fill(self, data: GPUArray, kind: str, draw: str, count: int, stream: object, *shape: float) -> None:
        require_elements(data)
        macros = f"T={kind} DRAW={draw}{' SHAPED' if shape else ''}"
        self._run("fill", macros, min(count, self._count), "PNdd", [data.gpudata, count, *(shape or (0, 0))], stream)

    def _fill_normal(self, data: GPUArray, draw: str, stream: object, *shape: float) -> None:
        """An even number of them is made in pairs."""
        if data.dtype not in (np.float32, np.float64):
            raise NotImplementedError
        kind, suffix = ("float", "") if data.dtype == np.float32 else ("double", "_double")
        two, count = ("", data.size) if data.size % 2 else ("2", data.size // 2)
        self._fill(data, kind + two, draw + two + suffix, count, stream, *shape)

    def fill_uniform(self, data: GPUArray, stream: object = None) -> None:
        self._fill(data, *_uniform(data.dtype), data.size, stream)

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
        values = [by.gpudata, 0] if isinstance(by, GPUArray) else [0, by]
        self._run("skip", f"SKIP={function}", states, "PN", values, stream)

    def call_skip_ahead(self, i: int | GPUArray, stream: object = None) -> None:
        """As in PyCUDA, only the first block's states move."""
        self._skip("skipahead", self.generators_per_block, i, stream)

    def call_skip_ahead_sequence(self, i: int | GPUArray, stream: object = None) -> None:
        self._skip("skipahead_sequence", self._count, i, stream)

    call_skip_ahead_array, call_skip_ahead_sequence_array = call_skip_ahead, call_skip_ahead_sequence
