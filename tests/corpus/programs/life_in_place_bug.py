import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

step = SourceModule("""
__global__ void step(int *cells, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (cells[(i + 1) % n] == 1) cells[i] = 1;
}
""").get_function("step")
step(cuda.InOut((np.arange(128) % 5 == 0).astype(np.int32)), np.int32(128), block=(64, 1, 1), grid=(2, 1))
