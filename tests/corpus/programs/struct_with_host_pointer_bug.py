import ctypes

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

clear = SourceModule("""
struct Grid { float *cells; long size; };
__global__ void clear(Grid *grid) {
    grid->cells[threadIdx.x] = 0;
}
""").get_function("clear")
cells = np.ones(8, np.float32)
clear(cuda.In(np.array([cells.ctypes.data, 8], np.uint64)), block=(8, 1, 1))
cuda.Context.synchronize()
