"""Host code in C."""

import numpy as np

from checker.emulator.events import Launched
from checker.exercises import Case, CFunction, CProgram, Edit, Question, Wrong, distinct, flows
from checker.exercises.inputs import joined
from checker.worker.run import Run

SUCCESS, OUT_OF_MEMORY = 0, 2
MANY_NUMBERS = 1031


def grid_comes_first(run: Run, case: Case) -> str | None:
    """A larger `threads` hides the swap from every case that is quick to run, but not from the smallest."""
    launch = run.of(Launched)[0]
    if launch.block_size > 1 or launch.grid[0] <= case["n"] + 1:
        return None
    return (
        f"The result is right, but for {case['n']} elements the launch has {launch.grid[0]:,} blocks of 1 thread. "
        "Which of the two numbers grows with `n`, and what is its limit?"
    )


def kernel_squares(run: Run, case: Case) -> str | None:
    """The squares must come down from the device without having gone up."""
    squares = case["numbers"] ** 2
    is_sent, is_fetched = (np.isin(squares, joined(arrays)).all() for arrays in (flows.sent(run), flows.fetched(run)))
    if squares.size < MANY_NUMBERS or (is_fetched and not is_sent):
        return None
    return "The numbers are right, but the host worked them out. Upload the input, and let the kernel square it."


EXERCISES = [
    Question(
        id="15_who_reports",
        name="first_error",
        language="cuda-c",
        form="predict",
        points=1,
        hints=(
            "In which program does the kernel begin to run at all?",
            "A launch has no status of its own. A refusal is known at once, and a fault only when the kernel has run.",
            "Find each program's row in the table above the exercise.",
        ),
        expected={"A": 2, "B": 3},
        feedback={
            "A": "A launch returns no status. This one is refused, so there is no kernel to wait for. Who is told?",
            "B": "This launch is accepted. Which line is the first to wait until the kernel has run?",
        },
        also_right=["first_error = dict(B=3, A=2)"],
        wrong=[
            Wrong("relies on the wait alone", Edit('"A": 2', '"A": 3'), "wrong-value"),
            Wrong("relies on the last error alone", Edit('"B": 3', '"B": 2'), "wrong-value"),
        ],
    ),
    CFunction(
        id="15_copies",
        name="negate",
        form="repair",
        points=2,
        hints=(
            "For each copy, where should the bytes go? Is that its first argument?",
            "`cudaMemcpy` takes the destination and then the source. `d` is the buffer, and `&d` is a host variable.",
            "Remove one `&`, and swap two arguments.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (2, 20)],
        call="negate(values, values_count); RESULT(values, values_count);",
        reference=lambda values: -values,
        also_right=[Edit("cudaMemcpyDeviceToHost", "cudaMemcpyDefault")],
        wrong=[
            Wrong("keeps the address of the variable", Edit("cudaMemcpy(d, h", "cudaMemcpy(&d, h"), "copy-direction"),
            Wrong(
                "changes the direction to fit the arguments",
                Edit("(h, d, bytes, cudaMemcpyDeviceToHost", "(d, h, bytes, cudaMemcpyHostToDevice"),
                "wrong-result",
            ),
        ],
    ),
    CFunction(
        id="15_sizes",
        name="count_up",
        form="review",
        points=2,
        hints=(
            "How many bytes does the copy move? How many threads are in a block when `n` is 40,000?",
            "`sizeof` of a pointer is 8. And a launch takes the number of blocks first.",
            "Look at the third argument of the copy, and at the two numbers between `<<<` and `>>>`.",
        ),
        cases=lambda rng: [{"n": n} for n in (3, 100, 32801)],
        call="int *h = (int *)calloc(n, sizeof(int)); count_up(h, n); RESULT(h, n);",
        reference=lambda n: np.arange(1, n + 1),
        rules=[grid_comes_first],
        also_right=[Edit("d, n * sizeof(int), cudaMemcpy", "d, n * sizeof(*h), cudaMemcpy")],
        wrong=[
            Wrong("keeps the swapped launch", Edit("<<<blocks, threads>>>", "<<<threads, blocks>>>"), "invalid-launch"),
            Wrong(
                "hides the swap with a larger number",
                Edit("<<<blocks, threads>>>", "<<<threads, blocks>>>", "= 32", "= 256"),
                "technique",
            ),
            Wrong("counts pointers", Edit("d, n * sizeof(int), cudaM", "d, n * sizeof(h), cudaM"), "copy-overrun"),
        ],
    ),
    CFunction(
        id="15_helpers",
        name="upload",
        form="repair",
        points=2,
        hints=(
            "Which of `&p`, `p` and `*p` is the address of the caller's variable? Which is the buffer?",
            "`cudaMalloc` needs the address of the variable to set. A copy needs the buffer. Device memory has its own "
            "call for freeing.",
            "Each of the three calls needs one small change.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (3, 20)],
        call="""
            float *d = NULL, *back = (float *)calloc(values_count, sizeof(float));
            upload(&d, values, values_count);
            if (!d) COMPLAIN("After `upload(&d, h, n)`, the caller's `d` is still null. Where did the address go?");
            cudaMemcpy(back, d, values_count * sizeof(float), cudaMemcpyDeviceToHost);
            release(d);
            RESULT(back, values_count);
        """,
        reference=lambda values: values,
        result_from="device",
        also_right=[Edit("cudaMalloc(p, bytes);", "float *d; cudaMalloc(&d, bytes); *p = d;")],
        wrong=[
            Wrong("copies into the caller's variable", Edit("cudaMemcpy(*p", "cudaMemcpy(p"), "copy-direction"),
            Wrong("frees the parameter's address", Edit("cudaFree(d)", "cudaFree(&d)"), "invalid-free"),
        ],
    ),
    CFunction(
        id="15_status",
        name="allocate_both",
        form="write",
        points=2,
        hints=(
            "There are three ways for it to end. What has been allocated in each?",
            "Keep each status in a `cudaError_t` variable, and compare it with `cudaSuccess`.",
            "If the first call fails, return at once. If the second fails, free `*a` before you return.",
        ),
        cases=lambda rng: [{"a_fits": a, "b_fits": b} for a, b in ((True, True), (False, True), (True, False))],
        call="""
            size_t too_many = (size_t)1 << 50, a_bytes = a_fits ? 40 : too_many, b_bytes = b_fits ? 400 : too_many;
            float *a = NULL, *b = NULL;
            cudaError_t status = allocate_both(&a, a_bytes, &b, b_bytes);
            if (status == cudaSuccess && a_fits && b_fits) {
                if (!a || !b) COMPLAIN("It returned `cudaSuccess`, but one of the caller's pointers is still null.");
                cudaMemset(a, 0, a_bytes), cudaMemset(b, 0, b_bytes);
                cudaFree(a), cudaFree(b);
            }
            RESULT((int)status);
        """,
        reference=lambda a_fits, b_fits: SUCCESS if a_fits and b_fits else OUT_OF_MEMORY,
        result_from=None,
        advice={
            "wrong-result": "in the result, 0 is `cudaSuccess`, and 2 is `cudaErrorMemoryAllocation`.",
        },
        also_right=[Edit("if (status != cudaSuccess) cudaFree(*a);", "if (status) { cudaFree(*a); *a = NULL; }")],
        wrong=[
            Wrong("returns the status of the free", Edit(") cudaFree(*a)", ") status = cudaFree(*a)"), "wrong-result"),
            Wrong("allocates into its own parameter", Edit("cudaMalloc(b,", "cudaMalloc(&b,"), "complaint"),
        ],
    ),
    CProgram(
        id="15_program",
        name="squares",
        form="write",
        points=3,
        hints=(
            "Which five steps did the first program of this lesson take?",
            "The size is `n * sizeof(int)`. One block cannot cover 2,000 elements, so round the number of blocks up.",
            "Copy the first program's kernel and its five calls. Change `float` to `int`, and launch "
            "`(n + 127) / 128` blocks of 128 threads.",
        ),
        cases=lambda rng: [{"numbers": distinct(rng, n, np.int32) - 9} for n in (1, 5, MANY_NUMBERS)],
        stdin=lambda numbers: " ".join(map(str, [len(numbers), *numbers])),
        reference=lambda numbers: "\n".join(f"square: {number**2}" for number in numbers),
        rules=[kernel_squares],
        also_right=[Edit("<<<(n + 127) / 128, 128>>>", "<<<n, 1>>>")],
        wrong=[
            Wrong("uses one block", Edit("<<<(n + 127) / 128, 128>>>", "<<<1, n>>>"), "invalid-launch"),
            Wrong("squares as it prints", Edit("*= a[i]", "+= 0", '", h[i])', '", h[i] * h[i])'), "not-on-device"),
            Wrong(
                "squares before the upload",
                Edit("*= a[i]", "+= 0", "int *d;", "int *d; for (int i = 0; i < n; i++) h[i] *= h[i];"),
                "not-on-device",
            ),
        ],
    ),
]
