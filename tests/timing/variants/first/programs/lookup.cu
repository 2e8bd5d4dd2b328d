#include "../../timer.h"

__constant__ float table[256];
__global__ void in_constant(float *out, const int *keys) {
    float sum = 0; int key = keys[INDEX];
    for (int k = 0; k < 16; k++) sum += table[(key + 7 * k) % 256];
    out[INDEX] = sum;
}
__global__ void in_shared(float *out, const int *keys, const float *values) {
    __shared__ float own[256];
    own[threadIdx.x] = values[threadIdx.x]; __syncthreads();
    float sum = 0; int key = keys[INDEX];
    for (int k = 0; k < 16; k++) sum += own[(key + 7 * k) % 256];
    out[INDEX] = sum;
}

int main() {
    int n = 1 << 20, *keys = filled<int>(n, [](size_t i) { return scrambled(i) % 256; });
    float *out = zeros<float>(n), *values = zeros<float>(256);
    TIME("in_constant", in_constant<<<n / 256, 256>>>(out, keys))
    TIME("in_shared", in_shared<<<n / 256, 256>>>(out, keys, values))
    return finish();
}
