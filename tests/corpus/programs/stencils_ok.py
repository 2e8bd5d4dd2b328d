import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

module = SourceModule("""
#define R 2
__constant__ float weights[2 * R + 1];
__global__ void halo(float *out, const float *in, int n) {
    __shared__ float t[32 + 2 * R];
    int g = blockIdx.x * blockDim.x + threadIdx.x, l = threadIdx.x + R;
    t[l] = g < n ? in[g] : 0;
    if (threadIdx.x < R) {
        t[l - R] = g >= R ? in[g - R] : 0;
        t[l + 32] = g + 32 < n ? in[g + 32] : 0;
    }
    __syncthreads();
    if (g >= n) return;
    float sum = 0;
    for (int k = -R; k <= R; k++) sum += weights[k + R] * t[l + k];
    out[g] = sum;
}
__global__ void interior(float *out, const float *in, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * w + x;
    if (x > 0 && x < w - 1 && y > 0 && y < h - 1) out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - w] + in[i + w]);
}
__global__ void shifted(float *out, const float *in, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (x >= w || y >= h || x == w - 1 || y == h - 1) return;
    out[y * w + x] = in[y * w + x - 1] + in[(y + 1) * w + x];
}
__global__ void red_black(float *a, int w, int h, int colour) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * w + x;
    if (x < 1 || y < 1 || x > w - 2 || y > h - 2 || (x + y) % 2 != colour) return;
    a[i] = (a[i - 1] + a[i + 1] + a[i - w] + a[i + w]) / 4;
}
__global__ void edges(float *a, int w, int h) {
    int i = threadIdx.x;
    if (i < w) a[i] = 1;
    if (i > 0 && i < h) a[i * w] = 2;
}
__global__ void life(unsigned char *next, const unsigned char *now, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, around = 0;
    if (x >= w || y >= h) return;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dx || dy) around += now[(y + dy + h) % h * w + (x + dx + w) % w];
    next[y * w + x] = around == 3 || (around == 2 && now[y * w + x]);
}
__global__ void volume(int *out, int nx, int ny, int nz) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < nx && y < ny && z < nz) out[(z * ny + y) * nx + x] = x + 10 * y + 100 * z;
}
""")
cuda.memcpy_htod(module.get_global("weights")[0], np.array([1, 2, 4, 2, 1], np.float32))
line, out = np.arange(70, dtype=np.float32), np.empty(70, np.float32)
module.get_function("halo")(cuda.Out(out), cuda.In(line), np.int32(70), block=(32, 1, 1), grid=(3, 1))
print(out[::12])
h, w = np.int32(10), np.int32(18)
plate = (np.arange(h * w).reshape(h, w) ** 2 % 16).astype(np.float32)
a, b, shape = gpuarray.to_gpu(plate), gpuarray.to_gpu(plate), {"block": (8, 4, 1), "grid": (3, 3)}
module.get_function("interior")(b, a, w, h, **shape)
module.get_function("shifted")(a, b, w, h, block=(8, 4, 1), grid=(2, 2))
for colour in (0, 1):
    module.get_function("red_black")(a, w, h, np.int32(colour), **shape)
module.get_function("edges")(a, w, h, block=(18, 1, 1))
print(a.get().sum(dtype=float))
now, later = gpuarray.to_gpu((plate == 1).astype(np.uint8)), gpuarray.empty(plate.shape, np.uint8)
for _ in range(3):
    module.get_function("life")(later, now, w, h, **shape)
    now, later = later, now
print(now.get().sum())
cube = np.empty((5, 6, 7), np.int32)
module.get_function("volume")(cuda.Out(cube), *np.int32([7, 6, 5]), block=(4, 4, 2), grid=(2, 2, 3))
print(cube[4, 5], cube.sum())
