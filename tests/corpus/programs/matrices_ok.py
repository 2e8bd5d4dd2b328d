import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

TILE = 8
module = SourceModule(f"""
__global__ void tiled(float *c, const float *__restrict__ a, const float *__restrict__ b, int m, int k, int n) {{
    __shared__ float left[{TILE}][{TILE}], right[{TILE}][{TILE}];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * {TILE} + ty, col = blockIdx.x * {TILE} + tx;
    float sum = 0;
    for (int p = 0; p < ceil(k / (float){TILE}); ++p) {{
        left[ty][tx] = row < m && p * {TILE} + tx < k ? a[row * k + p * {TILE} + tx] : 0;
        right[ty][tx] = p * {TILE} + ty < k && col < n ? b[(p * {TILE} + ty) * n + col] : 0;
        __syncthreads();
        for (int i = 0; i < {TILE}; ++i) sum += left[ty][i] * right[i][tx];
        __syncthreads();
    }}
    if (row < m && col < n) c[row * n + col] = sum;
}}
__global__ void transpose(float *out, const float *in, int w, int h) {{
    __shared__ float tile[{TILE}][{TILE} + 1];
    int x = blockIdx.x * {TILE} + threadIdx.x, y = blockIdx.y * {TILE} + threadIdx.y;
    for (int j = 0; j < {TILE}; j += blockDim.y)
        if (x < w && y + j < h) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * w + x];
    __syncthreads();
    x = blockIdx.y * {TILE} + threadIdx.x, y = blockIdx.x * {TILE} + threadIdx.y;
    for (int j = 0; j < {TILE}; j += blockDim.y)
        if (x < h && y + j < w) out[(y + j) * h + x] = tile[threadIdx.x][threadIdx.y + j];
}}
__global__ void row_sums(float *sums, const float (*rows)[16], int n) {{
    __shared__ float tile[4][16];
    float *flat = &tile[0][0];
    flat[threadIdx.x] = rows[blockIdx.x * 4 + threadIdx.x / 16][threadIdx.x % 16];
    __syncthreads();
    if (threadIdx.x < 4) {{
        float sum = 0;
        for (float *p = tile[threadIdx.x]; p != &tile[threadIdx.x][16]; p++) sum += *p;
        sums[blockIdx.x * 4 + threadIdx.x] = sum;
    }}
}}
__global__ void flat_tile(float *out, const float *in) {{
    __shared__ float tile[4][16];
    (&tile[0][0])[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = ((float *)tile)[63 - threadIdx.x];
}}
__global__ void mirror(float *a, int n) {{
    int x = threadIdx.x, y = threadIdx.y;
    if (x < y && y < n) {{ float t = a[y * n + x]; a[y * n + x] = a[x * n + y]; a[x * n + y] = t; }}
}}
""")
a, b = (np.arange(size, dtype=np.float32) % 7 for size in (12 * 20, 20 * 16))
a, b, c = a.reshape(12, 20), b.reshape(20, 16), np.empty((12, 16), np.float32)
module.get_function("tiled")(cuda.Out(c), cuda.In(a), cuda.In(b), *np.int32([12, 20, 16]), block=(8, 8, 1), grid=(2, 2))
t, sums, back = np.empty((20, 12), np.float32), np.empty(12, np.float32), np.empty(64, np.float32)
module.get_function("transpose")(cuda.Out(t), cuda.In(a), *np.int32([20, 12]), block=(8, 2, 1), grid=(3, 2))
module.get_function("row_sums")(cuda.Out(sums), cuda.In(c), np.int32(12), block=(64, 1, 1), grid=(3, 1))
module.get_function("flat_tile")(cuda.Out(back), cuda.In(c), block=(64, 1, 1))
square = b[:16].copy()
module.get_function("mirror")(cuda.InOut(square), np.int32(16), block=(16, 16, 1))
print((c == a @ b).all(), (t == a.T).all(), sums, back[:4], (square == b[:16].T).all())
