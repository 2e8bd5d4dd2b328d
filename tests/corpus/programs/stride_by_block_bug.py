import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

bump = SourceModule("""
__global__ void bump(int *a, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x)
        a[i] += 1;
}
""").get_function("bump")
bump(cuda.InOut(np.zeros(500, np.int32)), np.int32(500), block=(64, 1, 1), grid=(2, 1))
