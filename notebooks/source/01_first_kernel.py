"""Your first kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np

from checker.emulator.events import Array, Copied
from checker.exercises import Case, Edit, Question, Task, Wrong, distinct
from checker.exercises.counting import downloads, uploads
from checker.worker.run import Run

COPY_BACK = "cuda.memcpy_dtoh(result, d_values)"
WRAPPERS = "cuda.InOut(balances), cuda.Out(old), cuda.In(amounts)"
CLEARED = "np.zeros_like(values)"
COMPARED = "np.array_equal(target, values)"


def with_partial_download(download_works: Callable[..., object], values: Array, left_out: list[int]) -> object:
    import pycuda.driver as cuda

    def download(target: Array, d_values: Any) -> None:
        before = target[left_out]
        cuda.memcpy_dtoh(target, d_values)
        target[left_out] = before

    return download_works(values, download)


def partial_downloads(rng: np.random.Generator) -> list[Case]:
    gaps: list[tuple[int, list[int]]] = [
        (1, []),
        (1, [0]),
        (20, []),
        (20, [0]),
        (20, [int(rng.integers(2, 18))]),
        (20, [19]),
    ]
    trials = [(distinct(rng, n), left_out) for n, left_out in gaps]
    # A target filled with a value that the data may hold proves nothing.
    trials.append((np.arange(1, 21, dtype=np.float32), [0]))
    return [{"values": values, "indices that download leaves out": left_out} for values, left_out in trials]


def both_results_come_back(run: Run, case: Case) -> str | None:
    if sum(copy.kernel_bytes for copy in run.of(Copied) if copy.host) >= 2 * case["balances"].nbytes:
        return None
    return "The result is right, but the kernel writes two arrays and only one came back. Fetch both from the device."


def two_copies_each_way(run: Run, case: Case) -> str | None:
    up, down = len(uploads(run)), len(downloads(run))
    if max(up, down) <= 2:
        return None
    return f"The result is right, but the copies number {up:,} up and {down:,} back. Two each way are enough."


EXERCISES = [
    Question(
        id="01_two_copies",
        name="held",
        form="predict",
        points=1,
        hints=(
            "Which of those lines touch host memory, and which touch device memory?",
            "A copy sends the values of that moment. Later changes on one side do not reach the other.",
            "Note the value of `a[0]` at the moment of `memcpy_htod`. Is there any copy after that line?",
        ),
        expected={"host": 7, "device": 10},
        feedback={
            "host": "Only a line of Python, or a copy back, can change a host array.",
            "device": "What did the device receive, and what did the kernel then do to it?",
        },
        also_right=["held = dict(device=5.0 * 2, host=np.float32(7))"],
        wrong=[
            Wrong("expects the result to come back by itself", 'held = {"host": 10, "device": 10}', "wrong-value"),
            Wrong("expects the copy to stay linked", 'held = {"host": 7, "device": 14}', "wrong-value"),
        ],
    ),
    Task(
        id="01_copy_back",
        name="doubled",
        form="repair",
        points=1,
        hints=(
            "Which of the four steps is missing?",
            "The kernel changes device memory only. `result` is host memory, and nothing writes to it.",
            "One line belongs between the launch and the `return`. Check the order of its arguments.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (1, 20, 32, 1031)],
        reference=lambda values: 2 * values,
        also_right=[Edit(COPY_BACK, "result = cuda.from_device(d_values, values.shape, values.dtype)")],
        wrong=[
            Wrong("waits, but does not copy", Edit(COPY_BACK, "cuda.Context.synchronize()"), "unread-result"),
            Wrong("swaps the arguments", Edit(COPY_BACK, "cuda.memcpy_dtoh(d_values, result)"), "argument-mismatch"),
            Wrong("copies the wrong way", Edit(COPY_BACK, "cuda.memcpy_htod(d_values, result)"), "unread-result"),
            Wrong("doubles in numpy", Edit("return result", "return 2 * values"), "not-on-device"),
        ],
    ),
    Task(
        id="01_round_trip",
        name="download_works",
        form="review",
        points=2,
        hints=(
            "What would this function return if `download` did nothing at all?",
            "A test proves something only if it would fail without the thing that it tests.",
            "Look at what `target` holds before `download` is called.",
        ),
        cases=partial_downloads,
        reference=lambda values, left_out: not left_out,
        harness=with_partial_download,
        result_from=None,
        advice={
            "wrong-result": "every element of `target` must be certain to be wrong before the download, and every "
            "one must be compared after it.",
        },
        also_right=[
            Edit(CLEARED, "-values", COMPARED, "(target == values).all()"),
            Edit(CLEARED, "np.full_like(values, np.nan)"),
        ],
        wrong=[
            Wrong("never clears the target", Edit(CLEARED, "values + 0"), "wrong-result"),
            Wrong("clears only the last", Edit(CLEARED, "values.copy()\n    target[-1] = 0"), "wrong-result"),
            Wrong("compares only the last", Edit(COMPARED, "target[-1] == values[-1]"), "wrong-result"),
            Wrong("starts from a legal value", Edit(CLEARED, "np.ones_like(values)"), "wrong-result"),
            Wrong("a float64 target", Edit(CLEARED, "np.zeros(values.size)"), "copy-overrun"),
            Wrong("compares one element", Edit(COMPARED, "target[0] == values[0]"), "wrong-result"),
            Wrong(
                "clears the original too",
                Edit("target = np.zeros_like(values)", "target = values\n    target[:] = 0"),
                "wrong-result",
            ),
        ],
    ),
    Task(
        id="01_wrappers",
        name="deposit",
        form="repair",
        points=2,
        hints=(
            "For each array: does the kernel need its old contents, and do you need its new ones?",
            "`In` copies to the device, `Out` copies back, and `InOut` does both. `+=` reads before it writes.",
            "All three wrappers in the launch are wrong. Nothing else is.",
        ),
        cases=lambda rng: [{"balances": distinct(rng, n), "amounts": distinct(rng, n)} for n in (1, 20, 1031)],
        reference=lambda balances, amounts: (balances + amounts, balances),
        rules=[two_copies_each_way, both_results_come_back],
        advice={
            "wrong-result": "`result[0]` is `balances` and `result[1]` is `old`. The kernel writes both, and both "
            "must come back.",
        },
        also_right=[Edit("cuda.In(amounts)", "cuda.to_device(amounts)")],
        wrong=[
            Wrong("Out for an array that is read", Edit("cuda.InOut(balances)", "cuda.Out(balances)"), "uninitialized"),
            Wrong("In for a result", Edit("cuda.Out(old)", "cuda.In(old)"), "wrong-result"),
            Wrong(
                "keeps the old balances on the host",
                Edit("np.zeros_like(balances)", "balances.copy()", "cuda.Out(old)", "cuda.mem_alloc(old.nbytes)"),
                "technique",
            ),
            Wrong(
                "InOut for everything",
                Edit(WRAPPERS, "cuda.InOut(balances), cuda.InOut(old), cuda.InOut(amounts)"),
                "technique",
            ),
        ],
    ),
    Task(
        id="01_areas",
        name="areas",
        form="write",
        points=3,
        hints=(
            "Which arrays must reach the device, and which one must come back?",
            "A kernel takes a `float *` for each array and an `int` for the length. Each thread does one element.",
            "Copy the `twice` kernel and its launch, and give them two more arrays. Keep the `if` and the block count.",
        ),
        cases=lambda rng: [{"widths": distinct(rng, n), "heights": distinct(rng, n)} for n in (1, 20, 64, 2500)],
        reference=lambda widths, heights: widths * heights,
        also_right=[
            """
            def areas(widths, heights):
                source = "__global__ void times(float *a, float *b) { a[blockIdx.x] *= b[blockIdx.x]; }"
                times = SourceModule(source).get_function("times")
                times(cuda.InOut(widths), cuda.In(heights), block=(1, 1, 1), grid=(len(widths), 1))
                return widths
            """
        ],
        wrong=[
            Wrong("no copy back", Edit("cuda.from_device(d_out, n, np.float32)", "np.zeros(n)"), "unread-result"),
            Wrong("no copy up", Edit("cuda.to_device(heights)", "cuda.mem_alloc(heights.nbytes)"), "uninitialized"),
            Wrong(
                "numpy multiplies after a kernel that only copies",
                Edit("widths[i] * heights[i]", "widths[i]", "n, np.float32)", "n, np.float32) * heights"),
                "not-on-device",
            ),
            Wrong("only numpy", "def areas(widths, heights):\n    return widths * heights", "not-on-device"),
            Wrong(
                "a kernel that only copies what numpy worked out",
                Edit(
                    "widths[i] * heights[i]", "widths[i]", "cuda.to_device(widths)", "cuda.to_device(widths * heights)"
                ),
                "not-on-device",
            ),
        ],
    ),
]
