"""Five programs from the forums."""

from collections.abc import Callable
from operator import mul

import numpy as np

from checker.emulator.events import HostKept, Launched
from checker.exercises import Case, CProgram, Edit, Question, Rule, Wrong, flows
from checker.exercises.counting import downloads
from checker.exercises.inputs import joined
from checker.worker.run import Run

ROW_COPY = "cudaMemcpy(row, d + r * columns, columns * sizeof(int), cudaMemcpyDeviceToHost);"
SHAPES = ((3, 4), (1, 64), (64, 2))


def spaced(*numbers: int) -> str:
    return " ".join(map(str, numbers))


def row_ends(rows: int, columns: int, first: int) -> str:
    starts = range(first, first + rows * columns, columns)
    return "\n".join(f"row {row} runs from {start} to {start + columns - 1}" for row, start in enumerate(starts))


def a_copy_for_each_row(run: Run, case: Case) -> str | None:
    if [span.width for span in downloads(run)] == [4 * case["columns"]] * case["rows"]:
        return None
    return "The result is right, but each row must still come back in one copy of its own."


def goes_through_a_table(run: Run, case: Case) -> str | None:
    if any(argument.entries for launch in run.of(Launched) for argument in launch.arguments):
        return None
    return "The result is right, but the kernel must still reach the rows through a table of pointers."


def kernel_makes_every_cell(count: Callable[..., int]) -> Rule:
    """These programs print only a few of their cells, and a formula could give those."""

    def rule(run: Run, case: Case) -> str | None:
        writes, cells = sum(launch.global_writes for launch in run.of(Launched)), count(*case.values())
        if writes < cells:
            return f"What it prints is right, but a kernel wrote only {writes:,} of the {cells:,} cells."
        # A table's entries take 8 bytes.
        if any(values.itemsize == 4 and values.max(initial=0) > 0 for values in flows.sent(run)):
            return "What it prints is right, but the host sent numbers to the kernel. Let the kernel make them."
        return None

    return rule


def fetches_both_rows(run: Run, case: Case) -> str | None:
    fetched, cells = np.unique(joined(flows.fetched(run))).size, 2 * case["columns"]
    return None if fetched >= cells else f"What it prints is right, but only {fetched} of the {cells} cells came back."


def kernel_gets_the_weights(run: Run, case: Case) -> str | None:
    if np.isin(case["first"] + np.arange(case["n"]), joined(flows.sent(run))).all():
        return None
    return "The total is right, but not every weight reached the kernel. Let the kernel add them up."


def reads_through_the_symbol(run: Run, case: Case) -> str | None:
    for launch in run.of(Launched):
        read = {use.buffer for use in launch.uses if use.read_end}
        if any(variable.target and variable.target.buffer in read for variable in launch.variables):
            return None
    return "The result is right, but the kernel must still find the weights through the `__device__` pointer."


def frees_its_rows(run: Run, case: Case) -> str | None:
    kept = next(iter(run.of(HostKept)), None)
    return f"The result is right, but host memory that was allocated on {kept.where} is never freed." if kept else None


EXERCISES = [
    Question(
        id="16_who_dereferences",
        name="crashes",
        language="cuda-c",
        form="predict",
        points=1,
        hints=(
            "Which lines need a value that is stored in device memory, or store one there?",
            "Working out an address touches no memory. A function's arguments are worked out before it is called.",
            "Look at each `[]`. With `&` in front, it gives only an address. Without, it reads or writes.",
        ),
        expected={2, 4},
        feedback={
            frozenset(
                {2}
            ): "Line 2 does crash, but so does another. Before a call begins, who works out its arguments?",
            frozenset({2, 4, 5}): "`&d[2]` means `d + 2`. Does that read anything?",
            frozenset({2, 3, 4}): "The copy gets only an address from the host's code. CUDA does the reading.",
        },
        also_right=["crashes = {4, 2}"],
        wrong=[
            Wrong("thinks that a CUDA call's arguments are safe", "crashes = [2]", "wrong-value"),
            Wrong("takes every [] for an access", "crashes = [2, 4, 5]", "wrong-value"),
        ],
    ),
    CProgram(
        id="16_moved_free",
        name="row_by_row",
        form="repair",
        points=1,
        hints=(
            "After the loop, which variable holds the address that `cudaMalloc` gave?",
            "`d += n` changes `d`. `d + n` only works out an address.",
            "Remove the last line of the loop, and work out each row's address from `r`.",
        ),
        cases=lambda rng: [{"rows": rows, "columns": columns} for rows, columns in SHAPES],
        stdin=spaced,
        reference=lambda rows, columns: row_ends(rows, columns, first=1),
        rules=[a_copy_for_each_row, kernel_makes_every_cell(mul)],
        also_right=[Edit("d + r * columns", "&d[r * columns]")],
        wrong=[
            Wrong("steps in bytes", Edit("d + r * columns", "d + r * columns * sizeof(int)"), "copy-overrun"),
            Wrong("frees each row", Edit(ROW_COPY, f"{ROW_COPY} if (r) cudaFree(d + r * columns);"), "invalid-free"),
        ],
    ),
    CProgram(
        id="16_table",
        name="times_table",
        form="repair",
        points=2,
        hints=(
            "Which lines of `main` put `[]` after `table`? Where is the memory that they touch?",
            "The host needs its own array of the rows' addresses. The kernel needs a copy of that array on the device.",
            "Declare `int *addresses[64]`, and use it in all three lines. Before the launch, copy "
            "`rows * sizeof(int *)` bytes from it to `table`.",
        ),
        cases=lambda rng: [{"rows": rows, "columns": columns} for rows, columns in SHAPES],
        stdin=spaced,
        reference=lambda rows, columns: f"the corner holds {rows * columns}",
        rules=[goes_through_a_table, kernel_makes_every_cell(mul)],
        also_right=[Edit("int *addresses[64];", "int *addresses[64] = {};", "&addresses[r]", "addresses + r")],
        wrong=[
            Wrong("frees through the table", Edit("cudaFree(addresses[r])", "cudaFree(table[r])"), "host-dereference"),
            Wrong("gives the kernel the host's array", Edit(">>>(table)", ">>>(addresses)"), "invalid-pointer"),
        ],
    ),
    CProgram(
        id="16_rows",
        name="two_rows",
        form="repair",
        points=2,
        hints=(
            "How many bytes did `malloc` give to `h[0]`? How many does the copy put there?",
            "One copy can fill only one allocation.",
            "Make two copies of `row_bytes` each. On the device, the second row begins at `d + columns`.",
        ),
        cases=lambda rng: [{"columns": columns} for columns in (10, 3, 64)],
        stdin=spaced,
        reference=lambda columns: row_ends(2, columns, first=0),
        rules=[frees_its_rows, fetches_both_rows, kernel_makes_every_cell(lambda columns: 2 * columns)],
        also_right=[
            Edit(
                "{(int *)malloc(row_bytes), (int *)malloc(row_bytes)};",
                "{(int *)malloc(2 * row_bytes)};\n    h[1] = h[0] + columns;",
                "for (int r = 0; r < 2; r++)",
                "",
                "h[r], d + r * columns, row_bytes",
                "h[0], d, 2 * row_bytes",
                "free(h[1]);",
                "",
            )
        ],
        wrong=[
            Wrong("copies the first row twice", Edit("d + r * columns", "d"), "wrong-result"),
            Wrong(
                "joins the rows, and still frees both",
                Edit(
                    "{(int *)malloc(row_bytes), (int *)malloc(row_bytes)};",
                    "{(int *)malloc(2 * row_bytes)};\n    h[1] = h[0] + columns;",
                    "free(h[0]);",
                    "",
                ),
                "invalid-free",
            ),
        ],
    ),
    CProgram(
        id="16_launch",
        name="square_grid",
        form="review",
        points=3,
        hints=(
            "Which values of `y` does the launch make? How many bytes do `n` addresses take? What if `n` is 5?",
            "Both the grid and the block need two dimensions. A grid that is rounded up has spare threads, so the "
            "kernel needs a guard on each axis.",
            "Launch `dim3(blocks, blocks)` blocks of `dim3(4, 4)`, where `blocks` is `n / 4` rounded up. Size the "
            "table with `sizeof(int *)`.",
        ),
        cases=lambda rng: [{"n": n} for n in (8, 9, 35)],
        stdin=spaced,
        reference=lambda n: row_ends(n, n, first=1),
        rules=[goes_through_a_table, kernel_makes_every_cell(lambda n: n * n)],
        also_right=[Edit("dim3(blocks, blocks), dim3(4, 4)", "dim3(1, n), n")],
        wrong=[
            Wrong("still sizes the table in ints", Edit("sizeof(int *)", "sizeof(int)"), "out-of-bounds"),
            Wrong("uses one block", Edit("dim3(blocks, blocks), dim3(4, 4)", "1, dim3(n, n)"), "invalid-launch"),
        ],
    ),
    CProgram(
        id="16_symbol",
        name="weights",
        form="review",
        points=3,
        hints=(
            "Whose memory does the loop write? What does `weights` point at when the kernel runs?",
            "The host fills an array of its own, and copies it. A buffer must live until its last kernel has ended.",
            "Add `int h[64]` and a `cudaMemcpy`. Move the `cudaFree` below the launch.",
        ),
        cases=lambda rng: [{"n": n, "first": int(rng.integers(10, 60))} for n in (4, 64)],
        stdin=spaced,
        reference=lambda n, first: f"the total is {sum(range(first, first + n))}",
        rules=[reads_through_the_symbol, kernel_gets_the_weights],
        # A free waits for the kernels that were launched before it.
        also_right=[Edit("cudaFree(d);", "", "add_up<<<1, n>>>();", "add_up<<<1, n>>>();\n    cudaFree(d);")],
        wrong=[
            Wrong("frees too soon", Edit("cudaFree(d);", "", "add_up<<<", "cudaFree(d); add_up<<<"), "use-after-free"),
            Wrong("copies the weights into the pointer", Edit("(weights, &d,", "(weights, h,"), "invalid-pointer"),
        ],
    ),
]
