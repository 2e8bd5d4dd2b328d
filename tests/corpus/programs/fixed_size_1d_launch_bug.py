import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

put = SourceModule("""
#define N 8
__global__ void put(float *a) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < N && y < N) a[y * N + x] = 4;
}
""").get_function("put")
put(cuda.InOut(np.zeros((8, 8), np.float32)), block=(4, 1, 1), grid=(4, 1))
