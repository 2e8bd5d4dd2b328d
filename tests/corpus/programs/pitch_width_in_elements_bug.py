import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

fill = SourceModule("""
__global__ void fill(char *a, size_t pitch) { ((float *)(a + threadIdx.y * pitch))[threadIdx.x] = 1; }
""").get_function("fill")
d, pitch = cuda.mem_alloc_pitch(12, 6, 4)
fill(d, np.uintp(pitch), block=(12, 6, 1))
