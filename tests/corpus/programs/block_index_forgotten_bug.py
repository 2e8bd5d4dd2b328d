import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

bump = SourceModule("""
__global__ void bump(float *a, int n) {
    int i = threadIdx.x;
    if (i < n) a[i] += 1;
}
""").get_function("bump")
bump(cuda.InOut(np.zeros(128, np.float32)), np.int32(128), block=(32, 1, 1), grid=(4, 1))
