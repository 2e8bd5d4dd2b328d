#include <stdio.h>
#include <stdlib.h>

#include "matmul.h"

static void require(bool holds, const char *problem) {
    if (holds) return;
    fprintf(stderr, "%s\n", problem);
    exit(1);
}

static float *read_to_device(int count) {
    float *values = (float *)malloc(count * sizeof(float)), *on_device;
    for (int i = 0; i < count; i++) require(scanf("%f", &values[i]) == 1, "The input is cut short.");
    cudaMalloc(&on_device, count * sizeof(float));
    cudaMemcpy(on_device, values, count * sizeof(float), cudaMemcpyHostToDevice);
    free(values);
    return on_device;
}

int main() {
    int m, k, n;
    require(scanf("%d %d %d", &m, &k, &n) == 3 && m > 0 && k > 0 && n > 0, "The input must begin with m, k and n.");
    float *a = read_to_device(m * k), *b = read_to_device(k * n), *c;
    cudaMalloc(&c, m * n * sizeof(float));
    cudaMemset(c, 0, m * n * sizeof(float));

    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventRecord(start);
    multiply(a, b, c, m, k, n);
    cudaEventRecord(end);
    cudaError_t status = cudaEventSynchronize(end);
    require(status == cudaSuccess, cudaGetErrorString(status));

    float milliseconds, *product = (float *)malloc(m * n * sizeof(float));
    cudaEventElapsedTime(&milliseconds, start, end);
    cudaMemcpy(product, c, m * n * sizeof(float), cudaMemcpyDeviceToHost);
    for (int i = 0; i < m * n; i++) printf("%.4f%c", product[i], (i + 1) % n ? ' ' : '\n');
    printf("time: %.3f ms\n", milliseconds);

    free(product);
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    cudaFree(a);
    cudaFree(b);
    cudaFree(c);
    return 0;
}
