"""Bytes and types."""

import numpy as np

from checker.emulator.events import Launched
from checker.exercises import Case, Edit, Question, Task, Wrong, distinct
from checker.exercises.counting import allocations
from checker.exercises.inputs import LONG_SHAPES
from checker.worker.run import Run

CONVERSION = "values.astype(np.float32)"


def allocates_just_enough(run: Run, case: Case) -> str | None:
    taken = max((buffer.size for buffer in allocations(run)), default=0)
    if taken <= 8 * case["rows"] * case["columns"]:
        return None
    return f"The result is right, but it allocated {taken:,} bytes. How many does this table need?"


def keeps_the_parameters(run: Run, case: Case) -> str | None:
    if all([argument.type.size for argument in launch.arguments] == [8, 4, 4, 4] for launch in run.of(Launched)):
        return None
    return "The result is right, but the kernel's parameters have changed. Leave them, and make the launch fit."


EXERCISES = [
    Question(
        id="05_count_bytes",
        name="sizes",
        form="predict",
        points=1,
        hints=(
            "What number does `rows * columns` give, and what does the driver take it to count?",
            "Both calls count bytes, and it takes four bytes to make one float.",
            "Turn the elements into bytes for the first part. For the others, turn the copied bytes back into floats.",
        ),
        expected={"bytes needed": 480, "floats copied": 30, "rows copied": 3},
        feedback={
            "bytes needed": "Count the elements, then ask how many bytes each one takes.",
            "floats copied": "The copy moves `rows * columns` bytes. How many floats fit into those?",
            "rows copied": "The floats that arrive are the first ones, and each row has `columns` of them.",
        },
        also_right=['sizes = {"bytes needed": 12 * 10 * 4, "floats copied": 120 / 4, "rows copied": 120 // 40}'],
        wrong=[
            Wrong("counts elements as bytes", Edit('": 480', '": 120'), "wrong-value"),
            Wrong("expects the copy to count floats", Edit('": 30', '": 120', '": 3}', '": 12}'), "wrong-value"),
        ],
    ),
    Task(
        id="05_allocate_bytes",
        name="times_table",
        form="repair",
        points=2,
        hints=(
            "For a 3 x 4 table, how many bytes does the kernel write, and how many were allocated?",
            "An allocation is counted in bytes, and how many an element takes depends on its type.",
            "Look at the argument of `mem_alloc`. The array `table` already knows the right number.",
        ),
        cases=lambda rng: [
            {"rows": rows, "columns": columns}
            for rows, columns in ((1, 1), (3, 4), (int(rng.integers(9, 30)), 31), *LONG_SHAPES)
        ],
        reference=lambda rows, columns: np.outer(np.arange(1.0, rows + 1), np.arange(1.0, columns + 1)),
        rules=[allocates_just_enough],
        also_right=[
            Edit("table.nbytes", "rows * columns * 8"),
            Edit("cuda.mem_alloc(table.nbytes)", "cuda.Out(table)", "    cuda.memcpy_dtoh(table, d_table)\n", ""),
        ],
        wrong=[
            Wrong("allocates elements", Edit("table.nbytes", "table.size"), "out-of-bounds"),
            Wrong("four bytes for every type", Edit("table.nbytes", "rows * columns * 4"), "out-of-bounds"),
            Wrong("allocates plenty", Edit("table.nbytes", "1_000_000"), "technique"),
            Wrong("multiplies bytes by 8", Edit("table.nbytes", "table.nbytes * 8"), "technique"),
            Wrong("guards in bytes too", Edit("table.size", "table.nbytes"), "out-of-bounds"),
            Wrong(
                "fetches doubles as floats", Edit("np.float64", "np.float32", ".nbytes", ".size * 8"), "wrong-result"
            ),
        ],
    ),
    Task(
        id="05_review_sizeof",
        name="row_means",
        form="review",
        points=2,
        hints=(
            "What is `count` when a row has two elements? And when it has ten?",
            "`sizeof` measures the variable as it was declared, never the data that it points to.",
            "The kernel is already told how long a row is. Look at its parameters.",
        ),
        cases=lambda rng: [
            {"matrix": distinct(rng, shape)}
            for shape in ((3, 2), (2, 5), (1, 1), (4, 8), (45, 13), (2, 1031), (1031, 3))
        ],
        reference=lambda matrix: matrix.mean(axis=1),
        also_right=[
            Edit(
                "for (int c = 0; c < count; c++) sum += row[c];",
                "for (const float *p = row; p != row + columns; ++p) sum += *p;",
            ),
            Edit("int count = columns;", "int bytes = columns * sizeof(*row), count = bytes / sizeof(float);"),
        ],
        wrong=[
            Wrong(
                "takes a pointer's size for the row's",
                Edit("count = columns", "count = sizeof(row) / 4"),
                "out-of-bounds",
            ),
            Wrong("takes one element's size", Edit("count = columns", "count = sizeof(*row) / 4"), "wrong-result"),
            Wrong("counts bytes", Edit("count = columns", "count = columns * sizeof(float)"), "out-of-bounds"),
            Wrong(
                "divides on the host", Edit("sum / count", "sum", "return out", "return out / columns"), "not-on-device"
            ),
            Wrong("works it out in numpy", Edit("return out", "return matrix.mean(axis=1)"), "not-on-device"),
        ],
    ),
    Task(
        id="05_convert",
        name="roots",
        form="repair",
        points=2,
        hints=(
            "What is `data.dtype` for each kind of caller, and what does the kernel take those bytes to be?",
            "Nothing between the array and the kernel converts a number. The two must agree before the copy.",
            "Change the line that makes `data`. You want the same values in different bytes.",
        ),
        cases=lambda rng: [
            {"values": distinct(rng, n, dtype)}
            for n, dtype in ((1, np.float32), (6, np.float64), (33, np.int64), (70, np.float32), (1031, np.float64))
        ],
        reference=np.sqrt,
        advice={
            "wrong-result": "the kernel must get the same values, in its own type.",
        },
        also_right=[
            Edit(CONVERSION, "np.array(values, dtype='f4')"),
            Edit("float *data", "double *data", "sqrtf", "sqrt", "np.float32", "np.float64"),
        ],
        wrong=[
            Wrong("sends float64 to a float *", Edit(CONVERSION, "np.array(values)"), "dtype-mismatch"),
            Wrong("converts to Python's float", Edit(CONVERSION, "values.astype(float)"), "dtype-mismatch"),
            Wrong("relabels the bytes", Edit(CONVERSION, "values.copy().view(np.float32)"), "wrong-result"),
            Wrong(
                "changes only the kernel",
                Edit(CONVERSION, "values.copy()", "float *data", "double *data"),
                "out-of-bounds",
            ),
        ],
    ),
    Task(
        id="05_scalars",
        name="ramp",
        form="repair",
        points=2,
        hints=(
            "Write the kernel's parameters and the launch's arguments side by side. Which pairs agree?",
            "Every parameter needs an argument, and every scalar needs the numpy type with exactly its bytes.",
            "One argument has no fixed size, one has the wrong size, and one is absent. The table of types is above.",
        ),
        cases=lambda rng: [
            {"start": start, "step": float(rng.integers(1, 9)) / 4 + 0.125, "n": n}
            for start, n in ((3, 1), (-2.5, 32), (7, 45), (0.75, 1031))
        ],
        reference=lambda start, step, n: start + step * np.arange(n),
        rules=[keeps_the_parameters],
        also_right=[
            Edit("np.float32(start), np.float32(step), np.int32(n)", "*np.array([start, step], 'f4'), np.uint32(n)")
        ],
        wrong=[
            Wrong("a Python number", Edit("np.float32(start)", "start"), "argument-mismatch"),
            Wrong("a 64-bit float", Edit("np.float32(step)", "np.float64(step)"), "argument-mismatch"),
            Wrong("a 64-bit integer", Edit("np.int32(n)", "np.int64(n)"), "argument-mismatch"),
            Wrong(
                "changes the kernel to suit the launch",
                Edit("float step", "double step", "np.float32(step)", "np.float64(step)"),
                "technique",
            ),
            Wrong("a missing argument", Edit(", np.int32(n)", ""), "argument-mismatch"),
            Wrong("a float for the count", Edit("np.int32(n)", "np.float32(n)"), "argument-mismatch"),
        ],
    ),
    Task(
        id="05_signature",
        name="to_volts",
        form="write",
        points=3,
        hints=(
            "For each of the five parameters: how many bytes is one value, and is it an integer or a float?",
            "A list has to become an array before it can be copied, and numpy will not guess `short` for you.",
            "Make one array for the counts and an empty one for the volts. The table of types gives all five dtypes.",
        ),
        cases=lambda rng: [
            {"counts": rng.choice(30_001, n, replace=False).tolist(), "gain": 0.375, "offset": float(rng.uniform(1, 9))}
            for n in (1, 20, 128, 2000)
        ],
        reference=lambda counts, gain, offset: gain * np.array(counts) + offset,
        also_right=[
            """
            def to_volts(counts, gain, offset):
                n, volts = len(counts), np.zeros(len(counts))
                calibrate(
                    cuda.Out(volts), cuda.In(np.short(counts)), np.single(gain), np.double(offset), np.longlong(n),
                    block=(32, 1, 1), grid=(n // 32 + 1, 1),
                )
                return volts
            """
        ],
        wrong=[
            Wrong("numpy's default integers", Edit("counts, np.int16", "counts"), "dtype-mismatch"),
            Wrong("sizes the output like the input", Edit("volts.nbytes", "shorts.nbytes"), "out-of-bounds"),
            Wrong("float32 volts", Edit("size, np.float64", "size, np.float32"), "out-of-bounds"),
            Wrong("float32 out of habit", Edit("np.float64(offset)", "np.float32(offset)"), "argument-mismatch"),
            Wrong("int32 out of habit", Edit("np.int64", "np.int32"), "argument-mismatch"),
            Wrong("works it out in numpy", Edit("return volts", "return gain * shorts + offset"), "not-on-device"),
        ],
    ),
]
