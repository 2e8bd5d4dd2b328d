"""Warps and reductions."""

import numpy as np

from checker.emulator.events import Launched
from checker.emulator.runtime.abi import Space
from checker.exercises import Case, Edit, Question, Task, Wrong, distinct
from checker.worker.run import Run

BARRIER = "__syncthreads();"
MANY_VALUES = 300
# Ten rounds cover 1,024 values, and a round needs only a few accesses.
MOST_ACCESSES = 100
ADD_PARTNER = "if (t < stride && t + stride < n) tile[t] += tile[t + stride];"
READ_LEFT = "int left = t >= stride ? tile[t - stride] : 0;"


def uses_shared_memory(run: Run, case: Case) -> str | None:
    uses = (use for launch in run.of(Launched) for use in launch.uses)
    is_read = any(use.read_end and use.buffer.space == Space.SHARED for use in uses)
    if is_read or next(iter(case.values())).size == 1:
        return None
    return "The result is right, but no kernel read from shared memory. The values must pass through it."


def works_in_rounds(run: Run, case: Case) -> str | None:
    for launch in run.of(Launched):
        if launch.accesses is None or not launch.accesses.size or case["values"].size != MANY_VALUES:
            continue
        if np.bincount(launch.accesses["thread"]).max() * launch.access_stride > MOST_ACCESSES:
            return (
                f"The result is right, but one thread used memory more than {MOST_ACCESSES} times for {MANY_VALUES} "
                "values. In rounds, each thread needs only a few additions."
            )
    return None


def one_write_for_each_warp(run: Run, case: Case) -> str | None:
    launches = run.of(Launched)
    writes, warps = sum(launch.global_writes for launch in launches), 0
    for launch in launches:
        warps += launch.thread_count // launch.block_size * -(-launch.block_size // 32)
    if writes <= warps <= case["readings"].size // 16 + 32:
        return None
    return (
        f"The result is right, but {warps:,} warps made {writes:,} writes to global memory. Let the 32 lanes of a "
        "warp combine 32 readings first, and let one of them write."
    )


def keeps_small_blocks(run: Run, case: Case) -> str | None:
    if all(launch.block_size == 64 for launch in run.of(Launched)):
        return None
    return "The result is right, but the blocks must keep their 64 threads. How can 64 threads look after 256 bins?"


def readings(rng: np.random.Generator) -> list[Case]:
    frosts = [-distinct(rng, n, np.int32) for n in (1, 20, 128, 1031)]
    # The largest comes last in one case and first in another, where a lost lane or block shows.
    return [{"readings": values} for values in (*frosts, np.sort(distinct(rng, 300, np.int32)), -np.sort(-frosts[2]))]


EXERCISES = [
    Question(
        id="20_six_values",
        name="tree",
        form="predict",
        points=1,
        hints=(
            "What is the first stride? What is half of it, rounded down?",
            "In a round, each thread below the stride adds one value. Any value beyond twice the stride is left out.",
            "Write out `tile[0]`, `tile[1]` and `tile[2]` after the first round. Which of them does the next one use?",
        ),
        expected={"strides": [3, 1], "total": 12},
        feedback={
            "strides": "The loop begins at `n / 2`, and halves the stride, rounding down, until it is 0.",
            "total": "Follow the kernel, and not what it was meant to do. Does every value reach `tile[0]`?",
        },
        also_right=['tree = {"strides": (3, 1), "total": 1 + 4 + 2 + 5}'],
        wrong=[
            Wrong("gives the true sum", Edit("12}", "21}"), "wrong-value"),
            Wrong("rounds up", Edit("[3, 1]", "[3, 2, 1]"), "wrong-value"),
        ],
    ),
    Task(
        id="20_tree",
        name="tree_sum",
        form="repair",
        points=2,
        hints=(
            "Which first strides can be halved down to 1 with nothing left over?",
            "Begin with a power of two that is at least half of `n`. Some threads then have no partner.",
            "512 is large enough for every `n`. Add a second condition to the `if`, about `t + stride`.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n, np.int32)} for n in (1, 6, 7, 64, MANY_VALUES, 1024)],
        reference=np.sum,
        rules=[uses_shared_memory, works_in_rounds],
        # After the last barrier every thread holds the same total.
        harmless=["if (true) *total"],
        also_right=[
            Edit(
                "int stride = 512; stride > 0; stride /= 2",
                "int left = n; left > 1; left = (left + 1) / 2",
                ADD_PARTNER,
                "if (t < left / 2) tile[t] += tile[t + (left + 1) / 2];",
            )
        ],
        wrong=[
            Wrong("adds partners that do not exist", Edit(" && t + stride < n", ""), "uninitialized"),
            Wrong("rounds up only the first stride", Edit("= 512", "= (n + 1) / 2"), "wrong-result"),
            Wrong(
                "leaves it all to one thread",
                Edit(ADD_PARTNER, "if (t == 0 && stride == 1) for (int k = 1; k < n; k++) tile[0] += tile[k];"),
                "technique",
            ),
        ],
    ),
    Task(
        id="20_shuffle",
        name="warmest",
        form="review",
        points=2,
        hints=(
            "Which lanes are missing when there are 20 readings? How many are in the last warp of a block of 100?",
            "Every lane must exist and reach the shuffle. A lane with no reading needs a value that cannot win.",
            "Replace the early `return` with a start value for `v`, and make the block a multiple of 32.",
        ),
        cases=readings,
        reference=np.max,
        rules=[one_write_for_each_warp],
        also_right=[Edit("if (i < n) v = readings[i];", "v = readings[min(i, n - 1)];", "_down_", "_xor_")],
        wrong=[
            Wrong("takes 0 for neutral", Edit("v = -1000000", "v = 0"), "wrong-result"),
            Wrong("keeps the short warp", Edit("128", "100", "127", "99"), "uninitialized"),
            Wrong("lets every lane write", Edit("if (threadIdx.x % 32 == 0)", "if (i < n)"), "technique"),
        ],
    ),
    Task(
        id="20_scan",
        name="running_totals",
        form="write",
        points=3,
        hints=(
            "Where can a thread keep its neighbour's old value while the others finish reading?",
            "Split each round in two: everyone reads into a local variable, and then everyone writes.",
            "Start from the kernel above. Each round needs two barriers, and both must be outside any `if`.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n, np.int32)} for n in (1, 5, 33, MANY_VALUES, 1024)],
        reference=np.cumsum,
        rules=[works_in_rounds],
        harmless=["stride <= n"],
        also_right=[Edit("__shared__ int tile[1024];", "int *tile = a;", "tile[t] = a[t];", "", "a[t] = tile[t];", "")],
        wrong=[
            Wrong("waits only for its warp", Edit(f"{BARRIER}  // this", "__syncwarp();  // this"), "race"),
            Wrong("has no guard on the left", Edit(READ_LEFT, "int left = tile[t - stride];"), "out-of-bounds"),
            Wrong("uses numpy", Edit("return result", "return np.cumsum(values)"), "not-on-device"),
        ],
    ),
    Task(
        id="20_histogram",
        name="shades",
        form="review",
        points=2,
        hints=(
            "Who clears bin 200, and who adds it to the result? Has everyone counted by the time a bin is read?",
            "Each of the 64 threads must look after four bins. And the counting must end before the adding begins.",
            "Turn the first and the last step into loops over the bins, and put a barrier before the last.",
        ),
        cases=lambda rng: [
            {"pixels": rng.permutation(np.arange(255, 255 - n, -1) % 256 // step * step).astype(np.uint8)}
            for n, step in ((1, 1), (70, 5), (1031, 1))
        ],
        reference=lambda pixels: np.bincount(pixels, minlength=256),
        rules=[uses_shared_memory, keeps_small_blocks],
        also_right=[Edit("atomicAdd(&counts[bin]", "if (bins[bin]) atomicAdd(&counts[bin]")],
        wrong=[
            Wrong(
                "clears only 64 bins",
                Edit("for (int bin = t; bin < 256; bin += blockDim.x) bins[bin]", "bins[t]"),
                "uninitialized",
            ),
            Wrong("uses larger blocks", Edit("(64, 1, 1)", "(256, 1, 1)"), "technique"),
        ],
    ),
    Task(
        id="20_matmul",
        name="product",
        form="review",
        points=3,
        hints=(
            "When `a` is 3 x 10, which threads load from outside it? What may a fast thread do after the inner loop?",
            "Each load needs a guard on its own row and its own column, and a 0 where the guard fails. A tile must be "
            "read to the end before it is filled again.",
            "The load from `a` uses row `row` and column `first + x`. The load from `b` uses row `first + y` and "
            "column `col`. Add a barrier at the end of the outer loop's body.",
        ),
        cases=lambda rng: [
            {"a": distinct(rng, (m, n)), "b": distinct(rng, (n, p))}
            for m, n, p in ((1, 1, 1), (8, 16, 8), (3, 10, 9), (19, 21, 10))
        ],
        reference=np.matmul,
        rules=[uses_shared_memory],
        harmless=["first <= n", "int x = threadIdx.y, y = threadIdx.x"],
        also_right=[Edit("k < 8", "k < min(8, n - first)")],
        wrong=[
            Wrong("guards only the rows of a", Edit(" && first + x < n", ""), "out-of-bounds"),
            Wrong(
                "sends the spare threads away",
                Edit("float sum = 0;", "float sum = 0;\n    if (row >= m || col >= p) return;"),
                "divergent-barrier",
            ),
        ],
    ),
]
