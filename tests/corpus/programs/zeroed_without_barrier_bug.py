import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

count = SourceModule("""
__global__ void count(int *total) {
    if (blockIdx.x == 0 && threadIdx.x == 0) *total = 0;
    __syncthreads();
    atomicAdd(total, 1);
}
""").get_function("count")
count(cuda.Out(np.zeros(1, np.int32)), block=(64, 1, 1), grid=(4, 1))
