// Persistent blocks take rows from a counter until none is left.
#include <stdio.h>

#define ROWS 37
#define COLS 48

__device__ int next_row;

__global__ void mandelbrot(unsigned char *depth) {
    __shared__ int row;
    for (;;) {
        if (threadIdx.x == 0) row = atomicAdd(&next_row, 1);
        __syncthreads();
        int y = row;
        __syncthreads();
        if (y >= ROWS) break;
        // 12 bits after the point, so that every machine agrees.
        int cr = (int)threadIdx.x * 256 - 8192, ci = (y - ROWS / 2) * 256, zr = 0, zi = 0, n = 0;
        while (n < 50 && zr * zr + zi * zi <= 4 << 24) {
            int t = (zr * zr - zi * zi) / 4096 + cr;
            zi = zr * zi / 2048 + ci;
            zr = t;
            n++;
        }
        depth[y * COLS + threadIdx.x] = n;
    }
}

int main() {
    unsigned char h[ROWS][COLS], *d;
    cudaMalloc(&d, sizeof h);
    mandelbrot<<<4, COLS>>>(d);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int y = 10; y <= ROWS / 2; y += 2) {
        for (int x = 0; x < COLS; x++) { putchar(" .:#"[h[y][x] == 50 ? 3 : h[y][x] > 8 ? 2 : h[y][x] > 3]); if (h[y][x] != h[ROWS - 1 - y][x]) return 1; }
        puts("|");
    }
}
