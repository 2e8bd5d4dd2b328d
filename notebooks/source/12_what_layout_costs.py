"""What a layout costs. Budgets are on counted sectors, conflicts and copies, never on time."""

import numpy as np

from checker.emulator.events import Array
from checker.exercises import Case, Edit, Question, Task, Wrong, at_most, distinct
from checker.exercises.counting import one_copy_each_way
from checker.exercises.inputs import LONG_SHAPES

# Whole warps and whole sectors fit this shape, so that every coalesced style counts about the same on it.
BUDGETED = (64, 96)
SHAPES = ((1, 1), (3, 5), (41, 7), (9, 70), *LONG_SHAPES, BUDGETED)


def is_budgeted(matrix: Array | list[Array]) -> bool:
    return np.shape(matrix) == BUDGETED


def separate_rows(rng: np.random.Generator) -> list[Case]:
    return [{"rows": [row.copy() for row in distinct(rng, shape)]} for shape in SHAPES]


FEW_SECTORS = at_most(
    "sectors",
    2000,
    is_budgeted,
    "Is each element loaded once and stored once, and does a warp go along a row for both?",
)
ONE_LAUNCH = "double_kernel(cuda.InOut(matrix), np.int32(height), np.int32(width), block=(32, 8, 1), grid=grid)"
FADE_GRID = "((columns + 31) // 32, (rows + 7) // 8)"
SWAPPED_INDICES = ("int column = blockIdx.x", "int row = blockIdx.x", "int row = blockIdx.y", "int column = blockIdx.y")

EXERCISES = [
    Question(
        id="12_sectors",
        name="sectors",
        form="predict",
        points=1,
        hints=(
            "How many floats does one sector hold?",
            "Element `k` lies in sector `k // 8`. A sector that several threads want is fetched once.",
            "For each load, write down the elements that threads 0, 1, 2 and 31 want, and the sector of each.",
        ),
        expected={"a[0]": 1, "a[t + 1]": 5, "a[2 * t]": 8, "a[100 * t]": 32},
        feedback={
            "a[0]": "The warp makes one request. How many different sectors do its 32 addresses lie in?",
            "a[t + 1]": "Sectors start at multiples of 32 bytes. In which ones do the first and the last thread land?",
            "a[2 * t]": "A sector comes whole, with the floats that nobody asked for.",
            "a[100 * t]": "Count only the sectors that are touched. Can two of these threads share one?",
        },
        also_right=[Edit('"a[2 * t]": 8', '"a[2 * t]": len({2 * t // 8 for t in range(32)})')],
        wrong=[
            Wrong("pays only for the bytes wanted", Edit('"a[100 * t]": 32', '"a[100 * t]": 4'), "wrong-value"),
            Wrong("ignores alignment", Edit('"a[t + 1]": 5', '"a[t + 1]": 4'), "wrong-value"),
            Wrong("a fetch for each thread", Edit('"a[0]": 1', '"a[0]": 32'), "wrong-value"),
        ],
    ),
    Task(
        id="12_coalesce",
        name="faded",
        form="repair",
        points=2,
        hints=(
            "Threads 0 and 1 of a warp differ in `threadIdx.x`. How far apart are their elements?",
            "Elements are neighbours in memory when they share a row. Change which thread takes which.",
            "Look at which axis gives `row` and which gives `column`. The grid must cover whatever you choose.",
        ),
        cases=lambda rng: [{"image": distinct(rng, shape)} for shape in SHAPES],
        reference=lambda image: image * np.arange(len(image))[:, None],
        rules=[FEW_SECTORS],
        also_right=[
            Edit(FADE_GRID, "(-(-columns // 16), -(-rows // 16))", "(32, 8, 1)", "(16, 16, 1)"),
            Edit(*SWAPPED_INDICES, FADE_GRID, "(rows, columns // 64 + 1)", "(32, 8, 1)", "(1, 64, 1)"),
            '''
            fade = SourceModule("""
            __global__ void fade(float *out, const float *in, int n, int width) {
                for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i] * (i / width);
            }
            """).get_function("fade")

            def faded(image):
                out = np.empty_like(image)
                fade(cuda.Out(out), cuda.In(image), np.int32(image.size), np.int32(image.shape[1]), block=(128, 1, 1))
                return out
            ''',
        ],
        wrong=[
            Wrong(
                "uses numpy after an idle kernel",
                Edit("*= row", "*= 1", "return result", "return result * np.arange(rows)[:, None]"),
                "not-on-device",
            ),
            Wrong(
                "warps still run down columns",
                Edit(*SWAPPED_INDICES, FADE_GRID, "((rows + 15) // 16, (columns + 15) // 16)", "32, 8, 1", "16, 16, 1"),
                "technique",
            ),
            Wrong(
                "turns the indices but not the grid", Edit(FADE_GRID, "(rows // 32 + 1, columns // 8 + 1)"), "untouched"
            ),
            Wrong("turns the address instead", Edit("row * columns + column", "column * rows + row"), "wrong-result"),
            Wrong("uses numpy", Edit("return result", "return image * np.arange(rows)[:, None]"), "not-on-device"),
        ],
    ),
    Task(
        id="12_review_table",
        name="doubled",
        form="review",
        points=2,
        hints=(
            "How many copies does it make for 64 rows? And what does the kernel load besides the floats?",
            "Both costs come from keeping each row in an allocation of its own. One block needs no table.",
            "Join the rows on the host first. The kernel then takes a `float *` and works out where row `y` starts.",
        ),
        cases=separate_rows,
        reference=lambda rows: 2 * np.stack(rows),
        rules=[
            one_copy_each_way,
            at_most(
                "load_sectors",
                800,
                is_budgeted,
                "The floats fill 768. Is each fetched once, and nothing else? A warp that starts inside a sector pays "
                "for an extra one, so is the block's width a multiple of 32?",
            ),
        ],
        also_right=[
            Edit("*= 2.0f", "+= a[y * width + x]"),
            Edit("*= 2.0f;", '*= 2.0f;\n    if (x < width && y < height) printf("%.0f ", a[y * width + x]);'),
            '''
            twice = SourceModule("""
            __global__ void twice(float *a, int n) {
                int i = blockIdx.x * blockDim.x + threadIdx.x;
                if (i < n) a[i] = a[i] * 2;
            }
            """).get_function("twice")

            def doubled(rows):
                flat = np.concatenate(rows)
                d_flat = cuda.to_device(flat)
                twice(d_flat, np.int32(flat.size), block=(256, 1, 1), grid=(flat.size // 256 + 1, 1))
                return cuda.from_device(d_flat, (len(rows), len(rows[0])), np.float32)
            ''',
        ],
        wrong=[
            Wrong(
                "uses numpy after an idle kernel",
                Edit("*= 2.0f", "*= 1.0f", "return matrix", "return matrix * 2"),
                "not-on-device",
            ),
            Wrong(
                "one block, but a copy per row",
                Edit(
                    ONE_LAUNCH,
                    "d = cuda.mem_alloc(matrix.nbytes)\n"
                    "    for y, row in enumerate(rows):\n"
                    "        cuda.memcpy_htod(int(d) + y * row.nbytes, row)\n"
                    f"    {ONE_LAUNCH.replace('cuda.InOut(matrix)', 'd')}\n"
                    "    cuda.memcpy_dtoh(matrix, d)",
                ),
                "technique",
            ),
            Wrong(
                "one copy, but still two fetches through a table",
                '''
                module = SourceModule("""
                __global__ void link(float **a, float *block, int width) { a[blockIdx.x] = block + blockIdx.x * width; }
                __global__ void twice(float **a, int width) {
                    for (int x = threadIdx.x; x < width; x += 32) a[blockIdx.x][x] *= 2.0f;
                }
                """)

                def doubled(rows):
                    matrix = np.stack(rows)
                    height, width = matrix.shape
                    d_block, d_table = cuda.to_device(matrix), cuda.mem_alloc(8 * height)
                    module.get_function("link")(d_table, d_block, np.int32(width), block=(1, 1, 1), grid=(height, 1))
                    module.get_function("twice")(d_table, np.int32(width), block=(32, 1, 1), grid=(height, 1))
                    return cuda.from_device_like(d_block, matrix)
                ''',
                "technique",
            ),
            Wrong("flattens in column order", Edit("y * width + x", "x * height + y"), "technique"),
        ],
    ),
    Question(
        id="12_banks",
        name="turns",
        form="predict",
        points=1,
        hints=(
            "Which bank does thread 0 use? Which is the next thread to use that bank, and does it want the same float?",
            "The number of turns is the largest number of different floats that any one bank must serve.",
            "Work out `index % 32` for each thread, in Python if you like, and see how often the banks repeat.",
        ),
        expected={"s[5]": 1, "s[2 * t]": 2, "s[3 * t]": 1, "s[48 * t]": 16},
        feedback={
            "s[5]": "Count turns, not extra turns. How many different floats do the threads want from their one bank?",
            "s[2 * t]": "How many of the 32 banks can an even index reach?",
            "s[3 * t]": "Banks are not sectors, and gaps cost nothing. Do any two of these threads meet in a bank?",
            "s[48 * t]": "List the banks of threads 0, 1, 2 and 3. Then count turns, not extra turns.",
        },
        also_right=[Edit('"s[48 * t]": 16', '"s[48 * t]": [48 * t % 32 for t in range(32)].count(0)')],
        wrong=[
            Wrong("takes the step for the turns", Edit('"s[3 * t]": 1', '"s[3 * t]": 3'), "wrong-value"),
            Wrong("takes sharing a float for a conflict", Edit('"s[5]": 1', '"s[5]": 32'), "wrong-value"),
            Wrong("thinks shared memory has no toll", Edit('"s[48 * t]": 16', '"s[48 * t]": 1'), "wrong-value"),
        ],
    ),
    Task(
        id="12_bank_conflicts",
        name="transposed",
        form="repair",
        points=2,
        hints=(
            "When a warp reads `tile[x][y]`, how many floats apart are its threads? What decides that distance?",
            "Exercise 4 showed that some steps visit every bank. Padding a tile's rows changes the step.",
            "The indices can stay as they are. Look at the declaration of `tile`.",
        ),
        cases=lambda rng: [{"matrix": distinct(rng, shape)} for shape in SHAPES],
        reference=lambda matrix: matrix.T,
        rules=[
            at_most("bank_conflicts", 0, is_budgeted, "Which banks does a warp use to write the tile, and to read it?"),
            FEW_SECTORS,
        ],
        also_right=[
            Edit("[32][33]", "[32][32]", "tile[y][x]", "tile[y][(x + y) % 32]", "tile[x][y]", "tile[x][(x + y) % 32]")
        ],
        wrong=[
            Wrong("adds a row, not a column", Edit("[32][33]", "[33][32]"), "technique"),
            Wrong("pads by an even number", Edit("[32][33]", "[32][34]"), "technique"),
            Wrong(
                "moves the conflict to the store",
                Edit("[32][33]", "[32][32]", "tile[y][x] =", "tile[x][y] =", "= tile[x][y]", "= tile[y][x]"),
                "technique",
            ),
            Wrong(
                "gives up the tile",
                Edit("tile[y][x] = in", "out[(left + x) * rows + top + y] = in", "if (left + y <", "// if (left + y <"),
                "technique",
            ),
            Wrong("uses numpy", Edit("return out", "return matrix.T"), "not-on-device"),
        ],
    ),
    Task(
        id="12_column_totals",
        name="column_totals",
        form="write",
        points=3,
        hints=(
            "If each thread adds up one column, which elements does a warp read on one turn of the loop?",
            "What counts is where neighbouring threads are at the same moment. Reading a total back from global "
            "memory on every turn costs sectors too.",
            "The host side is much like exercise 3's. In the kernel, look at where the running total is kept.",
        ),
        cases=separate_rows,
        reference=lambda rows: np.sum(rows, axis=0),
        rules=[
            one_copy_each_way,
            at_most(
                "load_sectors",
                1000,
                is_budgeted,
                "The floats fill 768. Does each warp read along a row, and does the kernel load anything else?",
            ),
        ],
        also_right=[
            '''
            module = SourceModule("""
            __global__ void fold(float *a, int size, int width) {
                for (int c = threadIdx.x; c < width; c += blockDim.x) {
                    double sum = 0;
                    for (float *p = a + c; p < a + size; p += width) sum += *p;
                    a[c] = sum;
                }
            }
            """)

            def column_totals(rows):
                a = np.array(rows)
                module.get_function("fold")(cuda.InOut(a), np.int32(a.size), np.int32(a.shape[1]), block=(16, 1, 1))
                return a[0]
            '''
        ],
        wrong=[
            Wrong(
                "uses numpy after an idle kernel",
                Edit(
                    "const float *a",
                    "float *a",
                    "total += a[y * width + x]",
                    "a[y * width + x] *= 1",
                    "totals[x] = total;",
                    "",
                    "cuda.Out(totals), cuda.In(matrix)",
                    "cuda.In(totals), cuda.InOut(matrix)",
                    "return totals",
                    "return matrix.sum(axis=0)",
                ),
                "not-on-device",
            ),
            Wrong(
                "gives each thread a contiguous run, as on a CPU",
                Edit("cuda.In(matrix)", "cuda.In(matrix.T.copy())", "y * width + x", "x * height + y"),
                "technique",
            ),
            Wrong(
                "keeps the running total in global memory",
                Edit("float total = 0.0f", "totals[x] = 0", "total +=", "totals[x] +=", "totals[x] = total;", ""),
                "technique",
            ),
            Wrong(
                "a copy per row",
                Edit(
                    "    totals = np",
                    "    d = cuda.mem_alloc(matrix.nbytes)\n"
                    "    for y, row in enumerate(rows):\n"
                    "        cuda.memcpy_htod(int(d) + y * row.nbytes, row)\n"
                    "    totals = np",
                    "cuda.In(matrix)",
                    "d",
                ),
                "technique",
            ),
            Wrong("uses numpy", Edit("return totals", "return matrix.sum(axis=0)"), "not-on-device"),
        ],
    ),
]
