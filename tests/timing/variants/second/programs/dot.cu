#include "../../timer.h"

__global__ void each_thread(double *total, const double *a, const double *b) { atomicAdd(total, a[INDEX] * b[INDEX]); }
__global__ void each_warp(double *total, const double *a, const double *b) {
    double v = a[INDEX] * b[INDEX];
    for (int d = 16; d; d >>= 1) v += __shfl_xor_sync(~0u, v, d);
    if ((threadIdx.x & 31) == 0) atomicAdd(total, v);
}
__global__ void first_thread(double *total, const double *a, const double *b) {
    __shared__ double s[512];
    s[threadIdx.x] = a[INDEX] * b[INDEX]; __syncthreads();
    if (threadIdx.x == 0) {
        double sum = 0;
        for (int k = 0; k < blockDim.x; k++) sum += s[k];
        atomicAdd(total, sum);
    }
}
__global__ void strided(double *total, const double *a, const double *b, int n) {
    __shared__ double s[512];
    double v = 0;
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) v += a[i] * b[i];
    s[threadIdx.x] = v; __syncthreads();
    for (int d = 256; d; d >>= 1) { if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d]; __syncthreads(); }
    if (threadIdx.x == 0) atomicAdd(total, s[0]);
}

int main() {
    int n = 1 << 20; double *a = zeros<double>(n), *b = zeros<double>(n), *total = zeros<double>(1);
    TIME("each_thread", each_thread<<<n / 512, 512>>>(total, a, b))
    TIME("each_warp", each_warp<<<n / 512, 512>>>(total, a, b))
    TIME("first_thread", first_thread<<<n / 512, 512>>>(total, a, b))
    TIME("strided", strided<<<264, 512>>>(total, a, b, n))
    return finish();
}
