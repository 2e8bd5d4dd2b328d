import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

fill = SourceModule("""
__global__ void fill(char *a, size_t pitch, int w) { if (threadIdx.x < w) a[threadIdx.y * pitch + threadIdx.x] = 1; }
""").get_function("fill")
d, pitch = cuda.mem_alloc_pitch(12, 6, 4)
fill(d, np.int32(pitch), np.int32(12), block=(12, 1, 1))
