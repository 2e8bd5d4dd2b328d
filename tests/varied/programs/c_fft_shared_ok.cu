#include <cuComplex.h>
#include <math.h>
#include <stdio.h>

#define LOG_N 6
#define N (1 << LOG_N)

__global__ void fft(cuFloatComplex *data) {
    __shared__ cuFloatComplex s[N];
    unsigned t = threadIdx.x;
    s[__brev(t) >> (32 - LOG_N)] = data[t];
    s[__brev(t + N / 2) >> (32 - LOG_N)] = data[t + N / 2];
    for (unsigned half = 1; half < N; half *= 2) {
        __syncthreads();
        unsigned k = t % half, lo = t / half * 2 * half + k;
        float sine, cosine;
        sincospif(-(float)k / half, &sine, &cosine);
        cuFloatComplex even = s[lo], odd = cuCmulf(s[lo + half], make_cuFloatComplex(cosine, sine));
        s[lo] = cuCaddf(even, odd);
        s[lo + half] = cuCsubf(even, odd);
    }
    __syncthreads();
    data[t] = s[t];
    data[t + N / 2] = s[t + N / 2];
}

int main() {
    cuFloatComplex h[N], *d;
    int peaks = 0;
    for (int i = 0; i < N; i++) h[i] = make_cuFloatComplex(cos(2 * M_PI * 5 * i / N) + 0.5, 0);
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    fft<<<1, N / 2>>>(d);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int i = 0; i < N; i++) if (cuCabsf(h[i]) > 0.01f) { printf("bin %d: %.1f\n", i, cuCabsf(h[i])); peaks++; }
    return peaks != 3;
}
