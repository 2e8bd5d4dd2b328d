import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
__device__ float *gains;
__global__ void apply(float *out) { out[threadIdx.x] = gains[threadIdx.x]; }
""")
cuda.memcpy_htod(module.get_global("gains")[0], np.float32([1.5, 2.5]))
module.get_function("apply")(cuda.Out(np.zeros(2, np.float32)), block=(2, 1, 1))
