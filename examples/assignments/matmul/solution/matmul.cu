#include "matmul.h"

constexpr int TILE = 16;

__global__ void multiply_kernel(const float *a, const float *b, float *c, int m, int k, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < k; start += TILE) {
        a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
        __syncthreads();  // The tiles are full.
        for (int i = 0; i < TILE; i++) sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();  // Nobody needs them any longer.
    }
    if (row < m && column < n) c[row * n + column] = sum;
}

void multiply(const float *a, const float *b, float *c, int m, int k, int n) {
    dim3 block(TILE, TILE), grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    multiply_kernel<<<grid, block>>>(a, b, c, m, k, n);
}
