import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

twice = SourceModule("""
__global__ void twice(float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) return;
    a[i] *= 2;
}
""").get_function("twice")
twice(cuda.InOut(np.ones(20, np.float32)), np.int32(20), block=(32, 1, 1))
