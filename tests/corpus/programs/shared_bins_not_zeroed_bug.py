import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

count = SourceModule("""
__global__ void count(int *bins) {
    __shared__ int local[4];
    atomicAdd(&local[threadIdx.x % 4], 1);
    __syncthreads();
    if (threadIdx.x < 4) bins[threadIdx.x] = local[threadIdx.x];
}
""").get_function("count")
count(cuda.Out(np.zeros(4, np.int32)), block=(64, 1, 1))
