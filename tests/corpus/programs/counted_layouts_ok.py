import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)
__global__ void flat(float *a, int n) { a[Y * n + X] += 1; }
__global__ void column_order(float *a, int n) { a[X * n + Y] += 1; }
__global__ void table(float **a, int n) { a[Y][X] += 1; }
__global__ void table_column_order(float **a, int n) { a[X][Y] += 1; }
__global__ void shifted(float *a, int n) { if (X + 1 < n) a[Y * n + X + 1] += 1; }
__global__ void odd_lanes(float *a, int n) { if (X % 2) a[Y * n + X] += 1; }
__global__ void wide(float4 *a, int n) {
    if (X >= n / 4) return;
    float4 v = a[Y * n / 4 + X];
    a[Y * n / 4 + X] = make_float4(v.w, v.z, v.y, v.x);
}
template <int PAD> __device__ void flip_tile(float *a, int n) {
    __shared__ float tile[32][32 + PAD];
    tile[threadIdx.y][threadIdx.x] = a[Y * n + X];
    __syncthreads();
    a[Y * n + X] = tile[threadIdx.x][threadIdx.y];
}
__global__ void tiled(float *a, int n) { flip_tile<0>(a, n); }
__global__ void tiled_padded(float *a, int n) { flip_tile<1>(a, n); }
__global__ void two_way(float *a, int n) {
    __shared__ float tile[32][64];
    tile[threadIdx.y][2 * threadIdx.x] = a[Y * n + X];
    __syncthreads();
    a[Y * n + X] = tile[31 - threadIdx.y][0];
}
""".replace("__global__", 'extern "C" __global__'), no_extern_c=True)
n = 64
a = np.zeros((n, n), np.float32)
d = cuda.to_device(a)
rows = cuda.to_device(int(d) + np.arange(n, dtype=np.uintp) * a.strides[0])
for name in "flat column_order table table_column_order shifted odd_lanes wide tiled tiled_padded two_way".split():
    module.get_function(name)(rows if "table" in name else d, np.int32(n), block=(32, 32, 1), grid=(2, 2))
print(cuda.from_device_like(d, a).sum())
