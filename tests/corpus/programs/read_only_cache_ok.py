import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void halves(float *__restrict__ out, const float *__restrict__ in) {
    out[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] += in[3 - threadIdx.x];
}
__global__ void once(float *v) { v[threadIdx.x] = 2 * __ldg(v + threadIdx.x) + __ldg((const float4 *)v + 1).y; }
""")
d = cuda.to_device(np.arange(8, dtype=np.float32))
module.get_function("halves")(d, np.intp(int(d) + 16), block=(4, 1, 1))
module.get_function("once")(d, block=(4, 1, 1))
cuda.memcpy_dtod(int(d) + 16, d, 16)
print(cuda.from_device(d, 8, np.float32))
