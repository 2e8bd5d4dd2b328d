import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

total = SourceModule("""
__global__ void total(float *out, const float *in) {
    __shared__ float s[128];
    s[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    for (int step = 64; step > 0; step /= 2)
        if (threadIdx.x < step) s[threadIdx.x] += s[threadIdx.x + step];
    if (threadIdx.x == 0) *out = s[0];
}
""").get_function("total")
total(cuda.Out(np.zeros(1, np.float32)), cuda.In(np.ones(128, np.float32)), block=(128, 1, 1))
