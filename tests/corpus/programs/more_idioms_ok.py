import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

module = SourceModule("""
template <unsigned SIZE> __device__ void fold(volatile float *s, unsigned t, float sum) {
    if (SIZE >= 128) { if (t < 64) s[t] = sum = sum + s[t + 64]; __syncthreads(); }
    if (t < 32) {
        if (SIZE >= 64) s[t] = sum = sum + s[t + 32];
        for (int d = 16; d; d /= 2) { __syncwarp(); sum += s[t + d]; __syncwarp(); s[t] = sum; }
    }
}
template <class T> struct Dynamic { __device__ operator T *() { extern __shared__ int raw[]; return (T *)raw; } };
extern "C" {
__global__ void total(float *out, const float *in, unsigned n) {
    float *s = Dynamic<float>(), sum = 0;
    for (unsigned i = blockIdx.x * 256 + threadIdx.x; i < n; i += 256 * gridDim.x) {
        sum += in[i];
        if (i + 128 < n) sum += in[i + 128];
    }
    s[threadIdx.x] = sum;
    __syncthreads();
    fold<128>(s, threadIdx.x, sum);
    if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}
__global__ void softmax(float *a, int columns) {
    __shared__ float highest, sum;
    float *row = a + blockIdx.x * columns;
    if (threadIdx.x == 0) { highest = -INFINITY; sum = 0; for (int c = 0; c < columns; c++) highest = fmaxf(highest, row[c]); }
    __syncthreads();
    for (int c = threadIdx.x; c < columns; c += blockDim.x) atomicAdd(&sum, row[c] = expf(row[c] - highest));
    __syncthreads();
    for (int c = threadIdx.x; c < columns; c += blockDim.x) row[c] /= sum;
}
__global__ void settle(int *a) {
    __shared__ int s[32];
    __shared__ bool changed;
    int t = threadIdx.x;
    s[t] = a[t];
    while (true) {
        __syncthreads();
        if (t == 0) changed = false;
        int best = max(s[t], s[(t + 1) % 32] - 1);
        __syncthreads();
        if (best != s[t]) { s[t] = best; changed = true; }
        __syncthreads();
        if (!changed) break;
    }
    a[t] = s[t];
}
__global__ void radix_pass(unsigned *keys, int bit) {
    unsigned key = keys[threadIdx.x], ones = __ballot_sync(~0u, key >> bit & 1), below = (1u << threadIdx.x) - 1;
    __syncwarp();
    keys[key >> bit & 1 ? __popc(~ones) + __popc(ones & below) : __popc(~ones & below)] = key;
}
__global__ void wavefront(int *cost, int n) {
    int i = threadIdx.x + 1;
    for (int d = 2; d <= 2 * n; d++) {
        int j = d - i;
        if (j >= 1 && j <= n) cost[i * (n + 1) + j] = min(cost[(i - 1) * (n + 1) + j], cost[i * (n + 1) + j - 1]) + i * j % 3;
        __syncthreads();
    }
}
__global__ void upper_half(float *a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < 64) a[64 + i] = a[i]; }
__global__ void channel(unsigned char *rgb, int pixels) { if (threadIdx.x < pixels) rgb[3 * threadIdx.x + 1] = 9; }
__global__ void every_other(float *a, int n) { int i = 2 * threadIdx.x; if (i < n) a[i] = 0; }
__global__ void from_the_end(float *a, int n) { int i = n - 1 - threadIdx.x; if (i >= 0) a[i] += 1; }
__global__ void differences(float *out, const float *in, int n) { int i = threadIdx.x; if (i + 1 < n) out[i] = in[i + 1] - in[i]; }
__global__ void coarsened(float *a, int n) {
    for (int k = 0; k < 4; k++) { int i = (blockIdx.x * 4 + k) * blockDim.x + threadIdx.x; if (i < n) a[i] += 1; }
}
}
""", no_extern_c=True)
run, i32 = module.get_function, np.int32
sums, rows = np.empty(2, np.float32), np.float32(np.arange(80).reshape(2, 40) % 3)
run("total")(cuda.Out(sums), cuda.In(np.ones(900, np.float32)), np.uint32(900), block=(128, 1, 1), grid=(2, 1), shared=512)
run("softmax")(cuda.InOut(rows), i32(40), block=(32, 1, 1), grid=(2, 1))
heights, keys, cost = i32(np.arange(32) * 7 % 19), np.uint32(np.arange(32) * 11 % 16), np.zeros((9, 9), i32)
run("settle")(cuda.InOut(heights), block=(32, 1, 1))
for bit in range(4):
    run("radix_pass")(cuda.InOut(keys), i32(bit), block=(32, 1, 1))
run("wavefront")(cuda.InOut(cost), i32(8), block=(8, 1, 1))
print(sums, rows[0, :3].round(3), heights, keys, cost[8])
a, rgb, steps = gpuarray.arange(128, dtype=np.float32), np.zeros(48, np.uint8), np.empty(127, np.float32)
run("upper_half")(a, block=(32, 1, 1), grid=(2, 1))
run("channel")(cuda.InOut(rgb), i32(16), block=(16, 1, 1))
run("every_other")(a, i32(128), block=(64, 1, 1))
run("from_the_end")(a, i32(128), block=(128, 1, 1))
run("coarsened")(a, i32(128), block=(16, 1, 1), grid=(2, 1))
run("differences")(cuda.Out(steps), a, i32(128), block=(127, 1, 1))
print(rgb.sum(), steps[-3:])
