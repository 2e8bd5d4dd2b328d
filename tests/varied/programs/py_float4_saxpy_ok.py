import numpy as np
import pycuda.autoinit
import pycuda.gpuarray as gpuarray
from pycuda.compiler import SourceModule

axpy = SourceModule("""
__global__ void axpy(float *y, const float *x, float a, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 4) {
        float4 u = reinterpret_cast<const float4 *>(x)[i], v = reinterpret_cast<float4 *>(y)[i];
        reinterpret_cast<float4 *>(y)[i] = make_float4(a*u.x + v.x, a*u.y + v.y, a*u.z + v.z, a*u.w + v.w);
    }
    int tail = n / 4 * 4 + i;
    if (tail < n) y[tail] += a * x[tail];
}
""", options=["--use_fast_math"]).get_function("axpy")

for n in (3, 64, 1023):
    x, y = gpuarray.arange(n, dtype=np.float32), gpuarray.zeros(n, np.float32) + 1
    axpy(y, x, np.float32(2), np.int32(n), block=(64, 1, 1), grid=(n // 256 + 1, 1))
    assert np.array_equal(y.get(), 2 * np.arange(n) + 1)
    print(n, int(y.get().sum()))
