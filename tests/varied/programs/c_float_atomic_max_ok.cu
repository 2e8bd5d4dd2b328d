#include <stdio.h>

__device__ float atomic_max_float(float *address, float value) {
    int *bits = (int *)address, old = *bits, assumed;
    do {
        assumed = old;
        old = atomicCAS(bits, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
    } while (old != assumed);
    return __int_as_float(old);
}

__device__ float peak = -1e30f;
__device__ double area;

__global__ void scan_curve(int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float y = (float)(i * (n - i)) / 4;
    atomic_max_float(&peak, y);
    atomicAdd(&area, (double)y);
}

int main() {
    float p; double a;
    scan_curve<<<4, 64>>>(200);
    cudaMemcpyFromSymbol(&p, peak, sizeof p);
    cudaMemcpyFromSymbol(&a, area, sizeof a);
    printf("peak %g area %.2f\n", p, a);
    return p != 2500.0f;
}
