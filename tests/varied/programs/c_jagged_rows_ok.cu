#include <stdio.h>
#include <stdlib.h>

__global__ void pascal_row(unsigned long long **rows, int n) {
    int k = threadIdx.x;
    rows[n][k] = (k == 0 || k == n) ? 1 : rows[n - 1][k - 1] + rows[n - 1][k];
}

int main(void) {
    const int depth = 41;
    unsigned long long **mirror = (unsigned long long **)malloc(depth * sizeof *mirror), **rows, middle;
    for (int n = 0; n < depth; n++) cudaMalloc(&mirror[n], (n + 1) * sizeof **mirror);
    cudaMalloc(&rows, depth * sizeof *rows);
    cudaMemcpy(rows, mirror, depth * sizeof *rows, cudaMemcpyHostToDevice);
    free(mirror);
    for (int n = 0; n < depth; n++) pascal_row<<<1, n + 1>>>(rows, n);
    for (int n = depth; n-- > 0;) {
        unsigned long long *row;
        cudaMemcpy(&row, rows + n, sizeof row, cudaMemcpyDeviceToHost);
        if (n == 40) cudaMemcpy(&middle, row + 20, sizeof middle, cudaMemcpyDeviceToHost);
        cudaFree(row);
    }
    cudaFree(rows);
    printf("C(40, 20) = %llu\n", middle);
    return middle != 137846528820ULL;
}
