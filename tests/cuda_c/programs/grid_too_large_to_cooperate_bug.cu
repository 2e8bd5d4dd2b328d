#include <stdio.h>
__global__ void mark(int *a) { a[blockIdx.x] = 1; }
int main() {
    int h, *a;
    cudaMalloc(&a, 4096);
    void *arguments[] = {&a};
    for (int blocks = 264; blocks <= 265; blocks++) {
        cudaError_t status = cudaLaunchCooperativeKernel((void *)mark, blocks, 1024, arguments);
        printf("%d %s: %s\n", status, cudaGetErrorName(status), cudaGetErrorString(status));
    }
    printf("%s\n", cudaGetErrorName(cudaMemcpy(&h, a, 4, cudaMemcpyDeviceToHost)));
    cudaFree(a);
}
