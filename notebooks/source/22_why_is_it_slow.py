"""Why is it slow? The data is on the device already, so that an answer is only its launches."""

from collections.abc import Callable

import numpy as np

from checker.emulator.events import Array, ClockRead, Launched
from checker.exercises import Case, Complaint, Edit, Question, Task, Wrong, active_lanes, at_most, distinct, time_within
from checker.exercises.inputs import LONG_SHAPES
from checker.worker.run import Run

TIMED = 2**18  # elements, which fill an H100
SLOW_KERNEL = """
__global__ void work(float *a) {
    float x = *a;
    for (int turn = 0; turn < 100000; turn++) x = x * 0.5f + 1;
    *a = x;
}
"""
Answer = Callable[..., object]


def tries_the_timer(kernel_ms: Callable[..., float]) -> bool:
    """More launches stand in for the time that an upload and a first launch take."""
    import pycuda.driver as cuda
    from pycuda.compiler import SourceModule

    kernel, d_value = SourceModule(SLOW_KERNEL).get_function("work"), cuda.to_device(np.zeros(1, np.float32))
    calls = []

    def work(times: int) -> None:
        for _ in range(times):
            kernel(d_value, block=(1, 1, 1))

    def upload() -> None:
        calls.append("upload")
        work(3)
        cuda.Context.synchronize()

    def launch() -> None:
        if not calls:
            raise Complaint("`launch()` was called before `upload()`, so the kernel had no data.")
        work(1 if "launch" in calls else 3)
        calls.append("launch")

    reported = kernel_ms(upload, launch)
    if "launch" not in calls or not isinstance(reported, float | np.floating):
        raise Complaint(f"It must call `launch()`, and return its time as a float. It returned {reported!r}.")
    start, end = cuda.Event(), cuda.Event()
    work(1)
    start.record()
    work(1)
    end.record()
    end.synchronize()
    true = end.time_since(start)
    cuda.memcpy_dtoh(np.empty(1, np.float32), d_value)
    told = f"It returned {reported:.3g}, and one ordinary launch takes about {true:.3g} ms."
    if reported < true / 1.5:
        raise Complaint(f"{told} Is the kernel inside the interval, and is the result in ms?")
    if not reported < true * 1.5:
        raise Complaint(f"{told} What else is inside the interval: the upload, the first launch, or several launches?")
    return True


def reads_no_host_clock(run: Run, case: Case) -> str | None:
    if any(read.is_hosts for read in run.of(ClockRead)):
        return "Use two events, and no clock of the host's. That one also counts the time that the calls take."
    return None


def changed_by(work: Answer, values: Array, *arguments: object) -> Array:
    import pycuda.driver as cuda

    d_values = cuda.to_device(values)
    work(d_values, *arguments)
    return np.asarray(cuda.from_device_like(d_values, values))


def adds_sales(add_sales: Answer, totals: Array, shops: Array, amounts: Array) -> Array:
    import pycuda.driver as cuda

    d_shops, d_amounts = cuda.to_device(shops), cuda.to_device(amounts)
    return changed_by(add_sales, totals, d_shops, d_amounts, shops.size)


def a_thread_for_each_element(run: Run, case: Case) -> str | None:
    threads, size = sum(launch.thread_count for launch in run.of(Launched)), case["matrix"].size
    return f"The result is right, but {threads:,} threads shared {size:,} elements." if threads < size else None


def projected(savings: Array, months: int) -> Array:
    rates, payments = np.array([[1.004], [1], [1.002], [0.999]]), np.array([[0], [5], [2], [8]])
    for _ in range(months):
        savings = savings * rates + payments
    return savings


def sales(rng: np.random.Generator) -> list[Case]:
    return [
        {
            "totals": distinct(rng, 8, np.int32),
            "shops": rng.integers(0, 8, n, np.int32),
            "amounts": rng.integers(1, 1000, n, np.int32),
        }
        for n in (1, 300, TIMED)
    ]


FULL_GRID = "block=(256, 1, 1), grid=(n // 256 + 1, 1)"
BY_BLOCK = "int plan = blockIdx.y;\n    int person = blockIdx.x * blockDim.x + threadIdx.x;"
BY_THREAD = "int i = blockIdx.x * blockDim.x + threadIdx.x, plan = i / {0} % 4, person = i / (4 * {0}) * {0} + i % {0};"
ONE_ROW_OF_BLOCKS = ("((n + 255) // 256, 4)", "(n // 64 + 1, 1)")
WARM_UP = "launch()  # the warm-up"

EXERCISES = [
    Question(
        id="22_clocks",
        name="elapsed",
        form="predict",
        points=1,
        hints=(
            "Which of the three calls make the host wait, and for what?",
            "A launch returns at once. The copy back cannot begin until the kernel has ended.",
            "Draw a line for the host and one for the device. Where is the host during the kernel's 2 ms?",
        ),
        expected={"b to c": 0, "c to d": 6, "a to d": 10, "b to c, with the wait": 2},
        feedback={
            "b to c": "Does the launch wait for the kernel?",
            "c to d": "At `c`, the kernel has only just begun. What must end before the copy can start?",
            "a to d": "The two copies and the kernel run one after another.",
            "b to c, with the wait": "The wait returns when the kernel has ended.",
        },
        also_right=[Edit('"c to d": 6', '"c to d": 2.0 + 4.0')],
        wrong=[
            Wrong("thinks that a launch waits", Edit('"b to c": 0', '"b to c": 2'), "wrong-value"),
            Wrong("loses the kernel's time", Edit('"c to d": 6', '"c to d": 4'), "wrong-value"),
        ],
    ),
    Task(
        id="22_timer",
        name="kernel_ms",
        form="repair",
        points=2,
        hints=(
            "Which work is between the two readings, and has it finished by the second one?",
            "The upload and one launch must come before the interval. A second launch goes inside it.",
            "Upload, launch, record, launch, record, wait for the second event, and then use `time_since`.",
        ),
        cases=lambda rng: [{}],
        harness=tries_the_timer,
        reference=lambda: True,
        result_from=None,
        rules=[reads_no_host_clock],
        also_right=[
            Edit("launch()\n    end", "for _ in range(4):\n        launch()\n    end", "(start)", "(start) / 4")
        ],
        wrong=[
            Wrong("has no warm-up", Edit(WARM_UP, ""), "complaint"),
            Wrong("times the upload", Edit("start.record()", "start.record()\n    upload()"), "complaint"),
            Wrong("returns seconds", Edit("(start)", "(start) / 1000"), "complaint"),
            Wrong("does not wait", Edit("end.synchronize()", ""), "not-ready"),
        ],
    ),
    Task(
        id="22_grid",
        name="invert",
        form="repair",
        points=2,
        hints=(
            "How many of the 132 SMs get a block? How many lanes of each warp have a thread?",
            "A GPU needs many full warps on every SM. The kernel itself can stay as it is.",
            "Change `block` to a few hundred threads, and work out `grid` from `n`.",
        ),
        cases=lambda rng: [{"image": rng.integers(0, 256, n).astype(np.float32)} for n in (1, 300, TIMED)],
        harness=lambda invert, image: changed_by(invert, image, image.size),
        reference=lambda image: 255 - image,
        rules=[time_within(2, when=lambda image: image.size == TIMED)],
        also_right=[Edit(FULL_GRID, "block=(256, 1, 1), grid=(528, 1)")],
        wrong=[
            Wrong("enlarges only the blocks", Edit(FULL_GRID, "block=(1024, 1, 1), grid=(8, 1)"), "technique"),
            Wrong("enlarges only the grid", Edit(FULL_GRID, "block=(16, 1, 1), grid=(n // 16 + 1, 1)"), "technique"),
        ],
    ),
    Task(
        id="22_launches",
        name="amplify",
        form="repair",
        points=2,
        hints=(
            "What differs from one launch to the next? How could a thread find those two things for itself?",
            "The row can come from the grid's second dimension, and the gain from an array on the device.",
            "Give the grid a `y` of `gains.size`, take the row from `blockIdx.y`, and pass `cuda.In(gains)`.",
        ),
        cases=lambda rng: [
            {"matrix": distinct(rng, shape), "gains": distinct(rng, shape[0])}
            for shape in ((1, 1), (3, 5), *LONG_SHAPES)
        ],
        harness=lambda amplify, matrix, gains: changed_by(amplify, matrix, gains, matrix.shape[1]),
        reference=lambda matrix, gains: matrix * gains[:, None],
        rules=[at_most("launches", 1, advice="It must cover the whole matrix."), a_thread_for_each_element],
        also_right=[
            Edit(
                "column = blockIdx.x",
                "column = blockIdx.y",
                "row = blockIdx.y",
                "row = blockIdx.x",
                "((columns + 255) // 256, gains.size)",
                "(len(gains), columns // 256 + 1)",
            )
        ],
        wrong=[
            Wrong("keeps one row of blocks", Edit("gains.size", "1"), "wrong-result"),
            Wrong(
                "moves the loop into one block",
                Edit(
                    "if (column < columns)",
                    "for (column = threadIdx.x; column < columns; column += 256)",
                    "(columns + 255) // 256",
                    "1",
                ),
                "technique",
            ),
        ],
    ),
    Task(
        id="22_divergence",
        name="project",
        form="repair",
        points=2,
        hints=(
            "Which plans do threads 0, 1, 2 and 3 get? So how many of the four loops does their warp run?",
            "All 32 lanes of a warp should have the same plan, and 32 different people.",
            "Take `plan` from `blockIdx.y`, in a grid that is 4 blocks high, and `person` from the `x` dimension.",
        ),
        cases=lambda rng: [
            {"savings": distinct(rng, (4, n)), "months": months} for n, months in ((1, 1), (5, 12), (2048, 60))
        ],
        harness=lambda project, savings, months: changed_by(project, savings, savings.shape[1], months),
        reference=projected,
        rules=[active_lanes(28 / 32, when=lambda savings, months: savings.shape[1] == 2048)],
        also_right=[Edit(BY_BLOCK, BY_THREAD.format(32), *ONE_ROW_OF_BLOCKS)],
        wrong=[
            Wrong(
                "gives each half of a warp a plan",
                Edit(BY_BLOCK, BY_THREAD.format(16), *ONE_ROW_OF_BLOCKS),
                "technique",
            ),
            Wrong("forgets the grid's height", Edit("// 256, 4)", "// 256, 1)"), "wrong-result"),
        ],
    ),
    Task(
        id="22_atomics",
        name="add_sales",
        form="review",
        points=3,
        hints=(
            "How many atomics reach each of the 8 totals? If each block sent only 8, how many would that be?",
            "Give each block 8 totals of its own, in shared memory. That helps only if a block has many sales.",
            "Clear the 8 shared totals, wait, add the sale, wait, and add the 8 to `totals`. Use blocks of 256.",
        ),
        cases=sales,
        harness=adds_sales,
        reference=lambda totals, shops, amounts: totals + np.bincount(shops, amounts, 8).astype(np.int32),
        rules=[time_within(2, when=lambda totals, shops, amounts: shops.size == TIMED)],
        also_right=[Edit("256", "512", "255", "511")],
        wrong=[
            Wrong("keeps the small blocks", Edit("256", "16", "255", "15"), "technique"),
            Wrong(
                "stores the block's totals", Edit("atomicAdd(&totals[t], own[t])", "totals[t] = own[t]"), "wrong-result"
            ),
        ],
    ),
]
