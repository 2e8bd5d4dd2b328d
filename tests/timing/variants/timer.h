#include <stdio.h>

// Prints the best of three times, in milliseconds. The first also warms the caches.
#define TIME(name, ...) { \
    cudaEvent_t start, end; float best = 1e9f, ms; \
    cudaEventCreate(&start); cudaEventCreate(&end); \
    for (int turn = 0; turn < 3; turn++) { \
        cudaEventRecord(start); __VA_ARGS__; cudaEventRecord(end); cudaEventSynchronize(end); \
        cudaEventElapsedTime(&ms, start, end); if (ms < best) best = ms; } \
    printf("%s %.5f\n", name, best); cudaEventDestroy(start); cudaEventDestroy(end); }
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

template <class T> T *zeros(size_t count) {
    T *d; cudaMalloc(&d, count * sizeof(T)); cudaMemset(d, 0, count * sizeof(T)); return d;
}

// Element i is `make(i)`.
template <class T, class Make> T *filled(size_t count, Make make) {
    T *h = new T[count], *d = zeros<T>(count);
    for (size_t i = 0; i < count; i++) h[i] = make(i);
    cudaMemcpy(d, h, count * sizeof(T), cudaMemcpyHostToDevice);
    delete[] h;
    return d;
}

inline unsigned scrambled(unsigned x) { x *= 2654435761u; x ^= x >> 15; x *= 2246822519u; return x ^ x >> 13; }
inline int finish() { return cudaDeviceSynchronize() != cudaSuccess || cudaDeviceReset() != cudaSuccess; }
