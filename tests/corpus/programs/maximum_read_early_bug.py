import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

scale = SourceModule("""
__global__ void scale(int *a) {
    __shared__ int highest;
    if (threadIdx.x == 0) highest = 1;
    __syncthreads();
    atomicMax(&highest, a[threadIdx.x]);
    a[threadIdx.x] = 100 * a[threadIdx.x] / highest;
}
""").get_function("scale")
scale(cuda.InOut(np.arange(64, dtype=np.int32)), block=(64, 1, 1))
