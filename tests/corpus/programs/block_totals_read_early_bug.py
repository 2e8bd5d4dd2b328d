import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

total = SourceModule("""
__global__ void total(int *sum, int *share) {
    atomicAdd(sum, 1);
    __syncthreads();
    share[blockIdx.x * blockDim.x + threadIdx.x] = *sum;
}
""").get_function("total")
total(cuda.InOut(np.zeros(1, np.int32)), cuda.Out(np.zeros(64, np.int32)), block=(32, 1, 1), grid=(2, 1))
