import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

SourceModule("""
__constant__ float gains[4];
__global__ void set(float value) { gains[threadIdx.x] = value; }
""").get_function("set")(np.float32(2), block=(4, 1, 1))
cuda.Context.synchronize()
