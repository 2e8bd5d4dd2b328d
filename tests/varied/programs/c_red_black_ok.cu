#include <math.h>
#include <stdio.h>

#define NX 18
#define NY 14

__global__ void sweep(float *u, size_t pitch, int colour)
{
    int x = 1 + threadIdx.x, y = 1 + threadIdx.y + blockIdx.y * blockDim.y;
    size_t w = pitch / sizeof(float);
    if (y < NY - 1 && (x + y) % 2 == colour)
        u[y * w + x] = 0.25f * (u[y * w + x - 1] + u[y * w + x + 1] + u[(y - 1) * w + x] + u[(y + 1) * w + x]);
}

int main()
{
    float u[NY][NX], *d, worst = 0;
    size_t pitch;
    for (int y = 0; y < NY; y++)
        for (int x = 0; x < NX; x++) u[y][x] = (x % (NX - 1) && y % (NY - 1)) ? 0 : x + 2 * y;
    cudaMallocPitch(&d, &pitch, sizeof u[0], NY);
    cudaMemcpy2D(d, pitch, u, sizeof u[0], sizeof u[0], NY, cudaMemcpyHostToDevice);
    for (int it = 0; it < 500; it++) sweep<<<dim3(1, 3), dim3(NX - 2, 5)>>>(d, pitch, it & 1);
    cudaMemcpy2D(u, sizeof u[0], d, pitch, sizeof u[0], NY, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int y = 0; y < NY; y++)
        for (int x = 0; x < NX; x++) worst = fmaxf(worst, fabsf(u[y][x] - (x + 2 * y)));
    printf("centre %.1f, %s\n", u[7][9], worst < 0.01f ? "converged" : "not converged");
    return worst >= 0.01f;
}
