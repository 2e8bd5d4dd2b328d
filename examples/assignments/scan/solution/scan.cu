#include "scan.h"

constexpr int BLOCK = 256;

__global__ void scan_blocks(int *values, int *block_totals, int n) {
    __shared__ int part[BLOCK];
    int own = threadIdx.x, i = blockIdx.x * BLOCK + own;
    part[own] = i < n ? values[i] : 0;
    for (int distance = 1; distance < BLOCK; distance *= 2) {
        __syncthreads();  // The last round's sums are all stored.
        int left = own >= distance ? part[own - distance] : 0;
        __syncthreads();  // Everyone has read before anyone writes.
        part[own] += left;
    }
    if (i < n) values[i] = part[own];
    if (own == BLOCK - 1) block_totals[blockIdx.x] = part[own];
}

__global__ void add_earlier_blocks(int *values, const int *block_totals, int n) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (blockIdx.x > 0 && i < n) values[i] += block_totals[blockIdx.x - 1];
}

static void scan_on_device(int *values, int n) {
    int blocks = (n + BLOCK - 1) / BLOCK, *block_totals;
    cudaMalloc(&block_totals, blocks * sizeof(int));
    scan_blocks<<<blocks, BLOCK>>>(values, block_totals, n);
    if (blocks > 1) {
        scan_on_device(block_totals, blocks);
        add_earlier_blocks<<<blocks, BLOCK>>>(values, block_totals, n);
    }
    cudaFree(block_totals);
}

void scan(const int *in, int *out, int n) {
    int *values;
    cudaMalloc(&values, n * sizeof(int));
    cudaMemcpy(values, in, n * sizeof(int), cudaMemcpyHostToDevice);
    scan_on_device(values, n);
    cudaMemcpy(out, values, n * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(values);
}
