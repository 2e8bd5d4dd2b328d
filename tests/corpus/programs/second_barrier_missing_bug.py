import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

total = SourceModule("""
__global__ void total(float *out, const float *in) {
    __shared__ float tile[64];
    float sum = 0;
    for (int first = 0; first < 256; first += 64) {
        tile[threadIdx.x] = in[first + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 64; k++) sum += tile[k];
    }
    out[threadIdx.x] = sum;
}
""").get_function("total")
total(cuda.Out(np.zeros(64, np.float32)), cuda.In(np.ones(256, np.float32)), block=(64, 1, 1))
