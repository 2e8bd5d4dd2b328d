import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

scale = SourceModule("""
__global__ void scale(float *a, float by, int n) { if (threadIdx.x < n) a[threadIdx.x] *= by; }
""").get_function("scale")
scale(cuda.InOut(np.ones(8, np.float32)), np.int32(8), np.float32(2), block=(8, 1, 1))
