#include "../../timer.h"

__global__ void by_thread(float *out, const float *in, int width) {
    const float *row = in + INDEX * width; float most = -1e30f, sum = 0;
    for (int k = 0; k < width; k++) most = fmaxf(most, row[k]);
    for (int k = 0; k < width; k++) sum += expf(row[k] - most);
    for (int k = 0; k < width; k++) out[INDEX * width + k] = expf(row[k] - most) / sum;
}
__global__ void by_warp(float *out, const float *in, int width) {
    int first = INDEX / 32 * width, lane = threadIdx.x % 32; float most = -1e30f, sum = 0;
    for (int k = lane; k < width; k += 32) most = fmaxf(most, in[first + k]);
    for (int d = 16; d; d /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, d));
    for (int k = lane; k < width; k += 32) sum += expf(in[first + k] - most);
    for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
    for (int k = lane; k < width; k += 32) out[first + k] = expf(in[first + k] - most) / sum;
}

int main() {
    int rows = 16384, width = 128; float *in = zeros<float>(rows * width), *out = zeros<float>(rows * width);
    TIME("by_thread", by_thread<<<rows / 128, 128>>>(out, in, width))
    TIME("by_warp", by_warp<<<rows / 4, 128>>>(out, in, width))
    return finish();
}
