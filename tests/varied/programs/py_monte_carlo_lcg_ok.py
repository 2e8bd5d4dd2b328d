import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

kernel = SourceModule("""
__device__ __forceinline__ unsigned next(unsigned &s) { s = s * 1664525u + 1013904223u; return s >> 17; }
__global__ void darts(unsigned *hits, int throws) {
    __shared__ unsigned block_hits;
    if (threadIdx.x == 0) block_hits = 0;
    __syncthreads();
    unsigned seed = (blockIdx.x * blockDim.x + threadIdx.x) * 2654435761u, mine = 0;
    while (throws--) { unsigned x = next(seed), y = next(seed); mine += x * x + y * y < 1u << 30; }
    atomicAdd(&block_hits, mine);
    __syncthreads();
    if (threadIdx.x == 0) hits[blockIdx.x] = block_hits;
}""").get_function("darts")
hits = np.empty(6, np.uint32)
start, stop = cuda.Event(), cuda.Event()
start.record()
kernel(cuda.Out(hits), np.int32(100), block=(128, 1, 1), grid=(6, 1))
stop.record().synchronize()
assert stop.time_since(start) >= 0
pi = 4 * hits.sum() / (6 * 128 * 100)
assert abs(pi - np.pi) < 0.05
print(hits, "%.4f" % pi)
