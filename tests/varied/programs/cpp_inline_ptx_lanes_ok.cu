#include <cstdio>
#include <vector>

__device__ __forceinline__ unsigned lane_id() { unsigned v; asm("mov.u32 %0, %%laneid;" : "=r"(v)); return v; }
__device__ __forceinline__ unsigned lanes_below() { unsigned v; asm("mov.u32 %0, %%lanemask_lt;" : "=r"(v)); return v; }

// Run-length encodes 32 values in each warp.
__global__ void runs(const int* in, int2* out, int* counts) {
    const unsigned warp = threadIdx.x / 32, lane = lane_id();
    const int v = in[threadIdx.x], left = __shfl_up_sync(~0u, v, 1);
    const bool head = lane == 0 || v != left;
    const unsigned heads = __ballot_sync(~0u, head), later = heads & ~lanes_below() & ~(1u << lane);
    if (head) out[32 * warp + __popc(heads & lanes_below())] = make_int2(v, (later ? __ffs(later) - 1 : 32) - lane);
    if (lane == 31) counts[warp] = __popc(heads);
}

int main() {
    std::vector<int> in(64), back;
    for (int i = 0; i < 64; i++) in[i] = i * i / 400;
    int *d_in, *d_counts, counts[2];
    int2 *d_out, out[64];
    cudaMalloc(&d_in, 256); cudaMalloc(&d_counts, sizeof counts); cudaMalloc(&d_out, sizeof out);
    cudaMemcpy(d_in, in.data(), 256, cudaMemcpyHostToDevice);
    runs<<<1, 64>>>(d_in, d_out, d_counts);
    cudaMemcpy(counts, d_counts, sizeof counts, cudaMemcpyDeviceToHost);
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);  // more than was written, in one copy
    for (int w = 0; w < 2; w++)
        for (int r = 0; r < counts[w]; r++) back.insert(back.end(), out[32 * w + r].y, out[32 * w + r].x);
    printf("%d + %d runs\n", counts[0], counts[1]);
    cudaFree(d_in); cudaFree(d_counts); cudaFree(d_out);
    return back != in;
}
