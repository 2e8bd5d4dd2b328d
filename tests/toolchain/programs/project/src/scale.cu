#include "scale.h"

__device__ int times_factor(int value);

__global__ void scale(int *values) {
    values[threadIdx.x] = times_factor(values[threadIdx.x]);
}

void scale_all(int *values, int count, int threads) {
    int *on_device;
    cudaMalloc(&on_device, count * sizeof(int));
    cudaMemcpy(on_device, values, count * sizeof(int), cudaMemcpyHostToDevice);
    scale<<<1, threads>>>(on_device);
    cudaMemcpy(values, on_device, count * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(on_device);
}
