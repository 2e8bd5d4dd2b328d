import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

square = SourceModule("""
__global__ void square(int *out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }
""").get_function("square")
out = np.zeros(8, np.int32)
square(cuda.In(out), block=(8, 1, 1))
print(out)
