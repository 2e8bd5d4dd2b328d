"""Numbers that lie: early uploads, integer arithmetic, rounding and grouping."""

import numpy as np
from numpy.typing import ArrayLike

from checker.exercises import Case, Edit, Question, Task, Wrong, distinct

PERCENT = "100 * mark / out_of"
FILL, UPLOAD = "pairs[0], pairs[1] = marks, out_of", "d_pairs = cuda.to_device(pairs)"
WIDENED = "(long long)i * n / m"
ALLOWED = "absolute + relative * fabsf(wanted[i])"


def exams(rng: np.random.Generator) -> list[Case]:
    out_of = rng.integers(1, 1001, 1031, np.int32)
    # A float share falls just short for 53 and 59 of 100, and a double one for 29 and 57.
    pairs = [([2], [3]), ([53, 29, 100, 0, 59, 57], [100] * 6), (rng.integers(0, out_of + 1), out_of)]
    return [{"marks": np.array(marks, np.int32), "out_of": np.array(most, np.int32)} for marks, most in pairs]


def fleets(rng: np.random.Generator) -> list[Case]:
    cases = []
    for rows, lorries in ((1, 1), (200, 3), (1031, 2), (2, 1031)):
        trips = rng.uniform(0.5, 0.99, (rows, lorries)).astype(np.float32)
        trips[0] = 20_000_000 + 1000 * distinct(rng, lorries, np.int32)
        cases.append({"trips": trips})
    return cases


def comparisons(rng: np.random.Generator) -> list[Case]:
    """Each error is far from what is allowed, so that the rounding of the test itself decides nothing."""

    def case(got: ArrayLike, wanted: ArrayLike, relative: float, absolute: float) -> Case:
        arrays = {"got": np.array(got, np.float32), "wanted": np.array(wanted, np.float32)}
        return arrays | {"relative": relative, "absolute": absolute}

    wanted = rng.choice([-1, 1], 1031) * 10 ** rng.uniform(-6, 6, 1031)
    errors = rng.choice([-3, -0.3, 0.3, 3], 1031) * (1e-4 + 1e-3 * abs(wanted))
    return [
        case([2.5], [2], 1e-5, 1e-6),
        case([1_000_000.25, 0.0009, 3e-8, -500.001, 1], [1_000_000, 0.0005, 0, -500, 4], 1e-5, 1e-6),
        case([7, np.nan, 0, 1, 2, 3], [7, 7, 0, 1, 2, 3], 0.0, 0.0),
        case(wanted + errors, wanted, 1e-3, 1e-4),
    ]


EXERCISES = [
    Question(
        id="21_expressions",
        name="values",
        form="predict",
        points=1,
        hints=(
            "In each expression, which operation comes first, and what are the types of its two operands?",
            "A cast comes first. Then `*` and `/` go from left to right. Two integers always give an integer.",
            "Put in the brackets: `(a / b) * x`, `(x * a) / b`, `((int)x) * 100` and `(1 / 2) * x`.",
        ),
        expected={"a / b * x": 1.5, "x * a / b": 1.75, "(float)(a / b)": 3, "(int)x * 100": 0, "1 / 2 * x": 0},
        feedback={
            "a / b * x": "The division comes first. What are the types of `a` and `b`?",
            "x * a / b": "The multiplication comes first. What is the type of its result?",
            "(float)(a / b)": "The brackets are worked out before the cast.",
            "(int)x * 100": "The cast applies to `x` alone, before the multiplication.",
            "1 / 2 * x": "`1` and `2` are ints.",
        },
        also_right=[Edit('b)": 3,', 'b)": 3.0,')],
        wrong=[
            Wrong("divides as Python does", Edit('x": 1.5', 'x": 1.75'), "wrong-value"),
            Wrong("casts the product", Edit('100": 0', '100": 50'), "wrong-value"),
        ],
    ),
    Task(
        id="21_percentages",
        name="percentages",
        form="review",
        points=2,
        hints=(
            "What does `pairs` hold at the moment of the upload? And what is `mark / out_of` for 2 out of 3?",
            "Fill an array before you copy it. In the kernel, a fraction may be dropped only once, at the very end.",
            "Swap two lines of `percentages`. The kernel needs no float: multiply by 100 before you divide.",
        ),
        cases=exams,
        reference=lambda marks, out_of: 100 * marks // out_of,
        advice={
            "wrong-result": "the device must get the real marks, and each result must be the exact percentage, "
            "rounded down once at the end."
        },
        also_right=[Edit(PERCENT, "(int)(100.0f * mark / out_of)")],
        wrong=[
            Wrong("uploads first", Edit(UPLOAD, "", FILL, f"{UPLOAD}\n    {FILL}"), "wrong-result"),
            Wrong("divides first", Edit(PERCENT, "mark / out_of * 100"), "wrong-result"),
            Wrong("casts the share alone", Edit(PERCENT, "(int)((float)mark / out_of) * 100"), "wrong-result"),
            Wrong("rounds the share to a float", Edit(PERCENT, "(int)((float)mark / out_of * 100)"), "wrong-result"),
            Wrong("rounds the share to a double", Edit(PERCENT, "(int)((double)mark / out_of * 100)"), "wrong-result"),
        ],
    ),
    Task(
        id="21_overflow",
        name="resampled",
        form="repair",
        points=2,
        hints=(
            "How large does `i * n` get for two seconds of sound, and in which type is it worked out?",
            "The type of `source` has no effect on the arithmetic. One operand of the product must have 64 bits.",
            "Put a cast directly before `i`, with no brackets around the product.",
        ),
        # The last product passes 2 ** 32 too, so that `unsigned` does not do.
        cases=lambda rng: [
            {"sound": rng.random(n, np.float32), "m": m} for n, m in ((1, 1), (3, 7), (10, 4), (88_200, 50_001))
        ],
        reference=lambda sound, m: sound[np.arange(m, dtype=np.int64) * sound.size // m],
        forbids=("leak", "dtype-mismatch", "host-layout", "integer-overflow"),
        advice={"wrong-result": "sample `i` must be `sound[i * n / m]`, with the exact product divided last."},
        also_right=[Edit(WIDENED, "i * (size_t)n / m")],
        wrong=[
            Wrong("widens the product", Edit(WIDENED, "(long long)(i * n) / m"), "integer-overflow"),
            Wrong("uses unsigned", Edit(WIDENED, "(unsigned)i * n / m"), "wrong-result"),
            Wrong("uses a float", Edit(WIDENED, "(float)i * n / m"), "wrong-result"),
            Wrong("divides first", Edit(WIDENED, "i * (n / m)"), "wrong-result"),
        ],
    ),
    Task(
        id="21_running_total",
        name="odometers",
        form="repair",
        points=2,
        hints=(
            "`total` is 20,000,000, and the next distance is 0.75. Which float is nearest to their sum?",
            "Either keep the total in a type with more digits, or add the small values together first.",
            "Only one variable of the kernel needs another type. The arrays can stay as they are.",
        ),
        cases=fleets,
        reference=lambda trips: trips.sum(axis=0, dtype=np.float64),
        tolerance=1e-6,
        advice={"wrong-result": "every row must count in its column's sum, however small its distance."},
        also_right=[Edit("double total", "float total", "int y = 0; y < rows; y++", "int y = rows - 1; y >= 0; y--")],
        wrong=[
            Wrong("widens only the value", Edit("double total", "float total", "+= ", "+= (double)"), "wrong-result"),
            Wrong("counts in whole metres", Edit("double total", "long long total"), "wrong-result"),
            Wrong("uses numpy", Edit("return readings", "return trips.sum(0, np.float64)"), "not-on-device"),
        ],
    ),
    Task(
        id="21_associative",
        name="loudness",
        form="repair",
        points=2,
        hints=(
            "Which step happens once for each sample, which combines two values, and which happen once at the end?",
            "Only the adding is associative. Squaring comes before the reduction, and the mean and the root after it.",
            "Change `map_expr` and `reduce_expr`. Then divide by `sound.size` and take the root in `loudness`.",
        ),
        cases=lambda rng: [{"sound": rng.uniform(-8, 8, n).astype(np.float32)} for n in (1, 5, 100, 1031)],
        reference=lambda sound: np.sqrt(np.mean(sound.astype(np.float64) ** 2)),
        forbids=("leak", "dtype-mismatch", "host-layout", "order-dependent"),
        harmless=["np.float64,"],
        also_right=[Edit('"a + b"', '"hypotf(a, b)"', "x[i] * x[i]", "x[i]", "(total /", "(total**2 /")],
        wrong=[
            Wrong("squares in the operator", Edit('"a + b"', '"a + b * b"', "x[i] * x[i]", "x[i]"), "order-dependent"),
            Wrong("takes means of means", Edit('"a + b"', '"(a + b) / 2"', " / sound.size", ""), "wrong-result"),
            Wrong("squares on the host", Edit("x[i] * x[i]", "x[i]", "gpu(sound)", "gpu(sound**2)"), "not-on-device"),
        ],
    ),
    Task(
        id="21_tolerance",
        name="differing",
        form="write",
        points=3,
        hints=(
            "What does your test say when `got[i]` is NaN? And when `wanted[i]` is negative?",
            "Work out whether the element is close, with `<=`, and store the opposite of that.",
            "Give each element a thread, as in lesson 04. Pass the tolerances as `np.float32`, and use `fabsf` twice.",
        ),
        cases=comparisons,
        reference=lambda got, wanted, relative, absolute: 1 - np.isclose(got, wanted, relative, absolute),
        also_right=[Edit("<= absolute", "> absolute", "is_close", "is_far", "!is_far", "is_far || isnan(got[i])")],
        wrong=[
            Wrong("passes NaN", Edit("<= absolute", "> absolute", "!is_close", "is_close"), "wrong-result"),
            Wrong("has no absolute part", Edit(ALLOWED, "relative * fabsf(wanted[i])"), "wrong-result"),
            Wrong("forgets negative values", Edit(ALLOWED, "absolute + relative * wanted[i]"), "wrong-result"),
            Wrong("refuses equal values", Edit("<= absolute", "< absolute"), "wrong-result"),
        ],
    ),
]
