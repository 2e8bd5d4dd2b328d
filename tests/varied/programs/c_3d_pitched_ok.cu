#include <stdio.h>
#include <string.h>

__global__ void stamp(cudaPitchedPtr p, int depth) {
    char *slice = (char *)p.ptr + blockIdx.x * p.pitch * p.ysize;
    int *row = (int *)(slice + threadIdx.y * p.pitch);
    if (blockIdx.x < depth) row[threadIdx.x] += 100 * blockIdx.x + 10 * threadIdx.y + threadIdx.x;
}

int main() {
    int h[4][5][6];
    cudaExtent extent = make_cudaExtent(6 * sizeof(int), 5, 4);
    cudaPitchedPtr d;
    cudaMalloc3D(&d, extent);
    cudaMemset3D(d, 0, extent);
    stamp<<<4, dim3(6, 5)>>>(d, 4);
    cudaMemcpy3DParms copy;
    memset(&copy, 0, sizeof copy);
    copy.srcPtr = d;
    copy.dstPtr = make_cudaPitchedPtr(h, 6 * sizeof(int), 6, 5);
    copy.extent = extent;
    copy.kind = cudaMemcpyDeviceToHost;
    cudaError_t e = cudaMemcpy3D(&copy);
    printf("%s: %d %d\n", cudaGetErrorString(e), h[1][2][3], h[3][4][5]);
    cudaFree(d.ptr);
    return h[2][0][4] != 204;
}
