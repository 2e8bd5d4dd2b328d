#include <stdio.h>
#include <stdlib.h>

__global__ void gray(unsigned *a, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) a[i] ^= a[i] >> 1;
}

int main() {
    const int n = 2048;
    unsigned *h, *d;
    if (posix_memalign((void **)&h, 4096, n * sizeof *h)) return 2;
    for (int i = 0; i < n; i++) h[i] = i;
    if (cudaHostRegister(h, n * sizeof *h, cudaHostRegisterMapped) != cudaSuccess) return 3;
    cudaHostGetDevicePointer((void **)&d, h, 0);
    cudaEvent_t done;
    cudaEventCreate(&done);
    gray<<<1, 200>>>(d, n);
    cudaEventRecord(done);
    cudaEventSynchronize(done);
    int bad = 0;
    for (int i = 1; i < n; i++) bad += __builtin_popcount(h[i] ^ h[i - 1]) != 1;
    cudaHostUnregister(h);
    printf("last %#x, %d bad steps\n", h[n - 1], bad);
    cudaEventDestroy(done);
    free(h);
    return bad;
}
