import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

grow = SourceModule("""
__global__ void grow(float *__restrict__ out, const float *__restrict__ in, int steps) {
    for (int step = 0; step < steps; step++) out[threadIdx.x] += in[threadIdx.x];
}
""").get_function("grow")
d = cuda.to_device(np.ones(4, np.float32))
grow(d, d, np.int32(3), block=(4, 1, 1))
print(cuda.from_device(d, 4, np.float32))
