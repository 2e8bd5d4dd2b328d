#include <cooperative_groups.h>
#include <cstdio>
namespace cg = cooperative_groups;

__global__ void rule_90(int* a, int* b, int steps) {
    cg::grid_group grid = cg::this_grid();
    const int i = grid.thread_rank(), n = grid.size();
    a[i] = i == n / 2;
    for (int s = 0; s < steps; ++s) {
        grid.sync();
        b[i] = a[(i + 1) % n] ^ a[(i + n - 1) % n];
        int* t = a; a = b; b = t;
    }
}

int main() {
    int supported = 0, steps = 14, *a, *b, h[64], alive = 0;
    cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0);
    if (!supported) return 2;
    cudaMalloc(&a, sizeof h);
    cudaMalloc(&b, sizeof h);
    void* args[] = {&a, &b, &steps};
    cudaLaunchCooperativeKernel((void*)rule_90, 2, 32, args);
    cudaMemcpy(h, a, sizeof h, cudaMemcpyDeviceToHost);
    for (int cell : h) { putchar(cell ? '#' : '.'); alive += cell; }
    putchar('\n');
    cudaFree(a);
    cudaFree(b);
    return alive != 8;
}
