import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

largest = SourceModule("""
__global__ void largest(int *best, const int *in) {
    if (in[threadIdx.x] > *best) *best = in[threadIdx.x];
}
""").get_function("largest")
largest(cuda.InOut(np.zeros(1, np.int32)), cuda.In(np.arange(64, dtype=np.int32)), block=(64, 1, 1))
