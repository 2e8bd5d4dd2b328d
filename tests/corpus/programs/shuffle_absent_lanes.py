import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void shift(int *out, int n) {
    int v = 100 + threadIdx.x;
    if (threadIdx.x >= n) return;
    out[threadIdx.x] = __shfl_down_sync(0xffffffff, v, 4);
}
""")
for threads in (32, 10):
    out = np.empty(10, np.int32)
    module.get_function("shift")(cuda.Out(out), np.int32(10), block=(threads, 1, 1))
    print(out)
