import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
__device__ float gains[8];
__global__ void apply(float *out) { out[threadIdx.x] = gains[threadIdx.x]; }
""")
d = cuda.to_device(np.ones(8, np.float32))
cuda.memcpy_htod(module.get_global("gains")[0], np.uintp(int(d)))
module.get_function("apply")(cuda.Out(np.zeros(8, np.float32)), block=(8, 1, 1))
