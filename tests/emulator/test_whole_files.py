"""Both passes over a whole program's file. Each verdict here is nvcc 13.0's."""

from pathlib import Path

import pytest

from checker.emulator.compiler import build, clang, command_line, complaints
from checker.emulator.cuda_c import building, compiling

BOTH_SIDES = """#include <stdio.h>
#include <assert.h>
#include <cuda_fp16.h>
__host__ __device__ float mixed(float x) { return sqrt(x) + rsqrtf(x) + pow(x, 2) + abs(x) + min(1, 2) + isnan(x); }
__global__ void k(float *a, half h) { assert(a); for (int i : {1, 2}) a[i] = mixed(h) + __expf(1); printf("x"); }
int main(int count, char **) {
    static_assert(sizeof sqrt(1.f) == 4 && sizeof sqrt(1) == 8 && sizeof pow(1.f, 2) == 8 && sizeof abs(1.f) == 4, "");
    float values[count];
    memcpy(values, malloc(4), 4);
    printf("%d %f", sizeof count, mixed(1) + sinpi(0.5) + ceil(count / 2.0) + max(count, 1));
    k<<<1, 1>>>(values, __float2half(2));
}
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="program.cu"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize("host", [("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64"), ("win32", "AMD64")])
@pytest.mark.parametrize("ending", ["", "using namespace std; float on_host(float x) { return std::sqrt(x); }"])
def test_both_passes_accept_a_program_for_each_host(write, host, ending):
    path = write(BOTH_SIDES + ending)
    flags = [*command_line.CommandLine.of(path, [], host=command_line.target(*host)).arguments(), str(path)]
    assert any("libcxx" in flag for flag in flags) == bool(ending)
    host_pass = clang.run(["--cuda-host-only", "-S", "-emit-llvm", "-o-", *flags], path.parent)
    assert complaints.read(host_pass) == []
    assert "@__cudaPushCallConfiguration" in host_pass.stdout
    device_pass = clang.run([*command_line.DEVICE_PASS, *flags], path.parent)
    assert complaints.read(device_pass) == []
    program = build.program_from(device_pass.stdout)
    assert (program.diagnostics, list(program.kernels)) == ([], ["_Z1kPf6__half"])


def test_a_file_has_its_own_headers_symbols_and_paths(write, tmp_path):
    (tmp_path / "sub").mkdir()
    header = write("template <class F> __global__ void each(F f, int &total) { f(threadIdx.x); }", "each.cuh")
    text = """#include "../each.cuh"
namespace tables { static __device__ int counts[4]; __managed__ float scale = 2; }
void go(int &total) { each<<<1, 4>>>([] __device__(int i) { tables::counts[i] = tables::scale; }, total); }"""
    path = write(text, "sub/program.cu")
    compiled = compiling.compile_source(path, [])
    assert [Path(file).resolve() for file in compiled.files] == [path, header]
    program = build.program_from(compiled.device.ir)
    (kernel,) = program.kernels.values()
    assert (kernel.line, kernel.parameters[1].type.is_reference) == ((str(header), 1), True)
    variables = {variable.symbol: (variable.line, variable.is_managed) for variable in program.variables}
    assert variables == {"_ZN6tables5scaleE": ((str(path), 2), True), "_ZN6tablesL6countsE": ((str(path), 2), False)}


@pytest.mark.parametrize(
    ("text", "severity", "phrase"),
    [
        ("#include <thrust/mr/validator.h>", "unsupported", "`thrust/mr/validator.h`"),
        ("#include <cusparse.h>", "unsupported", "`cusparse.h`"),
        ("#include <torch/extension.h>", "unsupported", "`torch/extension.h`"),
        ("#include <helper_cuda.h>", "error", "not found"),
        ("#include <cuda_runtim.h>", "error", "not found"),
        ("void f() { cudaMAlloc(0, 0); }", "error", "cudaMAlloc"),
        ("void f() { cuInit(0); }", "error", "#include <cuda.h>"),
        ("__global__ void k(half *a) {}", "error", "#include <cuda_fp16.h>"),
        ("__global__ void k(float *a) { *a = norm(2, a); }", "unsupported", "`norm`"),
        ("__global__ void k(float *a) { *a = norm; }", "error", "undeclared identifier 'norm'"),
        ("__global__ void k(float *a) { *a = surface; }", "error", "undeclared identifier 'surface'"),
        ("__global__ void k(float *a) { *a = y1; }", "error", "undeclared identifier 'y1'"),
        ("__global__ void k(float *a) { *a = rand(); }", "error", "cannot call a `__host__` function"),
        ("texture<float, 1, cudaReadModeElementType> image;", "error", "no longer has `texture`"),
        ("void f(int n) { int ones[n] = {1}; }", "unsupported", "length is not a constant"),
        ("namespace n { const int t[] = {1, 2}; } __global__ void k(int *a) { *a = n::t[*a]; }", "error", "host"),
        ('#include <stdio.h>\nvoid f(size_t n) { printf("%f", n); }', "warning", "format"),
        ('#include <stdio.h>\n__global__ void k(size_t n) { printf("%d %d", n, 1); }', "warning", "format"),
    ],
)
def test_a_slip_is_an_error_and_a_limit_is_unsupported(write, text, severity, phrase):
    path = write(text)
    first = building.build([path], []).diagnostics[0]
    assert (first.severity, first.line.file) == (severity, str(path))
    assert phrase in first.message
