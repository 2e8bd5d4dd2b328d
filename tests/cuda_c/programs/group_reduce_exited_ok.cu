#include <stdio.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
__global__ void k(int *out, int n) {
    auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    int t = threadIdx.x;
    if (t >= n) return;
    int sum = cg::reduce(tile, t + 1, cg::plus<int>()), least = cg::reduce(tile, t + 5, cg::less<int>());
    if (t == 0) out[0] = sum, out[1] = least;
}
int main() {
    int h[2], *d;
    cudaMalloc(&d, sizeof h);
    k<<<1, 32>>>(d, 20);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    printf("%d %d\n", h[0], h[1]);
    cudaFree(d);
}
