import numpy as np
import pycuda.autoinit
from pycuda import gpuarray
from pycuda.compiler import SourceModule

bump = SourceModule("""
__global__ void bump(int *a) { a[threadIdx.x] += 1; }
""").get_function("bump")
d = gpuarray.to_gpu(np.arange(8, dtype=np.int64))
bump(d, block=(8, 1, 1))
print(d.get())
