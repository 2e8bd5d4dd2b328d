import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

total = SourceModule("""
__device__ unsigned done;
__global__ void total(int *parts) {
    parts[1 + blockIdx.x] = blockIdx.x;
    __threadfence();
    if (atomicInc(&done, gridDim.x) < gridDim.x - 1) return;
    for (int block = 0; block < gridDim.x; block++) parts[0] += parts[1 + block];
}
""").get_function("total")
parts = np.zeros(65, np.int32)
total(cuda.InOut(parts), block=(1, 1, 1), grid=(64, 1))
print(parts[0])
