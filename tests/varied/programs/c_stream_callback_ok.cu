#include <stdio.h>
#include <string.h>

#define PARTS 3
#define LEN 128

typedef struct { int *values; long sum; } part_t;

__global__ void triangle(int *v, int base) { int n = base + threadIdx.x; v[threadIdx.x] = n * (n + 1) / 2; }

void CUDART_CB add_up(void *data) {
    part_t *p = (part_t *)data;
    p->sum = 0;
    for (int i = 0; i < LEN; i++) p->sum += p->values[i];
}

int main(void) {
    cudaStream_t s[PARTS];
    part_t parts[PARTS];
    int *host, *dev;
    long total = 0;
    cudaMallocHost((void **)&host, PARTS * LEN * sizeof(int));
    cudaMalloc((void **)&dev, PARTS * LEN * sizeof(int));
    for (int k = 0; k < PARTS; k++) {
        cudaStreamCreate(&s[k]);
        parts[k].values = host + k * LEN;
        triangle<<<1, LEN, 0, s[k]>>>(dev + k * LEN, k * LEN);
        cudaMemcpyAsync(parts[k].values, dev + k * LEN, LEN * sizeof(int), cudaMemcpyDeviceToHost, s[k]);
        cudaLaunchHostFunc(s[k], add_up, &parts[k]);
    }
    for (int k = PARTS - 1; k >= 0; k--) {
        cudaStreamSynchronize(s[k]);
        printf("part %d: %ld\n", k, parts[k].sum);
        total += parts[k].sum;
        cudaStreamDestroy(s[k]);
    }
    cudaFree(dev);
    cudaFreeHost(host);
    return total != 383L * 384 * 385 / 6;
}
