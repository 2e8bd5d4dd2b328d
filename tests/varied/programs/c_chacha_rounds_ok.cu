// A ChaCha-style mixer: additions that wrap, rotations and byte shuffles.
#include <stdint.h>
#include <stdio.h>

#ifdef __CUDA_ARCH__
#define ROTL(v, n) __funnelshift_l(v, v, n)
#define SWAP(v) __byte_perm(v, 0, 0x0123)
#else
#define ROTL(v, n) ((v) << (n) | (v) >> (32 - (n)))
#define SWAP(v) __builtin_bswap32(v)
#endif

__host__ __device__ uint4 mix(uint32_t counter) {
    uint32_t a = 0x61707865, b = counter, c = 0xdeadbeef, d = 0u - counter;
    for (int round = 0; round < 10; round++) {
        a += b; d ^= a; d = ROTL(d, 16);
        c += d; b ^= c; b = ROTL(b, 12);
        a += b; d ^= a; d = ROTL(d, 8);
        c += d; b ^= c; b = ROTL(b, 7);
    }
    return make_uint4(SWAP(a), b, c, d);
}

__global__ void keystream(uint4 *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = mix(blockIdx.x * blockDim.x + threadIdx.x); }

int main() {
    uint32_t words[128 * 4];
    uint4 *d;
    cudaMalloc(&d, sizeof words);
    keystream<<<2, 64>>>(d);
    cudaMemcpy(words, d, sizeof words, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (uint32_t i = 0; i < 128; i++) {
        uint4 w = mix(i);
        if (w.x != words[4 * i] || w.w != words[4 * i + 3]) return 1;
    }
    printf("%08x %08x\n", words[0], words[511]);
}
