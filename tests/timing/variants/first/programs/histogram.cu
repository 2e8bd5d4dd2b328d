#include "../../timer.h"

__global__ void direct(int *bins, const unsigned char *in) { atomicAdd(&bins[in[INDEX]], 1); }
__global__ void privatised(int *bins, const unsigned char *in, int n) {
    __shared__ int own[256];
    own[threadIdx.x] = 0; __syncthreads();
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[in[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

int main() {
    int n = 1 << 21, *bins = zeros<int>(256);
    auto *even = filled<unsigned char>(n, [](size_t i) { return scrambled(i) % 256; });
    auto *narrow = filled<unsigned char>(n, [](size_t i) { return scrambled(i) % 4; });
    TIME("four_values", direct<<<n / 256, 256>>>(bins, narrow))
    TIME("direct", direct<<<n / 256, 256>>>(bins, even))
    TIME("privatised", privatised<<<528, 256>>>(bins, even, n))
    return finish();
}
