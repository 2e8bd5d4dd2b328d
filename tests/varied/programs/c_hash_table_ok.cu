// Open addressing, with keys claimed by atomicCAS.
#include <stdio.h>
#include <stdlib.h>

const unsigned CAPACITY = 1024, EMPTY = 0xffffffff;
struct Slot { unsigned key, count; };

__device__ unsigned murmur(unsigned k) {
    k ^= k >> 16; k *= 0x85ebca6b; k ^= k >> 13; k *= 0xc2b2ae35;
    return (k ^ k >> 16) & (CAPACITY - 1);
}
__global__ void clear(Slot *t) { t[blockIdx.x * blockDim.x + threadIdx.x] = {EMPTY, 0}; }
__global__ void insert(Slot *t, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned key = i * i % 499;
    for (unsigned s = murmur(key), tries = 0; tries < CAPACITY; s = (s + 1) % CAPACITY, tries++) {
        unsigned seen = atomicCAS(&t[s].key, EMPTY, key);
        if (seen == EMPTY || seen == key) { atomicAdd(&t[s].count, 1); return; }
    }
}
__global__ void lookup(const Slot *t, unsigned *counts) {
    unsigned key = threadIdx.x, s = murmur(key);
    while (t[s].key != key && t[s].key != EMPTY) s = (s + 1) % CAPACITY;
    counts[key] = t[s].count;
}

int main() {
    Slot *table; unsigned *d, got[499], *want = (unsigned *)calloc(499, sizeof(unsigned)), distinct = 0;
    cudaMalloc(&table, CAPACITY * sizeof(Slot));
    cudaMalloc(&d, sizeof got);
    clear<<<CAPACITY / 256, 256>>>(table);
    insert<<<12, 128>>>(table, 1500);
    lookup<<<1, 499>>>(table, d);
    cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 1500; i++) want[i * i % 499]++;
    for (int k = 0; k < 499; k++) { if (got[k] != want[k]) return 1; distinct += got[k] != 0; }
    printf("%u distinct keys\n", distinct);
    free(want); cudaFree(d); cudaFree(table);
}
