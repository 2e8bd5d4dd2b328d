#include <stdint.h>
#include <stdio.h>

struct header {
    unsigned version : 3;
    unsigned urgent : 1;
    unsigned : 4;
    signed offset : 9;
    uint8_t ttl;
    uint64_t id;
};

__global__ void hop(struct header *h, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    h[i].ttl--;
    h[i].offset = -h[i].offset;
    if (h[i].ttl < 3) h[i].urgent = 1;
}

int main(void) {
    enum { N = 50 };
    struct header h[N], *d;
    for (int i = 0; i < N; i++) {
        h[i].version = i & 7;
        h[i].urgent = 0;
        h[i].offset = i * 5 - 100;
        h[i].ttl = 1 + i % 9;
        h[i].id = UINT64_C(1) << i;
    }
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    hop<<<2, 32>>>(d, N);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d);
    unsigned long long urgent = 0;
    for (int i = 0; i < N; i++) {
        if (h[i].version != (i & 7) || h[i].offset != 100 - i * 5) return 1;
        if (h[i].urgent) urgent |= h[i].id;
    }
    printf("%zu bytes each, urgent %llx\n", sizeof *h, urgent);
    return 0;
}
