#include <stdio.h>

#define READ(name) __device__ unsigned name() { unsigned v; asm("mov.u32 %0, %%" #name ";" : "=r"(v)); return v; }
READ(laneid) READ(lanemask_eq) READ(lanemask_lt) READ(lanemask_le) READ(lanemask_gt) READ(lanemask_ge)
#define BINARY(ptx, T, c) { T r; asm(ptx " %0, %1, %2;" : "=" c(r) : c((T)x), c((T)y)); *out++ = (unsigned long long)r; }
enum { RESULTS = 24, THREADS = 48 };

__global__ void ptx(const int *in, unsigned long long *out) {
    unsigned t = threadIdx.y * blockDim.x + threadIdx.x, v;
    int x, y = t % 7 - 2;
    out += t * RESULTS;
    asm("ld.global.nc.s32 %0, [%1];" : "=r"(x) : "l"(in + t));
    *out++ = laneid(), *out++ = lanemask_eq(), *out++ = lanemask_lt();
    *out++ = lanemask_le(), *out++ = lanemask_gt(), *out++ = lanemask_ge();
    asm("mov.u32 %0, %%tid.y;" : "=r"(v)); *out++ = v;
    BINARY("add.s32", int, "r") BINARY("mul.lo.u64", unsigned long long, "l") BINARY("xor.b32", int, "r")
    BINARY("min.s32", int, "r") BINARY("max.u32", unsigned, "r") BINARY("shr.s32", int, "r") BINARY("shl.b32", int, "r")
    BINARY("shr.u32", unsigned, "r")
    v = x; asm("mad.lo.s32 %0, %0, 3, %1;\n\tnot.b32 %0, %0; brev.b32 %0, %0;" : "+r"(v) : "r"(y)); *out++ = v;
    asm("popc.b64 %0, %1;" : "=r"(v) : "l"((long long)x)); *out++ = v;
    float f; asm("fma.rn.f32 %0, %1, %2, %1; mul.f32 %0, %0, %2;" : "=&f"(f) : "f"((float)x), "f"(0.25f)); *out++ = __float_as_uint(f);
    __shared__ int all[THREADS];
    all[t] = x;
    asm volatile("membar.cta; bar.sync 0;" ::: "memory");
    *out++ = all[THREADS - 1 - t];
    if (t < 32) {
        asm volatile("shfl.sync.down.b32 %0, %1, 3, 0x1f, 0xffffffff;" : "=r"(v) : "r"(x)); out[0] = v;
        asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, -1;" : "=r"(v) : "r"(x), "r"(2)); out[1] = v;
        asm volatile("shfl.sync.bfly.b32 %0, %1, 5, 31, %2;" : "=r"(v) : "r"(x), "r"(~0u)); out[2] = v;
    }
    asm volatile("st.global.cs.u64 [%0], %1;" :: "l"(out + 3), "l"(7ull * t) : "memory");
}

__global__ void add(int *a, int amount) { a[threadIdx.x] += amount; }

int main() {
    int *host, *in;
    unsigned long long *out, results[THREADS * RESULTS];
    cudaStream_t stream, side;
    cudaEvent_t forked, joined;
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    cudaStreamCaptureStatus status;
    cudaMallocHost(&host, THREADS * sizeof(int)), cudaMalloc(&in, THREADS * sizeof(int)), cudaMalloc(&out, sizeof results);
    cudaStreamCreate(&stream), cudaStreamCreate(&side), cudaEventCreate(&forked), cudaEventCreate(&joined);
    printf("the default stream: %d\n", cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    printf("not begun: %d\n", cudaStreamEndCapture(stream, &graph));

    for (int joins = 0; joins < 2; joins++) {
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        cudaEventRecord(forked, stream), cudaStreamWaitEvent(side, forked);
        cudaMemsetAsync(out, 0, sizeof results, side);
        cudaMemcpyAsync(in, host, THREADS * sizeof(int), cudaMemcpyHostToDevice, stream);
        for (int amount = 1; amount < 4; amount++) add<<<1, THREADS, 0, stream>>>(in, amount);
        if (joins) cudaEventRecord(joined, side), cudaStreamWaitEvent(stream, joined);
        ptx<<<1, dim3(12, 4), 0, stream>>>(in, out);
        cudaStreamIsCapturing(side, &status);
        printf("capturing: %d, ended: %d\n", status, cudaStreamEndCapture(stream, &graph));
    }
    cudaGetLastError();
    cudaGraphInstantiate(&instance, graph), cudaGraphDestroy(graph);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < THREADS; i++) host[i] = (i - 20) * (1234567 + round);
        cudaGraphLaunch(instance, round ? 0 : stream);
        cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
        for (int column = 0; column < RESULTS; column++) {
            unsigned long long digest = 0;
            for (int t = 0; t < THREADS; t++) digest = digest * 1000003 + results[t * RESULTS + column];
            printf("%08x%c", (unsigned)(digest ^ digest >> 32), column % 8 == 7 ? '\n' : ' ');
        }
    }
    cudaGraphExecDestroy(instance), cudaFree(in), cudaFree(out), cudaFreeHost(host);
    return cudaGetLastError();
}
