"""Making it fast. Most budgets count what a step removes, which a small case shows as well as a large one."""

from collections.abc import Callable, Sequence

import numpy as np

from checker.emulator.events import Array, Launched
from checker.exercises import Case, Edit, Question, Task, Wrong, at_most, time_within
from checker.exercises.counting import total
from checker.exercises.rules import Made, Need, When
from checker.worker.run import Run

WEIGHTS, WARP = 17, 32
BUDGETED, TIMED = 4096, 2**17  # whole blocks of any usual size
Answer = Callable[..., object]


def signals(*sizes: int) -> Callable[[np.random.Generator], Sequence[Case]]:
    return lambda rng: [
        {"signal": 1 + rng.random(n + WEIGHTS - 1, np.float32), "weights": 1 + rng.random(WEIGHTS, np.float32), "n": n}
        for n in sizes
    ]


def smooths(smooth: Answer, signal: Array, weights: Array, n: int) -> Array:
    import pycuda.driver as cuda

    d_out, d_in = cuda.mem_alloc(4 * n), cuda.to_device(signal)
    smooth(d_out, d_in, weights, n)
    return np.asarray(cuda.from_device(d_out, n, np.float32))


def smoothed(signal: Array, weights: Array, n: int) -> Array:
    return np.correlate(signal, weights)


def loads_for_each_result(most: int, counters: Sequence[str], when: When, advice: str) -> Made:
    def objection(run: Run, case: Case) -> str | None:
        loads = total(run, *counters) * WARP / case["n"]
        return f"it took {loads:.3g} loads for each result, and the budget is {most}" if loads > most else None

    return Made(loads_for_each_result, (most, counters), objection, when, advice, Need.COUNTS)


def is_budgeted(signal: Array, weights: Array, n: int) -> bool:
    return n == BUDGETED


def sums(rng: np.random.Generator) -> list[Case]:
    """Whole numbers whose sum a float holds exactly, in any order."""
    return [
        {"total": int(rng.integers(1, 100)), "values": rng.integers(1, 100, n).astype(np.float32)}
        for n in (1, 300, 9001, TIMED)
    ]


def adds_up(add_up: Answer, total: int, values: Array) -> float:
    import pycuda.driver as cuda

    d_total, d_values = cuda.to_device(np.array([total], np.float32)), cuda.to_device(values)
    add_up(d_total, d_values, values.size)
    return float(cuda.from_device(d_total, 1, np.float32)[0])


def is_timed(total: int, values: Array) -> bool:
    return values.size == TIMED


def many_values_for_each_thread(run: Run, case: Case) -> str | None:
    each = TIMED / max(launch.thread_count for launch in run.of(Launched))
    # A grid that is rounded up has a block to spare.
    if not is_timed(**case) or 15 <= each <= 128:
        return None
    trouble = "The tree is still paid for too often." if each < 15 else "So few threads leave SMs idle."
    return f"The result is right, but the values for each thread come to {each:.3g}, and should be 16 to 128. {trouble}"


STORES_ONCE = at_most("global_writes", lambda signal, weights, n: n, advice="Store each result only once.")

EXERCISES = [
    Question(
        id="23_ceiling",
        name="ceiling",
        form="predict",
        points=1,
        hints=(
            "How many GB is one array? How many arrays must each kernel read or write?",
            "Count each byte that must move once, however often the kernel uses it.",
            "One array takes 0.5 ms. The percentage is the least time divided by the real time, times 100.",
        ),
        expected={"add, ms": 1.5, "sum, ms": 0.5, "filter, ms": 1, "filter, percent": 20},
        feedback={
            "add, ms": "A float takes 4 bytes. Count the array that is written, as well as those that are read.",
            "sum, ms": "It reads one array, and writes only one number.",
            "filter, ms": "The least time is for a perfect kernel. How often must that fetch each input from memory?",
            "filter, percent": "Divide the least time by the real time. Give a number from 0 to 100.",
        },
        also_right=[Edit('"add, ms": 1.5', '"add, ms": 3 * 250e6 * 4 / 2e9')],
        wrong=[
            Wrong("counts only the reads", Edit('"add, ms": 1.5', '"add, ms": 1'), "wrong-value"),
            Wrong("counts every load", Edit('"filter, ms": 1', '"filter, ms": 9'), "wrong-value"),
        ],
    ),
    Task(
        id="23_register",
        name="smooth",
        form="repair",
        points=1,
        hints=(
            "How many times does one thread store to `out[i]`?",
            "A local variable lives in a register, and costs no load or store.",
            "Declare a `float` before the loop, add to that, and store it after the loop.",
        ),
        cases=signals(1, 300, 1031),
        harness=smooths,
        reference=smoothed,
        rules=[STORES_ONCE],
        also_right=[Edit("sum += weights[k] * in[i + k]", "sum = fmaf(weights[k], in[i + k], sum)")],
        wrong=[
            Wrong("still clears the result", Edit("float sum = 0;", "float sum = out[i] = 0;"), "technique"),
            Wrong("does not clear the sum", Edit("float sum = 0;", "float sum;"), "uninitialized"),
        ],
    ),
    Task(
        id="23_constant",
        name="smooth_2",
        form="repair",
        points=2,
        hints=(
            "Which of the two arrays do all the lanes of a warp read at the same index?",
            "That one becomes a `__constant__` array. It is then no parameter, and the host fills it by its name.",
            "Declare it above the kernel, and copy to `module_2.get_global(...)[0]` in `smooth_2`, before the launch.",
        ),
        cases=signals(1, 300, BUDGETED),
        harness=smooths,
        reference=smoothed,
        rules=[
            STORES_ONCE,
            loads_for_each_result(
                WEIGHTS, ["load_requests"], is_budgeted, "That allows one for each input, and none for a weight."
            ),
        ],
        also_right=[Edit("weights[17]", "weights[32]")],
        wrong=[
            Wrong("uses a device variable", Edit("__constant__", "__device__"), "technique"),
            Wrong(
                "keeps the argument", Edit("d_in, np.int32", "d_in, cuda.In(weights), np.int32"), "argument-mismatch"
            ),
        ],
    ),
    Task(
        id="23_coarsen",
        name="smooth_3",
        form="repair",
        points=3,
        hints=(
            "Result `r` of a thread's four uses 17 floats of its window. At which one does it begin?",
            "Load five `float4`s into `window`, work out four sums from it, and store one `float4`. There are now "
            "`n / 4` threads.",
            "Make both pointers `float4`. Load `j` of thread `i` is `in[i + j]`, and fills `window[4 * j]` onwards. "
            "The guard and the grid both need `n // 4`.",
        ),
        cases=signals(4, 300, 1028, BUDGETED),
        harness=smooths,
        reference=smoothed,
        rules=[
            loads_for_each_result(
                2,
                ["load_requests", "shared_requests"],
                is_budgeted,
                "Are the weights in constant memory, and does a thread load five `float4`s for its four results?",
            ),
            at_most(
                "sectors",
                BUDGETED,
                is_budgeted,
                "Do neighbouring threads load and store neighbouring `float4`s, each in one piece?",
            ),
        ],
        also_right=[Edit("256", "128", "255", "127")],
        wrong=[
            Wrong("keeps the old guard", Edit("np.int32(fours)", "np.int32(n)"), "out-of-bounds"),
            Wrong(
                "loads single floats",
                Edit(
                    "float4 v = in[i + j];",
                    "const float *p = (const float *)(in + i + j);\n        float4 v = {p[0], p[1], p[2], p[3]};",
                ),
                "technique",
            ),
        ],
    ),
    Task(
        id="23_tree",
        name="add_up",
        form="repair",
        points=2,
        hints=(
            "How many atomics reach `total` now? How many would, if each block sent one?",
            "Put the block's 256 values into shared memory, and add them up in rounds, with a barrier in each.",
            "A thread with no element stores 0 in the tile. Use strides from 128 down to 1. Thread 0 makes the atomic.",
        ),
        cases=sums,
        harness=adds_up,
        reference=lambda total, values: total + int(values.sum()),
        rules=[time_within(2, when=is_timed)],
        also_right=[Edit("256", "512", "255", "511", "128", "256")],
        wrong=[
            Wrong("stores the block's total", Edit("atomicAdd(total, tile[0])", "*total = tile[0]"), "wrong-result"),
            Wrong(
                "stops the tree at a warp", Edit("> 0", ">= 32", "t == 0", "t < 32", "tile[0]", "tile[t]"), "technique"
            ),
        ],
    ),
    Task(
        id="23_many_values",
        name="add_up_2",
        form="repair",
        points=3,
        hints=(
            "If each thread takes 32 values, how many blocks do `n` values need?",
            "The kernel needs a loop before `block_sum`, and the launch needs a smaller grid.",
            "At turn `k`, take element `blockIdx.x * 8192 + threadIdx.x + 256 * k`, if there is one. Call `block_sum` "
            "once, after the loop. For the grid, divide `n` by 8,192 and round up.",
        ),
        cases=sums,
        harness=adds_up,
        reference=lambda total, values: total + int(values.sum()),
        rules=[
            many_values_for_each_thread,
            at_most(
                "load_sectors",
                TIMED // 4,
                is_timed,
                "At one turn, do neighbouring threads load neighbouring floats? Is each loaded once?",
            ),
            at_most(
                "global_writes",
                TIMED // 1024,
                is_timed,
                "That is one for each 1,024 values, so a block must add up its own first.",
            ),
        ],
        # tools/record_lesson_times.py times this grid-stride loop too.
        also_right=[
            Edit(
                "* 8192 +",
                "* blockDim.x +",
                "int k = 0; k < 32; k++",
                "int i = first; i < n; i += gridDim.x * blockDim.x",
                "int i = first + 256 * k;",
                "",
            )
        ],
        wrong=[
            Wrong("keeps the large grid", Edit("(n + 8191) // 8192", "(n + 255) // 256"), "technique"),
            Wrong(
                "gives each thread a stretch", Edit("8192 + thread", "8192 + 32 * thread", "256 * k", "k"), "technique"
            ),
        ],
    ),
]
