import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

twice = SourceModule("""
__global__ void twice(float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = a[i];
    if (i >= n) a[i] = 2 * value;
}
""").get_function("twice")
twice(cuda.InOut(np.ones(32, np.float32)), np.int32(32), block=(16, 1, 1), grid=(2, 1))
