#include "../../timer.h"

__global__ void in_place(float *out, const float *in, const float *weights, int n) {
    int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * n + x] = 0;
    for (int j = 0; j < 7; j++) for (int i = 0; i < 7; i++) out[y * n + x] += weights[j * 7 + i] * in[(y + j) * (n + 6) + x + i];
}
template <bool SWAPPED> __global__ void in_register(float *out, const float *in, const float *weights, int n) {
    int a = INDEX, b = blockIdx.y * blockDim.y + threadIdx.y, x = SWAPPED ? b : a, y = SWAPPED ? a : b;
    float sum = 0;
    for (int j = 0; j < 7; j++) for (int i = 0; i < 7; i++) sum += weights[j * 7 + i] * in[(y + j) * (n + 6) + x + i];
    out[y * n + x] = sum;
}

int main() {
    int n = 1024; float *in = zeros<float>((n + 6) * (n + 6)), *out = zeros<float>(n * n), *weights = zeros<float>(49);
    dim3 grid(n / 32, n / 8), block(32, 8);
    TIME("swapped", in_register<true><<<grid, block>>>(out, in, weights, n))
    TIME("in_place", in_place<<<grid, block>>>(out, in, weights, n))
    TIME("in_register", in_register<false><<<grid, block>>>(out, in, weights, n))
    return finish();
}
