#include <stdio.h>
__host__ __device__ float half_of(float x) { return x / 2; }
__global__ void apply(float (*function)(float), float *out) {
    out[threadIdx.x] = function(threadIdx.x);
}
int main() {
    float *d_out, out[8] = {0};
    cudaMalloc(&d_out, sizeof out);
    apply<<<1, 8>>>(half_of, d_out);
    cudaError_t error = cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    printf("%s: %g\n", cudaGetErrorString(error), out[4]);
    cudaFree(d_out);
}
