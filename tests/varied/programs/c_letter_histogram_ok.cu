#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(EXIT_FAILURE); } } while (0)

__global__ void letters(const char *text, size_t n, unsigned *bins) {
    __shared__ unsigned local[26];
    for (int b = threadIdx.x; b < 26; b += blockDim.x) local[b] = 0;
    __syncthreads();
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        unsigned letter = (text[i] | 32) - 'a';
        if (letter < 26) atomicAdd(local + letter, 1u);
    }
    __syncthreads();
    for (int b = threadIdx.x; b < 26; b += blockDim.x)
        if (local[b]) atomicAdd(bins + b, local[b]);
}

int main(void) {
    FILE *f = tmpfile();
    if (!f) return 2;
    for (int i = 0; i < 40; i++) fprintf(f, "Line %d: Pack my box with five dozen liquor jugs.\n", i);
    long size = ftell(f);
    rewind(f);
    char *text = (char *)malloc(size + 1), *d_text;
    text[fread(text, 1, size, f)] = '\0';
    fclose(f);

    unsigned bins[26], want[26] = {0}, *d_bins;
    CHECK(cudaMalloc(&d_text, strlen(text)));
    CHECK(cudaMalloc(&d_bins, sizeof bins));
    CHECK(cudaMemset(d_bins, 0, sizeof bins));
    CHECK(cudaMemcpy(d_text, text, strlen(text), cudaMemcpyHostToDevice));
    letters<<<5, 20>>>(d_text, strlen(text), d_bins);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost));
    for (char *p = text; *p; p++)
        if (isalpha((unsigned char)*p)) want[tolower(*p) - 'a']++;
    for (int b = 0; b < 26; b += 4) printf("%c=%u ", 'a' + b, bins[b]);
    puts(memcmp(bins, want, sizeof bins) ? "FAILED" : "PASSED");
    CHECK(cudaFree(d_text));
    CHECK(cudaFree(d_bins));
    free(text);
    return 0;
}
