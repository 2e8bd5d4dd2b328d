"""`pycuda.characterize`."""

import numpy as np

from checker.emulator.pycuda._array import GPUArray
from checker.emulator.pycuda._generated import launch, ours


def platform_bits() -> int:
    return 64


def has_stack() -> bool:
    return True


def has_double_support() -> bool:
    return True


def sizeof(type_name: str, preamble: str = "") -> int:
    size = GPUArray((), np.uint64)
    source = f'{preamble}\nextern "C" __global__ void measure(size_t *size) {{ *size = sizeof({type_name}); }}'
    launch(ours(source), "measure", 1, "P", [size.gpudata], is_library_kernel=True)
    return int(size.get())
