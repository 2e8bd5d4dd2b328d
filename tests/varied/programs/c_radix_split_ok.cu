#include <stdio.h>

#define N 128

__global__ void radix_sort(unsigned short *keys) {
    __shared__ unsigned short k[N];
    __shared__ int ones[2][N];
    const int t = threadIdx.x;
    k[t] = keys[t];
    for (int bit = 0; bit < 16; bit++) {
        __syncthreads();
        unsigned short mine = k[t];
        int set = mine >> bit & 1, in = 0;
        ones[0][t] = set;
        for (int d = 1; d < N; d <<= 1, in ^= 1) {
            __syncthreads();
            ones[in ^ 1][t] = ones[in][t] + (t >= d ? ones[in][t - d] : 0);
        }
        __syncthreads();
        k[set ? N - ones[in][N - 1] + ones[in][t] - 1 : t - ones[in][t]] = mine;
    }
    __syncthreads();
    keys[t] = k[t];
}

int main() {
    unsigned short h[N], *d;
    unsigned before = 0, after = 0;
    for (int i = 0; i < N; i++) before += h[i] = (unsigned short)(i * 40503);
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    radix_sort<<<1, N>>>(d);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int i = 0; i < N; i++) { after += h[i]; if (i && h[i - 1] > h[i]) return 1; }
    printf("%hu %hu %hu\n", h[1], h[N / 2], h[N - 1]);
    return before != after;
}
