#include <stdio.h>

#define FULL 0xffffffffu

__device__ int warp_inclusive(int v) {
    for (int d = 1; d < warpSize; d *= 2) {
        int up = __shfl_up_sync(FULL, v, d);
        if (threadIdx.x % warpSize >= d) v += up;
    }
    return v;
}

__global__ void __launch_bounds__(256) block_scan(int *data) {
    __shared__ int totals[32];
    int warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize, warps = blockDim.x / warpSize;
    int v = warp_inclusive(data[threadIdx.x]);
    if (lane == warpSize - 1) totals[warp] = v;
    __syncthreads();
    if (warp == 0) {
        // The lanes past the last warp scan zeros.
        int t = warp_inclusive(lane < warps ? totals[lane] : 0);
        totals[lane] = t;
    }
    __syncthreads();
    data[threadIdx.x] = v + (warp ? totals[warp - 1] : 0);
}

int main() {
    int *h, *d, bad = 0;
    cudaMallocHost(&h, 224 * sizeof(int));
    cudaMalloc(&d, 224 * sizeof(int));
    for (int i = 0; i < 224; i++) h[i] = 2 * i + 1;
    cudaMemcpyAsync(d, h, 224 * sizeof(int), cudaMemcpyDefault);
    block_scan<<<1, 224>>>(d);
    cudaMemcpyAsync(h, d, 224 * sizeof(int), cudaMemcpyDefault);
    cudaStreamSynchronize(0);
    for (int i = 0; i < 224; i++) bad |= h[i] != (i + 1) * (i + 1);
    printf("%d %s\n", h[223], bad ? "bad" : "good");
    cudaFree(d);
    cudaFreeHost(h);
    return bad;
}
