// Levenshtein distance by anti-diagonals, with three rotating rows in shared memory.
#include <stdio.h>
#include <string.h>

__constant__ char A[64], B[64];

__global__ void distance(int n, int m, int *result) {
    __shared__ int store[3][65];
    int *older = store[0], *old = store[1], *now = store[2];
    int i = threadIdx.x;
    for (int d = 0; d <= n + m; d++) {
        int j = d - i;
        if (i <= n && j >= 0 && j <= m)
            now[i] = !i ? j : !j ? i : min(min(old[i - 1], old[i]) + 1, older[i - 1] + (A[i - 1] != B[j - 1]));
        __syncthreads();
        int *t = older; older = old; old = now; now = t;
    }
    if (i == 0) *result = old[n];
}

int main() {
    const char *pairs[][2] = {{"kitten", "sitting"}, {"intention", "execution"}, {"", "abc"}};
    const int want[] = {3, 5, 3};
    int *d, got, failures = 0;
    cudaMalloc(&d, sizeof(int));
    for (int p = 0; p < 3; p++) {
        cudaMemcpyToSymbol(A, pairs[p][0], strlen(pairs[p][0]) + 1);
        cudaMemcpyToSymbol(B, pairs[p][1], strlen(pairs[p][1]) + 1);
        distance<<<1, 64>>>(strlen(pairs[p][0]), strlen(pairs[p][1]), d);
        cudaMemcpy(&got, d, sizeof got, cudaMemcpyDeviceToHost);
        printf("'%s' -> '%s': %d\n", pairs[p][0], pairs[p][1], got);
        failures += got != want[p];
    }
    cudaFree(d);
    return failures;
}
