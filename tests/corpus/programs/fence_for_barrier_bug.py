import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

reverse = SourceModule("""
__global__ void reverse(int *a, int *calls) {
    __shared__ int s[64];
    s[threadIdx.x] = a[threadIdx.x];
    __threadfence_block();
    a[threadIdx.x] = s[63 - threadIdx.x];
    atomicAdd(calls, 1);
}
""").get_function("reverse")
reverse(cuda.InOut(np.arange(64, dtype=np.int32)), cuda.InOut(np.zeros(1, np.int32)), block=(64, 1, 1))
