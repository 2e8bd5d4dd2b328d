#include <stdio.h>

__global__ void fill(int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = i;
}

int main() {
    int *d_out, result[20];
    cudaMalloc(&d_out, sizeof(result));
    fill<<<2, 16>>>(d_out, 20);
    cudaMemcpy(result, d_out, sizeof(result), cudaMemcpyDeviceToHost);
    printf("result[19] = %d\n", result[19]);
    cudaFree(d_out);
}
