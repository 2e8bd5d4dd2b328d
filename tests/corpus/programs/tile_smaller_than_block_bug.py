import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

flip = SourceModule("""
__global__ void flip(float *a) {
    __shared__ float tile[16][8];
    tile[threadIdx.y][threadIdx.x] = a[threadIdx.y * 16 + threadIdx.x];
    __syncthreads();
    a[threadIdx.y * 16 + threadIdx.x] = tile[7 - threadIdx.y][threadIdx.x];
}
""").get_function("flip")
flip(cuda.InOut(np.ones((8, 16), np.float32)), block=(16, 8, 1))
