import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

HELPERS = """
__device__ void put(float *cells, int x, int y, int n) {
    cells[y * n + x] = 1;
}
"""
KERNEL = """
__global__ void fill(float *a, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n && y >= n) return;
    put(a, x, y, n);
}
"""
fill = SourceModule(HELPERS + KERNEL).get_function("fill")
fill(cuda.Out(np.zeros((6, 6), np.float32)), np.int32(6), block=(4, 4, 1), grid=(2, 2))
