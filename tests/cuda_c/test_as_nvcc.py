"""Real code compiles, and what nvcc 13.0 refuses does not pass in silence.

In each program, a line that ends in a comment earns a warning with those words, and no other line earns any.
"""

import re

import pytest

from checker.worker.programs import RunProgram

OF_CUDA_12 = """#include <stdio.h>
#include <nvToolsExt.h>  // use `nvtx3/nvToolsExt.h`
__global__ void sum(int *a) {
    a[threadIdx.x] = __shfl_down(threadIdx.x, 1);  // `__shfl_down_sync`
    a[threadIdx.x] += __ballot(threadIdx.x < 2);  // `__ballot_sync`
}
int main() {
    cudaDeviceProp p;
    int *a;
    cudaGetDeviceProperties(&p, 0);
    printf("%d", p.clockRate);  // `cudaDevAttrClockRate`
    cudaMallocManaged(&a, 128);
    printf(" %d", cudaMemPrefetchAsync(a, 128, 0));  // `cudaMemLocation`
    cudaMemAdvise(a, 128, cudaMemAdviseSetReadMostly, cudaCpuDeviceId);  // `cudaMemLocation`
    sum<<<1, 32>>>(a);
    cudaThreadSynchronize();  // `cudaDeviceSynchronize`
    printf(" %d", a[4]);
    cudaThreadExit();  // `cudaDeviceReset`
}"""

REFUSED_BY_NVCC = """#include <cuda_fp16.h>
#include <stdio.h>
constexpr int table[] = {1, 2};
__device__ constexpr int own_table[] = {3, 4};
const int limit = 5, other = 6;
__device__ float norm;  // called `norm`
int max(int a, int b) { return a > b ? a : b; }  // `max` of your own
__device__ int twice(const int &x) { return 2 * x; }
template <class F> __global__ void each(F f, int *a) { f(a); }
__global__ void k(int *a, half h) {
    a[0] = table[*a] + own_table[*a];  // `table`
    a[1] = twice(limit);  // `limit`
    a[2] = (*a ? limit : other) + twice(+limit) + sqrtf(h);
    a[3] = sqrt(h);  // `sqrt` of a `half`
    [=](int i) { a[i] += 1; }(3);
}
__host__ int side() { return 0; }
__device__ int side() { return 1; }  // one `side` for the host
__global__ void sides(int *a) { *a = side(); }
class Owner {
    struct Hidden { __device__ void operator()(int *) {} };  // `Hidden` as a kernel's template argument
public:
    struct Shown { __device__ void operator()(int *) {} };
    Owner(int *a) { each<<<1, 1>>>([] __device__(int *) {}, a); }  // in a constructor
    void run(int *a) { each<<<1, 1>>>(Hidden(), a), each<<<1, 1>>>(Shown(), a), side(); }
};
int main() {
    int *a;
    cudaMallocManaged(&a, 16), cudaMemset(a, 0, 16);
    Owner owner(a);
    owner.run(a);
    k<<<1, 1>>>(a, 9);
    each<<<1, 1>>>([](int *a) { a[0] += 1; }, a);  // marked `__device__`
    cudaDeviceSynchronize();
    printf("%d %d", max(a[0], a[1]), a[3]);
    cudaFree(a);
}"""

NO_INCLUDES = """#include <stdlib.h>
int main() {
    printf("1");  // <stdio.h>
    printf("2");
    assert(rand() >= 0);  // <assert.h>
}"""

SUSPECT = """#include <stdio.h>
struct Tile { __shared__ int cells[4]; };  // `__shared__` does not apply
__align__(16) struct Pair { int a, b; };  // `__align__` does not apply
__device__ struct Point { int x; };  // `__device__` does not apply
typedef __constant__ int Fixed;  // `__constant__` does not apply
__global__ int count;  // `__global__` does not apply
__host__ int total;  // `__host__` does not apply
__device__ void a(__shared__ int *p) {}  // `__shared__` does not apply
__global__ void b(__device__ int *p) {}  // `__device__` does not apply
__global__ void c(__constant__ int *p) {}  // `__constant__` does not apply
__global__ void d(__global__ int *p) {}  // `__global__` does not apply
__global__ void e(Tile *p) { *(__shared__ int *)p = p->cells[1]; }  // `__shared__` does not apply
__global__ void guard(int i, int n) { if (0 < i < n) printf("in"); }  // chain of comparisons
int main() { guard<<<1, 1>>>(9, 4); cudaDeviceSynchronize(); }"""

DYNAMIC_SHARED = """extern __shared__ float wide[];
extern __shared__ int narrow[];
__global__ void apart(float *v, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) wide[i] = v[i];
    int *counts = narrow;
    for (int i = 0; i < n; i++) counts[n * threadIdx.y + i] = 0;  // `wide` and `narrow`
    __syncthreads();
    v[0] = wide[1] + counts[1];
}
__global__ void offset(float *v, int n) {
    int at = threadIdx.x;
    wide[at] = *v, at += n, narrow[at] = 2;
    *v = wide[0] + narrow[n];
}
__global__ void in_turn(float *v, int n) {
    for (int i = 0; i < n; i++) { wide[0] = v[i]; v[i] = wide[0] + 1; narrow[0] = v[i]; v[i] = narrow[0]; }
}
__global__ void as_bits(float *v) { wide[0] = *v; narrow[0] = narrow[0] & 0x7fffffff; *v = wide[0]; }
__global__ void either(float *v, bool is_wide) {
    if (is_wide) wide[0] = *v; else narrow[0] = *v;
    *v = is_wide ? wide[0] : narrow[0];
}
int main() {}"""

ACCEPTED_BY_NVCC = """#include <cuda.h>
#include <cuda_profiler_api.h>
#include <math_constants.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <nvtx3/nvtx3.hpp>
#include <omp.h>
#include <stdio.h>
#ifdef __CUDA_ARCH__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
BOTH int next(int x) { return x + 1; }
struct Counter { int n; BOTH Counter(int n) : n(n) {} BOTH int up() { return ++n; } };
__device__ int both(int x) { return Counter(next(x)).up(); }
__global__ void k(int *a) {
    __device__ __shared__ int s[2];
    new (s) int[2]{4, 5};
    *a = (new (a) Counter(s[1]))->up() + both(0) + CUDART_PI_F;
}
void never(cudaStream_t stream, cudaGraph_t *graph, CUdevice device, cudaTextureDesc *texture, double4_32a *wide) {
    if (cudaStreamEndCapture(stream, graph) == cudaErrorCapturedEvent) texture->readMode = cudaReadModeElementType;
    if (cuDeviceGet(&device, 0) != CUDA_SUCCESS) wide->w = CUDA_VERSION;
}
main(int count, char **) {
    NVTX3_FUNC_RANGE();
    nvtx3::scoped_range range{"all", nvtx3::rgb{1, 2, 3}};
    int *a, zeros[count + 1] = {0};
    double start = omp_get_wtime();
    cudaProfilerStart(), nvtxRangePushA("launch"), nvtxNameCudaStreamA(0, "default");
    cudaMallocManaged(&a, 4);
    k << <1, 1 >> > (a);
    cudaDeviceSynchronize(), nvtxRangePop(), cudaProfilerStop();
    printf("%d %d %d %s", *a, zeros[count], omp_get_wtime() > start, cudaGetErrorName(cudaErrorPriorLaunchFailure));
    cudaFree(a);
}"""


@pytest.fixture
def run_text(worker, tmp_path):
    def run(text, name="program.cu", **options):
        (tmp_path / name).write_text(text + "\n", encoding="utf-8")
        return worker.run(RunProgram((tmp_path / name,), **options))

    return run


PROGRAMS = {
    "of CUDA 12": (OF_CUDA_12, "1980000 0 8"),
    "refused by nvcc": (REFUSED_BY_NVCC, "10 4"),
    "no includes": (NO_INCLUDES, "12"),
    "suspect": (SUSPECT, "in"),
    "dynamic shared": (DYNAMIC_SHARED, ""),
    "accepted by nvcc": (ACCEPTED_BY_NVCC, "11 0 1 cudaErrorPriorLaunchFailure"),
}


@pytest.mark.parametrize(("text", "output"), PROGRAMS.values(), ids=PROGRAMS)
def test_it_runs_with_the_warnings_that_its_comments_name(run_text, text, output):
    run = run_text(text)
    said = [(one.where.line, one.kind, one.headline) for finding in run.findings for one in finding.ungrouped]
    wanted = {
        number: found[1] for number, line in enumerate(text.split("\n"), 1) if (found := re.search("// (.+)", line))
    }
    assert sorted(line for line, _, _ in said) == list(wanted), said
    assert all(kind == "compile-warning" and wanted[line] in words for line, kind, words in said), said
    assert (run.exit, run.stdout, run.not_checked) == (0, output, [])


def test_a_call_that_the_emulator_lacks_stops_the_run_when_it_is_made(run_c):
    run = run_c('puts("before");\ncudaGraph_t graph; cudaGraphCreate(&graph, 0);')
    (finding,) = run.findings
    assert (run.stdout, finding.kind, finding.where.line) == ("before\n", "unsupported", 4)
    assert "`cudaGraphCreate`" in finding.headline


def test_c_has_the_same_headers_and_says_that_openmp_runs_on_one_thread(run_text):
    text = """#include <cuda.h>
        #include <nvtx3/nvToolsExt.h>
        #include <omp.h>
        int main(void) { struct cudaDeviceProp p; int sum = 0; omp_set_num_threads(4); nvtxMarkA("start");
        #pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < 4; i++) sum += i + omp_get_thread_num();
        cudaMemPrefetchAsync(0, 0, 1, 0);
        return cudaGetDeviceProperties(&p, 0) + p.major + p.clusterLaunch + sum + (_OPENMP > 0); }"""
    run = run_text(text, "program.c", options=("-Xcompiler", "-fopenmp"))
    assert (run.exit, [gap.where.line for gap in run.not_checked]) == (16, [5])
    assert (run.findings[0].cause, run.findings[0].where.line) == ("compile-warning.removed", 7)


@pytest.mark.parametrize(("options", "lines"), [((), [3]), (("--extended-lambda",), [])])
def test_a_device_lambda_says_which_option_nvcc_needs(run_c, options, lines):
    above = "template <class F> __global__ void each(F f) { f(); }"
    run = run_c("each<<<1, 1>>>([] __device__() {});", above, options=options)
    assert (run.findings, [gap.where.line for gap in run.not_checked]) == ([], lines)


@pytest.mark.parametrize(("options", "count"), [((), 1), (("-rdc=true",), 0)])
def test_a_call_into_another_file_says_which_option_nvcc_needs(worker, tmp_path, options, count):
    (tmp_path / "a.cu").write_text("__device__ void f(); __global__ void k() { f(); } int main() {}")
    (tmp_path / "b.cu").write_text("__device__ void f() {}")
    run = worker.run(RunProgram((tmp_path / "a.cu", tmp_path / "b.cu"), options=options))
    assert (run.exit, run.findings, ["-rdc" in gap.what for gap in run.not_checked]) == (0, [], [True] * count)
