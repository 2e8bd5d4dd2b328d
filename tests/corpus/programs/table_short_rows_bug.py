import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

fill = SourceModule("""
__global__ void fill(float **a) { a[blockIdx.x][threadIdx.x] = 1; }
""").get_function("fill")
rows = [cuda.mem_alloc(16) for _ in range(40)]
fill(cuda.In(np.array([int(row) for row in rows], np.uintp)), block=(16, 1, 1), grid=(40, 1))
