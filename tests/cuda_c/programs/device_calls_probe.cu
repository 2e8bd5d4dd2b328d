#include "show.h"

__global__ void nothing() {}
__global__ void __launch_bounds__(64) narrow() {}
__global__ void tiled(int *out) {
    __shared__ int tile[256];
    tile[threadIdx.x] = 1;
    __syncthreads();
    if (out) *out = tile[0];
}
void not_a_kernel() {}

int main() {
    int number = -1, low, high;
    unsigned flags = 9;
    size_t size;
    float ms;
    cudaDeviceProp p;
    SHOW(cudaGetDeviceProperties(&p, 1));
    SHOW(cudaGetDeviceProperties(nullptr, 0));
    SHOW(cudaGetDeviceProperties(&p, 0));
    printf("%d.%d %d %d %d %d %zu %zu %zu %zu\n", p.major, p.minor, p.multiProcessorCount, p.warpSize, p.regsPerBlock,
           p.maxThreadsPerMultiProcessor, p.sharedMemPerBlock, p.sharedMemPerMultiprocessor, p.totalConstMem, p.memPitch);
    printf("%d %d %d %d %d %d %d\n", p.maxThreadsDim[2], p.maxGridSize[0], p.canMapHostMemory, p.managedMemory,
           p.concurrentManagedAccess, p.concurrentKernels, p.maxTexture2D[1]);
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    printf("%d\n", number);
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 2));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaSetDeviceFlags(cudaDeviceMapHost));
    SHOW(cudaDeviceCanAccessPeer(&number, 0, 0));
    printf("%d\n", number);
    SHOW(cudaDeviceEnablePeerAccess(1, 0));
    for (cudaLimit limit : {cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize})
        cudaDeviceGetLimit(&size, limit), printf("%zu\n", size);
    cudaSharedMemConfig banks;
    SHOW(cudaDeviceGetSharedMemConfig(&banks));
    printf("%d\n", (int)banks);
    printf("%s: %s\n", cudaGetErrorName((cudaError_t)12345), cudaGetErrorString((cudaError_t)12345));

    narrow<<<1, 128>>>();
    SHOW(cudaGetLastError());
    nothing<<<dim3(1, 65536), 1>>>();
    SHOW(cudaGetLastError());
    nothing<<<1, 0>>>();
    cudaMalloc((void **)&size, (size_t)1 << 50);
    SHOW(cudaGetLastError());
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    nothing<<<1, 1, 100000>>>();
    SHOW(cudaGetLastError());
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 300000));
    SHOW(cudaLaunchKernel((void *)not_a_kernel, 1, 1, nullptr, 0, 0));
    SHOW(cudaFuncSetCacheConfig(not_a_kernel, cudaFuncCachePreferL1));
    cudaFuncAttributes attributes;
    SHOW(cudaFuncGetAttributes(&attributes, tiled));
    printf("%zu %d %d\n", attributes.sharedSizeBytes, attributes.maxThreadsPerBlock, attributes.maxDynamicSharedSizeBytes);
    for (int threads : {1, 32, 100, 256, 1024, 2000})
        for (size_t shared : {0, 20000, 60000})
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, tiled, threads, shared), printf("%d ", number);
    cudaGetLastError();
    SHOW(cudaOccupancyMaxPotentialBlockSize(&low, &high, tiled));
    printf("%d %d\n", low, high);
    SHOW(cudaOccupancyMaxPotentialBlockSize(&low, &high, tiled, 0, 300));
    printf("%d %d\n", low, high);
    SHOW(cudaOccupancyMaxPotentialBlockSize(&low, &high, narrow));
    printf("%d %d\n", low, high);

    cudaStream_t stream;
    cudaEvent_t start, stop, untimed;
    SHOW(cudaStreamCreateWithFlags(&stream, 4));
    SHOW(cudaDeviceGetStreamPriorityRange(&low, &high));
    SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
    cudaStreamGetPriority(stream, &number), cudaStreamGetFlags(stream, &flags);
    printf("%d %d %d %u\n", low, high, number, flags);
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaStreamSynchronize(cudaStreamPerThread));
    SHOW(cudaStreamQuery(stream));
    cudaEventCreate(&start), cudaEventCreate(&stop), cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    SHOW(cudaEventQuery(start));
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaStreamWaitEvent(stream, start));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventDestroy(nullptr));
    cudaEventRecord(start), cudaEventRecord(untimed), cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&ms, start, untimed));
    SHOW(cudaEventElapsedTime(&ms, start, stop));
    SHOW(cudaEventElapsedTime(&ms, start, start));
    SHOW(cudaEventElapsedTime(nullptr, start, start));
    cudaEventDestroy(start), cudaEventDestroy(stop), cudaEventDestroy(untimed), cudaStreamDestroy(stream);
}
