#include <stdio.h>
__device__ float values[64];
__global__ void k(int *out, int n) {
    *(float4 *)&values[n] = make_float4(n, 2, 3, 4);
}
int main() {
    int *out;
    cudaMalloc(&out, 64);
    cudaMemset(out, 0, 64);
    k<<<1, 1>>>(out, 1);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    cudaFree(out);
}
