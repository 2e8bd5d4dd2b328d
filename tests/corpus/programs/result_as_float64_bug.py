import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

fill = SourceModule("""
__global__ void fill(float *out) { out[threadIdx.x] = 1; }
""").get_function("fill")
out = np.zeros(8)
fill(cuda.Out(out), block=(8, 1, 1))
