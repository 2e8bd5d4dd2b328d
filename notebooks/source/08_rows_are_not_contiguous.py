"""Rows are not contiguous."""

from collections.abc import Callable
from typing import Any

import numpy as np

from checker.emulator.events import Array
from checker.exercises import Case, Complaint, Edit, Question, Task, Wrong, at_most, distinct
from checker.exercises.counting import allocations
from checker.exercises.inputs import LONG_SHAPES
from checker.worker.run import Run

JOINED = "np.concatenate(list(rows))"
C_ORDER_COPY = 'np.array(matrix, order="C")'
# Views are taken in the worker, because sending one there would close its gaps.
VIEWS: dict[str, Callable[[Array], Array]] = {
    "a": lambda a: a,
    "a[:, ::2]": lambda a: a[:, ::2],
    "a[::-1]": lambda a: a[::-1],
    "a.T": lambda a: a.T,
    "a.T[1:]": lambda a: a.T[1:],
}


def one_malloc(run: Run, case: Case) -> str | None:
    if [buffer.owner for buffer in allocations(run)] != ["raw"]:
        return "Keep the whole matrix in one block from `malloc`, and allocate nothing else."
    return None


def read_upload(upload: Callable[..., Any], rows: list[Array], as_object_array: bool) -> Array:
    import pycuda.driver as cuda
    from pycuda.gpuarray import GPUArray

    from checker.pointers import Pointer, free

    table = np.empty(len(rows), object)
    for number, row in enumerate(rows):
        table[number] = row
    fetched = np.empty((len(rows), len(rows[0])), np.float32)
    allocation = upload(table if as_object_array else rows)
    if allocation is None or isinstance(allocation, np.ndarray | list | tuple):
        raise Complaint(f"`upload` should return one device allocation, not {type(allocation).__name__}.")
    cuda.memcpy_dtoh(fetched, allocation.gpudata if isinstance(allocation, GPUArray) else allocation)
    if isinstance(allocation, Pointer):
        free(allocation)
    return fetched


def call_on_view(running_totals: Callable[[Array], object], a: Array, matrix: str) -> object:
    before = a.copy()
    result = running_totals(VIEWS[matrix](a))
    if not np.array_equal(a, before):
        raise Complaint("The caller's `matrix` was changed. Did your conversion really make a copy of this one?")
    return result


EXERCISES = [
    Question(
        id="08_shifted_row",
        name="second_row",
        form="predict",
        points=1,
        hints=(
            "How many ints lie between the start of the first row and the start of the second?",
            "The copy writes its 12 ints side by side from the first row's address. It does not jump to the next row.",
            "Draw 14 boxes of 4 bytes, mark the two rows on them, and write 0, 1, 2 and so on from the left.",
        ),
        expected=[8, 9, 10, 11, -1, -1],
        feedback={
            (6, 7, 8, 9, 10, 11): "That needs the second row to start where the first ends. Does it?",
            (8, 9, 10, 11, 12, 13): "The start is right. But how many ints does the copy hold?",
            (-1,) * 6: "A copy does not stop at the end of the first row. How far do 48 bytes reach?",
        },
        also_right=["second_row = (list(range(12)) + [-1, -1])[32 // 4 :]"],
        wrong=[
            Wrong("takes the rows for one block", "second_row = [6, 7, 8, 9, 10, 11]", "wrong-value"),
            Wrong("expects the copy to stop with the row", "second_row = [-1] * 6", "wrong-value"),
        ],
    ),
    Task(
        id="08_flatten",
        name="upload",
        form="repair",
        points=2,
        hints=(
            "What does each element of `block` hold: a number, or the address of something?",
            "The host array must hold the float32 numbers themselves, with each row straight after the one before.",
            "Only the first line needs to change. Have numpy join the rows, so that it works for both kinds of input.",
        ),
        cases=lambda rng: [
            {"rows": [distinct(rng, columns) for _ in range(rows)], "as_object_array": as_objects}
            for rows, columns, as_objects in ((1, 1, False), (2, 10, False), (3, 4, True), (17, 33, False))
        ],
        reference=lambda rows, as_object_array: np.stack(rows),
        harness=read_upload,
        result_from="device",
        rules=[at_most("uploads", 1, advice="One copy must take all the rows.")],
        advice={
            "wrong-result": "the checker reads the block as float32, row after row.",
        },
        also_right=[
            Edit("cuda.mem_alloc(block.nbytes)", "malloc(block.nbytes, np.float32)"),
            "from pycuda import gpuarray\ndef upload(rows):\n    return gpuarray.to_gpu(np.vstack(list(rows)))",
            "def upload(rows):\n    return cuda.to_device(np.stack(rows))",
            "def upload(rows):\n    return cuda.to_device(b''.join(row.tobytes() for row in rows))",
            Edit(JOINED, "np.array([x for row in rows for x in row], np.float32)"),
        ],
        wrong=[
            Wrong("a float64 block", Edit(JOINED, f"{JOINED}.astype(float)"), "wrong-result"),
            Wrong("sends the table as an object array", Edit(JOINED, "np.array(rows)"), "host-layout"),
            Wrong("sends the list", Edit("(d_block, block)", "(d_block, rows)"), "host-layout"),
            Wrong("sends the first row for all", Edit("(d_block, block)", "(d_block, rows[0])"), "uninitialized"),
            Wrong(
                "one copy into separate device rows",
                Edit("cuda.mem_alloc(block.nbytes)", "(d_rows := [cuda.mem_alloc(row.nbytes) for row in rows])[0]"),
                "copy-overrun",
            ),
            Wrong(
                "a copy for each row",
                Edit(
                    "cuda.memcpy_htod(d_block, block)",
                    "for y, row in enumerate(rows):\n        cuda.memcpy_htod(int(d_block) + y * row.nbytes, row)",
                ),
                "technique",
            ),
        ],
    ),
    Question(
        id="08_views",
        name="arrives",
        form="predict",
        points=2,
        hints=(
            "Draw the 24 elements of `a` in one line. Which of them does each expression use, and in what order?",
            "A copy is refused unless it gets one block with no gaps. It is right only if that block is in C order.",
            "Ask numpy: make such an array, and look at `.flags` for each expression that gives an array.",
        ),
        expected={
            "a[1:3]": "right",
            "a[:, 2]": "refused",
            "a.T.astype(np.float32)": "scrambled",
            "a.reshape(6, 4)": "right",
            "list(a)": "refused",
        },
        choices=("right", "refused", "scrambled"),
        feedback={
            "a[1:3]": "Not every slice has gaps. What lies between the end of row 1 and the start of row 2?",
            "a[:, 2]": "What lies between one element of a column and the next?",
            "a.T.astype(np.float32)": "This is a new block without gaps. In which order does `astype` fill it?",
            "a.reshape(6, 4)": "Read the new shape row after row. Do the elements come in a different order?",
            "list(a)": "The rows do lie side by side, but what kind of object is the copy given?",
        },
        also_right=[Edit('"scrambled"', '"Scrambled"')],
        wrong=[
            Wrong("trusts any copy", Edit('"scrambled"', '"right"'), "wrong-value"),
            Wrong("expects a slice to be gathered", Edit('2]": "refused"', '2]": "right"'), "wrong-value"),
            Wrong("takes a list for a matrix", Edit('(a)": "refused"', '(a)": "right"'), "wrong-value"),
        ],
    ),
    Task(
        id="08_review_order",
        name="running_totals",
        form="review",
        points=2,
        hints=(
            "What is `data.flags.c_contiguous` when `matrix` is a transpose?",
            "The kernel assumes C order, and writes in place. So `data` must be in that order, and must be a copy.",
            "Look at the line that makes `data`, and at the `order` parameter in the help for `np.array`.",
        ),
        cases=lambda rng: [
            {"a": distinct(rng, shape), "matrix": view}
            for shape, view in (
                ((1, 1), "a"),
                ((2, 3), "a.T"),
                ((3, 4), "a"),
                ((3, 7), "a[:, ::2]"),
                ((5, 6), "a[::-1]"),
                ((9, 42), "a.T[1:]"),
                *((shape, "a.T") for shape in LONG_SHAPES),
            )
        ],
        reference=lambda a, matrix: VIEWS[matrix](a).cumsum(axis=1),
        harness=call_on_view,
        also_right=[
            Edit(C_ORDER_COPY, "matrix.copy()"),
            Edit(C_ORDER_COPY, "np.empty(matrix.shape, np.float32)\n    data[:] = matrix"),
        ],
        wrong=[
            Wrong("a copy that keeps the transpose's order", Edit(C_ORDER_COPY, "np.copy(matrix)"), "host-layout"),
            Wrong("works in the caller's array", Edit(C_ORDER_COPY, "np.ascontiguousarray(matrix)"), "complaint"),
            Wrong(
                "copies everything but a slice",
                Edit(C_ORDER_COPY, "matrix.copy() if matrix.flags.forc else matrix"),
                "host-layout",
            ),
            Wrong("works it out in numpy", Edit("return data", "return matrix.cumsum(axis=1)"), "not-on-device"),
        ],
    ),
    Task(
        id="08_free_views",
        name="upside_down",
        form="repair",
        points=2,
        hints=(
            "How many allocations are there, and what is left of them after the first pass of the loop?",
            "A view is an address inside another allocation. Only what `malloc` returned can be freed.",
            "Change what is freed, and also when: every row must have been fetched by then.",
        ),
        cases=lambda rng: [
            {"matrix": distinct(rng, shape)} for shape in ((1, 1), (3, 4), (2, 128), (19, 17), *LONG_SHAPES)
        ],
        reference=lambda matrix: matrix[::-1],
        result_from="device",
        rules=[one_malloc],
        also_right=[Edit("free(block)", "free(views[0])")],
        wrong=[
            Wrong("frees each view", Edit("free(block)", "for view in views:\n        free(view)"), "invalid-free"),
            Wrong("frees the last view", Edit("free(block)", "free(view)"), "invalid-free"),
            Wrong("frees inside the loop", Edit("    free(block)", "        free(block)"), "use-after-free"),
            Wrong("frees nothing", Edit("free(block)", "pass"), "leak"),
        ],
    ),
    Task(
        id="08_ragged",
        name="row_sums",
        form="write",
        points=3,
        hints=(
            "Once the rows lie end to end, what must a thread know to find its own?",
            "Send two arrays, the values and the offsets. One thread can take one row, and loop over it.",
            "`np.concatenate` makes the values, and `np.cumsum` of the lengths nearly makes the offsets. Mind their "
            "dtype, and the leading 0.",
        ),
        cases=lambda rng: [
            {"rows": [distinct(rng, length) for length in lengths]}
            for lengths in ([1], [3, 1, 2], [4] * 5, [1031, 1], [7 * y % 5 + 1 for y in range(1031)])
        ],
        reference=lambda rows: np.array([row.sum() for row in rows]),
        rules=[at_most("uploads", 3, advice="The number of copies must not grow with the number of rows.")],
        also_right=[
            '''
            add_up = SourceModule("""
            __global__ void add_up(const float *padded, int width, float *sums) {
                for (int x = threadIdx.x; x < width; x += blockDim.x)
                    atomicAdd(&sums[blockIdx.x], padded[blockIdx.x * width + x]);
            }
            """).get_function("add_up")

            def row_sums(rows):
                padded = np.zeros((len(rows), max(map(len, rows))), np.float32)
                for y, row in enumerate(rows):
                    padded[y, : len(row)] = row
                sums = np.zeros(len(rows), np.float32)
                width = np.int32(padded.shape[1])
                add_up(cuda.In(padded), width, cuda.InOut(sums), block=(8, 1, 1), grid=(len(rows), 1))
                return sums
            '''
        ],
        wrong=[
            Wrong(
                "adds up in numpy after a copying kernel",
                Edit(
                    "float sum = 0.0f;",
                    "",
                    "sum += values[i]",
                    "out[i] = values[i]",
                    "out[y] = sum;",
                    "",
                    "np.empty(len(rows), np.float32)",
                    "np.empty_like(values)",
                    "return out",
                    "return np.add.reduceat(out, offsets[:-1])",
                ),
                "not-on-device",
            ),
            Wrong("sends the list", Edit("cuda.In(values)", "cuda.to_device(rows)"), "host-layout"),
            Wrong("sends only the first row", Edit("np.concatenate(rows)", "rows[0]"), "out-of-bounds"),
            Wrong("64-bit offsets", Edit(".astype(np.int32)", ""), "dtype-mismatch"),
            Wrong(
                "a copy for each row",
                Edit(
                    "    out = ",
                    "    d_values = cuda.mem_alloc(values.nbytes)\n"
                    "    for start, row in zip(offsets.tolist(), rows):\n"
                    "        cuda.memcpy_htod(int(d_values) + 4 * start, row)\n"
                    "    out = ",
                    "cuda.In(values)",
                    "d_values",
                ),
                "technique",
            ),
            Wrong(
                "one block for all the rows",
                Edit("block=(32, 1, 1), grid=grid", "block=(len(rows), 1, 1)"),
                "invalid-launch",
            ),
            Wrong("no leading offset", Edit("[0] + ", ""), "out-of-bounds"),
            Wrong(
                "works it out in numpy", Edit("return out", "return np.array([r.sum() for r in rows])"), "not-on-device"
            ),
        ],
    ),
]
