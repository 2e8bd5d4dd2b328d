// Warp-aggregated append: one atomic for each warp.
#include <cstdio>

__global__ void keep_multiples(int *out, int *count, const int *in, int n, int of) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31;
    bool keep = i < n && in[i] % of == 0;
    unsigned keepers = __ballot_sync(0xffffffff, keep);
    if (!keep) return;
    int leader = __ffs(keepers) - 1, base;
    if (lane == leader) base = atomicAdd(count, __popc(keepers));
    base = __shfl_sync(keepers, base, leader);
    out[base + __popc(keepers & ((1u << lane) - 1))] = in[i];
}

int main() {
    const int n = 777;
    int h[n], count, *in, *out, *d_count;
    long want = 0, got = 0;
    for (int i = 0; i < n; i++) if ((h[i] = i * 11 % 301) % 7 == 0) want += h[i];
    cudaMalloc(&in, sizeof h); cudaMalloc(&out, sizeof h); cudaMalloc(&d_count, 4);
    cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
    cudaMemset(d_count, 0, 4);
    keep_multiples<<<(n + 95) / 96, 96>>>(out, d_count, in, n, 7);
    cudaMemcpy(&count, d_count, 4, cudaMemcpyDeviceToHost);
    cudaMemcpy(h, out, count * sizeof(int), cudaMemcpyDeviceToHost);
    for (int i = 0; i < count; i++) got += h[i];
    std::printf("kept %d, sum %ld\n", count, got);
    cudaFree(in); cudaFree(out); cudaFree(d_count);
    return got != want;
}
