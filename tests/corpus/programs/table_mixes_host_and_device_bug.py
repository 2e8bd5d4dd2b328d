import ctypes

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

bump = SourceModule("""
__global__ void bump(int **a) { a[threadIdx.y][threadIdx.x]++; }
""").get_function("bump")
host = np.zeros((4, 4), np.int32)
addresses = np.array([row.ctypes.data for row in host], np.uintp)
rows = [cuda.to_device(row) for row in host]
addresses[:3] = [int(row) for row in rows[:3]]
bump(cuda.In(addresses), block=(4, 4, 1))
cuda.Context.synchronize()
