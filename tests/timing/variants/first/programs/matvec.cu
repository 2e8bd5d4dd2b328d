#include "../../timer.h"

__global__ void by_thread(float *y, const float *a, const float *x, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[INDEX * n + k] * x[k];
    y[INDEX] = sum;
}
__global__ void by_column(float *y, const float *a, const float *x, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[k * n + INDEX] * x[k];
    y[INDEX] = sum;
}
__global__ void by_warp(float *y, const float *a, const float *x, int n) {
    int row = INDEX / 32; float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32) sum += a[row * n + k] * x[k];
    for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}

int main() {
    int n = 2048; float *a = zeros<float>(n * n), *x = zeros<float>(n), *y = zeros<float>(n);
    TIME("by_thread", by_thread<<<n / 256, 256>>>(y, a, x, n))
    TIME("by_column", by_column<<<n / 256, 256>>>(y, a, x, n))
    TIME("by_warp", by_warp<<<n / 8, 256>>>(y, a, x, n))
    return finish();
}
