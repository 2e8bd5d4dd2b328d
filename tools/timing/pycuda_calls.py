"""What a launch costs from PyCUDA, in microseconds."""

import statistics
import time

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

small = SourceModule("__global__ void small(float *out, float *in, int n) { out[threadIdx.x] = n; }").get_function(
    "small"
)
out = cuda.mem_alloc(128)


def launches(count: int) -> float:
    began = time.perf_counter()
    for _ in range(count):
        small(out, out, np.int32(1), block=(32, 1, 1), grid=(1, 1))
    pycuda.autoinit.context.synchronize()
    return 1e6 * (time.perf_counter() - began)


print(f"pycuda_first_launch {launches(1):.3f}")
print(f"pycuda_launches.500 {statistics.median(launches(500) for _ in range(9)):.3f}")
