#include <cstdio>

// Long enough that a GPU is still busy when the host asks.
__global__ void settle(float *v) {
    float x = 0;
    for (int k = 0; k < 3000000; k++) x = 0.5f * x + 1;
    *v = x;
}
__global__ void say() { printf("from the device\n"); }

int main() {
    float *dev, *spare, *pinned, host, ms;
    cudaStream_t plain, apart;
    cudaEvent_t start, done;
    cudaMalloc(&dev, 4), cudaMalloc(&spare, 4), cudaMallocHost(&pinned, 4), cudaMemset(spare, 0, 4);
    cudaStreamCreate(&plain), cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&start), cudaEventCreate(&done);
    say<<<1, 1>>>();
    settle<<<1, 1>>>(dev);
    cudaDeviceSynchronize();
#define AFTER(stream, ...)                                                                            \
    settle<<<1, 1, 0, stream>>>(dev), cudaEventRecord(done, stream);                                  \
    __VA_ARGS__;                                                                                      \
    printf("work on %s, then %s: %s\n", #stream, #__VA_ARGS__, cudaGetErrorName(cudaEventQuery(done))); \
    cudaDeviceSynchronize();
    AFTER(0, cudaStreamSynchronize(plain))
    AFTER(0, cudaStreamSynchronize(apart))
    AFTER(plain, cudaStreamSynchronize(0))
    AFTER(apart, cudaStreamSynchronize(0))
    AFTER(plain, cudaStreamSynchronize(cudaStreamPerThread))
    AFTER(0, cudaMemset(spare, 0, 4))
    AFTER(0, cudaMemset(pinned, 0, 4))
    AFTER(0, cudaMemcpy(dev, spare, 4, cudaMemcpyDeviceToDevice))
    AFTER(0, cudaMemcpy(spare, &ms, 4, cudaMemcpyHostToDevice))
    AFTER(plain, cudaMemcpy(&host, spare, 4, cudaMemcpyDeviceToHost))
    AFTER(apart, cudaMemcpy(&host, spare, 4, cudaMemcpyDeviceToHost))
    AFTER(plain, cudaMemcpyAsync(&host, spare, 4, cudaMemcpyDeviceToHost, plain))
    AFTER(plain, cudaMemcpyAsync(spare, &host, 4, cudaMemcpyHostToDevice, plain))
    AFTER(plain, cudaMemcpyAsync(pinned, spare, 4, cudaMemcpyDeviceToHost, plain))
    AFTER(0, cudaFree(nullptr))
    float *more, *locked;
    AFTER(apart, cudaMalloc(&more, 4))
    AFTER(apart, cudaFree(more))
    AFTER(apart, cudaMallocHost(&locked, 4))
    AFTER(apart, cudaFreeHost(locked))
    cudaStream_t brief;
    cudaStreamCreate(&brief);
    AFTER(brief, cudaStreamDestroy(brief))
    settle<<<1, 1>>>(dev);
    printf("an idle stream: %s\n", cudaGetErrorName(cudaStreamQuery(plain)));
    printf("the default one: %s\n", cudaGetErrorName(cudaStreamQuery(0)));
    printf("the last error: %s\n", cudaGetErrorName(cudaGetLastError()));
    cudaEventRecord(start), settle<<<1, 1>>>(dev), cudaEventRecord(done);
    printf("timing: %s\n", cudaGetErrorName(cudaEventElapsedTime(&ms, start, done)));
    printf("the last error: %s\n", cudaGetErrorName(cudaGetLastError()));
    say<<<1, 1>>>();
    cudaDeviceReset();
    printf("after the reset\n");
}
