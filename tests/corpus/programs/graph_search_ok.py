import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void expand(const int *first, const int *to, bool *frontier, bool *next, const bool *seen, int *cost, int n) {
    int u = blockIdx.x * blockDim.x + threadIdx.x;
    if (u >= n || !frontier[u]) return;
    frontier[u] = false;
    for (int e = first[u]; e < first[u + 1]; e++)
        if (!seen[to[e]]) { cost[to[e]] = cost[u] + 1; next[to[e]] = true; }
}
__global__ void advance(bool *frontier, bool *next, bool *seen, bool *more, int n) {
    int u = blockIdx.x * blockDim.x + threadIdx.x;
    if (u < n && next[u]) { frontier[u] = seen[u] = *more = true; next[u] = false; }
}
__global__ void by_level(const int *first, const int *to, int *level, int *more, int now, int n) {
    int u = blockIdx.x * blockDim.x + threadIdx.x;
    if (u < n && level[u] == now - 1)
        for (int e = first[u]; e < first[u + 1]; e++) {
            int v = to[e];
            if (level[v] == -1) { level[v] = now; *more = 1; }
        }
}
__global__ void by_queue(const int *first, const int *to, int *level, const int *queue, int size, int *next, int *count, int now) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < size)
        for (int e = first[queue[i]]; e < first[queue[i] + 1]; e++)
            if (atomicCAS(&level[to[e]], -1, now) == -1) next[atomicAdd(count, 1)] = to[e];
}
__global__ void sieve(char *composite, int n) {
    int p = blockIdx.x * blockDim.x + threadIdx.x + 2;
    for (int m = p * p; m < n; m += p) composite[m] = 1;
}
""")
n, shape = np.int32(90), {"block": (32, 1, 1), "grid": (3, 1)}
first = gpuarray.to_gpu(np.arange(0, 3 * n + 1, 3, dtype=np.int32))
to = gpuarray.to_gpu(np.array([[(u + 1) % n, u * 2 % n, u * 7 % n] for u in range(n)], np.int32))
source = np.arange(n) == 0
levels = np.where(source, 0, -1).astype(np.int32)
frontier, upcoming, seen, cost = map(gpuarray.to_gpu, (source, np.zeros(n, bool), source, levels))
more = np.ones(1, bool)
while more[0]:
    more[0] = False
    module.get_function("expand")(first, to, frontier, upcoming, seen, cost, n, **shape)
    module.get_function("advance")(frontier, upcoming, seen, cuda.InOut(more), n, **shape)
print(np.bincount(cost.get()))
level, more, now = gpuarray.to_gpu(levels), np.ones(1, np.int32), 0
while more[0]:
    more[0], now = 0, now + 1
    module.get_function("by_level")(first, to, level, cuda.InOut(more), np.int32(now), n, **shape)
print(np.bincount(level.get()))
level, queue, upcoming = gpuarray.to_gpu(levels), gpuarray.zeros(90, np.int32), gpuarray.empty(90, np.int32)
size, now = np.int32(1), 0
while size:
    count, now = np.zeros(1, np.int32), now + 1
    module.get_function("by_queue")(first, to, level, queue, size, upcoming, cuda.InOut(count), np.int32(now), **shape)
    queue, upcoming, size = upcoming, queue, count[0]
print(np.bincount(level.get()))
composite = np.zeros(1000, np.int8)
module.get_function("sieve")(cuda.InOut(composite), np.int32(1000), block=(30, 1, 1))
print((composite[2:] == 0).sum())
