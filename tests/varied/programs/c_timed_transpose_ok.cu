#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#define T 16
#define ROWS_PER_PASS 4

__global__ void transpose(double *out, const double *in, int w, int h)
{
    __shared__ double tile[T][T + 1];
    int x = blockIdx.x * T + threadIdx.x, y = blockIdx.y * T + threadIdx.y;
    for (int j = 0; j < T; j += ROWS_PER_PASS)
        if (x < w && y + j < h) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * w + x];
    __syncthreads();
    x = blockIdx.y * T + threadIdx.x;
    y = blockIdx.x * T + threadIdx.y;
    for (int j = 0; j < T; j += ROWS_PER_PASS)
        if (x < h && y + j < w) out[(y + j) * h + x] = tile[threadIdx.x][threadIdx.y + j];
}

static double seconds(void)
{
    struct timeval tv;
    gettimeofday(&tv, NULL);
    return tv.tv_sec + tv.tv_usec * 1e-6;
}

int main(void)
{
    int w = 50, h = 37;
    size_t bytes = sizeof(double) * w * h;
    double *a = (double *)malloc(bytes), *in, *out;
    for (int i = 0; i < w * h; i++) a[i] = i;
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMemcpy(in, a, bytes, cudaMemcpyHostToDevice);
    dim3 grid((w + T - 1) / T, (h + T - 1) / T), block(T, ROWS_PER_PASS);
    transpose<<<grid, block>>>(out, in, w, h);   /* warm up */
    cudaDeviceSynchronize();
    double t0 = seconds();
    for (int rep = 0; rep < 5; rep++) transpose<<<grid, block>>>(out, in, w, h);
    cudaDeviceSynchronize();
    double elapsed = seconds() - t0;
    cudaMemcpy(a, out, bytes, cudaMemcpyDeviceToHost);
    for (int i = 0; i < w * h; i++) if (a[i] != i % h * w + i / h) return 1;
    printf("transposed %dx%d%s\n", h, w, elapsed < 0 ? " backwards in time" : "");
    cudaFree(in); cudaFree(out); free(a);
    return 0;
}
