import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

total = SourceModule("""
__global__ void total(int *out, const int *in) {
    __shared__ volatile int s[64];
    int t = threadIdx.x;
    s[t] = in[t];
    __syncthreads();
    if (t < 32) for (int step = 32; step; step /= 2) s[t] += s[t + step];
    if (t == 0) *out = s[0];
}
""").get_function("total")
out = np.zeros(1, np.int32)
total(cuda.Out(out), cuda.In(np.arange(64, dtype=np.int32)), block=(64, 1, 1))
print(out)
