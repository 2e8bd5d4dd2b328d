"""Mistakes with cuRAND and cuBLAS, each placed at the program's own line. The corpus checks their results."""

import pytest

from checker.worker.jobs import RunScript
from checker.worker.programs import RunProgram

RANDOM = """#include <curand_kernel.h>
__global__ void seed(curandState *states) { curand_init(7, threadIdx.x, 0, states + threadIdx.x); }
__global__ void draw(curandState *states, float *out, int step, int storing) {
    curandState own = states[threadIdx.x * step];
    out[threadIdx.x] = curand_uniform(&own);
    if (threadIdx.x < storing) states[threadIdx.x * step] = own;
}
int main(int, char **argv) {
    curandState *states;
    float *out, host[4];
    cudaMalloc(&states, 4 * sizeof *states), cudaMalloc(&out, sizeof host);
    const char how = *argv[1];
    if (how == 'z') cudaMemset(states, 0, 4 * sizeof *states);
    for (int turn = 0; turn < 3; turn++) {
        if (how == 'a' || (!turn && how != 'z' && how != 'u')) seed<<<1, 4>>>(states);
        static curandState saved[4];
        if (how == 'p' && !turn) cudaMemcpy(saved, states, sizeof saved, cudaMemcpyDeviceToHost);
        if (how == 'p' && turn) cudaMemcpy(states, saved, sizeof saved, cudaMemcpyHostToDevice);
        int storing = how == 'c' || how == 'a' || (how == 'l' && turn) ? 0 : how == 'o' ? 3 : 4;
        draw<<<1, 4>>>(states, out, how != 's', storing);
    }
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    cudaFree(states), cudaFree(out);
}
"""

# As C, which has no kernels of its own.
BLAS = """#include <cublas_v2.h>
#include <curand.h>
cublasHandle_t handle;
int main(int count, char **argv) {
    float host[6] = {0}, *a, *c, one = 1, zero = 0;
    const char how = *argv[1];
    cudaMalloc((void **)&a, sizeof host), cudaMalloc((void **)&c, sizeof host);
    if (how != 'n') cublasCreate_v2(&handle);
    if (how != 'u') cublasSetVector(6, sizeof(float), host, 1, a, how == 'v' ? 2 : 1);
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 3, 2, 2, how == 'd' ? a : &one, how == 'h' ? host : a,
                how == 'l' ? 2 : 3, a, 2, &zero, c, how == 'o' ? 4 : 3);
    cublasGetVector(6, sizeof(float), c, 1, host, 1);
    if (how == 'r') {
        curandGenerator_t generator;
        curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
        curandGenerateNormal(generator, c, 5, 0, 1);
    }
    cudaFree(a), cudaFree(c);
}
"""


@pytest.fixture(scope="module")
def first_finding(worker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    (folder / "random.cu").write_text(RANDOM)
    (folder / "blas.c").write_text(BLAS)

    def run(name, how):
        finished = worker.run(RunProgram((folder / name,), arguments=(how,)))
        assert finished.findings or finished.exit == 0, finished.ending
        errors_first = sorted(finished.findings, key=lambda found: found.severity)
        return next(((found.kind, found.where.line) for found in errors_first), None)

    return run


@pytest.mark.parametrize(
    ("how", "finding"),
    [
        ("right", None),
        ("again from the same seed", None),
        ("put back by the host", None),
        ("copy not stored", ("repeated-numbers", 5)),
        ("later copies not stored", ("repeated-numbers", 5)),
        ("one thread does not store", ("repeated-numbers", 5)),
        ("unseeded", ("uninitialized", 5)),
        ("zeroed", ("uninitialized", 5)),
        ("shared", ("race", 6)),
    ],
)
def test_a_generators_state(first_finding, how, finding):
    assert first_finding("random.cu", how) == finding


def test_a_state_outside_its_array_is_not_called_unseeded(run_c):
    above = "#include <curand_kernel.h>\n__global__ void k(curandState *states) { curand(states + 9); }"
    run = run_c("curandState *states; cudaMalloc(&states, 48); k<<<1, 1>>>(states); cudaFree(states);", above)
    assert {finding.kind for finding in run.findings} == {"out-of-bounds"}


@pytest.mark.parametrize(
    ("how", "finding"),
    [
        ("fine", None),
        ("no handle", ("invalid-pointer", 10)),
        ("unset", ("uninitialized", 10)),
        ("vector's step", ("copy-overrun", 9)),
        ("device factor", ("host-dereference", 10)),
        ("host matrix", ("invalid-pointer", 10)),
        ("leading dimension too small", ("argument-mismatch", 10)),
        ("overrun", ("out-of-bounds", 10)),
        ("random normals", ("argument-mismatch", 16)),
    ],
)
def test_a_call_from_the_host(first_finding, how, finding):
    assert first_finding("blas.c", how) == finding


def test_threads_that_draw_from_one_state_are_not_told_of_a_copy(worker, tmp_path):
    (source := tmp_path / "one.cu").write_text("""#include <curand_kernel.h>
__device__ curandState state;
__global__ void seed() { curand_init(7, 0, 0, &state); }
__global__ void draw() { curand(&state); }
__global__ void other(curandStateMRG32k3a *own) { curand_init(7, 0, 0, own), curand_normal(own); }
int main() { seed<<<1, 1>>>(), draw<<<1, 8>>>(), other<<<1, 1>>>(nullptr); }""")
    race, lacking = worker.run(RunProgram((source,))).findings
    assert (race.kind, race.where.line, lacking.kind) == ("race", 4, "unsupported")
    assert "`curandStateMRG32k3a`" in lacking.headline


@pytest.mark.parametrize("name", ["spectrum.cu", "spectrum.c"])
def test_cufft_and_the_rest_of_cublas_stop_a_program_only_when_called(worker, tmp_path, name):
    (source := tmp_path / name).write_text("""#include <cufftXt.h>
#include <cublas.h>
#include <cublasLt.h>
#include <cublasXt.h>
cublasStatus unused(float *x, cublasXtHandle_t xt) { return cublasSscal(1, 2, x, 1), cublasXtCreate(&xt); }
int main() {
    cufftComplex one = {1, 0};
    cufftHandle plan;
    printf("%g %d\\n", cuCabsf(one), CUFFT_FORWARD);
    if (cufftPlan1d(&plan, 1, CUFFT_C2C, 1) == CUFFT_SUCCESS) cufftExecC2C(plan, &one, &one, CUFFT_INVERSE);
}""")
    run = worker.run(RunProgram((source,)))
    (found,) = run.findings
    assert (run.stdout, found.kind, found.where.line) == ("1 -1\n", "unsupported", 10)
    assert "`cufftPlan1d`" in found.headline


CURANDOM = """import zlib
import numpy as np
import pycuda.autoinit
from pycuda import curandom, gpuarray

np.random.seed(11)
for dtype, size in [(np.float32, 5), (np.float32, 140_001), (np.float64, 1000), (np.int32, (3, 50))]:
    values = curandom.rand(size, dtype).get()
    print(values.shape, values.flat[0], zlib.crc32(values))

generator = curandom.XORWOWRandomNumberGenerator(offset=3)
print(generator.block_count, generator.generators_per_block)
for dtype, size in [(np.uint32, 40), (np.float32, 3000), (np.float64, 100)]:
    print(zlib.crc32(generator.gen_uniform(size, dtype).get()))
generator.call_skip_ahead(1000)
print(zlib.crc32(generator.gen_uniform(2000, np.uint32).get()))
for size in (3, 4, 3):
    print(*(f"{value:.2f}" for value in generator.gen_normal(size, np.float32).get()))

alike = curandom.XORWOWRandomNumberGenerator(lambda n: gpuarray.to_gpu(np.full(n, 1234, np.int32)))
print(alike.gen_uniform(3, np.uint32).get().tolist())
"""
# What PyCUDA 2026.1 printed on an H200.
CURANDOM_ON_GPU = """(5,) 0.80380744 971885534
(140001,) 0.6013743 2818197669
(1000,) 0.7862163390669715 2629198467
(3, 50) -2040385471 2627128809
132 1024
1782139262
606608575
1884667471
3902415603
0.83 -1.19 0.23
-1.74 0.44 0.06 -0.59
0.03 -0.07 -0.47
[624778773, 3522650202, 2363946744]
"""


def test_curandom_gives_a_gpus_numbers(worker, tmp_path):
    (tmp_path / "draw.py").write_text(CURANDOM)
    run = worker.run(RunScript(str(tmp_path / "draw.py")))
    assert (run.findings, run.stdout) == ([], CURANDOM_ON_GPU)
