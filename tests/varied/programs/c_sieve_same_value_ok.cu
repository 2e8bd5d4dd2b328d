// Many threads may cross out one number. They all store the same value, and nobody reads until the next launch.
#include <stdio.h>
#include <stdbool.h>

__global__ void cross_out(bool *composite, int n) {
    int p = blockIdx.x + 2;
    for (int m = p * (p + threadIdx.x); m < n; m += p * blockDim.x) composite[m] = true;
}

__global__ void count(const bool *composite, int n, int *primes) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int here = __syncthreads_count(i >= 2 && i < n && !composite[i]);
    if (threadIdx.x == 0) atomicAdd(primes, here);
}

int main(void) {
    const int n = 10000;
    bool *composite;
    int *d, primes = 0;
    cudaMalloc(&composite, n);
    cudaMalloc(&d, sizeof(int));
    cudaMemset(composite, false, n);
    cudaMemcpy(d, &primes, sizeof(int), cudaMemcpyHostToDevice);
    cross_out<<<99, 32>>>(composite, n);
    count<<<(n + 255) / 256, 256>>>(composite, n, d);
    cudaMemcpy(&primes, d, sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d primes below %d\n", primes, n);
    cudaFree(composite);
    cudaFree(d);
    return primes != 1229;
}
