"""Missing bounds checks."""

from typing import Any

import numpy as np

from checker.emulator.events import Array, Launched
from checker.emulator.runtime.abi import Space
from checker.exercises import Case, Edit, Question, Rule, Task, Wrong, distinct
from checker.exercises.counting import busy_threads
from checker.worker.run import Run

GUARD = "if (i < n) out[i] = i * i;"
LOOP = "for (int i = first; i < n; i += stride)"


def smoothed(values: Array) -> Array:
    result = values.copy()
    result[1:-1] = (values[:-2] + values[1:-1] + values[2:]) / 3
    return result


def launch_add(kernel: Any, data: Array, amount: float, threads: int, blocks: int) -> Array:
    import pycuda.driver as cuda

    kernel(cuda.InOut(data), np.float32(amount), np.int32(data.size), block=(threads, 1, 1), grid=(blocks, 1))
    return data


def keeps_blocks_of(threads: int) -> Rule:
    def rule(run: Run, case: Case) -> str | None:
        if all(launch.block_size == threads for launch in run.of(Launched)):
            return None
        return f"The result is right, but keep the blocks of {threads} threads. What should the spare ones do?"

    return rule


def keeps_the_length(run: Run, case: Case) -> str | None:
    needed = 4 * np.asarray(run.value).size
    buffers = (use.buffer for launch in run.of(Launched) for use in launch.uses)
    largest = max((buffer.size for buffer in buffers if buffer.space == Space.GLOBAL), default=0)
    if largest <= needed:
        return None
    return (
        f"The result is right, but the kernel's array takes {largest:,} bytes where {needed:,} are enough. "
        "It must have one 4-byte element for each result, and none for the spare threads."
    )


def shares_the_work(run: Run, case: Case) -> str | None:
    launch = run.of(Launched)[-1]
    # With only a few elements for each thread, a fair split may still leave many threads idle.
    if launch.accesses is None or case["data"].size < 8 * launch.thread_count:
        return None
    busy = busy_threads(launch)
    if 2 * busy > launch.thread_count:
        return None
    return f"The result is right, but only {busy} of the {launch.thread_count} threads did any work. Share it out."


EXERCISES = [
    Question(
        id="04_spare_threads",
        name="spare",
        form="predict",
        points=1,
        hints=(
            "How far do three blocks of 256 reach?",
            "A launch has blocks times threads-per-block threads, and every one of them runs the kernel.",
            "Find the total number of threads first. The other two answers follow from it; indices start at 0.",
        ),
        expected={"blocks": 4, "spare threads": 24, "highest index": 1023},
        feedback={
            "blocks": "Blocks come whole, and every element needs a thread.",
            "spare threads": "Count all the threads launched, then take away those with an element.",
            "highest index": "This kernel has no guard, so every thread writes. What is the last thread's index?",
        },
        also_right=['spare = {"blocks": -(-1000 // 256), "spare threads": -1000 % 256, "highest index": 4 * 256 - 1}'],
        wrong=[
            Wrong("rounds the grid down", Edit('"blocks": 4', '"blocks": 3'), "wrong-value"),
            Wrong("expects the GPU to stop at the end", Edit("1023", "999"), "wrong-value"),
        ],
    ),
    Task(
        id="04_guard",
        name="squares",
        form="repair",
        points=2,
        hints=(
            "When `n` is 20, which values does `i` take, and which of them are indices of `out`?",
            "Every thread of every block runs the kernel. Those without an element must do nothing.",
            "The store in the kernel needs a condition, and `n` is passed in for that purpose.",
        ),
        cases=lambda rng: [{"n": n} for n in (1, 16, 20, int(rng.integers(64, 80)) * 16 + 5)],
        reference=lambda n: np.arange(n) ** 2,
        rules=[keeps_blocks_of(16), keeps_the_length],
        also_right=[
            Edit(GUARD, "if (i >= n) return;\n    out[i] = i * i;"),
            Edit("(n + 15) // 16", "n // 16 + 1", "i < n", "n > i"),
            Edit(GUARD, "__shared__ int own[16];\n    own[i % 16] = i * i;\n    if (i < n) out[i] = own[i % 16];"),
        ],
        wrong=[
            Wrong("no guard", Edit(GUARD, "out[i] = i * i; "), "out-of-bounds"),
            Wrong("<= for <", Edit("i < n", "i <= n"), "out-of-bounds"),
            Wrong("an inverted guard", Edit("i < n", "i > n"), "out-of-bounds"),
            Wrong(
                "blocks of one thread, and no guard",
                Edit("if (i < n) ", "", "(16, 1, 1), grid=((n + 15) // 16, 1)", "(1, 1, 1), grid=(n, 1)"),
                "technique",
            ),
            Wrong(
                "pads the array, and has no guard",
                Edit("if (i < n) ", "", "empty(n,", "empty((n + 15) // 16 * 16,", "return out", "return out[:n]"),
                "technique",
            ),
            Wrong("guards the thread, not the index", Edit("i < n", "threadIdx.x < n"), "out-of-bounds"),
            Wrong("works it out in numpy", Edit("return out", "return np.arange(n) ** 2"), "not-on-device"),
        ],
    ),
    Task(
        id="04_review_halve",
        name="halved",
        form="review",
        points=2,
        hints=(
            "What is special about 64 elements in blocks of 32? Follow the code by hand for 1 element, then for 40.",
            "A launch can go wrong in two ways: a thread without an element, and an element without a thread.",
            "Look at the comparison in the kernel, and at the line that works out `blocks`.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (1, 20, 33, 64, 1031)],
        reference=lambda values: values / 2,
        rules=[keeps_blocks_of(32), keeps_the_length],
        also_right=[Edit("(data.size + 31) // 32", "int(np.ceil(data.size / 32))", "i < n", "i <= n - 1")],
        wrong=[
            Wrong("mends only the grid", Edit("i < n", "i <= n"), "out-of-bounds"),
            Wrong(
                "blocks of one thread, and the old guard",
                Edit("i < n", "i <= n", "(data.size + 31) // 32", "data.size", "(32, 1, 1)", "(1, 1, 1)"),
                "technique",
            ),
            Wrong("mends only the guard", Edit("(data.size + 31) // 32", "max(1, data.size // 32)"), "untouched"),
            Wrong("an inverted guard", Edit("i < n", "i > n"), "out-of-bounds"),
            Wrong(
                "finishes the tail in numpy",
                Edit(
                    "(data.size + 31) // 32",
                    "max(1, data.size // 32)",
                    "    return data",
                    "    data[32 * blocks :] /= 2\n    return data",
                ),
                "not-on-device",
            ),
        ],
    ),
    Task(
        id="04_stencil",
        name="smoothed",
        form="write",
        points=3,
        hints=(
            "Which threads lack a left neighbour, which a right one, and which have no element at all?",
            "There are three kinds of thread: spare ones, the two ends, and the rest. Read from one array and write "
            "to another, so that nobody reads a value that was just changed.",
            "Start from the `step` kernel above. Stop the spare threads first, then give the ends their own `if`.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (1, 2, 3, 20, 128, 1031)],
        reference=smoothed,
        advice={
            "wrong-result": "the two ends must keep their values, and every other element must get the mean of three.",
        },
        also_right=[
            '''
            module = SourceModule("""
            __global__ void inner(const float *a, float *b, int n) {
                int k = 1 + threadIdx.x + blockDim.x * blockIdx.x;
                if (k + 1 < n) b[k] = (a[k - 1] + a[k] + a[k + 1]) * (1.0f / 3);
            }
            """)

            def smoothed(values):
                a, b = cuda.to_device(values), cuda.to_device(values)
                n = len(values)
                module.get_function("inner")(a, b, np.int32(n), block=(32, 1, 1), grid=(n // 32 + 1, 1))
                return cuda.from_device_like(b, values)
            '''
        ],
        wrong=[
            Wrong("forgets the left end", Edit("i == 0 || i == n - 1", "i == n - 1"), "out-of-bounds"),
            Wrong("forgets the right end", Edit("i == 0 || i == n - 1", "i == 0"), "out-of-bounds"),
            Wrong("divides two ints", Edit("/ 3.0f", "* (1 / 3)"), "wrong-result"),
            Wrong("leaves the ends unwritten", Edit("out[i] = in[i];", "return;"), "wrong-result"),
            Wrong(
                "smooths in place",
                Edit(
                    "(in[i - 1] + in[i] + in[i + 1])",
                    "(out[i - 1] + out[i] + out[i + 1])",
                    "cuda.Out",
                    "cuda.InOut",
                    "np.empty_like(values)",
                    "values.copy()",
                ),
                "race",
            ),
        ],
    ),
    Task(
        id="04_grid_stride",
        name="add_kernel",
        form="write",
        points=3,
        hints=(
            "With 8 threads in all and 20 elements, which elements should thread 5 take?",
            "Each thread loops. It starts at its usual index, and its step is the number of threads in the launch.",
            "A C loop reads `for (int i = start; condition; i += step)`. The step needs `gridDim.x` and `blockDim.x`.",
        ),
        cases=lambda rng: [
            {"data": distinct(rng, n), "amount": float(rng.integers(1, 9)), "threads": threads, "blocks": blocks}
            for n, threads, blocks in ((1, 4, 1), (20, 4, 2), (20, 16, 3), (33, 1, 1), (1031, 32, 3))
        ],
        reference=lambda data, amount, threads, blocks: data + amount,
        harness=launch_add,
        rules=[shares_the_work],
        advice={
            "untouched": "the launch is fixed. Between them, its threads must take every element from 0 to `n - 1`.",
        },
        also_right=[
            Edit(
                "for (int i = first; i < n; i += stride) data[i] += amount;",
                "int share = (n + stride - 1) / stride;\n"
                "    for (int i = first * share; i < min(n, (first + 1) * share); i++) data[i] += amount;",
            )
        ],
        wrong=[
            Wrong(
                "one element a thread",
                Edit(LOOP, "int i = first; if (i < n)"),
                "untouched",
            ),
            Wrong("one thread does it all", Edit(LOOP, "if (first == 0) for (int i = 0; i < n; i++)"), "technique"),
            Wrong(
                "one block does it all",
                Edit(LOOP, "if (blockIdx.x == 0) for (int i = first; i < n; i += blockDim.x)"),
                "technique",
            ),
            Wrong("steps by one block", Edit("gridDim.x * blockDim.x", "blockDim.x"), "race"),
            Wrong("<= for <", Edit("i < n", "i <= n"), "out-of-bounds"),
        ],
    ),
]
