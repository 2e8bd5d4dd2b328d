import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void interleaved(int *out, const int *in, int n) {
    __shared__ int s[128];
    unsigned t = threadIdx.x;
    s[t] = INDEX < n ? in[INDEX] : 0;
    __syncthreads();
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        if (t % (2 * step) == 0) s[t] += s[t + step];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}
__device__ void last_warp(volatile int *s, int t) {
    for (int step = 32; step; step /= 2) {
        int sum = s[t] + s[t + step]; __syncwarp();
        s[t] = sum; __syncwarp();
    }
}
__global__ void unrolled(int *out, const int *in, int n) {
    extern __shared__ int part[];
    int t = threadIdx.x;
    part[t] = INDEX < n ? in[INDEX] : 0;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 32; step >>= 1) {
        if (t < step) part[t] += part[t + step];
        __syncthreads();
    }
    if (t < 32) last_warp(part, t);
    if (t == 0) out[blockIdx.x] = part[0];
}
__global__ void warp_synced(int *out, const int *in, int n) {
    __shared__ int s[128];
    int t = threadIdx.x;
    s[t] = INDEX < n ? in[INDEX] : 0;
    __syncthreads();
    if (t >= 32) return;
    int v = s[t] + s[t + 32] + s[t + 64] + s[t + 96];
    for (int step = 16; step; step /= 2) {
        s[t] = v; __syncwarp();
        v += s[t ^ step]; __syncwarp();
    }
    if (t == 0) out[blockIdx.x] = v;
}
__inline__ __device__ int warp_total(int v) {
    #pragma unroll
    for (int m = warpSize / 2; m > 0; m /= 2) v += __shfl_xor_sync(~0u, v, m);
    return v;
}
__global__ void two_level(int *out, const int *in, int n) {
    static __shared__ int totals[32];
    int lane = threadIdx.x & 31, warp = threadIdx.x >> 5, v = warp_total(INDEX < n ? in[INDEX] : 0);
    if (lane == 0) totals[warp] = v;
    __syncthreads();
    v = threadIdx.x < blockDim.x / 32 ? totals[lane] : 0;
    if (warp == 0) v = warp_total(v);
    if (threadIdx.x == 0) out[blockIdx.x] = v;
}
__global__ void first_add(int *out, const int *in, int n) {
    __shared__ int total;
    if (!threadIdx.x) total = 0;
    __syncthreads();
    int i = 2 * INDEX;
    if (i < n) atomicAdd(&total, in[i] + (i + 1 < n ? in[i + 1] : 0));
    __syncthreads();
    if (!threadIdx.x) out[blockIdx.x] = total;
}
__global__ void in_place(int *out, int *in, int n) {
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (threadIdx.x < step && INDEX + step < n) in[INDEX] += in[INDEX + step];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = in[INDEX];
}
""")
a = np.arange(1000, dtype=np.int32) % 37
for name in "interleaved unrolled warp_synced two_level first_add in_place".split():
    out = np.empty(8, np.int32)
    module.get_function(name)(cuda.Out(out), cuda.In(a), np.int32(a.size), block=(128, 1, 1), grid=(8, 1), shared=512)
    print(name, out, out.sum() == a.sum())
