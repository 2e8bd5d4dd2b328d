import collections

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

expand = SourceModule("""
__global__ void expand(const int *start, const int *edges, int *level, const int *frontier, int size,
                       int *next, int *next_size, int depth) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= size) return;
    int v = frontier[t];
    for (int e = start[v]; e < start[v + 1]; e++)
        if (atomicCAS(level + edges[e], -1, depth) == -1) next[atomicAdd(next_size, 1)] = edges[e];
}""").get_function("expand")

V = 400
adj = [[(3 * v + 1) % V, (v * v + 7) % V, v // 2] for v in range(V)]
start, edges = cuda.to_device(np.arange(0, 3 * V + 1, 3, dtype=np.int32)), cuda.to_device(np.array(adj, np.int32))
level, cur, nxt, counter = (cuda.mem_alloc(4 * k) for k in (V, V, V, 1))
cuda.memset_d8(level, 0xFF, 4 * V)
cuda.memset_d32(level, 0, 1)
cuda.memset_d32(cur, 0, 1)
size, depth = np.ones(1, np.int32), 0
while size[0] and depth < V:
    depth += 1
    cuda.memset_d32(counter, 0, 1)
    expand(start, edges, level, cur, size[0], nxt, counter, np.int32(depth), block=(64, 1, 1), grid=(int(size[0] + 63) // 64, 1))
    cuda.memcpy_dtoh(size, counter)
    cur, nxt = nxt, cur

want, queue = {0: 0}, collections.deque([0])
while queue:
    v = queue.popleft()
    for w in adj[v]:
        if w not in want:
            want[w] = want[v] + 1
            queue.append(w)
assert cuda.from_device(level, V, np.int32).tolist() == [want.get(v, -1) for v in range(V)]
print(len(want), "reached in", depth - 1, "levels")
