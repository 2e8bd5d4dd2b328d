// nvcc: -arch=sm_80
#include <stdio.h>

__global__ void tally(int *bins, unsigned *checks) {
    int key = (threadIdx.x * threadIdx.x + blockIdx.x) % 10;
    unsigned peers = __match_any_sync(0xffffffff, key);
    unsigned heaviest = __reduce_max_sync(peers, threadIdx.x);
    if (threadIdx.x == heaviest) atomicAdd(&bins[key], __popc(peers));
    unsigned lanes = __reduce_add_sync(0xffffffff, 1u);
    if (__all_sync(0xffffffff, lanes == 32) && threadIdx.x % 32 == 0) atomicAdd(checks, 1u);
}

int main() {
    int h[11], want[10] = {}, *d;
    cudaMalloc(&d, sizeof h);
    cudaMemset(d, 0, sizeof h);
    tally<<<3, 64>>>(d, (unsigned *)(d + 10));
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int b = 0; b < 3; b++) for (int t = 0; t < 64; t++) want[(t * t + b) % 10]++;
    for (int k = 0; k < 10; k++) { printf("%d ", h[k]); if (h[k] != want[k]) return 1; }
    printf("from %d warps\n", h[10]);
}
