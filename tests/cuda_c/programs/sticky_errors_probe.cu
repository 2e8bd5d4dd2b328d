#include <cstdio>
#define SHOW(...) { int e = (__VA_ARGS__); int peeked = cudaPeekAtLastError(); cudaGetLastError(); printf("%s -> %d, then %d\n", #__VA_ARGS__, e, peeked); }

__global__ void poke(int *p) { *p = 1; }

int main() {
    int *dev, *pinned, number;
    size_t size;
    float ms;
    cudaDeviceProp properties;
    cudaStream_t stream, later;
    cudaEvent_t event;
    cudaMalloc(&dev, 4), cudaMallocHost(&pinned, 4), cudaStreamCreate(&stream), cudaEventCreate(&event);
    cudaEventRecord(event);
    poke<<<1, 1>>>(nullptr);
    SHOW(cudaDeviceSynchronize());
    poke<<<1, 1>>>(dev);
    SHOW(cudaGetLastError());
    SHOW(cudaMemcpy(&number, dev, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemset(dev, 0, 4));
    SHOW(cudaGetDeviceCount(&number));
    SHOW(cudaGetDevice(&number));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
    SHOW(cudaMemGetInfo(&size, &size));
    SHOW(cudaStreamCreate(&later));
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaEventElapsedTime(&ms, event, event));
    SHOW(cudaEventDestroy(event));
    SHOW(cudaStreamDestroy(stream));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaFree(nullptr));
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&dev, 4));
    SHOW(cudaDeviceSynchronize());
}
