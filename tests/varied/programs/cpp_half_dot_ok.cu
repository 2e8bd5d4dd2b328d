#include <cuda_fp16.h>
#include <cstdio>
#include <vector>

__global__ void dot(const __half2* a, const __half2* b, int pairs, float* out) {
    float sum = 0.f;
    for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
        float2 p = __half22float2(__hmul2(a[i], b[i]));
        sum += p.x + p.y;
    }
    for (int o = 16; o > 0; o >>= 1) sum += __shfl_down_sync(0xFFFFFFFFu, sum, o);
    if (threadIdx.x == 0) *out = sum;
}

int main() {
    const int n = 200;
    std::vector<__half> h(2 * n);
    float want = 0, got, *out;
    for (int i = 0; i < n; ++i) {
        h[i] = __float2half(i % 8 * 0.25f);
        h[n + i] = __float2half(i % 3 - 0.5f);
        want += __half2float(h[i]) * __half2float(h[n + i]);
    }
    __half2* d;
    cudaMalloc(&d, h.size() * sizeof(__half));
    cudaMalloc(&out, sizeof(float));
    cudaMemcpy(d, h.data(), h.size() * sizeof(__half), cudaMemcpyHostToDevice);
    dot<<<1, 32>>>(d, d + n / 2, n / 2, out);
    cudaMemcpy(&got, out, sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d); cudaFree(out);
    printf("%.3f\n", got);
    return got != want;
}
