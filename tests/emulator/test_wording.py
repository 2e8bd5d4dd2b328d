"""Mistakes that look alike but have different causes must each get their own advice and lesson."""

import pytest

from checker.course.teaching import with_lessons
from checker.diagnosis import wording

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


DOUBLES = "double *out, int n", "if (i < n) out[i] = i;"
ROWS = "rows = [cuda.to_device(np.ones(6, np.float32)) for _ in range(4)]\n"
TABLE = ROWS + "table = cuda.to_device(np.array([int(row) for row in rows], np.uintp))\n"
CELLS = "float *a, int w, int h"
PLANE = {"arguments": "cuda.InOut(np.ones((3, 6), np.float32)), np.int32(6), np.int32(3)", "block": (8, 4, 1)}
PITCHED = "char *a, int pitch, int w, int h", "if (x < w && y < h) ((float *)(a + y * pitch))[x] = 1;"
ON_PITCHED = {"arguments": "d, np.int32(pitch), np.int32(6), np.int32(3)", "block": (8, 4, 1)}

# A program, its first finding's kind and lesson, and words that the finding must have.
CASES = {
    "narrow output": (
        launch(*DOUBLES, "cuda.Out(volts), np.int32(1)", "volts = np.empty(1, np.float32)"),
        "out-of-bounds",
        5,
        "room for 1 element of 4 bytes, but each double takes 8",
    ),
    "narrow allocation": (
        launch(*DOUBLES, "d, np.int32(6)", "d = cuda.mem_alloc(6 * 4)"),
        "out-of-bounds",
        5,
        "room for 6 elements of 4 bytes, but each double takes 8",
    ),
    "no guard, twice the threads": (
        launch("int *out, int n", "out[i] = i;", "cuda.mem_alloc(64), np.int32(16)"),
        "out-of-bounds",
        4,
        "which threads have no element",
    ),
    "one element": (
        launch("float *out", "out[i] = i;", "cuda.mem_alloc(4)"),
        "out-of-bounds",
        4,
        "holds 1 float in 4 bytes.",
    ),
    "wide host array": (
        POINTERS + "p = malloc(24, np.float32)\ncuda.memcpy_htod(p, np.arange(6))",
        "copy-overrun",
        5,
        "`p` holds float32, but `np.arange(6)` is int64",
    ),
    "wide download": (
        "d = cuda.to_device(np.ones(6, np.float32))\nout = np.empty(6)\ncuda.memcpy_dtoh(out, d)",
        "copy-overrun",
        5,
        "`d` holds float32, but `out` is float64",
    ),
    "elements for bytes": (
        "cuda.memcpy_htod(cuda.mem_alloc(8), np.ones(8, np.float32))",
        "copy-overrun",
        5,
        "in bytes, or in elements",
    ),
    "In beside Out": (
        launch(
            "float *a, float *old",
            "old[i] = a[i]; a[i] = 2;",
            "cuda.InOut(a), cuda.In(b)",
            "a, b = np.ones((2, 32), np.float32)",
        ),
        "unread-result",
        1,
        "k wrote to `old`, which was passed with `In`",
    ),
    "no __global__": (
        'SourceModule("void k(int *a) {}").get_function("k")',
        "unknown-symbol",
        1,
        "is `__global__` missing",
    ),
    "misspelt variable": (
        'SourceModule("__device__ int s;").get_global("t")',
        "unknown-symbol",
        11,
        "compare the spelling",
    ),
    "sizeof a pointer": (
        launch(
            "float *a, float *out",
            "float row[4]; memcpy(row, a, sizeof(a)); out[i] = row[0];",
            "cuda.In(np.ones(4, np.float32)), cuda.Out(np.ones(32, np.float32))",
        ),
        "compile-warning",
        5,
        "what does `sizeof` measure",
    ),
    "pitched width in elements": (
        launch(*PITCHED, setup="d, pitch = cuda.mem_alloc_pitch(6, 3, 4)", **ON_PITCHED),
        "out-of-bounds",
        10,
        "width given to `mem_alloc_pitch` counted in bytes",
    ),
    "too few pitched rows": (
        launch(*PITCHED, setup="d, pitch = cuda.mem_alloc_pitch(24, 2, 4)", **ON_PITCHED),
        "out-of-bounds",
        10,
        "how many rows does this allocation need",
    ),
    "flat guard": (
        launch(CELLS, "if (y * w + x < w * h) a[y * w + x] += 1;", **PLANE),
        "race",
        6,
        "guard hold x to the row's length",
    ),
    "lost updates": (
        launch("int *count", "*count += 1;", "cuda.InOut(np.zeros(1, np.int32))"),
        "race",
        13,
        "Nothing puts the two in order. A GPU",
    ),
    "rows gone": (
        launch("float **t", "if (i < 4) t[i][0] += 1;", "table", TABLE + "del rows\nother = cuda.mem_alloc(24)"),
        "use-after-free",
        9,
        "whatever now occupies that address",
    ),
    "allocations without int": (
        ROWS + "cuda.memcpy_htod(cuda.mem_alloc(32), np.array(rows))",
        "host-layout",
        9,
        "np.uintp",
    ),
    "2D copy from a table": (
        TABLE + "copy = cuda.Memcpy2D()\ncopy.set_src_device(table)\nout = np.empty((4, 6), np.float32)\n"
        "copy.set_dst_host(out)\ncopy.width_in_bytes = copy.src_pitch = copy.dst_pitch = 24\n"
        "copy.height = 4\ncopy(aligned=True)",
        "copy-overrun",
        10,
        "holds 4 pointers, 0..3, in 32 bytes",
    ),
    "table of 4-byte entries": (
        ROWS + "cuda.memcpy_htod(cuda.mem_alloc(4 * 4), np.array([int(row) for row in rows], np.uintp))",
        "copy-overrun",
        9,
        "how many bytes does one address take",
    ),
    "bare address": (symbol("__device__ float *s;", "int(d)"), "argument-mismatch", 11, "np.uintp(int("),
    "bare allocation": (symbol("__device__ float *s;", "d"), "argument-mismatch", 11, "np.uintp(int("),
    "copy backwards": (
        "cuda.memcpy_dtoh(cuda.mem_alloc(4), cuda.mem_alloc(4))",
        "argument-mismatch",
        1,
        "which way does this call copy",
    ),
    "data into a pointer": (
        symbol("__device__ float *s;", "np.ones(12, np.float32)"),
        "copy-overrun",
        11,
        "holds 1 pointer in 8 bytes",
    ),
    "long data into an array": (
        symbol("__constant__ float s[8];", "np.ones(12, np.float32)"),
        "copy-overrun",
        11,
        "fixed when the module was compiled",
    ),
    "address into an array": (
        launch(
            "float *a",
            "a[i] = s[0];",
            "cuda.Out(np.ones(32, np.float32))",
            above="__constant__ float s[8];",
            setup="d = cuda.mem_alloc(32)\ncuda.memcpy_htod(module.get_global('s')[0], np.uintp(int(d)))",
        ),
        "dtype-mismatch",
        11,
        "an array, not a pointer",
    ),
    "loose guard on a table": (
        launch(
            "float **t, int w, int h",
            "if (x >= w && y >= h) return; t[y][x] = 1;",
            "table, np.int32(6), np.int32(4)",
            TABLE,
            block=(8, 4, 1),
        ),
        "out-of-bounds",
        6,
        "which threads have no cell",
    ),
    "numpy size": ("cuda.mem_alloc(np.int32(8))", "argument-mismatch", 5, "Next: a numpy integer needs int(...)."),
    "swapped arguments": (
        "cuda.memcpy_htod(np.ones(2), cuda.mem_alloc(16))",
        "argument-mismatch",
        1,
        "destination first",
    ),
    "free of a symbol": (
        launch("int n", "if (i == 0) { s = (int *)malloc(8); free(&s); }", "np.int32(1)", above="__device__ int *s;"),
        "invalid-free",
        11,
        "the variable's own address, or the address that it holds",
    ),
    "moved and already freed": (
        POINTERS + "b = malloc(48, np.float32)\nfree(b)\nfree(b + 4)",
        "invalid-free",
        3,
        "had already been freed",
    ),
    "caught fault that stored nothing": (
        launch(
            "float *a, float *b",
            "a[i] = b[i];",
            "d, np.uintp(0)",
            "d = cuda.to_device(np.ones(32, np.float32))\nmodule.get_function('k')(d, d, block=(32, 1, 1))",
            "try: cuda.Context.synchronize()\nexcept cuda.Error: pass",
        ),
        "invalid-pointer",
        2,
        "a null pointer",
    ),
    "scattered overrun": (
        launch("float *a", "if (i < 2) a[17 + 13 * i] = 1;", "cuda.mem_alloc(16)"),
        "out-of-bounds",
        4,
        "wrote within 17..30",
    ),
    "caught fault": (
        launch(
            "float *a, float *b",
            "a[b ? 1 << 28 : i] = 1;",
            "d, d",
            "d = cuda.mem_alloc(128)\nmodule.get_function('k')(d, np.uintp(0), block=(32, 1, 1))",
            "try: cuda.Context.synchronize()\nexcept cuda.Error: pass",
        ),
        "out-of-bounds",
        4,
        "wrote past the end",
    ),
}


@pytest.mark.parametrize(("program", "kind", "lesson", "words"), CASES.values(), ids=CASES)
def test_the_first_finding_names_the_cause(run_program, program, kind, lesson, words):
    first = with_lessons(run_program(program).findings)[0]
    assert (first.kind, first.lesson) == (kind, lesson)
    assert words in f"{first.headline} {first.explanation} {first.advice}"


def test_memory_freed_by_accident_blames_the_free(run_program):
    run = run_program(POINTERS + "p, q = malloc(512), malloc(512)\nfree(p + 512)\ncuda.memcpy_htod(q, np.ones(1))")
    assert "mend that free first" in run.findings[1].advice


def test_an_in_array_may_serve_as_scratch_space(run_program):
    arguments = "cuda.In(np.ones(32, np.float32)), cuda.Out(np.ones(32, np.float32))"
    assert run_program(launch("float *a, float *out", "a[i] *= 2; out[i] = a[i];", arguments)).findings == []


@pytest.mark.parametrize("line", ["p[:] = 1", "p[1:3]", "p[0, 1]", "p[...] = 0"])
def test_a_pointer_takes_only_one_index(run_program, line):
    raised = run_program(f"{POINTERS}p = malloc(16, np.float32)\n{line}").raised
    assert "UsageError" in raised.type and "memcpy_htod" in raised.message


def test_articles_follow_the_sound():
    assert list(map(wording.indefinite, ["int32", "uint8", "ndarray"])) == ["an int32", "a uint8", "an ndarray"]


def test_a_buffer_that_a_kernel_filled_in_part_is_blamed_on_that_kernel(run_program):
    run = run_program('''
module = SourceModule("""__global__ void fill(int *a) { a[threadIdx.x] = 1; }
__global__ void twice(int *a) { a[threadIdx.x] *= 2; }""")
a = cuda.mem_alloc(256)
module.get_function("fill")(a, block=(32, 1, 1))
module.get_function("twice")(a, block=(64, 1, 1))
''')
    assert "fill wrote only part of it" in run.findings[0].advice


def test_a_vector_is_matched_by_its_members(run_program):
    run = run_program("""
swap = SourceModule("__global__ void swap(int2 *p) { p->x = p->y; }").get_function("swap")
swap(cuda.InOut(np.zeros(2, np.int64)), block=(1, 1, 1))
""")
    assert "the same bytes as the members of int2" in run.findings[0].advice
