import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

bump = SourceModule("""
__global__ void bump(float *a, int n) {
    int i = blockDim.x + blockIdx.x * threadIdx.x;
    if (i < n) a[i] += 1;
}
""").get_function("bump")
bump(cuda.InOut(np.zeros(64, np.float32)), np.int32(64), block=(16, 1, 1), grid=(4, 1))
