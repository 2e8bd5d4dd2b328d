"""Pitched memory."""

from typing import Any

import numpy as np

from checker.emulator.events import Array, Copied, Launched
from checker.exercises import Case, Complaint, Edit, Question, Task, Wrong, distinct
from checker.exercises.counting import downloads, uploads
from checker.exercises.inputs import LONG_SHAPES
from checker.worker.run import Run

# One cell, much padding, none, and rows longer than the smallest pitch.
SHAPES = ((1, 1), (3, 5), (2, 128), (18, 7), (5, 150))
ROW = "(float *)((char *)image + y * pitch)"
ONE_COPY = "    copy(aligned=False)"


def images(rng: np.random.Generator, *more: tuple[int, int]) -> list[Case]:
    return [{"image": distinct(rng, shape)} for shape in (*SHAPES, *more)]


def to_pitched(image: Array) -> tuple[Any, int]:
    import pycuda.driver as cuda

    d_image, pitch = cuda.mem_alloc_pitch(image[0].nbytes, len(image), 4)
    copy = cuda.Memcpy2D()
    copy.set_src_host(image)
    copy.set_dst_device(d_image)
    copy.src_pitch = copy.width_in_bytes = image[0].nbytes
    copy.dst_pitch, copy.height = pitch, len(image)
    copy(aligned=False)
    return d_image, pitch


def from_pitched(d_image: Any, pitch: int, height: int, width: int) -> Array:
    import pycuda.driver as cuda

    return np.stack([cuda.from_device(int(d_image) + y * pitch, width, np.float32) for y in range(height)])


def launch_scale(kernel: Any, image: Array, factor: float) -> Array:
    height, width = image.shape
    d_image, pitch = to_pitched(image)
    arguments = d_image, np.uintp(pitch), np.int32(height), np.int32(width), np.float32(factor)
    kernel(*arguments, block=(16, 4, 1), grid=((width + 15) // 16, (height + 3) // 4))
    return from_pitched(d_image, pitch, height, width)


def read_upload(upload: Any, rows: list[Array]) -> Array:
    match upload([row.copy() for row in rows]):
        case (d_image, int(pitch)) if hasattr(d_image, "__index__"):
            return from_pitched(d_image, pitch, len(rows), rows[0].size)
    raise Complaint("`upload` should return two things: the allocation, then its pitch.")


def watch_the_width(negated: Any, image: Array) -> object:
    """Stops at rows that are too narrow. Later they would show as an overrun, and the kernel would get the blame."""
    import pycuda.driver as cuda

    allocate, row_bytes = cuda.mem_alloc_pitch, image[0].nbytes

    def checked(width: int, *others: Any, **named: Any) -> Any:
        allocation = allocate(width, *others, **named)
        if width < row_bytes:
            raise Complaint(
                f"`mem_alloc_pitch` was asked for a width of {width:,}, which is too narrow for a row of this image. "
                "In which unit does it count the width?"
            )
        return allocation

    cuda.mem_alloc_pitch = checked
    try:
        return negated(image)
    finally:
        cuda.mem_alloc_pitch = allocate


def offer_for_crop(crop: Any, image: Array, *window: int) -> object:
    d_image, pitch = to_pitched(image)
    return crop(d_image, pitch, *window)


def one_copy_up(run: Run, case: Case) -> str | None:
    copies = len(uploads(run))
    return None if copies == 1 else f"That took {copies} copies to the device. One `Memcpy2D` can move every row."


def one_copy_down(run: Run, case: Case) -> str | None:
    copies = len(downloads(run))
    return None if copies == 1 else f"That took {copies} copies to the host. One `Memcpy2D` can move every row."


def fills_pitched_memory(run: Run, case: Case) -> str | None:
    targets = (span.target.buffer for copy in run.of(Copied) if (span := copy.destination))
    if any(buffer and buffer.pitch for buffer in targets):
        return None
    return "The rows arrived, but not in memory from `mem_alloc_pitch`."


def kernel_works_on_pitched_memory(run: Run, case: Case) -> str | None:
    uses = [use for launch in run.of(Launched) for use in launch.uses if use.buffer.pitch]
    if any(use.read_end for use in uses) and any(use.write_end for use in uses):
        return None
    return "The result is right, but the kernel must both read and write memory from `mem_alloc_pitch`."


def pitches_every_row(run: Run, case: Case) -> str | None:
    read = (use.buffer for launch in run.of(Launched) for use in launch.uses if use.buffer.pitch and use.read_end)
    if any(buffer.size >= len(case["image"]) * buffer.pitch for buffer in read):
        return None
    return "The result is right, but each row of the image needs a pitched row of its own."


def moves_only_the_window(run: Run, case: Case) -> str | None:
    moved, needed = sum(span.width * span.rows for span in downloads(run)), case["height"] * case["width"] * 4
    return None if moved == needed else f"The copy moved {moved:,} bytes, but the window holds only {needed:,}."


EXERCISES = [
    Question(
        id="10_find_element",
        name="layout",
        form="predict",
        points=1,
        hints=(
            "How many bytes do 150 floats take?",
            "Rows start a pitch apart. Within a row, each column is 4 bytes further on.",
            "Turn everything into bytes, the poster's index too, and mark where row 0's data ends and row 1 starts.",
        ),
        expected={"padding": 424, "offset": 2060, "lands in": "padding"},
        choices=("row 0", "row 1", "padding"),
        feedback={
            "padding": "The pitch is in bytes and the 150 is in floats. Bring them to one unit first.",
            "offset": "Pass two whole rows, padding included, and then three floats.",
            "lands in": "Which byte is `image[150]`? Compare it with the end of row 0's data and the start of row 1.",
        },
        also_right=['layout = {"padding": 1024 - 150 * 4, "offset": 2 * 1024 + 3 * 4, "lands in": "Padding"}'],
        wrong=[
            Wrong("counts the pitch in elements", Edit("2060", "(2 * 1024 + 3) * 4"), "wrong-value"),
            Wrong("uses the width as the pitch", Edit("2060", "(2 * 150 + 3) * 4"), "wrong-value"),
            Wrong("trusts the flat index", Edit('in": "padding"', 'in": "row 1"'), "wrong-value"),
        ],
    ),
    Task(
        id="10_row_address",
        name="scale_kernel",
        form="repair",
        points=2,
        hints=(
            "With a pitch of 512, how many bytes past `image` is `image + 1 * pitch`?",
            "Adding to a pointer moves it by elements of its own type. A `char` is one byte.",
            "The line that sets `row` needs two casts: one before the addition, and one around its result.",
        ),
        cases=lambda rng: [{**case, "factor": float(rng.integers(2, 9))} for case in images(rng)],
        reference=lambda image, factor: image * factor,
        harness=launch_scale,
        also_right=[
            Edit(ROW, "&image[y * (pitch / sizeof(float))]"),
            Edit(ROW, "(float *)((size_t)image + pitch * y)"),
        ],
        wrong=[
            Wrong("never casts back", Edit("float *row = (float *)", "char *row = "), "wrong-result"),
            Wrong("counts the pitch in elements", Edit(ROW, "image + pitch * y"), "out-of-bounds"),
            Wrong("uses the width as the pitch", Edit(ROW, "image + y * width"), "out-of-bounds"),
            Wrong("casts back too early", Edit(ROW, "(float *)(char *)image + y * pitch"), "out-of-bounds"),
            Wrong("takes the pitch to be 512", Edit("y * pitch", "y * 512"), "out-of-bounds"),
        ],
    ),
    Task(
        id="10_review_negate",
        name="negated",
        form="review",
        points=3,
        hints=(
            "At 128 columns, what are `pitch` and `width * 4`? What would they be at 5 columns, and at 150?",
            "The driver takes every width in bytes, and every copy must step the device's side by the pitch.",
            "There is one mistake in the allocation, one in the upload and one in the download.",
        ),
        cases=lambda rng: images(rng, *LONG_SHAPES),
        reference=lambda image: -image,
        harness=watch_the_width,
        rules=[kernel_works_on_pitched_memory, pitches_every_row, one_copy_up, one_copy_down],
        also_right=[
            Edit(
                "cuda.mem_alloc_pitch(width * 4, height, 4)",
                "cuda.mem_alloc_pitch(image.strides[0], height, 16)",
                "    up(aligned=False)",
                "    d_image, pitch = to_pitched(image)",
                "down(aligned=False)",
                "down(aligned=True)",
            )
        ],
        wrong=[
            Wrong(
                "one long row",
                Edit("    height, width = image.shape", "    height, width = 1, image.size"),
                "technique",
            ),
            Wrong("allocates the width in elements", Edit("pitch(width * 4,", "pitch(width,"), "complaint"),
            Wrong("a plain copy up", Edit("up(aligned=False)", "cuda.memcpy_htod(d_image, image)"), "out-of-bounds"),
            Wrong("uses the width as the pitch", Edit("= pitch, width * 4", "= width * 4, width * 4"), "out-of-bounds"),
            Wrong("gives the host the device's pitch", Edit("= pitch, width * 4", "= pitch, pitch"), "copy-overrun"),
            Wrong(
                "gives up on pitched memory",
                Edit("cuda.mem_alloc_pitch(width * 4, height, 4)", "cuda.mem_alloc(image.nbytes), width * 4"),
                "technique",
            ),
        ],
    ),
    Task(
        id="10_separate_rows",
        name="upload",
        form="repair",
        points=2,
        hints=(
            "How many bytes does `source` hold, and what are they?",
            "A 2D copy needs the data itself, in rows that are evenly spaced within one block.",
            "Only the line that makes `source` has to change. Lesson 08 did the same to a list of rows.",
        ),
        cases=lambda rng: [{"rows": list(case["image"])} for case in images(rng)],
        reference=np.stack,
        harness=read_upload,
        result_from=None,
        rules=[fills_pitched_memory, one_copy_up],
        also_right=[
            "def upload(rows):\n    return to_pitched(np.array(rows))",
            Edit("np.stack(rows)", 'b"".join(row.tobytes() for row in rows)'),
        ],
        wrong=[
            Wrong(
                "copies from a pointer table",
                Edit("np.stack(rows)", "np.uintp([row.ctypes.data for row in rows])"),
                "wrong-result",
            ),
            Wrong(
                "copies from an array that has no name, and so is gone",
                Edit("set_src_host(source)", "set_src_host(np.stack(rows))"),
                "use-after-free",
            ),
            Wrong("copies from the first row", Edit("np.stack(rows)", "rows[0]"), "copy-overrun"),
            Wrong(
                "a copy for each row",
                Edit(
                    ONE_COPY,
                    "    for y, row in enumerate(rows):\n        cuda.memcpy_htod(int(d_image) + y * pitch, row)",
                ),
                "technique",
            ),
            Wrong(
                "flat memory",
                "def upload(rows):\n    return cuda.to_device(np.stack(rows)), rows[0].nbytes",
                "technique",
            ),
        ],
    ),
    Task(
        id="10_crop",
        name="crop",
        form="write",
        points=3,
        hints=(
            "How far apart are the window's rows on the device? How far apart will they be in the array you return?",
            "Each side has its own pitch. Distances across are in bytes, and distances down are in rows.",
            "Make the result with `np.empty`. Then set both sides, both pitches, the source's corner and the size.",
        ),
        cases=lambda rng: [
            {"image": distinct(rng, shape), **dict(zip(("top", "left", "height", "width"), window, strict=True))}
            for shape, window in (
                ((1, 1), (0, 0, 1, 1)),
                ((4, 6), (1, 2, 2, 3)),
                ((5, 7), (0, 0, 5, 7)),
                ((9, 20), (3, 19, 6, 1)),
                ((7, 150), (2, 11, 5, 139)),
            )
        ],
        reference=lambda image, top, left, height, width: image[top : top + height, left : left + width],
        harness=offer_for_crop,
        result_from="device",
        rules=[one_copy_down, moves_only_the_window],
        also_right=[
            Edit(
                "set_src_device(d_image)",
                "set_src_device(int(d_image) + top * pitch + 4 * left)",
                "copy.src_x_in_bytes, copy.src_y = left * 4, top",
                "",
            )
        ],
        wrong=[
            Wrong("a float64 window", Edit("np.float32", "float"), "wrong-result"),
            Wrong("places the corner in elements", Edit("left * 4, top", "left, top"), "wrong-result"),
            Wrong("swaps top and left", Edit("left * 4, top", "top * 4, left"), "wrong-result"),
            Wrong(
                "takes the pitch from the window",
                Edit("src_pitch = pitch", "src_pitch = (left + width) * 4"),
                "out-of-bounds",
            ),
            Wrong(
                "a copy for each row",
                Edit(
                    ONE_COPY,
                    "    for y in range(height):\n"
                    "        cuda.memcpy_dtoh(window[y], int(d_image) + (top + y) * pitch + left * 4)",
                ),
                "technique",
            ),
            Wrong(
                "fetches more and slices it",
                Edit(
                    "    window =",
                    "    height, top, skip = top + height, 0, top\n    window =",
                    "return window",
                    "return window[skip:]",
                ),
                "technique",
            ),
        ],
    ),
    Task(
        id="10_transpose",
        name="transposed",
        form="write",
        points=4,
        hints=(
            "If the image has 5 rows of 150 floats, how many rows does the result have, and of how many bytes?",
            "Two allocations have two pitches, and the kernel needs both. The element in row `y`, column `x` goes to "
            "row `x`, column `y`.",
            "Find each of the two rows as in exercise 2. In the output's allocation and in the copy down, `height` and "
            "`width` change places.",
        ),
        cases=lambda rng: images(rng, (130, 3), *LONG_SHAPES),
        reference=np.transpose,
        rules=[kernel_works_on_pitched_memory, pitches_every_row, one_copy_up, one_copy_down],
        also_right=[
            '''
            turn = SourceModule("""
            __global__ void turn(const float *a, int a_step, float *b, int b_step, int n) {
                for (int k = 0; k < n; k++) b[blockIdx.x * b_step + k] = a[k * a_step + blockIdx.x];
            }
            """).get_function("turn")

            def transposed(image):
                out = np.zeros(image.shape[::-1], "float32")
                a, a_pitch = to_pitched(image)
                b, b_pitch = cuda.mem_alloc_pitch(out[0].nbytes, len(out), 4)
                steps = np.int32([a_pitch // 4, b_pitch // 4])
                turn(a, steps[0], b, steps[1], np.int32(len(image)), block=(1, 1, 1), grid=(len(out), 1))
                back = cuda.Memcpy2D()
                back.set_dst_host(out)
                back.set_src_device(b)
                back.width_in_bytes = back.dst_pitch = out[0].nbytes
                back.src_pitch, back.height = b_pitch, len(out)
                back(True)
                return out
            '''
        ],
        wrong=[
            Wrong(
                "a copying kernel, and .T on the host",
                Edit(
                    "x * out_pitch",
                    "y * out_pitch",
                    "out_row[y]",
                    "out_row[x]",
                    "(height * 4, width, 4)",
                    "(width * 4, height, 4)",
                    "    result =",
                    "    height, width = width, height\n    result =",
                    "return result",
                    "return result.T",
                ),
                "not-on-device",
            ),
            Wrong("one pitch for both", Edit("x * out_pitch", "x * in_pitch"), "out-of-bounds"),
            Wrong(
                "shapes the output like the input",
                Edit("(height * 4, width, 4)", "(width * 4, height, 4)"),
                "out-of-bounds",
            ),
            Wrong("a plain copy down", Edit(ONE_COPY, "    cuda.memcpy_dtoh(result, d_out)"), "out-of-bounds"),
            Wrong(
                "a flat output",
                Edit("cuda.mem_alloc_pitch(height * 4, width, 4)", "cuda.mem_alloc(image.nbytes), height * 4"),
                "technique",
            ),
            Wrong("transposes in numpy", Edit("return result", "return image.T"), "not-on-device"),
        ],
    ),
]
