import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void histogram(unsigned *bins, const unsigned char *text, long size) {
    __shared__ unsigned local[16];
    for (int b = threadIdx.x; b < 16; b += blockDim.x) local[b] = 0;
    __syncthreads();
    long i = threadIdx.x + blockIdx.x * blockDim.x;
    while (i < size) { atomicAdd(&local[text[i] % 16], 1); i += blockDim.x * gridDim.x; }
    __syncthreads();
    if (threadIdx.x < 16) atomicAdd(bins + threadIdx.x, local[threadIdx.x]);
}
__global__ void keep(int *kept, int *count, const unsigned char *text, int n) {
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    if (i < n && text[i] == 'e') kept[atomicAdd(count, 1)] = i;
}
__global__ void keep_by_warp(int *kept, int *count, const unsigned char *text, int n) {
    int i = threadIdx.x + blockIdx.x * blockDim.x, lane = threadIdx.x % 32, first;
    bool wanted = i < n && text[i] == 'e';
    unsigned mask = __ballot_sync(~0u, wanted);
    if (!wanted) return;
    int leader = __ffs(mask) - 1;
    if (lane == leader) first = atomicAdd(count, __popc(mask));
    kept[__shfl_sync(mask, first, leader) + __popc(mask & ((1u << lane) - 1))] = i;
}
__global__ void contains(bool *found, const char *text, int n, char wanted) {
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    if (i < n && text[i] == wanted) *found = true;
}
__global__ void shout(char *text, int n) {
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    if (i < n && text[i] >= 'a' && text[i] <= 'z') text[i] -= 32;
}
""")
text = np.frombuffer(b"seven geese were seen here between the trees. " * 5, np.uint8).copy()
d, n, shape = cuda.to_device(text), np.int32(text.size), {"block": (64, 1, 1), "grid": (4, 1)}
bins = np.zeros(16, np.uint32)
module.get_function("histogram")(cuda.InOut(bins), d, np.int64(n), block=(32, 1, 1), grid=(2, 1))
print(bins)
for name in ("keep", "keep_by_warp"):
    kept, count = cuda.mem_alloc(4 * text.size), np.zeros(1, np.int32)
    module.get_function(name)(kept, cuda.InOut(count), d, n, **shape)
    print(np.sort(cuda.from_device(kept, int(count[0]), np.int32))[:9], count)
for letter in b"ez":
    found = np.zeros(1, bool)
    module.get_function("contains")(cuda.InOut(found), d, n, np.int8(letter), **shape)
    print(found)
module.get_function("shout")(d, n, **shape)
print(cuda.from_device_like(d, text).tobytes()[:20])
