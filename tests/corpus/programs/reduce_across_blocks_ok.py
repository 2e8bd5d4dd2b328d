import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

module = SourceModule("""
__device__ unsigned tickets = 0;
__global__ void last_block(int *total, volatile int *partial, const int *in, int n) {
    __shared__ int mine;
    __shared__ bool is_last;
    if (threadIdx.x == 0) mine = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) atomicAdd(&mine, in[i]);
    __syncthreads();
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = mine;
        __threadfence();
        is_last = atomicInc(&tickets, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last) {
        if (threadIdx.x < gridDim.x) atomicAdd(total, partial[threadIdx.x]);
        if (threadIdx.x == 0) tickets = 0;
    }
}
__global__ void halve(int *a, int half) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < half) a[i] += a[i + half];
}
__device__ float atomic_max(float *address, float value) {
    int *bits = (int *)address, old = *bits, assumed;
    do {
        assumed = old;
        old = atomicCAS(bits, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
    } while (assumed != old);
    return __int_as_float(old);
}
__global__ void largest(float *best, const int *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomic_max(best, in[i]);
}
__global__ void smallest(int *best, const int *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && in[i] < *best) atomicMin(best, in[i]);
}
struct Lock {
    int *word;
    __device__ void take() { while (atomicCAS(word, 0, 1) != 0) {} __threadfence(); }
    __device__ void give() { __threadfence(); atomicExch(word, 0); }
};
__global__ void locked(Lock lock, volatile int *total) {
    if (threadIdx.x == 0) { lock.take(); *total += blockIdx.x; lock.give(); }
}
""")
a = (np.arange(512, dtype=np.int32) * 7919) % 1009 + 3
d, n = gpuarray.to_gpu(a), np.int32(a.size)
shape = {"block": (64, 1, 1), "grid": (8, 1)}
for _ in range(2):
    total = gpuarray.zeros(1, np.int32)
    module.get_function("last_block")(total, cuda.mem_alloc(32), d, n, **shape)
    print(total.get(), a.sum())
high, low = np.zeros(1, np.float32), np.array([9999], np.int32)
module.get_function("largest")(cuda.InOut(high), d, n, **shape)
module.get_function("smallest")(cuda.InOut(low), d, n, **shape)
module.get_function("locked")(gpuarray.zeros(1, np.int32), total.fill(0), **shape)
print(high, low, total.get())
half = 256
while half:
    module.get_function("halve")(d, np.int32(half), block=(64, 1, 1), grid=((half + 63) // 64, 1))
    half //= 2
print(d.get()[0])
