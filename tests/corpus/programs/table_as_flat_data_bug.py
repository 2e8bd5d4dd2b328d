import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

bump = SourceModule("""
__global__ void bump(float *a) { a[threadIdx.y * 4 + threadIdx.x] += 1; }
""").get_function("bump")
rows = [cuda.to_device(np.ones(4, np.float32)) for _ in range(4)]
table = cuda.to_device(np.array([int(row) for row in rows], np.uintp))
bump(table, block=(4, 4, 1))
