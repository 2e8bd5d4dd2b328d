import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

twice = SourceModule("""
__global__ void twice(float *a) { a[threadIdx.x] *= 2; }
""").get_function("twice")
keep = cuda.mem_alloc(4)
address = gpuarray.to_gpu(np.ones(8, np.float32)).ptr
twice(np.uintp(address), block=(8, 1, 1))
