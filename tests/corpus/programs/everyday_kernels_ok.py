import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void escape(int *out, int w, int h, int most) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= w * h) return;
    double cx = i % w / 4.0 - 2, cy = i / w / 4.0 - 1, x = 0, y = 0;
    int turns = 0;
    while (turns < most && x * x + y * y < 4) { double t = x * x - y * y + cx; y = 2 * x * y + cy; x = t; ++turns; }
    out[i] = turns;
}
__global__ void sparse_product(float *y, const int *first, const int *column, const float *value, const float *x, int rows) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row < rows) {
        float sum = 0;
        for (int k = first[row] + lane; k < first[row + 1]; k += 32) sum += value[k] * __ldg(x + column[k]);
        for (int d = 16; d; d >>= 1) sum += __shfl_down_sync(0xffffffff, sum, d);
        if (lane == 0) y[row] = sum;
    }
}
__global__ void median(float *out, const float *in, int n) {
    int i = threadIdx.x;
    if (i < n) {
        float near[5];
        int count = 0;
        for (int k = max(i - 2, 0); k <= min(i + 2, n - 1); k++) {
            int at = count++;
            for (; at > 0 && near[at - 1] > in[k]; at--) near[at] = near[at - 1];
            near[at] = in[k];
        }
        out[i] = near[count / 2];
    }
}
__global__ void insert(unsigned *keys, int *counts, const int *in, int n) {
    if (threadIdx.x >= n) return;
    unsigned key = in[threadIdx.x];
    for (unsigned slot = key * 7 % 64;; slot = (slot + 1) % 64) {
        unsigned was = atomicCAS(&keys[slot], ~0u, key);
        if (was == ~0u || was == key) { atomicAdd(&counts[slot], 1); return; }
    }
}
__global__ void shortest(int *d, int k, int n) {
    int i = threadIdx.y, j = threadIdx.x;
    if (i < n && j < n && d[i * n + k] + d[k * n + j] < d[i * n + j]) d[i * n + j] = d[i * n + k] + d[k * n + j];
}
__global__ void shrink(float *out, const float *in, int w, int h) {
    int x = threadIdx.x, y = threadIdx.y;
    if (x * 2 < w && y * 2 < h) out[y * (w / 2) + x] = in[2 * y * w + 2 * x];
}
__global__ void row_totals(float *out, const float *in, int rows, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    out[row] = 0;
    for (int c = 0; c < columns; c++) out[row] += in[row * columns + c];
}
__global__ void first_few(float *a, int n) { if (threadIdx.x < n) a[threadIdx.x] = -1; }
__global__ void any_negative(int *found, const float *a, int n) { if (threadIdx.x < n && a[threadIdx.x] < 0 && !*found) *found = 1; }
""")
run, i32 = module.get_function, np.int32
turns = gpuarray.empty(96, i32)
run("escape")(turns, i32(12), i32(8), i32(20), block=(64, 1, 1), grid=(2, 1))
x, y = gpuarray.arange(80, dtype=np.float32), gpuarray.empty(3, np.float32)
run("sparse_product")(y, cuda.In(i32([0, 40, 40, 80])), gpuarray.arange(79, -1, -1, dtype=i32), x, x, i32(3), block=(64, 1, 1), grid=(2, 1))
smooth = np.empty(20, np.float32)
run("median")(cuda.Out(smooth), cuda.In(np.float32(np.arange(20) * 7 % 11)), i32(20), block=(32, 1, 1))
keys, counts = gpuarray.empty(64, np.uint32).fill(np.uint32(2**32 - 1)), gpuarray.zeros(64, i32)
run("insert")(keys, counts, turns, i32(96), block=(96, 1, 1))
print(turns.get().sum(), y.get(), smooth, np.sort(counts.get())[-5:])
distance = gpuarray.to_gpu(i32((np.arange(64).reshape(8, 8) * 5 % 13 + 1) * (1 - np.eye(8))))
for k in range(8):
    run("shortest")(distance, i32(k), i32(8), block=(8, 8, 1))
print(distance.get().sum())
small, totals, found = np.empty((4, 5), np.float32), np.empty(8, np.float32), np.zeros(1, i32)
run("shrink")(cuda.Out(small), x, i32(10), i32(8), block=(5, 4, 1))
run("row_totals")(cuda.Out(totals), x, i32(8), i32(10), block=(8, 1, 1))
run("first_few")(x, i32(16), block=(16, 1, 1))
run("any_negative")(cuda.InOut(found), x, i32(80), block=(80, 1, 1))
print(small[3], totals, found)
