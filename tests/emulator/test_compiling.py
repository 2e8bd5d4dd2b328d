"""The emulator accepts and refuses what nvcc does. Each verdict here is nvcc 13.0's."""

import pytest

from checker.emulator.compiler import missing

FLOATS = "float f = n; double d = n; "
OPERATORS = (
    "inline __device__ int2 operator+(int2 p, int2 q) { return {p.x + q.x, p.y + q.y}; } "
    "inline __device__ int2 operator+(int2 p, int q) { return {p.x + q, p.y + q}; }"
)


@pytest.mark.parametrize(
    ("above", "body", "result"),
    [
        ("", FLOATS + "a[0] = pow(f + 1, d + 2) + pow(n + 1, 2) + copysign(1.0, -f);", 11),
        ("", "int v = NULL; typeof(v) w = 2; a[0] = v + w;", 2),
        ("", "u_int32_t v = 3; register uint w = 4; a[0] = v + w + EXIT_SUCCESS;", 7),
        ("", "int v[] = {1.5f * n, 2.5 * n}; a[0] = v[1];", 2),
        ("", "const int w = warpSize; a[0] = w / 2;", 16),
        ("", "static const int table[] = {4, 5}; a[0] = table[n];", 5),
        ("__device__ const int table[] = {4, 5};", "a[0] = table[n];", 5),
        ("__constant__\nconst size_t table[] = {4, 5};", "a[0] = table[n];", 5),
        ("const int2 size = {4, 5};", "a[0] = size.y;", 5),
        ("int on_host(const char *s) { return strlen(s); }", "off_t v = 1; float_t w = 2; a[0] = v + w;", 3),
        ("", "a[0] = PATH_MAX + (sizeof(max_align_t) > 1);", 4097),
        ("const int size = 4;", "a[0] = size;", 4),
        ("__device__ int max(int x, int y) { return x > y ? x : y; }", "a[0] = max(n, 9);", 9),
        ("#include <new>", "int *p = new (a + 1) int[2]{3, 4}; a[0] = p[1]; p[0] = *new (p + 1) int();", 4),
        ('extern "C++" {' + OPERATORS + "}", "a[0] = (int2{1, 2} + int2{3, 4} + 1).y;", 7),
        (OPERATORS.replace("inline", "static"), "a[0] = 1;", 1),
        ("#define M_PI 3.14", "a[0] = n * M_PI;", 3),
        ('float on_host(float x) { printf("%f", x); return sqrtf(x); }', "a[0] = 1;", 1),
        ("", 'if (!n) printf("%lld %llu", (int64_t)n, sizeof n); a[0] = 1;', 1),
    ],
)
def test_accepted_without_a_word(run_kernel, above, body, result):
    run = run_kernel(body, above, block=1)
    assert (run.findings, run.stdout) == ([], f"[{result}, 0, 0, 0]\n")


@pytest.mark.parametrize(
    ("above", "body", "line"),
    [
        ("", "a[0] = sqrt(n);", 3),
        ("", FLOATS + "a[0] = fmax(f, 0);", 3),
        ("", "int v[n];", 3),
        ("", "__shared__ int s[warpSize];", 3),
        ("", "__shared__ int total = 0;", 3),
        ("", "__syncthread();", 3),
        ("", "a[0] = __shfl_down(n, 1);", 3),
        ("", "cudaDeviceSynchronize();", 3),
        ("", "int *p = malloc(4);", 3),
        ("", "return 1;", 3),
        ("", "__shared__ int s[20000]; s[n] = 1; __syncthreads(); a[0] = s[t];", 2),
        ("int on_host(int x) { return x; }", "a[0] = on_host(n);", 3),
        ("constexpr int square(int x) { return x * x; }", "a[0] = square(n);", 3),
        ("const int table[] = {4, 5};", "a[0] = table[n];", 1),
        ("typedef size_t length; length const table[] = {4, 5};", "a[0] = table[n];", 1),
        ("", "a[0] = y1;", 3),
        ("__device__ int later(int);", "a[0] = later(n);", 3),
        (OPERATORS, "", 1),
        (OPERATORS.replace("operator+", "add"), "", 1),
        ("__device__ float norm(float2 v) { return v.x; }", "", 1),
        ("#include <absent.h>", "", 1),
    ],
)
def test_refused_at_the_students_line(run_kernel, found, above, body, line):
    run = run_kernel(body, above)
    assert run.raised.type == "CompileError"
    assert found(run)[0] == ("compile-error", line)


def test_a_variable_with_the_name_of_a_library_function_runs_with_a_warning(run_kernel, found):
    run = run_kernel("float y0 = 1; a[0] = y0 + y1;", "__device__ float y1 = 2;", block=1)
    assert (found(run), run.stdout) == ([("compile-warning", 1)], "[3, 0, 0, 0]\n")


def test_a_halved_counter_may_be_negative_whatever_its_loop_tests(run_kernel):
    body = """int g, turns = 0;
    for (g = 9 * n; g > 0; g /= 2) a[0] += g;
    for (g = 9 * n; g > 0; g /= 2) g -= 16;
    a[1] = g;
    for (g = -9 * n; g > -20; g /= 2) if (turns++) break;
    a[2] = g, g = -11 * n;
    goto inside;
    for (; g > 0; g /= 2) { inside:; }
    a[3] = g;"""
    assert run_kernel(body, block=1).stdout == "[16, -3, -4, -5]\n"


def test_relaxed_constexpr(run_kernel):
    above, body = "constexpr int square(int x) { return x * x; }", "a[0] = sqrt(square(n + 2));"
    assert run_kernel(body, above, block=1, options=["--expt-relaxed-constexpr"]).stdout == "[3, 0, 0, 0]\n"


def test_a_module_may_use_the_cpp_library(run_program, found):
    run = run_program('''source = """#include <array>
#include <limits>
extern "C" __global__ void k(int *a, int at) { std::array<int, 2> pair = {std::numeric_limits<short>::max(), 2};
    a[0] = pair[0];
    a[1] = pair[at]; }"""
a, module = np.zeros(2, np.int32), SourceModule(source, no_extern_c=True, options=["--expt-relaxed-constexpr"])
module.get_function("k")(cuda.InOut(a), np.int32(2), block=(1, 1, 1))
print(a[0])''')
    assert (run.stdout, found(run)) == ("32767\n", [("out-of-bounds", 5)])


@pytest.mark.parametrize("body", ["if (n = 0) a[0] = 1;", "a[0] == 1;", "a[1, 2] = 0;", 'printf("%f", n);'])
def test_a_telling_warning_is_passed_on(run_kernel, found, body):
    assert found(run_kernel(body + " a[3] = 1;", block=1)) == [("compile-warning", 3)]


@pytest.mark.parametrize(
    ("above", "body", "name"),
    [
        ("#include <cusparse.h>", "", "`cusparse.h`"),
        ("", "a[0] = j0f(n);", "`j0f`"),
        ("", 'asm("exit;");', "`exit` in inline assembly"),
        ("", "void *p = a; p = p + 1;", "`void *`"),
        ("", "__shared__ dim3 size;", "constructor"),
    ],
)
def test_what_only_nvcc_can_do_is_unsupported_by_name(run_kernel, above, body, name):
    (finding,) = run_kernel(body, above).findings
    assert finding.severity == "unsupported"
    assert name in finding.headline


def test_a_function_may_share_its_name_with_one_of_llvms_comparisons(run_kernel):
    run = run_kernel("if (t == 0) a[0] = eq(3);", above="__device__ int eq(int x) { return x; }")
    assert (run.stdout, run.findings) == ("[3, 0, 0, 0]\n", [])


def test_the_run_says_where_a_gpu_may_do_otherwise(run_program):
    run = run_program("""from pycuda import gpuarray
SourceModule("__device__ int f(int n) { return n ? f(n - 1) : 0; } __global__ void k(int *a) { *a = f(*a); }")
values = gpuarray.zeros(8, np.int32)
values[2:2], values[8:], values[5:2:-1]
values[5:2]""")
    assert (run.findings, [gap.where.line for gap in run.not_checked]) == ([], [2, 5])


def test_a_kernel_that_uses_no_maths_is_compiled_without_its_headers():
    words = "__global__ __device__ __shared__ __constant__ threadIdx blockDim __syncthreads float4 dim3"
    assert missing.maths_names().isdisjoint(words.split()) and "sqrtf" in missing.maths_names()
