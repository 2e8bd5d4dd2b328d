"""Programs whose sizes and names the tests choose."""

LONG = "température_" + "very_" * 14 + "long"


def launch(parameters, body, *lines, kernel="step"):
    source = f'''{kernel} = SourceModule("""
__global__ void {kernel}({parameters}) {{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    {body}
}}""").get_function("{kernel}")
'''
    return source + "\n".join(lines) + "\n"


def line(n, block, grid, body="out[x] = x;"):
    return launch(
        "int *out, int n",
        body,
        f"d = cuda.to_device(np.zeros({n}, np.int32))",
        f"step(d, np.int32({n}), block=({block}, 1, 1), grid=({grid}, 1))",
        f"cuda.from_device(d, {n}, np.int32)",
    )


def plane(rows, columns, block, grid, body="if (x < w && y < h) a[y * w + x] = 1;"):
    return launch(
        "float *a, int w, int h",
        body,
        f"a = np.zeros(({rows}, {columns}), np.float32)",
        f"step(cuda.InOut(a), np.int32({columns}), np.int32({rows}), block={(*block, 1)}, grid={grid})",
    )


def pitched(rows, columns, index):
    return launch(
        "float *a, int w, int h, int pitch",
        f"if (x < w && y < h) a[{index}] = 1;",
        f"d, pitch = cuda.mem_alloc_pitch({columns} * 4, {rows}, 4)",
        f"sizes = map(np.int32, ({columns}, {rows}, pitch))",
        f"step(d, *sizes, block=(16, 16, 1), grid=({-(-columns // 16)}, {-(-rows // 16)}))",
    )


def walk(rows, name="p"):
    return f"""\
{name} = malloc({rows} * 12, np.float32)
for row in np.zeros(({rows}, 3), np.float32):
    cuda.memcpy_htod({name}, row)
    {name} += 3
free({name})
"""


def tile(width):
    return launch(
        "float *out",
        f"__shared__ float tile[32][{width}];\n    tile[x][0] = x;\n    __syncthreads();\n    out[x] = tile[x][0];",
        "step(cuda.Out(np.zeros(32, np.float32)), block=(32, 1, 1))",
    )


MIXED_TABLE = launch(
    "float **rows",
    "rows[x][0] = 1;",
    "held = [cuda.mem_alloc(16) for _ in range(38)]",
    "host = np.zeros(4, np.float32)",
    "addresses = np.array([*map(int, held[:20]), host.ctypes.data, 0, *map(int, held[20:37])], np.uintp)",
    "table = cuda.mem_alloc(40 * 8)",
    "cuda.memcpy_htod(table, addresses)",
    "held[5].free()",
    "step(table, block=(40, 1, 1))",
    "cuda.Context.synchronize()",
)
ONE_COPY_FOR_ALL_ROWS = """\
rows = [cuda.mem_alloc(40) for _ in range(6)]
cuda.memcpy_htod(rows[0], np.zeros((6, 10), np.float32))
"""
LONG_NAMES = launch(
    f"int *{LONG[12:]}, int n",
    f"{LONG[12:]}[x] = x; // costs $1 or $2, 温度",
    f"{LONG} = cuda.to_device(np.zeros((4, 5)))",
    f"{LONG[12:]}_kernel({LONG}, np.int32(20), block=(64, 1, 1))  # costs $1 or $2, 温度",
    f"{LONG}.free()",
    f"{LONG}.free()",
    kernel=f"{LONG[12:]}_kernel",
)
MANY_CALLS = launch(
    "float **rows",
    "rows[x][0] += 1;",
    "held = [cuda.to_device(row) for row in np.zeros((600, 4), np.float32)]",
    "table = cuda.to_device(np.array([*map(int, held)], np.uintp))",
    "for _ in range(10):",
    "    step(table, block=(600, 1, 1))",
    "back = [cuda.from_device(row, 4, np.float32) for row in held]",
)
LATE_ERROR = launch(
    "int *out",
    "out[x] = x;",
    "d = cuda.mem_alloc(128)",
    "for _ in range(30):",
    "    step(d, block=(32, 1, 1))",
    "cuda.from_device(d, 32, np.int32)",
    "step(np.uintp(0), block=(32, 1, 1))",
    "step(d, block=(32, 1, 1))",
    "for _ in range(3):",
    "    try:",
    "        cuda.memcpy_dtoh(np.empty(32, np.int32), d)",
    "    except cuda.LogicError:",
    "        pass",
)

# Each with the picture that should illustrate it, and words that its caption must have.
MISTAKES = {
    "one element": (line(1, 32, 1), "threads", "31 threads wrote past the end of `out`: elements 1 to 31"),
    "a million": (
        line(10**6, 256, 3907),
        "threads",
        "192 threads wrote past the end of `out`: elements 1,000,000 to 1,000,191",
    ),
    "rounded down": (
        line(10**6, 256, 3906, "if (x < n) out[x] = x;"),
        "threads",
        "64 of 1,000,000 elements went untouched, from element 999,936",
    ),
    "stencil": (
        line(100, 50, 2, "if (out[x - 1] > 0) out[x] = 1;"),
        "threads",
        "1 thread read before the start of `out`: element -1",
    ),
    "local array": (
        line(8, 8, 1, "int near[4] = {}; out[x] = near[x];"),
        "threads",
        "4 threads read past the end of `near`: elements 4 to 7",
    ),
    "large block": (line(8, 2048, 1), "threads", "2,048 threads"),
    "short grid": (plane(7, 10, (4, 4), (2, 2)), "coverage", "wrote 56 of the 70 cells"),
    "large short grid": (plane(1000, 1000, (16, 16), (63, 40)), "coverage", "1,008 threads along x and 640 along y"),
    "no y guard": (
        plane(6, 10, (4, 4), (3, 2), "if (x < w) a[y * w + x] = 1;"),
        "coverage",
        "60 of the 60 cells of `a`, and strayed",
    ),
    "large pitch": (pitched(1000, 1000, "y * w + x"), "pitch", "so 96 bytes of padding"),
    "one pitched cell": (pitched(1, 1, "x + 1"), "pitch", "1 row of 4 bytes"),
    "long walk": (walk(300), "lifetime", "pointer at byte 3,600"),
    "long name": (walk(1, LONG), "lifetime", "pointer at byte 12"),
    "leak": ("p = malloc(4_000_000, np.float32)\n", "lifetime", "never freed"),
    "long names": (LONG_NAMES, "threads", "24 threads wrote past the end"),
    "mixed table": (MIXED_TABLE, "table", "36 good, 1 dangling, 1 in host memory, 1 null, 1 unset"),
    "one copy": (ONE_COPY_FOR_ALL_ROWS, "rows", "start 512 bytes apart: one copy of 240 bytes"),
    "large transpose": (
        "a = np.arange(1e6).reshape(1000, 1000).T\nd = cuda.mem_alloc(a.nbytes)\ncuda.memcpy_htod(d, a)\n",
        "rows",
        "8,000,000 bytes",
    ),
    "large and short": (
        "d = cuda.mem_alloc(10**6)\ncuda.memcpy_htod(d, np.ones(10**6))\n",
        "bytes",
        "room for 125,000 float64",
    ),
    "misaligned": (line(8, 1, 1, "*(int *)((char *)out + 10) = 1;"), "bytes", "4 bytes was written at byte 10"),
    "null": (LATE_ERROR, "memory", "a null pointer"),
    "never filled": (
        launch(
            "int *a, int *b",
            "b[x] = a[x];",
            "a = cuda.mem_alloc(32)",
            "b = cuda.mem_alloc(32)",
            "step(a, b, block=(8, 1, 1))",
        ),
        "memory",
        "0 copies",
    ),
    "one counter": (line(1, 64, 2, "out[0] += 1;"), "race", "element 0 of `out`"),
    "two barriers": (
        line(64, 64, 1, "if (x < 32) __syncthreads();\n    else __syncthreads();\n    out[x] = 1;"),
        "race",
        "waits on line 10",
    ),
}
