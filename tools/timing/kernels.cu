// Micro-benchmarks, each of which strains one part of the GPU. fit.py fits the model's constants to their times.
// One block shows what a multiprocessor can do, and one warp how long a result takes.
#include <stdio.h>
#include <stdlib.h>

#include <initializer_list>

static int turns;
static cudaEvent_t start, end;

// Prints the best of `turns` times, in microseconds.
template <class Launch> void measure(const char *name, const char *variant, Launch launch) {
    float best = 1e9f, ms;
    for (int turn = 0; turn < turns; turn++) {
        cudaEventRecord(start), launch(), cudaEventRecord(end), cudaEventSynchronize(end);
        cudaEventElapsedTime(&ms, start, end);
        if (ms < best) best = ms;
    }
    printf("%s%s %.3f\n", name, variant, 1000 * best);
}
#define TIME(name, ...) measure(name, "", [&] { __VA_ARGS__; })
#define ONE_BLOCK(name, kernel, ...)                                  \
    measure(name, ".block", [&] { kernel<<<1, 1024>>>(__VA_ARGS__); }); \
    measure(name, ".warp", [&] { kernel<<<1, 32>>>(__VA_ARGS__); })
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

#define CHAINS(X)                                                                                                     \
    X(float_fma, float, v * a + a) X(double_fma, double, v * a + a) X(integer, unsigned, (v ^ a) * a + (v >> 3))      \
    X(widened, float, v * 0.9 + 0.1) X(truncated, float, (int)(v * a) + a) X(choice, float, v > a ? v - a : v + 0.3f) \
    X(divide_int, unsigned, 4000000000u / (v | a) + k) X(divide_constant, unsigned, v % 7 + k)                        \
    X(divide_long, unsigned long long, 0xF000000000000000ull / (v | a) + k)                                           \
    X(divide_float, float, a / v + a) X(divide_double, double, a / v + a) X(sqrt_float, float, sqrtf(v) + a)          \
    X(sqrt_double, double, sqrt(v) + a) X(rsqrt_float, float, rsqrtf(v) + a) X(fast_float, float, __sinf(v) + a)      \
    X(exp_float, float, expf(-v) + a) X(exp_double, double, exp(-v) + a) X(log_float, float, logf(v + a) + a)         \
    X(log_double, double, log(v + a) + a) X(sin_float, float, sinf(v) + a) X(sin_double, double, sin(v) + a)          \
    X(pow_float, float, powf(v, a) + a) X(pow_double, double, pow(v, a) + a) X(atan_float, float, atanf(v) + a)       \
    X(atan_double, double, atan(v) + a) X(shuffle, float, __shfl_xor_sync(~0u, v, 1) + a)
#define DEFINE(name, T, next)                                \
    __global__ void name(T *out, T a, int n) {               \
        T v = threadIdx.x % 8 + 1;                           \
        for (int k = 0; k < n; k++) v = next;                \
        out[threadIdx.x] = v;                                \
    }
CHAINS(DEFINE)

__global__ void open_loop(float *out, float a, int n) {
    float v = threadIdx.x, w = 0;
    for (int k = 0; k < n && v < 1e30f; k++) v = v * a + w, w = w * a + 1;
    out[threadIdx.x] = v;
}
__global__ void barrier(float *out, int n) {
    __shared__ float s[1024];
    float v = s[threadIdx.x] = 1;
    for (int k = 0; k < n; k++) {
        __syncthreads();
        v += s[(threadIdx.x + k) & 31];
    }
    out[threadIdx.x] = v;
}
__global__ void shared_read(float *out, int stride, int n) {
    __shared__ float s[2048];
    for (int k = threadIdx.x; k < 2048; k += blockDim.x) s[k] = k;
    __syncthreads();
    float v = 0;
    for (int k = 0; k < n; k++) v += s[(threadIdx.x * stride + 3 * k) & 2047];
    out[threadIdx.x] = v;
}
__global__ void shared_chase(int *out, int n) {
    __shared__ int s[1024];
    s[threadIdx.x] = (threadIdx.x + 1) % blockDim.x;
    __syncthreads();
    int at = threadIdx.x;
    for (int k = 0; k < n; k++) at = s[at];
    out[threadIdx.x] = at;
}
template <class T> __global__ void shared_atomic(T *out, int mask, int n) {
    __shared__ T s[1024];
    for (int k = threadIdx.x; k < 1024; k += blockDim.x) s[k] = 0;
    __syncthreads();
    for (int k = 0; k < n; k++) atomicAdd(&s[(threadIdx.x + k) & mask], (T)(k % 3 + 1));
    __syncthreads();
    out[threadIdx.x] = s[threadIdx.x];
}
__global__ void shared_count(int *out, int mask, int n) {
    __shared__ int s[1024];
    s[threadIdx.x] = 0;
    __syncthreads();
    for (int k = 0; k < n; k++) atomicAdd(&s[(threadIdx.x + k) & mask], 1);
    __syncthreads();
    out[threadIdx.x] = s[threadIdx.x];
}
__constant__ float table[256];
__global__ void constant_read(float *out, int mask, int n) {
    float v = 0;
    for (int k = 0; k < n; k++) v += table[((threadIdx.x & mask) + k) & 255];
    out[threadIdx.x] = v;
}
__global__ void cached_read(float *out, const float *in, int stride, int n) {
    float v = 0;
    for (int k = 0; k < n; k++) v += in[(threadIdx.x * stride + 32 * k) & 4095];
    out[threadIdx.x] = v;
}
__global__ void chase(int *out, const int *zeros, int step, int n) {
    int at = threadIdx.x;
    for (int k = 0; k < n; k++) at += zeros[at] + step;
    out[threadIdx.x] = at;
}
__global__ void local_array(float *out, int step, int n) {
    float own[128];
    for (int k = 0; k < 128; k++) own[k] = k;
    for (int k = 0; k < n; k++) own[k * step & 127] += 1;
    out[threadIdx.x] = own[step];
}
__global__ void loop_copy(float *out, const float *in, int n) {
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) out[i] = in[i] + 1;
}
__global__ void loop_read(float *out, const float *in, int n) {
    float v = 0;
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) v += in[i];
    out[INDEX] = v;
}
__global__ void loop_write(float *out, int stride, int n) {
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) out[i * stride] = i;
}
__global__ void own_run(float *out, const float *in, int length) {
    float v = 0;
    for (int k = 0; k < length; k++) v += in[INDEX * length + k];
    out[INDEX] = v;
}
__global__ void add_in_place(float *out, const float *in, int n) {
    for (int k = 0; k < n; k++) out[INDEX] += in[k];
}
__global__ void nothing() {}
__global__ void copy(float *out, const float *in) { out[INDEX] = in[INDEX] + 1; }
__global__ void copy4(float4 *out, const float4 *in) { out[INDEX] = in[INDEX]; }
__global__ void add(float *out, const float *a, const float *b) { out[INDEX] = a[INDEX] + b[INDEX]; }
__global__ void fill(float *out) { out[INDEX] = 1; }
// An odd factor visits each element once.
__global__ void gather(float *out, const float *in, unsigned factor, unsigned n) { out[INDEX] = in[INDEX * factor & (n - 1)]; }
__global__ void scatter(float *out, const float *in, unsigned factor, unsigned n) { out[INDEX * factor & (n - 1)] = in[INDEX]; }
__global__ void hoarding(float *out, const float *in) {
    extern __shared__ float unused[];
    unused[threadIdx.x] = in[INDEX];
    out[INDEX] = unused[threadIdx.x];
}
__global__ void window(float *out, const float *in, int width) {
    float v = 0;
    for (int k = 0; k < width; k++) v += in[INDEX + k];
    out[INDEX] = v;
}
__global__ void staged_window(float *out, const float *in) {
    __shared__ float s[256 + 32];
    for (int k = threadIdx.x; k < 256 + 32; k += 256) s[k] = in[blockIdx.x * 256 + k];
    __syncthreads();
    float v = 0;
    for (int k = 0; k < 32; k++) v += s[threadIdx.x + k];
    out[INDEX] = v;
}
__global__ void staged_broadcast(float *out, const float *in, int n) {
    __shared__ float s[1024];
    for (int k = threadIdx.x; k < 1024; k += blockDim.x) s[k] = in[k];
    __syncthreads();
    float v = threadIdx.x;
    for (int turn = 0; turn < n; turn++)
        for (int k = 0; k < 64; k++) v = v * 0.5f + s[turn % 16 * 64 + k];
    out[INDEX] = v;
}
__global__ void exchanges(float *out, const float *in, int n) {
    __shared__ float s[256];
    float v = in[INDEX];
    for (int k = 1; k <= n; k++) {
        s[threadIdx.x] = v;
        __syncthreads();
        v += s[threadIdx.x ^ k];
        __syncthreads();
    }
    out[INDEX] = v;
}
__global__ void mixed(float *out, const float *in, int n) {
    float v = in[INDEX];
    for (int k = 0; k < n; k++) v = v * v + 0.1f;
    out[INDEX] = v;
}
template <class T> __global__ void atomic_by_lane(T *out, unsigned mask, unsigned stride) { atomicAdd(out + (INDEX & mask) * stride, (T)1); }
template <class T> __global__ void atomic_hashed(T *out, unsigned mask) {
    unsigned hash = INDEX * 2654435761u;
    atomicAdd(out + ((hash ^ hash >> 15) * 2246822519u >> 12 & mask), (T)1);
}
template <class T> __global__ void atomic_uniform(T *out, const T *in) { atomicAdd(out, in[INDEX] + 1); }
__global__ void atomic_highest(int *out, const int *in) { atomicMax(out, in[INDEX] + (int)INDEX); }
__global__ void atomic_ticket(int *out, int *count) { out[INDEX] = atomicAdd(count, 1); }
__global__ void atomic_by_warp(float *out) { if (threadIdx.x % 32 == 0) atomicAdd(out, 1.0f); }

template <class T> T *zeros(size_t count) {
    T *d;
    cudaMalloc(&d, count * sizeof(T)), cudaMemset(d, 0, count * sizeof(T));
    return d;
}

int main(int count, char **arguments) {
    const int K = 1 << 10, M = 1 << 20;
    turns = atoi(arguments[1]);
    cudaEventCreate(&start), cudaEventCreate(&end);
    float *out = zeros<float>(16 * M), *in = zeros<float>(16 * M), *more = zeros<float>(16 * M), *mapped;
    int *counts = zeros<int>(M), *none = zeros<int>(2 * M);
    cudaHostAlloc(&mapped, M * sizeof(float), cudaHostAllocMapped);
    for (int i = 0; i < M; i++) mapped[i] = 0;

    TIME("nothing", nothing<<<1, 32>>>());
#define RUN(name, T, next) { T *to = zeros<T>(K); ONE_BLOCK(#name, name, to, (T)0.75 ? (T)0.75 : (T)3, 2 * K); cudaFree(to); }
    CHAINS(RUN)
    ONE_BLOCK("open_loop", open_loop, out, 0.5f, 2 * K);
    ONE_BLOCK("barrier", barrier, out, K);
    ONE_BLOCK("shared_read.1", shared_read, out, 1, K);
    ONE_BLOCK("shared_read.4", shared_read, out, 4, K);
    ONE_BLOCK("shared_read.32", shared_read, out, 32, K);
    ONE_BLOCK("shared_chase", shared_chase, counts, K);
    ONE_BLOCK("staged_broadcast", staged_broadcast, out, in, 64);
    for (int mask : {0, 7, 31, 1023}) {
        char variant[16];
        snprintf(variant, sizeof variant, ".%d", mask + 1);
        measure("shared_atomic_int", variant, [&] { shared_atomic<<<1, 256>>>(counts, mask, 256); });
        measure("shared_atomic_float", variant, [&] { shared_atomic<<<1, 256>>>(out, mask, 64); });
        measure("shared_count", variant, [&] { shared_count<<<1, 1024>>>(counts, mask, 256); });
    }
    ONE_BLOCK("constant_read.1", constant_read, out, 0, K);
    ONE_BLOCK("constant_read.4", constant_read, out, 3, K);
    ONE_BLOCK("constant_read.32", constant_read, out, 31, 256);
    ONE_BLOCK("cached_read.0", cached_read, out, in, 0, K);
    ONE_BLOCK("cached_read.1", cached_read, out, in, 1, K);
    ONE_BLOCK("cached_read.2", cached_read, out, in, 2, K);
    ONE_BLOCK("cached_read.8", cached_read, out, in, 8, K);
    ONE_BLOCK("cached_read.32", cached_read, out, in, 32, K);
    ONE_BLOCK("cached_read.33", cached_read, out, in, 33, K);
    ONE_BLOCK("local_array", local_array, out, 5, 512);
    TIME("chase.near", chase<<<1, 32>>>(counts, none, 0, K));
    TIME("chase.far", chase<<<1, 32>>>(counts, none, 32, K));
    TIME("loop_copy.thread", loop_copy<<<1, 1>>>(out, in, 16 * K));
    TIME("loop_read.thread", loop_read<<<1, 1>>>(out, in, 16 * K));
    ONE_BLOCK("loop_copy", loop_copy, out, in, 256 * K);
    ONE_BLOCK("loop_read", loop_read, out, in, 256 * K);
    ONE_BLOCK("loop_write.1", loop_write, out, 1, 256 * K);
    ONE_BLOCK("loop_write.8", loop_write, out, 8, 64 * K);
    ONE_BLOCK("loop_write.32", loop_write, out, 32, 64 * K);
    ONE_BLOCK("own_run", own_run, out, in, 512);
    ONE_BLOCK("add_in_place", add_in_place, out, in, 512);

    TIME("blocks.32", nothing<<<64 * K, 32>>>());
    TIME("blocks.256", nothing<<<32 * K, 256>>>());
    TIME("blocks.1024", nothing<<<8 * K, 1024>>>());
    TIME("copy.64K", copy<<<256, 256>>>(out, in));
    TIME("copy.1M", copy<<<4 * K, 256>>>(out, in));
    TIME("copy.3M", copy<<<12 * K, 256>>>(out, in));
    TIME("copy.6M", copy<<<24 * K, 256>>>(out, in));
    TIME("copy.16M", copy<<<64 * K, 256>>>(out, in));
    TIME("copy.by_64", copy<<<48 * K, 64>>>(out, in));
    TIME("copy.by_1024", copy<<<3 * K, 1024>>>(out, in));
    TIME("copy4.3M", copy4<<<3 * K, 256>>>((float4 *)out, (float4 *)in));
    TIME("copy4.16M", copy4<<<16 * K, 256>>>((float4 *)out, (float4 *)in));
    TIME("add.2M", add<<<8 * K, 256>>>(out, in, more));
    TIME("add.8M", add<<<32 * K, 256>>>(out, in, more));
    TIME("fill.4M", fill<<<16 * K, 256>>>(out));
    TIME("loop_copy.16", loop_copy<<<16, 256>>>(out, in, 2 * M));
    TIME("loop_copy.132", loop_copy<<<132, 256>>>(out, in, 2 * M));
    TIME("loop_copy.dram", loop_copy<<<132, 256>>>(out, in, 12 * M));
    TIME("loop_read.l2", loop_read<<<2 * K, 256>>>(out, in, 6 * M));
    TIME("loop_read.dram", loop_read<<<2 * K, 256>>>(out, in, 16 * M));
    for (unsigned factor : {3u, 9u, 1025u, 2654435761u}) {
        char variant[16];
        snprintf(variant, sizeof variant, ".%u", factor);
        measure("gather", variant, [&] { gather<<<8 * K, 256>>>(out, in, factor, 2 * M); });
        measure("scatter", variant, [&] { scatter<<<8 * K, 256>>>(out, in, factor, 2 * M); });
    }
    TIME("gather.dram", gather<<<16 * K, 256>>>(out, in, 2654435761u, 16 * M));
    TIME("scatter.dram", scatter<<<16 * K, 256>>>(out, in, 2654435761u, 16 * M));
    TIME("own_run.16", own_run<<<K, 256>>>(out, in, 16));
    TIME("own_run.256", own_run<<<64, 256>>>(out, in, 256));
    TIME("hoarding.64", hoarding<<<32 * K, 64, 48 * K>>>(out, in));
    TIME("hoarding.256", hoarding<<<8 * K, 256, 48 * K>>>(out, in));
    TIME("window.4", window<<<8 * K, 256>>>(out, in, 4));
    TIME("window.32", window<<<8 * K, 256>>>(out, in, 32));
    TIME("staged_window", staged_window<<<8 * K, 256>>>(out, in));
    TIME("add_in_place.grid", add_in_place<<<2 * K, 256>>>(out, in, 32));
    TIME("exchanges.2", exchanges<<<8 * K, 256>>>(out, in, 2));
    TIME("exchanges.8", exchanges<<<8 * K, 256>>>(out, in, 8));
    TIME("mixed.32", mixed<<<8 * K, 256>>>(out, in, 32));
    TIME("mixed.128", mixed<<<8 * K, 256>>>(out, in, 128));
    TIME("mapped.read", copy<<<4 * K, 256>>>(out, mapped));
    TIME("mapped.write", copy<<<4 * K, 256>>>(mapped, in));
    const unsigned spreads[][2] = {{0, 1}, {7, 1}, {31, 1}, {31, 32}, {1023, 1}, {M - 1, 1}};
    for (auto [mask, stride] : spreads) {
        char variant[32];
        snprintf(variant, sizeof variant, ".%u.%u", mask + 1, stride);
        measure("atomic_int", variant, [&, m = mask, s = stride] { atomic_by_lane<<<4 * K, 256>>>(counts, m, s); });
        measure("atomic_float", variant, [&, m = mask, s = stride] { atomic_by_lane<<<4 * K, 256>>>(more, m, s); });
    }
    for (unsigned mask : {15u, 255u, 4095u, M - 1u}) {
        char variant[16];
        snprintf(variant, sizeof variant, ".%u", mask + 1);
        measure("atomic_hashed_int", variant, [&] { atomic_hashed<<<4 * K, 256>>>(counts, mask); });
        measure("atomic_hashed_float", variant, [&] { atomic_hashed<<<4 * K, 256>>>(more, mask); });
    }
    TIME("atomic_uniform_int", atomic_uniform<<<4 * K, 256>>>(counts, none));
    TIME("atomic_uniform_float", atomic_uniform<<<K, 256>>>(more, in));
    TIME("atomic_highest", atomic_highest<<<4 * K, 256>>>(counts, none));
    TIME("atomic_ticket", atomic_ticket<<<4 * K, 256>>>(none + M, counts));
    TIME("atomic_by_warp", atomic_by_warp<<<4 * K, 256>>>(more));
    return cudaDeviceSynchronize() != cudaSuccess;
}
