// Which flags and limits the runtime takes.
#include <stdio.h>
#include <stdlib.h>
#define SHOW(...) { cudaError_t r = (__VA_ARGS__); printf("%s -> %s\n", #__VA_ARGS__, cudaGetErrorName(r)); cudaGetLastError(); }
#define TAKEN(...) { printf("%s takes", #__VA_ARGS__); for (unsigned f = 1; f < 512; f *= 2) if (!(__VA_ARGS__)) printf(" %u", f); puts(""); cudaGetLastError(); }
__global__ void nothing() {}
__global__ void heap(int size) { if (size) free(malloc(size)); }
void function(void *) {}
int main() {
    int *p, *d, value; size_t size; cudaEvent_t e, timed; cudaStream_t s; float ms;
    cudaStreamCreate(&s), cudaMalloc(&d, 64), cudaEventCreate(&timed);
    TAKEN(cudaSetDeviceFlags(f))
    SHOW(cudaSetDeviceFlags(3))
    TAKEN(cudaHostAlloc(&p, 64, f) || cudaFreeHost(p))
    TAKEN(cudaEventCreateWithFlags(&e, f))
    SHOW(cudaEventCreateWithFlags(&e, 6))
    TAKEN(cudaStreamWaitEvent(s, timed, f))
    TAKEN(cudaEventRecordWithFlags(timed, s, f))
    SHOW(cudaStreamWaitEvent(s, timed, 1))
    SHOW(cudaEventRecordWithFlags(timed, s, 1))
    SHOW(cudaEventElapsedTime(&ms, e, timed))
    p = (int *)malloc(64);
    SHOW(cudaHostRegister(p, 64, 64))
    free(p);
    nothing<<<1, 1>>>();
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20))
    SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 << 20))
    heap<<<1, 1>>>(0);
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20))
    SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 32 << 20))
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 512 << 10))
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 64 << 10))
    SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize))
    SHOW(cudaDeviceEnablePeerAccess(1, 0))
    SHOW(cudaDeviceCanAccessPeer(&value, 0, 0))
    SHOW(cudaStreamDestroy(0))
    SHOW(cudaStreamDestroy(cudaStreamLegacy))
    SHOW(cudaLaunchHostFunc(s, NULL, NULL))
    SHOW(cudaStreamAddCallback(s, NULL, NULL, 0))
    SHOW(cudaMalloc((void **)NULL, 4))
    SHOW(cudaGetDeviceCount(NULL))
    SHOW(cudaGetDevice(NULL))
    cudaDeviceSynchronize(), cudaFree(d);
}
