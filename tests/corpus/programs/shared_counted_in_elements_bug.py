import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

reverse = SourceModule("""
__global__ void reverse(float *a) {
    extern __shared__ float tile[];
    tile[threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    a[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
""").get_function("reverse")
reverse(cuda.InOut(np.ones(64, np.float32)), block=(64, 1, 1), shared=64)
