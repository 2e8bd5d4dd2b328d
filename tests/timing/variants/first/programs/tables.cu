#include "../../timer.h"

__global__ void by_table(float **out, float **a, float **b, int n) {
    int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y; float sum = 0;
    for (int k = 0; k < n; k++) sum += a[y][k] * b[k][x];
    out[y][x] = sum;
}
__global__ void flat(float *out, const float *a, const float *b, int n) {
    int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y; float sum = 0;
    for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
    out[y * n + x] = sum;
}

int main() {
    int n = 320; float *a = zeros<float>(n * n), *out = zeros<float>(n * n);
    float **rows = filled<float *>(n, [&](size_t i) { return a + i * n; });
    float **out_rows = filled<float *>(n, [&](size_t i) { return out + i * n; });
    dim3 grid(n / 16, n / 16), block(16, 16);
    TIME("by_table", by_table<<<grid, block>>>(out_rows, rows, rows, n))
    TIME("flat", flat<<<grid, block>>>(out, a, a, n))
    return finish();
}
