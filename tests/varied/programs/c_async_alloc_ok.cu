#include <stdio.h>

__global__ void iota(short *a) { a[threadIdx.x] = threadIdx.x; }
__global__ void widen(long long *out, const short *in) { out[threadIdx.x] = (long long)in[threadIdx.x] << 40; }

int main() {
    cudaStream_t producer, consumer;
    cudaEvent_t ready;
    cudaStreamCreateWithFlags(&producer, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&consumer, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);
    long long result[90];
    for (int round = 0; round < 3; round++) {
        short *small; long long *big;
        cudaMallocAsync(&small, 90 * sizeof(short), producer);
        iota<<<1, 90, 0, producer>>>(small);
        cudaEventRecord(ready, producer);
        cudaMallocAsync(&big, sizeof result, consumer);
        cudaStreamWaitEvent(consumer, ready, 0);
        widen<<<1, 90, 0, consumer>>>(big, small);
        cudaFreeAsync(small, consumer);
        cudaMemcpyAsync(result, big, sizeof result, cudaMemcpyDeviceToHost, consumer);
        cudaFreeAsync(big, consumer);
        cudaStreamSynchronize(consumer);
        printf("%lld\n", result[89 - round] >> 40);
    }
    cudaEventDestroy(ready);
    cudaStreamDestroy(producer);
    cudaStreamDestroy(consumer);
    return result[5] != 5LL << 40;
}
