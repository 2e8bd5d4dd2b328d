import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void chunk(float *a, int first, int n) {
    int i = first + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] += 1;
}
__global__ void scale(float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] *= 2;
}
__global__ void four_each(float *a, int n) {
    int first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    for (int i = first; i < min(first + 4, n); i++) a[i] += i;
}
__global__ void reverse(float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 2) { float t = a[i]; a[i] = a[n - 1 - i]; a[n - 1 - i] = t; }
}
__global__ void pairs(float *out, const float *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (2 * i + 1 < n) out[i] = in[2 * i] + in[2 * i + 1];
}
__global__ void one_row(float *a, int row, int w, int n) {
    int i = row * w + threadIdx.x;
    if (i < n) a[i] = -1;
}
__global__ void diagonal(float *a, int n) {
    if (threadIdx.x < n) a[threadIdx.x * (n + 1)] = 9;
}
__global__ void threshold(float *a, int limit) {
    int i = threadIdx.x;
    a[i] = i < limit ? 1 : 0;
}
__global__ void when_asked(float *a, int wanted) {
    if (wanted) a[threadIdx.x] = 0;
}
__global__ void serial(float *a, int n) {
    if (threadIdx.x == 0 && blockIdx.x == 0) for (int i = 1; i < n; i++) a[i] += a[i - 1];
}
""")
run, n = module.get_function, np.int32(256)
roomy = cuda.mem_alloc(4 * 1000)
cuda.memcpy_htod(roomy, np.ones(n, np.float32))
for first in range(0, n, 64):
    run("chunk")(roomy, np.int32(first), n, block=(32, 1, 1), grid=(2, 1))
for first in range(0, n, 128):
    run("scale")(np.uintp(int(roomy) + 4 * first), np.int32(128), block=(128, 1, 1))
run("four_each")(roomy, n, block=(64, 1, 1))
run("reverse")(roomy, n, block=(128, 1, 1))
print(cuda.from_device(roomy, 256, np.float32)[::50])
d = gpuarray.zeros(256, np.float32)
run("pairs")(d, roomy, n, block=(128, 1, 1))
run("diagonal")(d, np.int32(16), block=(16, 1, 1))
run("when_asked")(d, np.int32(0), block=(32, 1, 1))
run("serial")(d, n, block=(1, 1, 1))
print(d.get()[::50])
e, f = gpuarray.zeros(256, np.float32), gpuarray.zeros(32, np.float32)
run("one_row")(e, np.int32(3), np.int32(16), n, block=(16, 1, 1))
run("threshold")(f, np.int32(100), block=(32, 1, 1))
print(e.get().sum(), f.get().sum())
