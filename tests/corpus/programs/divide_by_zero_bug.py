import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

share = SourceModule("""
__global__ void share(int *out, int total) {
    out[threadIdx.x] = total / (int)threadIdx.x;
}
""").get_function("share")
out = np.zeros(4, np.int32)
share(cuda.Out(out), np.int32(12), block=(4, 1, 1))
print(out)
