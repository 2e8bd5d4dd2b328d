"""Mistakes that look alike but have different causes are told apart in real programs too."""

import pytest

from checker.emulator.events import Allocated, Freed

POINTERS = "from checker.pointers import free, malloc\n"


def launch(parameters, body, arguments, setup="", after="", above="", block=(32, 1, 1), grid=(1, 1)):
    return f'''module = SourceModule("""{above}
__global__ void k({parameters}) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x, x = i, y = blockIdx.y * blockDim.y + threadIdx.y;
    {body}
}}""")
{setup}
module.get_function("k")({arguments}, block={block}, grid={grid})
{after}
'''


def symbol(declaration, data):
    return f"""module = SourceModule("{declaration}")
d = cuda.mem_alloc(64)
cuda.memcpy_htod(module.get_global("s")[0], {data})
"""


RETURNS_A_LOCAL = "__device__ int *f(int i) { int own[2] = {i, i}, *p = own + 1; return p; }"
DOUBLES = "double *out, int n", "if (i < n) out[i] = i;"
ROWS = "rows = [cuda.to_device(np.ones(6, np.float32)) for _ in range(4)]\n"
TABLE = ROWS + "table = cuda.to_device(np.array([int(row) for row in rows], np.uintp))\n"
CELLS = "float *a, int w, int h"
PLANE = {"arguments": "cuda.InOut(np.ones((3, 6), np.float32)), np.int32(6), np.int32(3)", "block": (8, 4, 1)}
PITCHED = "char *a, int pitch, int w, int h", "if (x < w && y < h) ((float *)(a + y * pitch))[x] = 1;"
ON_PITCHED = {"arguments": "d, np.int32(pitch), np.int32(6), np.int32(3)", "block": (8, 4, 1)}

# A program, and the cause of its first finding.
CASES = {
    "narrow output": (
        launch(*DOUBLES, "cuda.Out(volts), np.int32(1)", "volts = np.empty(1, np.float32)"),
        "overrun.narrow-type",
    ),
    "narrow allocation": (launch(*DOUBLES, "d, np.int32(6)", "d = cuda.mem_alloc(6 * 4)"), "overrun.narrow-type"),
    "no guard, twice the threads": (
        launch("int *out, int n", "out[i] = i;", "cuda.mem_alloc(64), np.int32(16)"),
        "overrun.no-guard",
    ),
    "one element": (launch("float *out", "out[i] = i;", "cuda.mem_alloc(4)"), "overrun.no-guard"),
    "wide host array": (
        POINTERS + "p = malloc(24, np.float32)\ncuda.memcpy_htod(p, np.arange(6))",
        "copy-overrun.wider-type",
    ),
    "wide download": (
        "d = cuda.to_device(np.ones(6, np.float32))\nout = np.empty(6)\ncuda.memcpy_dtoh(out, d)",
        "copy-overrun.wider-type",
    ),
    "elements for bytes": ("cuda.memcpy_htod(cuda.mem_alloc(8), np.ones(8, np.float32))", "copy-overrun.units"),
    "In beside Out": (
        launch(
            "float *a, float *old",
            "old[i] = a[i]; a[i] = 2;",
            "cuda.InOut(a), cuda.In(b)",
            "a, b = np.ones((2, 32), np.float32)",
        ),
        "unread-result.in-wrapper",
    ),
    "no __global__": ('SourceModule("void k(int *a) {}").get_function("k")', "unknown-name.no-kernel"),
    "misspelt variable": ('SourceModule("__device__ int s;").get_global("t")', "unknown-name.variable"),
    "sizeof a pointer": (
        launch(
            "float *a, float *out",
            "float row[4]; memcpy(row, a, sizeof(a)); out[i] = row[0];",
            "cuda.In(np.ones(4, np.float32)), cuda.Out(np.ones(32, np.float32))",
        ),
        "compile-warning.sizeof",
    ),
    "pitched width in elements": (
        launch(*PITCHED, setup="d, pitch = cuda.mem_alloc_pitch(6, 3, 4)", **ON_PITCHED),
        "in-padding.units",
    ),
    "too few pitched rows": (
        launch(*PITCHED, setup="d, pitch = cuda.mem_alloc_pitch(24, 2, 4)", **ON_PITCHED),
        "pitched-overrun",
    ),
    "flat guard": (launch(CELLS, "if (y * w + x < w * h) a[y * w + x] += 1;", **PLANE), "race.spilled-row"),
    "lost updates": (launch("int *count", "*count += 1;", "cuda.InOut(np.zeros(1, np.int32))"), "race.lost-update"),
    "shared maximum, which no barrier mends": (
        launch(
            "int *out",
            "__shared__ int top; if (i == 0) top = 0; __syncthreads(); if (i + 1 > top)\\n top = i + 1; out[i] = 0;",
            "cuda.Out(np.zeros(32, np.int32))",
        ),
        "race",
    ),
    "rows gone": (
        launch("float **t", "if (i < 4) t[i][0] += 1;", "table", TABLE + "del rows\nother = cuda.mem_alloc(24)"),
        "kernel-after-free.row",
    ),
    "allocations without int": (
        ROWS + "cuda.memcpy_htod(cuda.mem_alloc(32), np.array(rows))",
        "object-array.allocations",
    ),
    "2D copy from a table": (
        TABLE + "copy = cuda.Memcpy2D()\ncopy.set_src_device(table)\nout = np.empty((4, 6), np.float32)\n"
        "copy.set_dst_host(out)\ncopy.width_in_bytes = copy.src_pitch = copy.dst_pitch = 24\n"
        "copy.height = 4\ncopy(aligned=True)",
        "copy-overrun.table-as-block",
    ),
    "table of 4-byte entries": (
        ROWS + "cuda.memcpy_htod(cuda.mem_alloc(4 * 4), np.array([int(row) for row in rows], np.uintp))",
        "copy-overrun.narrow-entries",
    ),
    "bare address": (symbol("__device__ float *s;", "int(d)"), "not-host-data.address"),
    "bare allocation": (symbol("__device__ float *s;", "d"), "not-host-data.address"),
    "copy backwards": ("cuda.memcpy_dtoh(cuda.mem_alloc(4), cuda.mem_alloc(4))", "not-host-data"),
    "data into a pointer": (symbol("__device__ float *s;", "np.ones(12, np.float32)"), "copy-overrun.pointer-symbol"),
    "long data into an array": (
        symbol("__constant__ float s[8];", "np.ones(12, np.float32)"),
        "copy-overrun.small-symbol",
    ),
    "address into an array": (
        launch(
            "float *a",
            "a[i] = s[0];",
            "cuda.Out(np.ones(32, np.float32))",
            above="__constant__ float s[8];",
            setup="d = cuda.mem_alloc(32)\ncuda.memcpy_htod(module.get_global('s')[0], np.uintp(int(d)))",
        ),
        "element-type.address-into-array",
    ),
    "loose guard on a table": (
        launch(
            "float **t, int w, int h",
            "if (x >= w && y >= h) return; t[y][x] = 1;",
            "table, np.int32(6), np.int32(4)",
            TABLE,
            block=(8, 4, 1),
        ),
        "overrun.loose-table-guard",
    ),
    "numpy size": ("cuda.mem_alloc(np.int32(8))", "python-type.numpy-integer"),
    "swapped arguments": ("cuda.memcpy_htod(np.ones(2), cuda.mem_alloc(16))", "python-type"),
    "free of a symbol": (
        launch("int n", "if (i == 0) { s = (int *)malloc(8); free(&s); }", "np.int32(1)", above="__device__ int *s;"),
        "free-symbol.pointer",
    ),
    "moved and already freed": (
        POINTERS + "b = malloc(48, np.float32)\nfree(b)\nfree(b + 4)",
        "free-moved.already-freed",
    ),
    "caught fault that stored nothing": (
        launch(
            "float *a, float *b",
            "a[i] = b[i];",
            "d, np.uintp(0)",
            "d = cuda.to_device(np.ones(32, np.float32))\nmodule.get_function('k')(d, d, block=(32, 1, 1))",
            "try: cuda.Context.synchronize()\nexcept cuda.Error: pass",
        ),
        "bad-pointer",
    ),
    "floats for a pointer": (
        launch("long *a", "a[1] = *(int *)a[0];", "cuda.In(np.array([0x400000003F800000, 0]))", block=(1, 1, 1)),
        "bad-pointer",
    ),
    "a local that has gone": (
        launch("int *a", "a[i] = *f(i);", "cuda.mem_alloc(128)", above=RETURNS_A_LOCAL),
        "dead-local",
    ),
    "scattered overrun": (
        launch("float *a", "if (i < 2) a[17 + 13 * i] = 1;", "cuda.mem_alloc(16)"),
        "overrun",
    ),
    "caught fault": (
        launch(
            "float *a, float *b",
            "a[b ? 1 << 28 : i] = 1;",
            "d, d",
            "d = cuda.mem_alloc(128)\nmodule.get_function('k')(d, np.uintp(0), block=(32, 1, 1))",
            "try: cuda.Context.synchronize()\nexcept cuda.Error: pass",
        ),
        "overrun",
    ),
}


@pytest.mark.parametrize(("program", "cause"), CASES.values(), ids=CASES)
def test_the_first_finding_names_the_cause(run_program, program, cause):
    assert run_program(program).findings[0].cause == cause


@pytest.mark.parametrize(
    ("prefix", "statement", "cause"),
    [
        ("", r'printf("i=%d\n", i);', "compile-error.python-escape"),
        ("", r'if (i == 0) printf("\n%d \n%d\n", i, i);', "compile-error.python-escape"),
        ("", r"char end = '\n';", "compile-error.python-escape"),
        ("", r'printf("say \"%d\"", i);', "compile-error.python-escape"),
        ("", r"char slash = '\\';", "compile-error.python-escape"),
        ("", 'printf("i=%d, i);', "compile-error"),
        ("", r'printf("i=\t%d", i)', "compile-error"),
        ("r", r'printf("i=%d\n, i);', "compile-error"),
        ("r", r'printf("i=%d\n", j);', "compile-error"),
    ],
)
def test_a_missing_r_is_told_from_other_slips(run_program, prefix, statement, cause):
    found = run_program(f'SourceModule({prefix}"""\n__global__ void k(int i) {{\n    {statement}\n}}""")').findings
    assert (found[0].cause, found[0].where.line) == (cause, 3)
    assert cause == "compile-error" or [(finding.repeats, finding.alike) for finding in found] == [(1, ())]


def test_an_in_array_may_serve_as_scratch_space(run_program):
    arguments = "cuda.In(np.ones(32, np.float32)), cuda.Out(np.ones(32, np.float32))"
    assert run_program(launch("float *a, float *out", "a[i] *= 2; out[i] = a[i];", arguments)).findings == []


@pytest.mark.parametrize("line", ["p[:] = 1", "p[1:3]", "p[0, 1]", "p[...] = 0"])
def test_a_pointer_takes_only_one_index(run_program, line):
    raised = run_program(f"{POINTERS}p = malloc(16, np.float32)\n{line}").raised
    assert "UsageError" in raised.type and "memcpy_htod" in raised.message


def test_a_buffer_that_a_kernel_filled_in_part_is_blamed_on_that_kernel(run_program):
    run = run_program('''
module = SourceModule("""__global__ void fill(int *a) { a[threadIdx.x] = 1; }
__global__ void twice(int *a) { a[threadIdx.x] *= 2; }""")
a = cuda.mem_alloc(256)
module.get_function("fill")(a, block=(32, 1, 1))
module.get_function("twice")(a, block=(64, 1, 1))
''')
    assert "An earlier launch of fill wrote only other parts" in run.findings[0].detail and not run.findings[0].advice


def test_each_item_of_a_collection_has_its_own_name(run_program):
    run = run_program("""
def make():
    made = []
    for _ in range(2):
        made.append(cuda.mem_alloc(4))
    kept = cuda.mem_alloc(4)
    made.append(cuda.mem_alloc(4))
    del kept
    return made
for _ in range(2):
    rows = [cuda.mem_alloc(4) for _ in range(2)]
    pair = [cuda.mem_alloc(4), None]
    by_name = {}
    for key in "ab":
        by_name[key] = cuda.mem_alloc(4)
made = make()
cuda.Context.synchronize()
""")
    names = ["rows[0]", "rows[1]", "pair[0]", "by_name['a']", "by_name['b']"] * 2
    assert [made.buffer.name for made in run.of(Allocated)] == [*names, "made[0]", "made[1]", "kept", "made[2]"]
    assert [free.where.line for free in run.of(Freed) if free.released.name == "kept"] == [8]


def test_a_vector_is_matched_by_its_members(run_program):
    run = run_program("""
swap = SourceModule("__global__ void swap(int2 *p) { p->x = p->y; }").get_function("swap")
swap(cuda.InOut(np.zeros(2, np.int64)), block=(1, 1, 1))
""")
    assert run.findings[0].cause == "element-type.members"
