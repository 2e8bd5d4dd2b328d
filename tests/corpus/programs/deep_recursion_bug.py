import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

dive = SourceModule("""
__device__ __noinline__ int depth(int n) {
    volatile int kept = n;
    return n == 0 ? 0 : depth(n - 1) ^ kept;
}
__global__ void dive(int *out, int n) { *out = depth(n); }
""").get_function("dive")
dive(cuda.Out(np.zeros(1, np.int32)), np.int32(100_000), block=(1, 1, 1))
