import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

N = 300
heat = SourceModule("""
__global__ void heat(float* __restrict__ u1, const float* __restrict__ u0, float k, int n) {
    extern __shared__ float s[];
    int t = threadIdx.x + 1, g = blockIdx.x * blockDim.x + threadIdx.x;
    s[t] = u0[min(g, n - 1)];
    if (threadIdx.x == 0) s[0] = u0[max(g - 1, 0)];
    if (threadIdx.x == blockDim.x - 1) s[t + 1] = u0[min(g + 1, n - 1)];
    __syncthreads();
    if (g < n) u1[g] = s[t] + k * (s[t - 1] - 2 * s[t] + s[t + 1]);
}""").get_function("heat")
heat.prepare("PPfi")

u = np.zeros(N, dtype="f")
u[140:160] = 100
a, b = cuda.to_device(u), cuda.mem_alloc_like(u)
for i in range(40):
    heat.prepared_call((5, 1), (64, 1, 1), b, a, 0.25, N, shared_size=66 * 4)
    a, b = b, a
    p = np.pad(u, 1, mode="edge")
    u = u + np.float32(0.25) * (p[:-2] - 2 * u + p[2:])
got = cuda.from_device(a, (N,), np.float32)
np.testing.assert_allclose(got, u, atol=1e-3)
print("energy", round(float(got.sum())))
a.free()
b.free()
