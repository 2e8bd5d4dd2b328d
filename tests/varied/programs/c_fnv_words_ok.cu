#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 16

__host__ __device__ uint64_t fnv1a(const char *s)
{
    uint64_t h = 0xcbf29ce484222325ULL;
    while (*s) h = (h ^ (unsigned char)*s++) * 0x100000001b3ULL;
    return h;
}

__global__ void hash_all(char (*words)[WIDTH], uint64_t *hashes) { hashes[threadIdx.x] = fnv1a(words[threadIdx.x]); }

int main(void)
{
    char line[] = "it was the best of kernels, it was the worst of kernels";
    char words[32][WIDTH], (*d_words)[WIDTH];   /* only the start of each row is filled in */
    uint64_t hashes[32], *d_hashes;
    int n = 0;
    for (char *w = strtok(line, " ,"); w; w = strtok(NULL, " ,")) strcpy(words[n++], w);

    cudaMalloc((void **)&d_words, sizeof words);
    cudaMalloc((void **)&d_hashes, sizeof hashes);
    cudaMemcpy(d_words, words, n * WIDTH, cudaMemcpyHostToDevice);
    hash_all<<<1, n>>>(d_words, d_hashes);
    cudaMemcpy(hashes, d_hashes, n * sizeof(uint64_t), cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++) {
        if (hashes[i] != fnv1a(words[i])) abort();
        if (i < 6) printf("%-8s %016" PRIx64 "\n", words[i], hashes[i]);
    }
    cudaFree(d_words);
    cudaFree(d_hashes);
    return 0;
}
