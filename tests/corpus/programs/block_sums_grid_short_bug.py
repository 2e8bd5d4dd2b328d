import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

total = SourceModule("""
__global__ void total(int *sum, const int *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, v = i < n ? in[i] : 0;
    for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
    if (threadIdx.x % 32 == 0) atomicAdd(sum, v);
}
""").get_function("total")
total(cuda.InOut(np.zeros(1, np.int32)), cuda.In(np.ones(300, np.int32)), np.int32(300), block=(128, 1, 1), grid=(2, 1))
