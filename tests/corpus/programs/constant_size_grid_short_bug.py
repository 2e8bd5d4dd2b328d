import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

twice = SourceModule("""
#define N 1000
__global__ void twice(float *a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N) a[i] *= 2;
}
""").get_function("twice")
twice(cuda.InOut(np.ones(1000, np.float32)), block=(256, 1, 1), grid=(1000 // 256, 1))
