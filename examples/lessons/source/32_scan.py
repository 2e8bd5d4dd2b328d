import numpy as np

from checker.exercises import Edit, Question, Task, Wrong, at_most, distinct, spreads_the_work, uses_shared_memory

NO_ROUNDS = ("reach < n", "reach < 1")
LAST_LINE = "a[t] = tile[t];"
SERIAL = (
    "__syncthreads();\n    if (t == 0) for (int i = 1; i < n; i++) tile[i] += tile[i - 1];\n    __syncthreads();\n    "
)
QUADRATIC = "__syncthreads();\n    int sum = 0;\n    for (int i = 0; i <= t; i++) sum += tile[i];\n    a[t] = sum;"

EXERCISES = [
    Question(
        id="32_rounds",
        name="rounds",
        form="predict",
        points=1,
        hints=("How far does one round reach?", "The reach is a power of two.", "Which one first covers them all?"),
        expected=8,
        also_right=["rounds = (199).bit_length()"],
        wrong=[Wrong("rounds down", "rounds = 7", "wrong-value"), Wrong("halves", "rounds = 100", "wrong-value")],
    ),
    Task(
        id="32_scan",
        name="scanned",
        form="write",
        points=8,
        hints=("What can a thread add in one round?", "Read, wait, write, wait.", "Start from lesson 13."),
        cases=lambda rng: [{"values": distinct(rng, n, np.int32)} for n in (1, 5, 200)],
        hidden_cases=lambda rng: [{"values": distinct(rng, n, np.int32)} for n in (33, 777, 1024)],
        reference=lambda values: np.cumsum(values, dtype=np.int32),
        rules=[
            uses_shared_memory(when=lambda values: values.size > 1),
            spreads_the_work(when=lambda values: values.size >= 200),
            at_most("accesses", lambda values: 80 * values.size, when=lambda values: values.size >= 200),
            at_most("launches", 1),
        ],
        weights={"result": 2, "safety": 1, "technique": 1},
        also_right=[Edit("reach *= 2", "reach <<= 1")],
        wrong=[
            Wrong("a serial loop in thread 0", Edit(*NO_ROUNDS, LAST_LINE, SERIAL + LAST_LINE), "technique"),
            Wrong("each thread adds all before it", Edit(*NO_ROUNDS, LAST_LINE, QUADRATIC), "technique"),
            Wrong("a barrier too few", Edit("__syncthreads();  // all have read", ""), "race"),
            Wrong("uses numpy", Edit("return result", "return np.cumsum(values, dtype=np.int32)"), "not-on-device"),
        ],
    ),
]
