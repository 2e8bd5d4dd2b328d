#include "../../timer.h"

__global__ void in_place(float *c, const float *a, const float *b, int n) {
    int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
    c[y * n + x] = 0;
    for (int k = 0; k < n; k++) c[y * n + x] += a[y * n + k] * b[k * n + x];
}
__global__ void transposed(float *c, const float *a, const float *b, int n) {
    int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y; float sum = 0;
    for (int k = 0; k < n; k++) sum += a[y * n + k] * b[x * n + k];
    c[y * n + x] = sum;
}
__global__ void four_each(float *c, const float *a, const float *b, int n) {
    __shared__ float left[32][16], top[16][32];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 32 + tx, y = blockIdx.y * 32 + ty; float sums[2][2] = {};
    for (int t = 0; t < n; t += 16) {
        for (int h = 0; h < 32; h += 16) { left[ty + h][tx] = a[(y + h) * n + t + tx]; top[ty][tx + h] = b[(t + ty) * n + x + h]; }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int j = 0; j < 2; j++) for (int i = 0; i < 2; i++) sums[j][i] += left[ty + 16 * j][k] * top[k][tx + 16 * i];
        __syncthreads();
    }
    for (int j = 0; j < 2; j++) for (int i = 0; i < 2; i++) c[(y + 16 * j) * n + x + 16 * i] = sums[j][i];
}

int main() {
    int n = 352; float *a = zeros<float>(n * n), *b = zeros<float>(n * n), *c = zeros<float>(n * n);
    dim3 block(16, 16);
    TIME("transposed", transposed<<<dim3(n / 16, n / 16), block>>>(c, a, b, n))
    TIME("in_place", in_place<<<dim3(n / 16, n / 16), block>>>(c, a, b, n))
    TIME("four_each", four_each<<<dim3(n / 32, n / 32), block>>>(c, a, b, n))
    return finish();
}
