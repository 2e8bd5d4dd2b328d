import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

bump = SourceModule("""
__global__ void bump(float *a, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    a[y * w + x] += 1;
}
""").get_function("bump")
bump(cuda.InOut(np.zeros((8, 16), np.float32)), np.int32(16), np.int32(8), block=(16, 1, 1))
