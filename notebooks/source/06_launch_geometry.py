"""Launch geometry."""

import numpy as np

from checker.exercises import Edit, Question, Task, Wrong, distinct

# Wide and tall, whole blocks and not, and more cells than one block can hold.
SHAPES = ((1, 1), (3, 5), (16, 16), (5, 37), (35, 6), (1, 100), (100, 1), (41, 67))
GRID = "((columns + 15) // 16, (rows + 15) // 16)"
SWAPPED_GRID = "((rows + 15) // 16, (columns + 15) // 16)"
EARLY_EXIT = "x >= columns || y >= rows"
MISREMEMBERED = Edit("blockIdx.x * blockDim.x + threadIdx.x", "blockDim.x + blockIdx.x * threadIdx.x")

EXERCISES = [
    Question(
        id="06_where_threads_go",
        name="reach",
        form="predict",
        points=1,
        hints=(
            "How many threads does this launch have along x, and how many along y?",
            "Along each axis there are blocks times threads-per-block, numbered from 0. The kernel has no guard.",
            "List the flat indices `y * 10 + x` that get written. Indices 0 to 9 are the first row.",
        ),
        expected={"highest x": 23, "highest y": 0, "rows touched": 3},
        feedback={
            "highest x": "Nothing tells a thread how wide the array is. Count the threads along x, from 0.",
            "highest y": "Look at the second number of the block and of the grid. How many threads is that along y?",
            "rows touched": "An `x` of 10 or more does not stop at the end of the row. Where is that flat index?",
        },
        also_right=['reach = {"highest x": 3 * 8 - 1, "highest y": 0, "rows touched": 23 // 10 + 1}'],
        wrong=[
            Wrong("reads block and grid as x and y", Edit('x": 23', 'x": 7', 'y": 0', 'y": 2'), "wrong-value"),
            Wrong("expects x to stop with the row", Edit('touched": 3', 'touched": 1'), "wrong-value"),
        ],
    ),
    Task(
        id="06_launch_2d",
        name="distances",
        form="repair",
        points=2,
        hints=(
            "There are enough threads. Which values of `y` do they have?",
            "The launch must reach `columns` along x and `rows` along y. Each axis is counted on its own.",
            "Keep the block small and fixed. Give `grid` two sizes, each rounded up, with the one for x first.",
        ),
        cases=lambda rng: [{"rows": rows, "columns": columns} for rows, columns in SHAPES],
        reference=lambda rows, columns: np.add.outer(np.arange(rows), np.arange(columns)),
        also_right=[
            Edit("(16, 16, 1)", "(columns, 1, 1)", GRID, "(1, rows)"),
            Edit("(16, 16, 1)", "(32, 4, 1)", GRID, "(columns // 32 + 1, -(-rows // 4), 1)"),
        ],
        wrong=[
            Wrong(
                "a 1D launch", Edit("(16, 16, 1)", "(256, 1, 1)", GRID, "(rows * columns // 256 + 1, 1)"), "untouched"
            ),
            Wrong("a 2D grid of 1D blocks", Edit("(16, 16, 1)", "(16, 1, 1)"), "untouched"),
            Wrong("the grid in numpy's order", Edit(GRID, SWAPPED_GRID), "untouched"),
            Wrong("one big block", Edit("(16, 16, 1)", "(columns, rows, 1)", GRID, "(1, 1)"), "invalid-launch"),
        ],
    ),
    Question(
        id="06_wrong_formula",
        name="values_of_x",
        form="predict",
        points=1,
        hints=(
            "Which of the three names has the same value in every thread?",
            "`blockDim.x` is the size of a block. The other two count from 0, and multiplication comes first.",
            "Make a table with a row for each of the 3 blocks and a column for each of the 4 threads.",
        ),
        expected={4, 5, 6, 7, 8, 10},
        feedback={
            frozenset(range(12)): "That is what the right formula gives. Work this one out for block 0.",
            frozenset(range(4, 11)): "Close, but is there a block and a thread for every one of those?",
        },
        also_right=["values_of_x = [4 + block * thread for block in range(3) for thread in range(4)]"],
        wrong=[
            Wrong("takes it for the right formula", "values_of_x = set(range(12))", "wrong-value"),
            Wrong("takes blockDim for the number of blocks", "values_of_x = {3, 4, 5, 6, 7, 9}", "wrong-value"),
        ],
    ),
    Task(
        id="06_review_shade",
        name="shaded",
        form="review",
        points=3,
        hints=(
            "A 16 x 16 image is special in two ways. Follow the code by hand for 3 rows of 20.",
            "A thread must leave if it is outside on even one axis. And x has to mean the same thing everywhere.",
            "One line is the kernel's early return. For the other, ask which size each number of `grid` must cover.",
        ),
        cases=lambda rng: [{"image": distinct(rng, shape)} for shape in (*SHAPES, (2, 1500), (1500, 2))],
        reference=lambda image: image + np.arange(len(image))[:, None],
        also_right=[
            Edit(f"if ({EARLY_EXIT}) return;", "if (x < columns && y < rows)"),
            # Swapping the axes is fine, if it is done everywhere.
            Edit(
                "int x =",
                "int Y =",
                "int y =",
                "int x =",
                "int Y =",
                "int y =",
                "((columns + 7) // 8, (rows + 7) // 8)",
                "((rows + 7) // 8, (columns + 7) // 8)",
            ),
        ],
        wrong=[
            Wrong("mends only the grid", Edit(EARLY_EXIT, "x > columns && y > rows"), "out-of-bounds"),
            Wrong("a fixed grid", Edit("((columns + 7) // 8, (rows + 7) // 8)", "(13, 13)"), "untouched"),
            Wrong("&& for ||", Edit("||", "&&"), "out-of-bounds"),
            Wrong("> for >=", Edit(">=", ">"), "out-of-bounds"),
            Wrong("guards only the flat index", Edit(EARLY_EXIT, "y * columns + x >= rows * columns"), "race"),
            Wrong("swaps the axes in the guard", Edit(EARLY_EXIT, "x >= rows || y >= columns"), "out-of-bounds"),
            Wrong(
                "mends only the guard",
                Edit("((columns + 7) // 8, (rows + 7) // 8)", "((rows + 7) // 8, (columns + 7) // 8)"),
                "untouched",
            ),
        ],
    ),
    Question(
        id="06_block_limit",
        name="accepted",
        form="predict",
        points=1,
        hints=(
            "How many threads are in one block of each launch?",
            "The limit of 1,024 is on a block's threads in all. The size of the grid does not count towards it.",
            "Multiply each block's three sizes. A block may reach the limit, but not pass it.",
        ),
        expected={"a", "c"},
        choices=("a", "b", "c", "d"),
        feedback={
            frozenset("abcd"): "No single size is over 1,024, but the limit is on their product.",
            frozenset("abc"): "Count the threads in the block of b.",
            frozenset("acd"): "A block's third size counts too.",
        },
        also_right=['accepted = ["C", "A"]'],
        wrong=[
            Wrong("applies the limit to each axis", 'accepted = {"a", "b", "c", "d"}', "wrong-value"),
            Wrong("forgets z", 'accepted = {"a", "c", "d"}', "wrong-value"),
        ],
    ),
    Task(
        id="06_transpose",
        name="transposed",
        form="write",
        points=3,
        hints=(
            "The cell in row `y`, column `x` of the input: where does it belong in the output?",
            "A flat index is the row times the length of a row, plus the column. The two matrices have rows of "
            "different lengths.",
            "Launch over the input as in exercise 2, and write to a second array whose shape is `(columns, rows)`.",
        ),
        cases=lambda rng: [{"matrix": distinct(rng, shape)} for shape in SHAPES],
        reference=lambda matrix: matrix.T,
        also_right=[
            '''
            flip = SourceModule("""
            __global__ void flip(const float *a, float *b, int h, int w) {
                int k = blockIdx.x * blockDim.x + threadIdx.x;
                if (k < h * w) b[k] = a[k % h * w + k / h];
            }
            """).get_function("flip")

            def transposed(matrix):
                h, w = matrix.shape
                a, b = cuda.to_device(matrix), cuda.mem_alloc(matrix.nbytes)
                flip(a, b, np.int32(h), np.int32(w), block=(64, 1, 1), grid=(h * w // 64 + 1, 1))
                return cuda.from_device(b, (w, h), np.float32)
            '''
        ],
        wrong=[
            Wrong("the misremembered formula", MISREMEMBERED, "wrong-result"),
            Wrong("one row length for both", Edit("x * rows + y", "x * columns + y"), "out-of-bounds"),
            Wrong("swaps x and y in the index", Edit("in[y * columns + x]", "in[x * columns + y]"), "out-of-bounds"),
            Wrong("the grid in numpy's order", Edit(GRID, SWAPPED_GRID), "untouched"),
            Wrong(
                "numpy transposes after a kernel that only copies",
                Edit("x * rows + y", "y * columns + x", "return out", "return out.reshape(rows, columns).T"),
                "not-on-device",
            ),
            Wrong("works it out in numpy", Edit("return out", "return matrix.T.copy()"), "not-on-device"),
        ],
    ),
]
