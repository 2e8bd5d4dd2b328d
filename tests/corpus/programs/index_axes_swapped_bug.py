import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

template = """
__global__ void bump(%(type)s *a, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h)
        a[x * w + y] = (%(type)s)1;
}
"""
a = np.zeros((4, 12), np.float32)
bump = SourceModule(template % {"type": "float"}).get_function("bump")
bump(cuda.InOut(a), np.int32(12), np.int32(4), block=(4, 4, 1), grid=(3, 1))
