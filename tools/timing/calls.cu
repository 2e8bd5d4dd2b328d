// What calls of the runtime API cost. Prints each one's median time, in microseconds.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <chrono>

static cudaEvent_t start, end;

template <class Work> double by_host(Work work) {
    auto before = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - before).count();
}

template <class Work> double by_events(Work work) {
    float ms;
    cudaEventRecord(start), work(), cudaEventRecord(end), cudaEventSynchronize(end);
    cudaEventElapsedTime(&ms, start, end);
    return 1000 * ms;
}

template <class Timed> void median(const char *name, size_t size, Timed timed) {
    double times[9];
    for (double &time : times) cudaDeviceSynchronize(), time = timed();
    std::sort(times, times + 9);
    printf(size ? "%s.%zu" : "%s", name, size), printf(" %.3f\n", times[4]);
}
#define HOST(name, size, ...) median(name, size, [&] { return by_host([&] { __VA_ARGS__; }); })
#define EVENTS(name, size, ...) median(name, size, [&] { return by_events([&] { __VA_ARGS__; }); })

template <int N> __global__ void small(float *out) { out[threadIdx.x] = N; }
__global__ void busy(float *out, int n) {
    float v = threadIdx.x;
    for (int k = 0; k < n; k++) v = v * 0.5f + 1;
    out[threadIdx.x] = v;
}

int main() {
    const size_t most = 64 << 20;
    float *d, *e, *pinned, *pageable = (float *)malloc(most), *held;
    cudaMalloc(&d, most), cudaMalloc(&e, most), cudaMallocHost(&pinned, most), cudaMalloc(&held, 4);
    memset(pageable, 1, most), memset(pinned, 1, most), cudaMemset(d, 0, most);
    cudaEventCreate(&start), cudaEventCreate(&end);
    by_events([] {});
    printf("first_launch.of_program %.3f\n", by_events([&] { small<0><<<1, 32>>>(d); }));
    printf("first_launch.second_kernel %.3f\n", by_events([&] { small<1><<<1, 32>>>(d); }));
    printf("first_launch.third_kernel %.3f\n", by_events([&] { small<2><<<1, 32>>>(d); }));
    EVENTS("no_work", 0, );
    EVENTS("launch", 0, small<0><<<1, 32>>>(d));
    EVENTS("launches", 500, for (int k = 0; k < 500; k++) small<0><<<1, 32>>>(d));
    EVENTS("busy", 0, busy<<<1, 32>>>(d, 5000));
    EVENTS("busy", 100, for (int k = 0; k < 100; k++) busy<<<1, 32>>>(d, 5000));
    HOST("launches_and_waits", 100, for (int k = 0; k < 100; k++) small<0><<<1, 32>>>(d), cudaDeviceSynchronize());
    HOST("records", 100, for (int k = 0; k < 100; k++) cudaEventRecord(start));
    for (size_t size = 1 << 10; size <= most; size *= 4) {
        // Several in a row where they are small, as a program that has them makes many.
        int count = size < 1 << 20 ? 16 : 1;
#define REPEATED(name, ...) median(name, size, [&] { return by_events([&] { for (int k = 0; k < count; k++) __VA_ARGS__; }) / count; })
        REPEATED("pageable_upload", cudaMemcpy(d, pageable + k * size / 4, size, cudaMemcpyHostToDevice));
        REPEATED("pageable_download", cudaMemcpy(pageable + k * size / 4, d, size, cudaMemcpyDeviceToHost));
        REPEATED("pinned_upload", cudaMemcpyAsync(d, pinned, size, cudaMemcpyHostToDevice));
        REPEATED("pinned_download", cudaMemcpyAsync(pinned, d, size, cudaMemcpyDeviceToHost));
        REPEATED("device_copy", cudaMemcpyAsync(e, d, size, cudaMemcpyDeviceToDevice));
        REPEATED("memset", cudaMemsetAsync(d, 0, size));
        float *more;
        median("allocation", size, [&] { double t = by_host([&] { cudaMalloc(&more, size); }); cudaFree(more); return t; });
        median("free", size, [&] { cudaMalloc(&more, size); return by_host([&] { cudaFree(more); }); });
        median("pinning", size, [&] { double t = by_host([&] { cudaMallocHost(&more, size); }); cudaFreeHost(more); return t; });
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
