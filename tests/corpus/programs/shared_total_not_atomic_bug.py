import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

count = SourceModule("""
__global__ void count(int *out) {
    __shared__ volatile int total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    total += 1;
    __syncthreads();
    if (threadIdx.x == 0) *out = total;
}
""").get_function("count")
count(cuda.Out(np.zeros(1, np.int32)), block=(32, 1, 1))
