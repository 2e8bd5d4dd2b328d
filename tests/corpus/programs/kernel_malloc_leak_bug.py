import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

squares = SourceModule("""
__global__ void squares(int *out) {
    int *scratch = (int *)malloc(4 * sizeof(int));
    scratch[0] = threadIdx.x;
    out[threadIdx.x] = scratch[0] * scratch[0];
}
""").get_function("squares")
squares(cuda.Out(np.zeros(8, np.int32)), block=(8, 1, 1))
