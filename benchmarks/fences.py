"""Times kernels that order their threads with fences, flags and locks, in nanoseconds of CPU time for each thread.

    python benchmarks/fences.py

Another release's interpreter can run it for comparison.
"""

import time

import numpy as np

from checker import backend

THREADS, BLOCK, ROUNDS = 1 << 18, 256, 9
# `t` is the thread's number in its block, and `i` in the grid of `n`. `b` starts as zeros.
KERNELS = {
    "a lock for each block": """if (!t) {
        while (atomicCAS(b, 0, 1)) {} __threadfence(); b[1] += a[i]; __threadfence(); atomicExch(b, 0); }""",
    "a lock for each of 1,024 buckets": """int *lock = b + 2 * (i % 1024);
        for (bool done = false; !done;) if (!atomicCAS(lock, 0, 1)) {
            __threadfence(); lock[1] += a[i]; __threadfence(); atomicExch(lock, 0); done = true; }""",
    "the last block reads a word of each block": """__shared__ bool last;
        if (!t) { b[1 + blockIdx.x] = a[i]; __threadfence(); last = atomicAdd(b, 1) == gridDim.x - 1; }
        __syncthreads();
        if (last) {
            __threadfence(); int sum = 0; for (int j = t; j < gridDim.x; j += 256) sum += b[1 + j]; a[i] = sum; }""",
    "the last block reads a word of each thread": """__shared__ bool last;
        b[1 + i] = a[i]; __threadfence(); __syncthreads();
        if (!t) last = atomicAdd(b, 1) == gridDim.x - 1;
        __syncthreads();
        if (last) { __threadfence(); int sum = 0; for (int j = t; j < n; j += 256) sum += b[1 + j]; a[i] = sum; }""",
    "a fence and a ticket in each thread": "b[1 + i] = a[i]; __threadfence(); if (atomicAdd(b, 1) == n - 1) *b = 0;",
    "the same within each block": """__shared__ int count, s[256];
        if (!t) count = 0;
        __syncthreads(); s[t] = a[i]; __threadfence_block();
        if (atomicAdd(&count, 1) == 255) {
            __threadfence_block(); int sum = 0; for (int j = 0; j < 256; j++) sum += s[j]; b[blockIdx.x] = sum; }""",
    "many threads store one value": "b[i * 2654435761u >> 24] = 1;",
    "a compare-and-swap loop": """int *word = b + i % 256, old = *word, was;
        do { was = old; old = atomicCAS(word, was, was + 1); } while (old != was);""",
}


def main() -> None:
    backend.activate("emulator")
    import pycuda.autoinit
    import pycuda.compiler
    import pycuda.driver as cuda

    a, b = cuda.to_device(np.ones(THREADS, np.int32)), cuda.mem_alloc(4 * THREADS + 4)
    start = "__global__ void k(int *a, int *b, int n) { int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;"
    for name, body in KERNELS.items():
        kernel, times = pycuda.compiler.SourceModule(f"{start} {body} }}").get_function("k"), []
        for _ in range(ROUNDS):
            cuda.memset_d32(b, 0, THREADS + 1)
            began = time.process_time()
            kernel(a, b, np.int32(THREADS), block=(BLOCK, 1, 1), grid=(THREADS // BLOCK, 1))
            times.append(time.process_time() - began)
        print(f"{name:44}{min(times) / THREADS * 1e9:8.1f}")


if __name__ == "__main__":
    main()
