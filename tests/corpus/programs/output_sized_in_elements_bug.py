import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

fill = SourceModule("""
__global__ void fill(float *out, int rows, int columns) {
    if (threadIdx.y < rows && threadIdx.x < columns) out[threadIdx.y * columns + threadIdx.x] = 1;
}
""").get_function("fill")
d = cuda.mem_alloc(4 * 6)
fill(d, np.int32(4), np.int32(6), block=(6, 4, 1))
