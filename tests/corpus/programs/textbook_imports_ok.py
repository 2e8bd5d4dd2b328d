import numpy as np
import pycuda.autoinit
from pycuda import gpuarray
from pycuda.compiler import SourceModule

from pycuda import compiler, driver, tools

template = """
__global__ void product(float *a, float *b, float *c, bool negate, int n) {
    float sum = 0;
    for (int k = 0; k < %(SIZE)s; ++k) sum += a[threadIdx.y * %(SIZE)s + k] * b[k * %(SIZE)s + threadIdx.x];
    c[threadIdx.y * n + threadIdx.x] = negate ? -sum : sum;
}
"""
product = compiler.SourceModule(template % {"SIZE": 3}).get_function("product")
a, c = gpuarray.to_gpu(np.arange(9, dtype=np.float32).reshape(3, 3)), gpuarray.empty((3, 3), np.float32)
product(a, a, c, np.int32(1), np.int32(3), block=(3, 3, 1))
driver.Context.synchronize()
print(c.get())
