#include <stdio.h>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void smooth(int *a, int *b, int turns, int *valid) {
    __shared__ int kept[64];
    cg::grid_group grid = cg::this_grid();
    int i = grid.thread_rank(), n = grid.size();
    kept[threadIdx.x] = i;
    if (i == 0) *valid = grid.is_valid();
    for (int turn = 0; turn < turns; turn++) {
        b[i] = a[(i + 65) % n] + a[(i + n - 1) % n];
        grid.sync();
        a[i] = (b[n - 1 - i] + kept[63 - threadIdx.x]) % 1000;
        cg::sync(grid);
    }
}
int main() {
    int h[512], *a, *b, *valid, turns = 5, can, is_valid;
    for (int i = 0; i < 512; i++) h[i] = i;
    cudaDeviceGetAttribute(&can, cudaDevAttrCooperativeLaunch, 0);
    cudaMalloc(&a, sizeof h), cudaMalloc(&b, sizeof h), cudaMalloc(&valid, 4);
    cudaMemcpy(a, h, sizeof h, cudaMemcpyHostToDevice);
    void *arguments[] = {&a, &b, &turns, &valid};
    printf("%s\n", cudaGetErrorName(cudaLaunchCooperativeKernel((void *)smooth, 8, 64, arguments)));
    cudaMemcpy(h, a, sizeof h, cudaMemcpyDeviceToHost);
    cudaMemcpy(&is_valid, valid, 4, cudaMemcpyDeviceToHost);
    printf("%d %d: %d %d %d\n", can, is_valid, h[0], h[100], h[511]);
    cudaFree(a), cudaFree(b), cudaFree(valid);
}
