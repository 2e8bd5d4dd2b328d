#include <stdio.h>

__device__ int co_rank(int k, const int *a, int m, const int *b, int n) {
    int lo = max(0, k - n), hi = min(k, m);
    while (lo < hi) {
        int i = lo + (hi - lo) / 2;
        if (a[i] <= b[k - i - 1]) lo = i + 1; else hi = i;
    }
    return lo;
}

__global__ void merge(const int *a, int m, const int *b, int n, int *c) {
    int each = (m + n + gridDim.x * blockDim.x - 1) / (gridDim.x * blockDim.x);
    int k = min((int)(blockIdx.x * blockDim.x + threadIdx.x) * each, m + n), end = min(k + each, m + n);
    int i = co_rank(k, a, m, b, n), j = k - i;
    while (k < end) c[k++] = j >= n || (i < m && a[i] <= b[j]) ? a[i++] : b[j++];
}

#define M 333
#define N 150
int a[M], b[N], c[M + N];

int main() {
    int *da, *db, *dc;
    long sum = 0;
    for (int i = 0; i < M; i++) sum += a[i] = 3 * i;
    for (int i = 0; i < N; i++) sum += b[i] = i * i / 10;
    cudaMalloc(&da, sizeof a); cudaMalloc(&db, sizeof b); cudaMalloc(&dc, sizeof c);
    cudaMemcpy(da, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(db, b, sizeof b, cudaMemcpyHostToDevice);
    merge<<<3, 32>>>(da, M, db, N, dc);
    cudaMemcpy(c, dc, sizeof c, cudaMemcpyDeviceToHost);
    for (int k = 0; k < M + N; k++) { sum -= c[k]; if (k && c[k - 1] > c[k]) return 1; }
    printf("median %d, difference %ld\n", c[(M + N) / 2], sum);
    cudaFree(da); cudaFree(db); cudaFree(dc);
    return sum != 0;
}
