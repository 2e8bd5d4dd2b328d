import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

count = SourceModule("""
__device__ __noinline__ void add_to(int *bins, int value) { atomicAdd(&bins[value % 4], 1); }
__global__ void count(int *out) {
    int bins[4] = {0, 0, 0, 0};
    for (int i = 0; i < 9; i++) add_to(bins, i * threadIdx.x);
    out[threadIdx.x] = bins[0];
}
""").get_function("count")
out = np.zeros(4, np.int32)
count(cuda.Out(out), block=(4, 1, 1))
print(out)
