"""Dereferencing device memory on the host."""

from collections.abc import Callable
from typing import Any

import numpy as np

from checker.emulator.events import Array, Copied
from checker.exercises import Case, Complaint, Edit, Question, Task, Wrong, distinct
from checker.worker.run import Run

FETCH = "cuda.from_device(d_values, n, np.float32)"


def read_countdown(countdown: Callable[[int], Any], n: int) -> Any:
    import pycuda.driver as cuda

    from checker.pointers import Pointer, free

    p = countdown(n)
    if not isinstance(p, Pointer):
        raise Complaint(f"`countdown` should return the pointer from `malloc`, not this {type(p).__name__} object.")
    if p.dtype != np.float32:
        raise Complaint(f"`countdown` should return a pointer to float32, but it points to {p.dtype}.")
    numbers = cuda.from_device(p, n, np.float32)
    free(p)
    return numbers


def ask_for_largest(largest: Callable[..., object], values: Array) -> object:
    import pycuda.driver as cuda

    d_values = cuda.to_device(values)
    before = cuda.from_device_like(d_values, values)
    result = largest(d_values, values.size)
    if not np.array_equal(cuda.from_device_like(d_values, values), before):
        raise Complaint("`largest` changed the numbers in the allocation.")
    return result


def add_on_device(add_offsets: Callable[..., object], data: Array, offsets: Array) -> Any:
    import pycuda.driver as cuda

    d_data = cuda.to_device(data)
    add_offsets(d_data, offsets)
    return cuda.from_device_like(d_data, data)


def swap_on_device(swap: Callable[..., object], values: Array, i: int, j: int) -> Any:
    import pycuda.driver as cuda

    from checker.pointers import free, malloc

    p = malloc(values.nbytes, np.float32)
    cuda.memcpy_htod(p, values)
    swap(p, i, j)
    result = cuda.from_device_like(p, values)
    free(p)
    return result


def swapped(values: Array, i: int, j: int) -> Array:
    result = values.copy()
    result[[i, j]] = values[[j, i]]
    return result


def single_elements(run: Run, case: Case) -> str | None:
    # The first and last copies are the harness's.
    spans = (copy.source or copy.destination for copy in run.of(Copied)[1:-1])
    widest = max((span.width for span in spans if span), default=0)
    return f"The result is right, but one copy moved {widest:,} bytes, and an element has 4." if widest > 4 else None


def names_the_dereferences(letters: Any) -> str | None:
    if not isinstance(letters, str | tuple | frozenset) or not set(letters) <= set("abcdef ,"):
        return 'Give a list of letters from "a" to "f".'
    chosen = set(letters) - set(" ,")
    if "d" in chosen:
        return "In a copy, who goes to the address: your program, or the driver?"
    if chosen & set("acf"):
        return "At least one of your lines only calculates with the address, and touches no memory."
    return None if chosen == {"b", "e"} else "Some line is missing. Reading and writing both count as following."


EXERCISES = [
    Question(
        id="02_which_lines",
        name="crashing",
        form="predict",
        points=1,
        hints=(
            "Which lines need the number that is stored at an address, rather than the address itself?",
            "Adding, comparing and printing use only the address. A copy passes it on to the driver.",
            "Go through the lines with the two bullet points under Pointers. Which of the two does each line do?",
        ),
        expected=names_the_dereferences,
        also_right=['crashing = {"E", "B"}'],
        wrong=[
            Wrong("takes arithmetic for following", 'crashing = ["a", "b", "e"]', "wrong-value"),
            Wrong("thinks that only writing crashes", 'crashing = ["e"]', "wrong-value"),
            Wrong("thinks that a copy follows it", 'crashing = ["b", "d", "e"]', "wrong-value"),
        ],
    ),
    Task(
        id="02_fill",
        name="countdown",
        form="repair",
        points=2,
        hints=(
            "Where can the host write numbers, and how do numbers get from there to the device?",
            "The host never writes device memory itself. It fills an array of its own, and asks for a copy.",
            "Replace the loop with a numpy array, of the type that the buffer holds, and one call from lesson 01.",
        ),
        cases=lambda rng: [{"n": n} for n in (1, 8, int(rng.integers(1025, 1100)))],
        reference=lambda n: np.arange(n, 0, -1, dtype=np.float32),
        harness=read_countdown,
        advice={
            "wrong-result": "the device must hold float32 numbers that run from `n` down to 1.",
        },
        result_from="device",
        also_right=[
            Edit(
                "cuda.memcpy_htod(p, numbers)", "for i in range(n):\n        cuda.memcpy_htod(p + i, np.float32(n - i))"
            )
        ],
        wrong=[
            Wrong(
                "a host loop",
                Edit("cuda.memcpy_htod(p, numbers)", "for i, x in enumerate(numbers): p[i] = x"),
                "host-dereference",
            ),
            Wrong(
                "ctypes.memmove",
                Edit("cuda.memcpy_htod(p, numbers)", "ctypes.memmove(int(p), numbers.ctypes.data, 4 * n)"),
                "host-dereference",
            ),
            Wrong("numpy's default integers", Edit(", dtype=np.float32", ""), "copy-overrun"),
            Wrong("integers of the right size", Edit("dtype=np.float32", "dtype=np.int32"), "wrong-result"),
            Wrong(
                "rebinds the name to the host array", Edit("cuda.memcpy_htod(p, numbers)", "p = numbers"), "complaint"
            ),
        ],
    ),
    Task(
        id="02_view",
        name="largest",
        form="review",
        points=2,
        hints=(
            "After `from_address`, where do the numbers live?",
            "A view or a cast changes how an address is read, never which memory it is in.",
            "Replace the first line with a copy to the host. Lesson 01 has a shortcut that makes the array for you.",
        ),
        cases=lambda rng: (
            [{"values": distinct(rng, n)} for n in (1, 7, 1031)] + [{"values": np.sort(distinct(rng, 50))}]
        ),
        reference=np.max,
        harness=ask_for_largest,
        result_from="device",
        also_right=[Edit(f"values = {FETCH}", "values = np.zeros(n, 'f')\n    cuda.memcpy_dtoh(values, d_values)")],
        wrong=[
            Wrong(
                "a numpy view",
                Edit(FETCH, "np.frombuffer((ctypes.c_float * n).from_address(int(d_values)), np.float32)"),
                "host-dereference",
            ),
            Wrong(
                "copies the view",
                Edit(FETCH, "np.array((ctypes.c_float * n).from_address(int(d_values)))"),
                "host-dereference",
            ),
            Wrong("fetches float64", Edit("np.float32", "float"), "copy-overrun"),
            Wrong("fetches too few", Edit(FETCH, "cuda.from_device(d_values, 1, np.float32)"), "wrong-result"),
        ],
    ),
    Task(
        id="02_host_address",
        name="add_offsets",
        form="repair",
        points=2,
        hints=(
            "The kernel dereferences two pointers. Which memory does each of them point into?",
            "A kernel can dereference only device addresses, so whatever it reads must be copied there first.",
            "The second argument of the launch is the mistake. Lesson 01 has two ways to replace it.",
        ),
        cases=lambda rng: [{"data": distinct(rng, n), "offsets": distinct(rng, n)} for n in (1, 20, 1031)],
        reference=lambda data, offsets: data + offsets,
        harness=add_on_device,
        also_right=[
            Edit(
                "n = offsets.size",
                "n, d_offsets = len(offsets), cuda.to_device(offsets)",
                "cuda.In(offsets)",
                "np.uintp(int(d_offsets))",
            )
        ],
        wrong=[
            Wrong(
                "a host address", Edit("cuda.In(offsets)", "np.uintp(offsets.copy().ctypes.data)"), "invalid-pointer"
            ),
            Wrong(
                "adds on the host",
                """
                def add_offsets(d_data, offsets):
                    cuda.memcpy_htod(d_data, cuda.from_device_like(d_data, offsets) + offsets)
                """,
                "not-on-device",
            ),
            Wrong("the array itself", Edit("cuda.In(offsets)", "offsets"), "argument-mismatch"),
            Wrong(
                "allocates without copying", Edit("cuda.In(offsets)", "cuda.mem_alloc(offsets.nbytes)"), "uninitialized"
            ),
        ],
    ),
    Task(
        id="02_swap",
        name="swap",
        form="write",
        points=3,
        hints=(
            "How do you name the address of element `i` without dereferencing it?",
            "A copy takes any device address, and its length is that of the host array. Fetch both before you store.",
            "You need two float32 arrays of one element each, and four copies.",
        ),
        cases=lambda rng: [
            {"values": distinct(rng, n), "i": i, "j": j}
            for n, i, j in ((1, 0, 0), (2, 0, 1), (9, 7, 2), (500, 123, 499))
        ],
        reference=swapped,
        harness=swap_on_device,
        result_from=None,
        rules=[single_elements],
        also_right=[
            """
            def swap(p, i, j):
                kept = cuda.from_device(int(p) + 4 * i, 1, np.float32)
                cuda.memcpy_dtod(p + i, p + j, 4)
                cuda.memcpy_htod(p + j, kept)
            """
        ],
        wrong=[
            Wrong("swaps as in Python", "def swap(p, i, j):\n    p[i], p[j] = p[j], p[i]", "host-dereference"),
            Wrong("float64 holders", Edit("np.empty(1, np.float32)", "np.empty(1)"), "copy-overrun"),
            Wrong("adds bytes to a typed pointer", Edit("p + i", "p + 4 * i", "p + j", "p + 4 * j"), "copy-overrun"),
            Wrong(
                "copies everything up to the two",
                """
                def swap(p, i, j):
                    a = cuda.from_device(p, max(i, j) + 1, np.float32)
                    a[[i, j]] = a[[j, i]]
                    cuda.memcpy_htod(p, a)
                """,
                "technique",
            ),
        ],
    ),
]
