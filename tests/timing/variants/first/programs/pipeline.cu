#include "../../timer.h"

__global__ void twice(float *v) { v[INDEX] *= 2; }

void chunks(float *d, float *h, int n, cudaStream_t *streams, int count) {
    for (int k = 0, size = n / count; k < count; k++) {
        cudaMemcpyAsync(d + k * size, h + k * size, size * 4, cudaMemcpyHostToDevice, streams[k]);
        twice<<<size / 256, 256, 0, streams[k]>>>(d + k * size);
        cudaMemcpyAsync(h + k * size, d + k * size, size * 4, cudaMemcpyDeviceToHost, streams[k]);
    }
}

int main() {
    int n = 1 << 22; float *d = zeros<float>(n), *ordinary = new float[n](), *pinned;
    cudaMallocHost(&pinned, n * 4);
    for (int i = 0; i < n; i++) pinned[i] = 0;
    cudaStream_t streams[8];
    for (auto &stream : streams) cudaStreamCreate(&stream);
    TIME("ordinary", chunks(d, ordinary, n, streams, 1))
    TIME("pinned", chunks(d, pinned, n, streams, 1))
    TIME("overlapped", chunks(d, pinned, n, streams, 8))
    delete[] ordinary; cudaFreeHost(pinned);
    return finish();
}
