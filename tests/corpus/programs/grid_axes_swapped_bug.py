import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

bump = SourceModule("""
__global__ void bump(float *a, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) a[y * w + x] += 1;
}
""").get_function("bump")
a = np.zeros((8, 24), np.float32)
bump(cuda.InOut(a), np.int32(24), np.int32(8), block=(8, 8, 1), grid=(1, 3))
