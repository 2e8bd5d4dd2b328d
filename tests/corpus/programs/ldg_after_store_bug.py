import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

spread = SourceModule("""
__global__ void spread(int *v, int rounds) {
    for (int round = 0; round < rounds; round++) {
        int next = __ldg(&v[(threadIdx.x + 1) % 4]);
        __syncthreads();
        v[threadIdx.x] += next;
        __syncthreads();
    }
}
""").get_function("spread")
v = np.ones(4, np.int32)
spread(cuda.InOut(v), np.int32(3), block=(4, 1, 1))
print(v)
