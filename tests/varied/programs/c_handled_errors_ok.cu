// Asks for too much, and backs off.
#include <stdio.h>

__global__ void squares(int *a, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) a[i] = i * i; }

int main() {
    size_t want = (size_t)1 << 50;
    int *d = NULL, last;
    if (cudaMalloc(&d, want) == cudaErrorMemoryAllocation) {
        printf("too much: %s\n", cudaGetErrorName(cudaGetLastError()));
        want = 4000;
        if (cudaMalloc(&d, want) != cudaSuccess) return 2;
    }
    int n = want / sizeof(int), most;
    cudaDeviceGetAttribute(&most, cudaDevAttrMaxThreadsPerBlock, 0);
    cudaStream_t s;
    cudaStreamCreate(&s);
    squares<<<(n + most - 1) / most, most, 0, s>>>(d, n);
    cudaError_t state = cudaStreamQuery(s);
    if (state == cudaErrorNotReady) state = cudaStreamSynchronize(s);
    cudaPointerAttributes about;
    cudaPointerGetAttributes(&about, d);
    cudaMemcpy(&last, &d[n - 1], sizeof last, cudaMemcpyDeviceToHost);
    printf("%s, on the device: %d, last %d\n", cudaGetErrorName(state), about.type == cudaMemoryTypeDevice, last);
    cudaStreamDestroy(s);
    cudaFree(d);
    cudaFree(NULL);
    return last != 999 * 999;
}
