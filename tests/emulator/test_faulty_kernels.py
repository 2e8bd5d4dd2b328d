"""Whatever a kernel does, the emulator survives it and says what happened."""

import random

import pytest

from checker.emulator.events import Launched

RECURSE = "__device__ int down(int n) { return down(n + 1) + 1; }"
WAIT = "__device__ int down(int n) { __syncthreads(); return down(n + 1) + 1; }"
HEAVY = "__device__ int down(int n) { int big[20000]; big[n] = n; return down(n + 1) + big[n]; }"
ESCAPE = "__device__ int *escape() { int kept[2] = {}; int *p = kept; return p; }"
OVERWRITE = "__device__ void overwrite(int *p) { p[0] = p[1] = -1; __syncthreads(); }"


@pytest.mark.parametrize(
    ("body", "above", "kind", "line"),
    [
        ("*(int *)(long)(n - 1) = 1;", "", "invalid-pointer", 3),
        ("*(int *)(-8L * n) = 1;", "", "invalid-pointer", 3),
        ("*(int *)((1L << 44) + ((long)n << 45)) = 1;", "", "invalid-pointer", 3),
        ("a[(long)n << 60] = 1;", "", "out-of-bounds", 3),
        ("a[-((long)n << 40)] = 1;", "", "out-of-bounds", 3),
        ("*(long *)(a + n) = 1;", "", "misaligned", 3),
        ("memset(a, 0, -n);", "", "out-of-bounds", 3),
        ("memcpy(a, a + 8, 1L << 40);", "", "out-of-bounds", 3),
        ('printf("%s", (char *)(long)n);', "", "invalid-pointer", 3),
        ('char *s = (char *)"text"; s[n] = 0;', "", "invalid-pointer", 3),
        ("int v[2]; v[-100000 * n] = 1;", "", "out-of-bounds", 3),
        ("int v = 0; (&v)[n] = 1;", "", "out-of-bounds", 3),
        ("__shared__ int s[4]; s[n << 28] = 1;", "", "out-of-bounds", 3),
        ("__shared__ int *p; int v = t; if (!t) p = &v; __syncthreads(); a[t] = *p;", "", "invalid-pointer", 3),
        ("a[t] = *escape();", ESCAPE, "use-after-free", 3),
        ("overwrite(escape());", ESCAPE + OVERWRITE, "use-after-free", 1),
        ("a[t] = n / (n - 1);", "", "division-by-zero", 3),
        ("a[t] = 5L % (n - 1);", "", "division-by-zero", 3),
        ("a[t] = down(0);", RECURSE, "stack-overflow", 1),
        ("a[t] = down(0);", WAIT, "stack-overflow", 1),
        ("a[t] = down(0);", HEAVY, "stack-overflow", 1),
        ("int big[1 << 28]; big[n] = 1; a[t] = big[n];", "", "invalid-launch", 6),
        ("free(a);", "", "invalid-free", 3),
        ("int *p = (int *)malloc(8); free(p); free(p);", "", "double-free", 3),
        ("int *p = (int *)malloc(8); free(p); *p = 1;", "", "use-after-free", 3),
        ("int *p = (int *)malloc(1L << 40); *p = 1;", "", "invalid-pointer", 3),
        ("assert(t < 3);", "", "device-assert", 3),
        ("if (t % 2) __syncthreads();\nelse __syncthreads();", "", "divergent-barrier", 3),
        ("if (t < 8) a[t] = __shfl_sync(~0u, t, 0);\n__syncthreads();", "", "divergent-barrier", 3),
        ("if (t < 8) { a[t] = 1; __syncthreads(); }", "", "divergent-barrier", 3),
        ("for (int s = 32; s; s /= 2)\nif (t < s) { a[t] += a[t + s]; __syncthreads(); }", "", "divergent-barrier", 4),
    ],
)
def test_the_mistake_is_named(run_kernel, found, body, above, kind, line):
    run = run_kernel(body, above, detailed=True)
    assert run.exit in (0, 1)
    assert found(run)[0] == (kind, line)


@pytest.mark.parametrize(
    ("body", "above", "result"),
    [
        ("a[t] = INT_MIN / -n;", "", [-(2**31)] * 4),
        ("int big[100000]; big[99999] = t; a[t] = big[99998 + n];", "", [0, 1, 2, 3]),
        ("a[t] = down(100);", "__device__ int down(int n) { return n ? down(n - 1) + 1 : 0; }", [100] * 4),
        ("if (t >= 3) return;\na[t] = 1; __syncthreads(); a[t] += 1;", "", [2, 2, 2, 0]),
        (
            "work(a, t);",
            "__device__ void work(int *a, int t) { if (t) return; __syncthreads(); *a = 5; }",
            [5, 0, 0, 0],
        ),
        ("if (n) { __syncthreads(); a[t] = 3; }", "", [3] * 4),
    ],
)
def test_the_legal_neighbour_is_clean(run_kernel, body, above, result):
    run = run_kernel(body, above)
    assert (run.findings, run.stdout) == ([], f"{result}\n")


def test_the_first_thread_is_the_lowest_numbered(run_kernel):
    (finding,) = run_kernel(
        "if (t == 0) a[0] = 0; __syncthreads();\nfor (int j = 63; j >= 0; j--) if (j == t) a[-1 - t] = 1;"
    ).findings
    assert "64 of 64 threads wrote -64..-1; the first was block 0, thread 0." in finding.detail


def test_each_kernel_names_its_own_dynamic_shared_array(run_program):
    (finding,) = run_program('''module = SourceModule("""
        __global__ void first() { extern __shared__ char bytes[]; bytes[0] = 1; }
        __global__ void second() {
            extern __shared__ double sums[];
            sums[threadIdx.x] = 1;
        }""")
module.get_function("second")(block=(4, 1, 1), shared=16)''').findings
    assert finding.detail.startswith("`sums` (shared memory) holds 2 doubles")
    assert [label.where.line for label in finding.labels if label.role == "allocation"] == [4]


def test_shared_memory_does_not_outlive_its_launch(run_program, found):
    run = run_program('''module = SourceModule("""
        __device__ int *kept;
        __global__ void keep() { __shared__ int tile[64]; kept = tile; }
        __global__ void use() { kept[threadIdx.x] = 1; }""")
module.get_function("keep")(block=(1, 1, 1))
module.get_function("use")(block=(64, 1, 1))''')
    assert found(run) == [("use-after-free", 4)]
    assert "stopped existing when the block that used it ended" in run.findings[0].detail


def test_random_pointers_never_crash_the_emulator(run_program):
    """Flips bits in pointers to each kind of memory, and follows them."""
    rng = random.Random(3)
    flips = [sum(1 << rng.randrange(64) for _ in range(rng.randint(1, 3))) % 2**64 for _ in range(400)]
    run = run_program(
        f'''
from checker.emulator import device
follow = SourceModule("""
__constant__ int fixed[4];
__global__ void follow(int *a, unsigned long flip) {{
    __shared__ int s[8];
    int local[4] = {{}};
    int *starts[] = {{a, s, local, fixed}};
    int *p = (int *)((unsigned long)starts[threadIdx.x] ^ flip);
    p[1] = *p + atomicAdd(p, 1);
    memset(p, 1, flip % 4096);
}}""").get_function("follow")
d = cuda.mem_alloc(64)
for flip in {flips}:
    follow(d, np.uint64(flip), block=(4, 1, 1))
    device.current().abort = type(device.current().abort).NONE
print("survived")
''',
        detailed=True,
    )
    assert (run.exit, run.stdout) == (0, "survived\n")
    assert {"invalid-pointer", "out-of-bounds", "misaligned"} <= {finding.kind for finding in run.findings}


def test_a_racy_kernel_gives_the_same_result_and_findings_each_time(run_kernel):
    runs = [run_kernel("a[t % 3] += i; a[3] += clock64() % 7 + a[5000];", grid=5, detailed=True) for _ in range(3)]
    outcomes = [(run.stdout, [finding.detail for finding in run.findings]) for run in runs]
    assert outcomes[0][1]
    assert outcomes == outcomes[:1] * 3


def test_a_cast_of_a_variables_address_must_be_aligned_unless_the_struct_is_packed(run_kernel):
    """An H100 faults on each of the first four, and on none of the rest."""
    above = "struct __attribute__((packed)) Header { char tag; int length; }; __device__ Header header; "
    above += "__device__ char bytes[64]; __device__ struct { int a; char b[12]; } record;"
    body = """__shared__ float s[64]; s[t] = t; __syncthreads();
        if (t == 0) *(int *)&bytes[n] = n;
        if (t == 1) a[0] = *(int *)(bytes + 2);
        if (t == 2) *(int *)&record.b[1] = n;
        if (t == 3) *(float4 *)a = *(float4 *)&s[n];
        if (t == 4) header.length = n, ((Header *)bytes)->length = n, ((Header *)&bytes[n + 7])->length = n;
        if (t == 5) memcpy(&bytes[17], &n, sizeof n);"""
    (launch,) = run_kernel(body, above).of(Launched)
    faults = sorted((fault.operation.where.line, fault.problem.name) for fault in launch.faults)
    assert (faults, launch.abort.name) == ([(line, "MISALIGNED") for line in range(4, 8)], "MISALIGNED")
