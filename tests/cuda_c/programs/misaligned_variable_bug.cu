#include <stdio.h>
__device__ char bytes[64];
__global__ void k(int *out, int n) {
    *(int *)&bytes[1] = n;
}
int main() {
    int *out;
    cudaMalloc(&out, 64);
    cudaMemset(out, 0, 64);
    k<<<1, 1>>>(out, 1);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    cudaFree(out);
}
