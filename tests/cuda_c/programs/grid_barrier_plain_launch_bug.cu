#include <stdio.h>
#include <cooperative_groups.h>
__global__ void reverse(int *a, int *b) {
    int i = blockIdx.x * 32 + threadIdx.x;
    a[i] = i;
    cooperative_groups::this_grid().sync();
    b[i] = a[63 - i];
}
int main() {
    int *a, *b;
    cudaMalloc(&a, 256), cudaMalloc(&b, 256);
    reverse<<<2, 32>>>(a, b);
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    cudaFree(a), cudaFree(b);
}
