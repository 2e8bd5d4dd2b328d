import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

twice = SourceModule("""
__device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void twice(float *a, int n) {
    int i = global_index();
    if (i < n) a[i] *= 2;
}
""").get_function("twice")
twice(cuda.InOut(np.ones(1000, np.float32)), np.int32(1000), block=(256, 1, 1))
