#include "../../timer.h"

template <int PITCH> __global__ void own_rows(float *out, const float *in) {
    __shared__ float s[128][PITCH];
    for (int k = 0; k < 32; k++) s[threadIdx.x][k] = in[k * gridDim.x * 128 + INDEX];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 32; k++) sum += s[127 - threadIdx.x][k];
    out[INDEX] = sum;
}
__global__ void scale(float *out, const float *in) {
    extern __shared__ float s[];
    s[threadIdx.x] = in[INDEX]; __syncthreads();
    out[INDEX] = 2 * s[blockDim.x - 1 - threadIdx.x];
}

int main() {
    int n = 1 << 22; float *in = zeros<float>(n), *out = zeros<float>(n);
    cudaFuncSetAttribute(scale, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10);
    TIME("conflicting", own_rows<32><<<n / 32 / 128, 128>>>(out, in))
    TIME("padded", own_rows<33><<<n / 32 / 128, 128>>>(out, in))
    TIME("hoarding", scale<<<n / 256, 256, 100 << 10>>>(out, in))
    TIME("modest", scale<<<n / 256, 256, 1 << 10>>>(out, in))
    return finish();
}
