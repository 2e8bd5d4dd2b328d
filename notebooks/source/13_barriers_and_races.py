"""Barriers and races."""

import numpy as np

from checker.emulator.events import Array, Launched
from checker.exercises import Case, Edit, Question, Task, Wrong, at_most, distinct, uses_shared_memory
from checker.exercises.counting import busy_threads
from checker.worker.run import Run

BUDGETED_DIGITS, MOST_GLOBAL_WRITES = 4000, 2000
MANY_PAYMENTS = 300
BARRIER = "__syncthreads();"


# One element may rightly take a short cut.
THROUGH_A_TILE = uses_shared_memory(when=lambda first, *others: first.size > 1)
FEW_GLOBAL_WRITES = at_most(
    "global_writes",
    MOST_GLOBAL_WRITES,
    when=lambda digits: digits.size == BUDGETED_DIGITS,
    advice="How many does one block need to make, however many digits it counts? And how many blocks are there?",
)


def tile_fits_exactly(run: Run, case: Case) -> str | None:
    given, needed = max((launch.shared_bytes for launch in run.of(Launched)), default=None), case["scores"].nbytes
    if given in (None, needed):
        return None
    return f"The result is right, but the launch gives the tile {given:,} bytes, which is not exactly what it needs."


def shares_the_work(run: Run, case: Case) -> str | None:
    is_shared = any(busy_threads(launch) > 1 for launch in run.of(Launched))
    if is_shared or case["amounts"].size < MANY_PAYMENTS:
        return None
    return "The result is right, but one thread did all the work. How can many threads add to one total safely?"


def payments(rng: np.random.Generator) -> list[Case]:
    return [
        {"accounts": rng.integers(0, size, n, np.int32), "amounts": distinct(rng, n, np.int32), "size": size}
        for n, size in ((1, 1), (5, 2), (3, 9), (64, 7), (7, 1031), (1031, 20))
    ]


def balances(accounts: Array, amounts: Array, size: int) -> Array:
    return np.bincount(accounts, amounts, size).astype(np.int32)


EXERCISES = [
    Question(
        id="13_lost_updates",
        name="possible",
        form="predict",
        points=1,
        hints=(
            "What happens if each thread finishes before the next begins? And if all three load before any stores?",
            "Each thread stores one more than the value that it loaded, even if that value is out of date by then.",
            "Write out the three loads and three stores in a few orders. Try letting just two of the threads overlap.",
        ),
        expected={11, 12, 13},
        feedback={
            (13,): "That is the result if they take turns. What if one loads before another has stored?",
            (11,): "That is the result if all three load first. Nothing forces that order either.",
            frozenset({11, 13}): "Those are the two extremes. What if only two of the threads overlap?",
            frozenset({12, 13}): "Could more than one update be lost?",
            frozenset({10, 11, 12, 13}): "Some thread stores last. What is the least that it can store?",
        },
        also_right=["possible = {13, 12, 11}", "possible = range(11, 14)"],
        wrong=[
            Wrong("takes += for one step", "possible = [13]", "wrong-value"),
            Wrong("thinks that every update can be lost", "possible = [10, 11, 12, 13]", "wrong-value"),
        ],
    ),
    Task(
        id="13_barrier",
        name="rolled",
        form="repair",
        points=2,
        hints=(
            "Which thread fills the slot that thread 31 reads? Is it sure to have done so?",
            "A barrier divides a kernel into a before and an after, for every thread of the block.",
            "Find the line that writes the tile and the line that reads it. Every thread must meet the barrier.",
        ),
        cases=lambda rng: [{"rings": distinct(rng, (rows, 64))} for rows in (1, 2, 17)],
        reference=lambda rings: np.roll(rings, -1, axis=1),
        rules=[THROUGH_A_TILE],
        also_right=[Edit("tile[t] = ring[t]", "tile[(t + 63) % 64] = ring[t]", "tile[(t + 1) % 64]", "tile[t]")],
        wrong=[
            Wrong("a barrier too early", Edit(BARRIER, "", "tile[t] =", f"{BARRIER} tile[t] ="), "race"),
            Wrong("waits only for its warp", Edit(BARRIER, "__syncwarp();"), "race"),
            Wrong(
                "a barrier in each branch",
                Edit(BARRIER, f"if (t < 32) {BARRIER}\n    else {BARRIER}"),
                "divergent-barrier",
            ),
            Wrong("skips the tile", Edit(BARRIER, "", "= tile[(t + 1)", "= ring[(t + 1)"), "race"),
            Wrong("uses numpy", Edit("return result", "return np.roll(rings, -1, axis=1)"), "not-on-device"),
        ],
    ),
    Task(
        id="13_review_tiles",
        name="nearest",
        form="review",
        points=3,
        hints=(
            "With 1 home and 5 stations, who loads `tile[3]`? With 200 stations, what may a fast thread do next "
            "while a slow one is still in the inner loop?",
            "A thread without a home still has a share of the tile to load. And a tile must be read to the end "
            "before it is filled again.",
            "Look at the early `return`: which accesses really need its protection? Then follow one thread from the "
            "end of the outer loop's body back to its start.",
        ),
        cases=lambda rng: [
            {"homes": distinct(rng, n) * np.float32(m / n) + np.float32(0.1), "stations": distinct(rng, m)}
            for n, m in ((1, 1), (1, 5), (64, 64), (70, 40), (64, 130), (150, 200), (3, 1031), (1031, 9))
        ],
        reference=lambda homes, stations: np.abs(homes[:, None] - stations).min(axis=1),
        rules=[THROUGH_A_TILE],
        harmless=["first <= m"],
        also_right=[
            Edit(
                f"{BARRIER}  // everyone",
                "// everyone",
                "int size =",
                f"{BARRIER}\n        int size =",
                "if (i < n) home = homes[i];",
                "home = homes[min(i, n - 1)];",
            )
        ],
        wrong=[
            Wrong("fills the tile but never reads it", Edit("tile[k]", "stations[first + k]"), "technique"),
            Wrong(
                "keeps the early return",
                Edit("if (i < n) home =", "if (i >= n) return;\n    home ="),
                "divergent-barrier",
            ),
            Wrong("one barrier for a tile that is refilled", Edit(f"{BARRIER}  // everyone", "// everyone"), "race"),
            Wrong(
                "puts the barriers under the guard",
                Edit("for (int first", "if (i < n) for (int first"),
                "divergent-barrier",
            ),
            Wrong("drops the guard with the return", Edit("if (i < n) ", ""), "out-of-bounds"),
            Wrong(
                "gives up the tile",
                Edit("if (t < size) tile[t] = stations[first + t];", "", "tile[k]", "stations[first + k]"),
                "technique",
            ),
        ],
    ),
    Task(
        id="13_shared_size",
        name="ranks",
        form="repair",
        points=1,
        hints=(
            "For 10 scores, how much room does the launch give, and how much does the kernel use?",
            "A launch knows nothing of the tile's type. Like `mem_alloc`, it counts in bytes.",
            "Look at `shared=`, and at the type of the tile's elements.",
        ),
        cases=lambda rng: [{"scores": distinct(rng, n, np.float64)} for n in (1, 10, 33, 200)],
        reference=lambda scores: scores.argsort().argsort(),
        rules=[THROUGH_A_TILE, tile_fits_exactly],
        also_right=[Edit("scores.nbytes", "n * np.dtype(np.float64).itemsize")],
        wrong=[
            Wrong("gives no size", Edit(", shared=scores.nbytes", ""), "out-of-bounds"),
            Wrong("counts elements", Edit("scores.nbytes", "scores.size"), "out-of-bounds"),
            Wrong("counts floats", Edit("scores.nbytes", "4 * n"), "out-of-bounds"),
            Wrong("asks for all there is", Edit("scores.nbytes", "49152"), "technique"),
        ],
    ),
    Task(
        id="13_review_totals",
        name="balances",
        form="review",
        points=2,
        hints=(
            "What if two payments name the same account? And what does `totals` hold, on the device, at the start?",
            "An update that threads share must be atomic, and it must start from a known value.",
            "Look at the `+=` in the kernel, and at which way `cuda.Out` copies.",
        ),
        cases=payments,
        reference=balances,
        rules=[shares_the_work],
        also_right=[
            Edit(
                "np.zeros(size, np.int32)",
                "cuda.mem_alloc(4 * size)\n    cuda.memset_d32(totals, 0, size)",
                "cuda.InOut(totals)",
                "totals",
                "return totals",
                "return cuda.from_device(totals, size, np.int32)",
            ),
            '''
            gather = SourceModule("""
            __global__ void gather(int *totals, const int *accounts, const int *amounts, int n) {
                int sum = 0;
                for (int i = 0; i < n; i++) if (accounts[i] == blockIdx.x) sum += amounts[i];
                totals[blockIdx.x] = sum;
            }
            """).get_function("gather")

            def balances(accounts, amounts, size):
                out, n = np.empty(size, np.int32), np.int32(len(amounts))
                gather(cuda.Out(out), cuda.In(accounts), cuda.In(amounts), n, block=(1, 1, 1), grid=(size, 1))
                return out
            ''',
        ],
        wrong=[
            Wrong(
                "leaves it all to one thread",
                Edit(
                    "if (i < n) atomicAdd(&totals[accounts[i]], amounts[i])",
                    "if (i == 0) for (; i < n; i++) totals[accounts[i]] += amounts[i]",
                ),
                "technique",
            ),
            Wrong(
                "loses updates",
                Edit("atomicAdd(&totals[accounts[i]], amounts[i])", "totals[accounts[i]] += amounts[i]"),
                "race",
            ),
            Wrong("zeroes only the host's totals", Edit("cuda.InOut", "cuda.Out"), "uninitialized"),
            Wrong(
                "zeroes inside the kernel, where blocks do not wait for each other",
                Edit(
                    "int n) {",
                    "int n, int size) {",
                    "if (i < n)",
                    f"if (i < size) totals[i] = 0;\n    {BARRIER}\n    if (i < n)",
                    "n, block=",
                    "n, np.int32(size), block=",
                ),
                "race",
            ),
        ],
    ),
    Task(
        id="13_histogram",
        name="histogram",
        form="write",
        points=3,
        hints=(
            "What must be true of a block's ten bins before anyone counts, and before anyone reads them?",
            "There are three phases: clear the shared bins, count into them, add them to the global ones. Each must "
            "end before the next begins, and two of them need atomics.",
            "Let threads 0 to 9 do the first and last phases, a bin each. No thread may return early, and the global "
            "counts must start at zero.",
        ),
        cases=lambda rng: [{"digits": rng.integers(0, 10, n, np.int32)} for n in (1, 7, 256, 517, BUDGETED_DIGITS)],
        reference=lambda digits: np.bincount(digits, minlength=10),
        rules=[FEW_GLOBAL_WRITES, THROUGH_A_TILE],
        also_right=[
            Edit("(digits.size + 127) // 128", "digits.size // 32 + 1", "(128, 1, 1)", "(32, 1, 1)"),
            '''
            module = SourceModule("""
            __global__ void count(const int *digits, int n, unsigned *out) {
                __shared__ unsigned own[32][10];
                for (int d = 0; d < 10; d++) own[threadIdx.x][d] = 0;
                for (int i = threadIdx.x; i < n; i += 32) own[threadIdx.x][digits[i]]++;
                __syncthreads();
                if (threadIdx.x >= 10) return;
                unsigned sum = 0;
                for (int t = 0; t < 32; t++) sum += own[t][threadIdx.x];
                out[threadIdx.x] = sum;
            }
            """)

            def histogram(digits):
                out = np.empty(10, np.uint32)
                module.get_function("count")(cuda.In(digits), np.int32(len(digits)), cuda.Out(out), block=(32, 1, 1))
                return out
            ''',
        ],
        wrong=[
            Wrong("never clears the shared bins", Edit("if (t < 10) bins[t] = 0;", ""), "uninitialized"),
            Wrong("never clears the global counts", Edit("cuda.InOut", "cuda.Out"), "uninitialized"),
            Wrong("loses updates in the block", Edit("atomicAdd(&bins[digits[i]], 1)", "bins[digits[i]]++"), "race"),
            Wrong(
                "loses updates between blocks", Edit("atomicAdd(&counts[t], bins[t])", "counts[t] += bins[t]"), "race"
            ),
            Wrong("reads the bins too soon", Edit(f"{BARRIER}  // everyone", "// everyone"), "race"),
            Wrong("counts straight into global memory", Edit("&bins[digits[i]]", "&counts[digits[i]]"), "technique"),
            Wrong("uses numpy", Edit("return counts", "return np.bincount(digits, minlength=10)"), "not-on-device"),
        ],
    ),
]
