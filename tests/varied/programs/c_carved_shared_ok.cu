#include <stdio.h>

// One dynamic allocation holds the sums, then the counts, then the flags.
__global__ void group_means(const int *group, const float *x, int n, int groups, float *mean) {
    extern __shared__ __align__(8) unsigned char raw[];
    double *sum = (double *)raw;
    int *count = (int *)&sum[groups];
    char *empty = (char *)&count[groups];
    int t = threadIdx.x;
    if (t < groups) sum[t] = count[t] = 0;
    __syncthreads();
    for (int i = t; i < n; i += blockDim.x) { atomicAdd(&sum[group[i]], (double)x[i]); atomicAdd(&count[group[i]], 1); }
    __syncthreads();
    if (t < groups) empty[t] = count[t] == 0;
    __syncthreads();
    if (t < groups) { int g = groups - 1 - t; mean[g] = empty[g] ? -1 : sum[g] / count[g]; }
}

int main() {
    const int n = 200, groups = 7;
    struct { int group[n]; float x[n]; float mean[groups]; } h, *d;
    for (int i = 0; i < n; i++) { h.group[i] = i * i % groups; h.x[i] = i; }
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, &h, sizeof h, cudaMemcpyHostToDevice);
    group_means<<<1, 64, groups * (sizeof(double) + sizeof(int) + 1)>>>(d->group, d->x, n, groups, d->mean);
    cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int g = 0; g < groups; g++) printf("%.2f ", h.mean[g]);
    printf("\n");
    return h.mean[0] != 98 || h.mean[3] != -1;
}
