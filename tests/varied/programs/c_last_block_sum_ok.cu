/* One-pass sum: the block that finishes last adds up the partial sums. */
#include <stdio.h>
#include <stdlib.h>

#define THREADS 64
#define BLOCKS 9

__device__ unsigned int tickets = 0;

__device__ long block_sum(long v)
{
    __shared__ long s[THREADS];
    s[threadIdx.x] = v;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) s[threadIdx.x] += s[threadIdx.x + half];
    }
    __syncthreads();
    v = s[0];
    __syncthreads();
    return v;
}

__global__ void sum(const int *in, int n, volatile long *partial, long *total)
{
    __shared__ bool last;
    long v = 0;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += THREADS * BLOCKS) v += in[i];
    v = block_sum(v);
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = v;
        __threadfence();
        last = atomicInc(&tickets, BLOCKS - 1) == BLOCKS - 1;
        __threadfence();
    }
    __syncthreads();
    if (last) {
        v = block_sum(threadIdx.x < BLOCKS ? partial[threadIdx.x] : 0);
        if (threadIdx.x == 0) *total = v;
    }
}

int main(void)
{
    int n = 5000, i, *d, *h = (int *)malloc(n * sizeof *h);
    long *partial, got, want = 0;
    for (i = 0; i < n; i++) want += h[i] = i * 37 % 1001;
    cudaMalloc((void **)&d, n * sizeof *d);
    cudaMalloc((void **)&partial, (BLOCKS + 1) * sizeof *partial);
    cudaMemcpy(d, h, n * sizeof *d, cudaMemcpyHostToDevice);
    for (i = 0; i < 2; i++) {
        sum<<<BLOCKS, THREADS>>>(d, n, partial, partial + BLOCKS);
        cudaMemcpy(&got, partial + BLOCKS, sizeof got, cudaMemcpyDeviceToHost);
        printf("%ld %s\n", got, got == want ? "ok" : "WRONG");
    }
    cudaFree(d); cudaFree(partial); free(h);
    return got != want;
}
