import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

bump = SourceModule("""
__global__ void bump(float **a) { a[threadIdx.y][threadIdx.x] += 1; }
""").get_function("bump")
bump(cuda.InOut(np.ones((4, 4), np.float32)), block=(4, 4, 1))
