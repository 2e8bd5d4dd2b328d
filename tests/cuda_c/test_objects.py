"""Each source is compiled by itself, as what it is, and the objects are linked."""

import os
import re

import pytest

from checker.emulator import cache
from checker.emulator.compiler import clang, command_line, kernels
from checker.emulator.cuda_c import building, compiling, linking, objects
from checker.errors import UsageError
from checker.worker.programs import RunProgram

PROJECT = {
    "main.cu": """#include <stdio.h>
        extern "C" int *from_c(int count);
        float from_cpp(void), from_other(void);
        template <class T> __device__ T scaled(T *values, int i);
        extern __device__ int factor;
        static __global__ void own(int *a) { a[threadIdx.x] = scaled(a, threadIdx.x) + factor; }
        __global__ void never_launched(int *a) { asm("exit;"); }
        int main(int count, char **) {
            int *host = from_c(3 + count), *device, three = 3;
            cudaMalloc(&device, 16);
            cudaMemcpy(device, host, 16, cudaMemcpyHostToDevice);
            cudaMemcpyToSymbol(factor, &three, 4);
            own<<<1, 3 + count>>>(device);
            cudaMemcpy(host, device, 16, cudaMemcpyDeviceToHost);
            printf("%d %g %g\\n", host[3], from_cpp(), from_other());
            cudaFree(device), free(host);
            if (count > 2) never_launched<<<1, 1>>>(0);
        }""",
    "other.cu": """__device__ int factor = 1;
        template <class T> __device__ T scaled(T *values, int i) {
            return values[i] * factor;
        }
        template __device__ int scaled(int *, int);
        static __global__ void own(int *a) { *a = 7; }
        float from_other(void) {
            int *device, host;
            cudaMalloc(&device, 4), own<<<1, 1>>>(device);
            cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost), cudaFree(device);
            return host;
        }""",
    "plain.c": """#include <stdlib.h>
        int *from_c(int count) {
            int *new = malloc(4 * sizeof *new);
            for (int class = 0; class < count; class++) new[class] = class;
            return new;
        }""",
    "plain.cpp": "struct float3 { float w; }; float from_cpp(void) { return float3{1.5}.w; }",
}


@pytest.fixture
def save(tmp_path):
    def save(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return tuple(tmp_path / name for name in files)

    return save


def places(run):
    return [(finding.kind, finding.where.label, finding.where.line) for finding in run.findings]


def test_a_program_in_three_languages(worker, save):
    files = save(PROJECT)
    run = worker.run(RunProgram(files))
    assert (run.stdout, places(run)) == ("12 1.5 7\n", [])
    found = places(worker.run(RunProgram(files, arguments=("more", "still"))))
    assert {("out-of-bounds", "plain.c", 4), ("out-of-bounds", "other.cu", 3)} <= set(found)


def test_a_header_that_a_macro_names_is_followed(worker, save):
    (path,) = save({"a.cu": '#define SIZES "sizes.h"\n#include SIZES\nint main() { printf("%d", N); }'})
    for size in "12":
        save({"sizes.h": f"#define N {size}"})
        assert worker.run(RunProgram((path,))).stdout == size


def test_each_pass_can_leave_its_ir_though_the_build_is_cached(save, tmp_path, monkeypatch):
    files = save(PROJECT)
    building.build(files[:2], [])
    monkeypatch.setenv("PITFALLS_KEEP_IR", str(tmp_path / "ir"))
    building.build(files, [])
    kept = {file.stem.split("-", 2)[2] for file in (tmp_path / "ir").iterdir()}
    assert {"host", "host-instrumented", "device-clang", "device-linked", "instrumented", "final"} <= kept


def test_an_unsupported_kernel_is_refused_only_when_it_is_launched(run_c):
    above = '__global__ void k() { asm("exit;"); }'
    run = run_c('puts("before"); k<<<1, 1>>>();', above)
    assert (run.stdout, [(finding.kind, finding.where.line) for finding in run.findings]) == (
        "before\n",
        [("unsupported", 1)],
    )


def test_an_edit_compiles_only_its_file_and_leaves_the_kernels_alone(save, monkeypatch):
    files, compiled, start = save(PROJECT), set(), clang.Running.__init__
    assert not building.build(files, []).has_errors

    def noting(self, arguments, *rest, **options):
        compiled.update(file.name for file in files if str(file) in arguments)
        start(self, arguments, *rest, **options)

    monkeypatch.setattr(clang.Running, "__init__", noting)
    monkeypatch.setattr(kernels, "instrument", None)
    save({"other.cu": PROJECT["other.cu"].replace("return host", "return -host")})
    assert not building.build(files, []).has_errors
    assert compiled == {"other.cu"}


def test_built_files_link_and_an_archive_gives_only_what_is_needed(worker, save, tmp_path):
    main, *others, spare = save(PROJECT | {"spare.c": "int absent(void); int spare(void) { return absent(); }"})
    members = tuple((file.name, compiling.compile_source(file, [])) for file in (spare, *others))
    (tmp_path / "lib.a").write_bytes(objects.to_bytes(objects.Archive(members)))
    (lab := tmp_path / "lab").write_bytes(objects.to_bytes(building.build([main, tmp_path / "lib.a"], [])))
    assert worker.run(RunProgram((lab,))).stdout == "12 1.5 7\n"
    whole = linking.link([compiling.compile_source(main, []), objects.Archive(members, is_whole=True)])
    assert "`absent` is declared" in whole.diagnostics[0].message
    lab.write_bytes(lab.read_bytes()[:-9])
    with pytest.raises(UsageError, match="damaged"):
        building.build([lab], [])


CALLS = "\nint main() { f(1); }"
KERNEL = "\n__global__ void k(int *a) { *a = n::g(1); } int main() {}"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"a.cpp": "void f(int);" + CALLS}, r"a.cpp:2: error: `f\(int\)` is declared, but none"),
        ({"a.cpp": "void f(int);" + CALLS, "b.c": "void f(int n) {}"}, 'a.cpp:2: error: `f` is a C .*extern "C"'),
        ({"a.c": "void f(int n) {}" + CALLS, "b.c": "void f(int n) {}"}, "b.c:1: error: `f` is defined in more"),
        ({"a.c": "int main() {}", "b.c": "extern int n; int f() { return n; }"}, "b.c:1: error: `n` is declared"),
        ({"a.c": "int x;"}, "a.c:1: error: the program has no `main`"),
        ({"a.cu": "namespace n { __device__ int g(int); }" + KERNEL}, "a.cu:2: error: `n::g` is declared"),
        ({"a.cu": "namespace n { extern __device__ int v; }" + KERNEL.replace("g(1)", "v")}, "a.cu:2: error: `n::v`"),
        ({"a.cpp": "\n__global__ void k() {}"}, "a.cpp:2: error: `__global__` is CUDA.*rename"),
        ({"a.c": "cudaError_t e;"}, "a.c:1: error: `cudaError_t` needs `#include <cuda_runtime.h>`"),
        ({"a.cpp": "int x = min(1, 2);"}, "a.cpp:1: error: use of undeclared identifier 'min'"),
    ],
)
def test_an_error_has_its_place_and_the_names_of_the_source(save, said, files):
    (error,) = building.build(save(files), []).diagnostics
    assert re.search(said, str(error))


def test_no_message_has_a_name_that_only_llvm_knows(save):
    bodies = ["*a = __nvvm_read_ptx_sreg_smid();", "__atomic_thread_fence(5);", "void *p = &&end; goto *p; end:;"]
    source = "".join(f"__global__ void k{number}(int *a) {{ {body} }}\n" for number, body in enumerate(bodies))
    source += "namespace n { extern __shared__ int s[]; } __global__ void k() { *n::s = 1; } int main() {}"
    (program,) = building.build(save({"a.cu": source}), []).programs
    said = [refusal.message for refusal in program.refused.values()]
    assert said == ["this line's built-in function", "C++ atomic types", "the address of a label"]
    assert [variable.name for variable in program.variables] == ["n::s"]


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("host", [("linux", "x86_64"), ("darwin", "arm64"), ("win32", "AMD64")])
def test_plain_c_and_cpp_can_include_the_runtime(language, host):
    line = command_line.CommandLine.of("", [], language, command_line.target(*host))
    source = "#include <cuda_runtime.h>\n#include <cuda.h>\nvoid f(void **p) { cudaMalloc(p, sizeof(float4)); }"
    assert clang.run([*line.arguments(), "-fsyntax-only", "-"], source=source).stderr == ""


def test_a_precompiled_header_survives_installing_again(save):
    (path,) = save({"a.cu": "#include <cublas_v2.h>\n#include <cuda_runtime.h>\nint n = N;"})
    assert not compiling.compile_source(path, ["-DN=1"]).has_errors
    for header in clang.INCLUDE.glob("*.h"):
        os.utime(header, (header.stat().st_atime, header.stat().st_mtime - 2))
    assert not compiling.compile_source(path, ["-DN=2"]).has_errors


def test_a_precompiled_header_follows_macros_and_survives_damage(save):
    (path,) = save({"a.cu": "#define LOCAL 2\n#include <cstddef>\nstatic_assert(std::size_t(N) == LOCAL);"})
    assert not compiling.compile_source(path, ["-DN=2"]).has_errors
    headers = list(cache.folder().glob("*.file"))
    assert compiling.compile_source(path, ["-DN=3"]).has_errors
    assert headers
    newest = max(headers, key=lambda header: header.stat().st_mtime)
    newest.write_bytes(newest.read_bytes()[:5000])
    assert not compiling.compile_source(path, ["-DN=1+1"]).has_errors
