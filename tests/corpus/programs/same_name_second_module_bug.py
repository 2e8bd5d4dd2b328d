import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

def twice(guard):
    source = "__global__ void twice(float *a, int n) { if (threadIdx.x %s n) a[threadIdx.x] *= 2; }"
    return SourceModule(source % guard).get_function("twice")


a = np.ones(8, np.float32)
twice("<")(cuda.InOut(a), np.int32(8), block=(8, 1, 1))
twice(">")(cuda.InOut(a), np.int32(8), block=(8, 1, 1))
