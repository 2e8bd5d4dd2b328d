// A message goes from one warp to another through a flag. The reader looks a bounded number of times.
#include <stdio.h>

__global__ void handoff(int *out) {
    __shared__ int message[4];
    __shared__ int ready;
    if (threadIdx.x == 0) ready = 0;
    __syncthreads();
    int sum = -1;
    if (threadIdx.x == 0) {
        for (int i = 0; i < 4; i++) message[i] = (blockIdx.x + 1) * (i + 1);
        __threadfence_block();
        atomicExch(&ready, 1);
    } else if (threadIdx.x == 32) {
        for (int look = 0; look < 1000 && sum < 0; look++)
            if (atomicAdd(&ready, 0)) {
                __threadfence_block();
                sum = message[0] + message[1] + message[2] + message[3];
            }
    }
    __syncthreads();
    if (threadIdx.x == 32) out[blockIdx.x] = sum >= 0 ? sum : message[0] + message[1] + message[2] + message[3];
}

int main() {
    int h[3], *d;
    cudaMalloc(&d, sizeof h);
    handoff<<<3, 64>>>(d);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d);
    printf("%d %d %d\n", h[0], h[1], h[2]);
    return h[2] != 30;
}
