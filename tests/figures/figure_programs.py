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
UNRELATED = """\
def room():
    return cuda.mem_alloc(40)
prices, weights = room(), room()
cuda.memcpy_htod(prices, np.zeros((3, 10), np.float32))
"""


def table(lengths, body, block):
    return launch(
        "float **rows",
        body,
        f"held = [cuda.to_device(np.ones(length, np.float32)) for length in {lengths}]",
        "table = cuda.to_device(np.array([*map(int, held)], np.uintp))",
        f"step(table, block={block})",
    )


LOOSE_TABLE = table((2, 2), "rows[y][x] = 1;", (3, 3, 1))


def char_image(rows):
    return launch(
        "char *a, int pitch",
        "((float *)(a + y * pitch))[x] = 1;",
        "d, pitch = cuda.mem_alloc_pitch(24, 3, 4)",
        f"step(d, np.int32(pitch), block=(6, {rows}, 1))",
        "cuda.from_device(d, 6, np.float32)",
    )


def download_2d(source_pitch, destination_pitch):
    return pitched(3, 5, "y * pitch / 4 + x") + (
        "out, copy = np.empty((3, 5), np.float32), cuda.Memcpy2D()\n"
        "copy.set_src_device(d)\n"
        "copy.set_dst_host(out)\n"
        f"copy.src_pitch, copy.dst_pitch = {source_pitch}, {destination_pitch}\n"
        "copy.width_in_bytes, copy.height = 20, 3\n"
        "copy(aligned=False)\n"
    )


# Each with the picture that should illustrate it, and words that its description must have.
UNWRITTEN_COLUMN = launch(
    "float *a",
    "if (x != 599) a[y * 600 + x] = 1;",
    "step(cuda.Out(np.empty((500, 600), np.float32)), block=(600, 1, 1), grid=(1, 500))",
)
ONE_ROW_TOO_MANY = launch(
    "float **table",
    "table[threadIdx.y][x] = 1;",
    "rows = [cuda.mem_alloc(36) for _ in range(9)]",
    "step(cuda.In(np.uintp(list(map(int, rows)))), block=(9, 10, 1))",
)
HALF_AN_ADDRESS = launch(
    "float **table",
    "table[0][x] = 1;",
    "table = cuda.mem_alloc(8)",
    "cuda.memcpy_htod(table, np.uint32([4096]))",
    "step(table, block=(1, 1, 1))",
)
WINDOWS_PITCH = """
image, pitch = cuda.mem_alloc_pitch(24, 4, 4)
copy = cuda.Memcpy2D()
copy.set_src_device(image)
copy.set_dst_host(np.empty((2, 3), np.float32))
copy.src_x_in_bytes, copy.src_pitch, copy.width_in_bytes, copy.height = 8, 12, 12, 2
copy(aligned=False)
"""
MISTAKES = {
    "ragged rows": (table((2, 5, 1), "rows[y][x] = 1;", (2, 3, 1)), "coverage", "3 rows of up to 5"),
    "source pitch": (download_2d(20, 20), "pitch", "where the copy reaches"),
    "host pitch": (download_2d("pitch", "pitch"), "strides", "in out. The copy has 3 rows of 20 bytes. Row 1 is"),
    "small pitch": (download_2d("pitch", 5), "strides", "in the destination"),
    "boxed numbers": ("cuda.to_device(np.ones((3, 4), object))\n", "rows", "shape is (3, 4), so it has 12 items"),
    "busy counter": (line(1, 256, 400, "out[0] += 1;"), "race", "one update is lost"),
    "one element": (line(1, 32, 1), "threads", "elements 1..31"),
    "a million": (
        line(10**6, 256, 3907),
        "threads",
        "elements 1000000..1000191",
    ),
    "rounded down": (
        line(10**6, 256, 3906, "if (x < n) out[x] = x;"),
        "threads",
        "999,936 of the 1,000,000",
    ),
    "stencil": (
        line(100, 50, 2, "if (out[x - 1] > 0) out[x] = 1;"),
        "threads",
        "element -1",
    ),
    "local array": (
        line(8, 8, 1, "int near[4] = {}; out[x] = near[x];"),
        "threads",
        "elements 4..7",
    ),
    "large block": (line(8, 2048, 1), "threads", "1,024 do not fit"),
    "short grid": (plane(7, 10, (4, 4), (2, 2)), "coverage", "wrote 56 of its 70 cells"),
    "large short grid": (plane(1000, 1000, (16, 16), (63, 40)), "coverage", "columns 0..999 of rows 640..999"),
    "one column short": (plane(1000, 1009, (16, 16), (63, 63)), "coverage", "column 1008 of rows 0..999"),
    "a column never written": (UNWRITTEN_COLUMN, "coverage", "column 599 of rows 0..499"),
    "one row too many": (ONE_ROW_TOO_MANY, "table", "Entries: 9 good. Marked past its end: row 9"),
    "half an address": (HALF_AN_ADDRESS, "bytes", "as float *, 4 of its 8 bytes"),
    "a window's pitch": (WINDOWS_PITCH, "strides", "two rows, of 12 bytes each. The pitch is 12"),
    "no y guard": (
        plane(6, 10, (4, 4), (3, 2), "if (x < w) a[y * w + x] = 1;"),
        "coverage",
        "rows 6..7",
    ),
    "large pitch": (pitched(1000, 1000, "y * w + x"), "pitch", "96 bytes of padding"),
    "one pitched cell": (pitched(1, 1, "x + 1"), "pitch", "row 0 and column 1"),
    "long walk": (walk(300), "lifetime", "refused at byte 3,600"),
    "long name": (walk(1, LONG), "lifetime", "refused at byte 12"),
    "leak": ("p = malloc(4_000_000, np.float32)\n", "lifetime", "ends with no free"),
    "long names": (LONG_NAMES, "threads", "elements 40..63"),
    "mixed table": (MIXED_TABLE, "table", "36 good, 1 dangling, 1 in host memory, 1 null, 1 unset"),
    "one copy": (ONE_COPY_FOR_ALL_ROWS, "rows", "0, 512, 1024, under one copy of 240 bytes"),
    "large transpose": (
        "a = np.arange(1e6).reshape(1000, 1000).T\nd = cuda.mem_alloc(a.nbytes)\ncuda.memcpy_htod(d, a)\n",
        "rows",
        "1,000 x 1,000",
    ),
    "large and short": (
        "d = cuda.mem_alloc(10**6)\ncuda.memcpy_htod(d, np.ones(10**6))\n",
        "bytes",
        "7,000,000 bytes short",
    ),
    "misaligned": (line(8, 1, 1, "*(int *)((char *)out + 10) = 1;"), "bytes", "starts at byte 10"),
    "null": (LATE_ERROR, "timeline", "surfaces on line"),
    "never filled": (
        launch(
            "int *a, int *b",
            "b[x] = a[x];",
            "a = cuda.mem_alloc(32)",
            "b = cuda.mem_alloc(32)",
            "step(a, b, block=(8, 1, 1))",
        ),
        "memory",
        "never copied",
    ),
    "one counter": (line(1, 64, 2, "out[0] += 1;"), "race", "one update is lost"),
    "two barriers": (
        line(64, 64, 1, "if (x < 32) __syncthreads();\n    else __syncthreads();\n    out[x] = 1;"),
        "race",
        "a barrier of its own",
    ),
}
