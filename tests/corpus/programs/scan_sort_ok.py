import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void double_buffered(int *a, int n) {
    extern __shared__ int t[];
    int i = threadIdx.x, to = 0, from = 1;
    t[i] = a[i];
    __syncthreads();
    for (int d = 1; d < n; d *= 2) {
        to = 1 - to; from = 1 - to;
        t[to * n + i] = t[from * n + i] + (i >= d ? t[from * n + i - d] : 0);
        __syncthreads();
    }
    a[i] = t[to * n + i];
}
__global__ void two_barriers(int *a, int n) {
    __shared__ int t[64];
    int i = threadIdx.x;
    t[i] = a[i];
    for (int d = 1; d < n; d *= 2) {
        __syncthreads();
        int sum;
        if (i >= d) sum = t[i] + t[i - d];
        __syncthreads();
        if (i >= d) t[i] = sum;
    }
    a[i] = t[i];
}
__global__ void up_and_down(int *a, int n) {
    extern __shared__ int t[];
    int i = threadIdx.x, gap = 1;
    t[i] = a[i];
    for (int d = n >> 1; d > 0; d >>= 1, gap *= 2) {
        __syncthreads();
        if (i < d) t[gap * (2 * i + 2) - 1] += t[gap * (2 * i + 1) - 1];
    }
    if (i == 0) t[n - 1] = 0;
    for (int d = 1; d < n; d *= 2) {
        gap >>= 1;
        __syncthreads();
        if (i < d) {
            int l = gap * (2 * i + 1) - 1, r = l + gap, left = t[l];
            t[l] = t[r]; t[r] += left;
        }
    }
    __syncthreads();
    a[i] = t[i];
}
__global__ void by_warp(int *a, int n) {
    int v = a[threadIdx.x];
    for (int d = 1; d < 32; d *= 2) { int below = __shfl_up_sync(~0u, v, d); if (threadIdx.x % 32 >= d) v += below; }
    a[threadIdx.x] = v;
}
__device__ inline void exchange(int &a, int &b) { int t = a; a = b; b = t; }
__global__ void bitonic(int *a, int n) {
    __shared__ int s[64];
    const unsigned i = threadIdx.x;
    s[i] = a[i];
    __syncthreads();
    for (unsigned k = 2; k <= n; k *= 2)
        for (unsigned j = k / 2; j > 0; j /= 2) {
            if ((i ^ j) > i && (s[i] > s[i ^ j]) == ((i & k) == 0)) exchange(s[i], s[i ^ j]);
            __syncthreads();
        }
    a[i] = s[i];
}
__global__ void odd_even(int *a, int n) {
    bool moved;
    do {
        moved = false;
        for (int phase = 0; phase < 2; phase++) {
            int i = 2 * threadIdx.x + phase;
            if (i + 1 < n && a[i] > a[i + 1]) { exchange(a[i], a[i + 1]); moved = true; }
            __syncthreads();
        }
    } while (__syncthreads_or(moved));
}
__global__ void bitonic_step(int *a, int j, int k) {
    unsigned i = threadIdx.x + blockDim.x * blockIdx.x, other = i ^ j;
    if (other > i && (a[i] > a[other]) == ((i & k) == 0)) exchange(a[i], a[other]);
}
""")
start = (np.arange(64, dtype=np.int32) * 29) % 61
for name in "double_buffered two_barriers up_and_down by_warp bitonic odd_even".split():
    a = start.copy()
    module.get_function(name)(cuda.InOut(a), np.int32(64), block=(64, 1, 1), shared=512)
    print(name, a[::9])
d = gpuarray.to_gpu(start)
for k in range(1, 7):
    for j in reversed(range(k)):
        module.get_function("bitonic_step")(d, np.int32(1 << j), np.int32(1 << k), block=(16, 1, 1), grid=(4, 1))
print((d.get() == np.sort(start)).all())
