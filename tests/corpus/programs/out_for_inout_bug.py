import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

twice = SourceModule("""
__global__ void twice(float *a) { a[threadIdx.x] *= 2; }
""").get_function("twice")
a = np.ones(8, np.float32)
twice(cuda.Out(a), block=(8, 1, 1))
