#include <float.h>
#include <stdio.h>

template <unsigned B>
__global__ void argmin(const float *x, int n, int *where) {
    __shared__ float val[B];
    __shared__ int idx[B];
    unsigned t = threadIdx.x;
    float best = FLT_MAX;
    int at = -1;
    for (int i = t; i < n; i += B) if (x[i] < best) best = x[at = i];
    val[t] = best; idx[t] = at;
    __syncthreads();
#define STEP(s) if (t < s && val[t + s] < val[t]) { val[t] = val[t + s]; idx[t] = idx[t + s]; }
    if (B >= 256) { STEP(128) __syncthreads(); }
    if (B >= 128) { STEP(64) __syncthreads(); }
    if (t < 32) {
        STEP(32) __syncwarp();
        STEP(16) __syncwarp();
        STEP(8) __syncwarp();
        STEP(4) __syncwarp();
        STEP(2) __syncwarp();
        STEP(1)
    }
    if (t == 0) *where = idx[0];
}

int main() {
    float x[1000], *d;
    int *w, where[2];
    for (int i = 0; i < 1000; i++) x[i] = (i - 613) * (i - 613) * 0.5f;
    cudaMalloc(&d, sizeof(x));
    cudaMalloc(&w, sizeof(where));
    cudaMemcpy(d, x, sizeof(x), cudaMemcpyHostToDevice);
    argmin<256><<<1, 256>>>(d, 1000, w);
    argmin<64><<<1, 64>>>(d, 1000, w + 1);
    cudaMemcpy(where, w, sizeof(where), cudaMemcpyDeviceToHost);
    printf("%d %d\n", where[0], where[1]);
    cudaFree(d); cudaFree(w);
    return where[0] != 613 || where[1] != 613;
}
