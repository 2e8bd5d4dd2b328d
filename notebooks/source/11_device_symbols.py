"""Device symbols."""

from itertools import takewhile
from typing import Any

import numpy as np

from checker.emulator.events import Array, Buffer, Copied, Freed, Launched
from checker.emulator.runtime.abi import Space
from checker.exercises import Case, Complaint, Edit, Question, Task, Wrong, distinct
from checker.exercises.inputs import arrays_in
from checker.worker.run import Run

LOOKUPS = 3
# Fewer coefficients than this could turn up among other numbers by chance.
MANY_TERMS = 8
GAINS = """
__device__ float *gains;
__global__ void read_gains(float *out) { out[blockIdx.x] = gains[blockIdx.x]; }
"""
SEND_ADDRESS = "cuda.memcpy_htod(symbol, np.array([int(d_gains)], np.uintp))"
RESERVE = "stash = (float *)malloc(n * sizeof(float));"
SEND_COEFFICIENTS = 'cuda.memcpy_htod(polynomial_module.get_global("coefficients")[0], c)'
MISREADINGS = {
    "a": "A freed block is no longer yours, even while a neighbour holds its chunk.",
    "b": "How many small allocations fit into one chunk before the gauge moves at all?",
    "d": "How many bytes does setting a pointer symbol copy, and what else could cost 2 MiB?",
}


def read_gains(set_gains: Any, values: Array) -> Array:
    import pycuda.driver as cuda
    from pycuda.compiler import SourceModule
    from pycuda.gpuarray import GPUArray

    module, out = SourceModule(GAINS), np.empty_like(values)
    held = set_gains(module, values)
    if not isinstance(held, cuda.DeviceAllocation | GPUArray):
        raise Complaint(
            "Return the allocation itself, from `mem_alloc` or `to_device`. An address keeps nothing alive."
        )
    module.get_function("read_gains")(cuda.Out(out), block=(1, 1, 1), grid=(out.size, 1))
    return out


def stash_and_load(module: Any, values: Array) -> Array:
    import pycuda.driver as cuda

    if not hasattr(module, "get_function"):
        raise Complaint("`stash_module` should be the whole `SourceModule`, not one of its kernels.")
    out = np.empty_like(values)
    module.get_function("reserve")(np.int32(values.size), block=(1, 1, 1))
    module.get_function("store")(cuda.In(values), block=(1, 1, 1), grid=(values.size, 1))
    module.get_function("load")(cuda.Out(out), block=(1, 1, 1), grid=(values.size, 1))
    module.get_function("release")(block=(1, 1, 1))
    cuda.Context.synchronize()
    return out


def call_twice(polynomial: Any, earlier: Array, c: Array, x: Array) -> object:
    """The first call leaves other coefficients behind in the symbol."""
    polynomial(earlier, x.copy())
    return polynomial(c, x)


def call_repeatedly(looked_up: Any, values: Array, indices: Array) -> object:
    """Only repeated calls tell an allocation that is kept from allocations that pile up."""
    return [looked_up(values.copy(), indices.copy()) for _ in range(LOOKUPS)][-1]


def read_through_symbols(run: Run) -> list[Buffer]:
    """What kernels read that a symbol is, or points at."""
    buffers = []
    for launch in run.of(Launched):
        reachable = {to.buffer.number for symbol in launch.variables if (to := symbol.target) and to.buffer}
        buffers += [use.buffer for use in launch.uses if use.read_end and use.buffer.number in reachable]
    return buffers


def reads_through_a_pointer_symbol(run: Run, case: Case) -> str | None:
    if any(buffer.owner != "module" for buffer in read_through_symbols(run)):
        return None
    return "The result is right, but the kernel must reach the values through a pointer symbol, which suits any length."


def nothing_piles_up(run: Run, case: Case) -> str | None:
    held = {buffer.number for buffer in read_through_symbols(run) if buffer.owner != "module"}
    last_launch = run.of(Launched)[-1]
    for event in takewhile(lambda event: event is not last_launch, run.events):
        if isinstance(event, Freed) and event.released:
            held.discard(event.released.number)
    if len(held) < LOOKUPS:
        return None
    return (
        f"The result is right, but after {LOOKUPS} calls all {LOOKUPS} copies of the values were still allocated. "
        "That is a leak. How long does each one need to live?"
    )


def stash_fits_exactly(run: Run, case: Case) -> str | None:
    given = max(buffer.size for buffer in read_through_symbols(run) if buffer.owner == "kernel")
    if given == case["values"].nbytes:
        return None
    return f"The result is right, but `reserve` took {given:,} bytes, which is not exactly what `n` floats need."


def uses_the_kernel_heap(run: Run, case: Case) -> str | None:
    if any(buffer.owner == "kernel" for buffer in read_through_symbols(run)):
        return None
    return "The result is right, but `stash` must point at memory from device-side `malloc`."


def reads_constant_memory(run: Run, case: Case) -> str | None:
    enough = case["c"].nbytes
    if any(buffer.space == Space.CONSTANT and buffer.size >= enough for buffer in read_through_symbols(run)):
        return None
    return "The result is right, but the kernel did not read the coefficients from a `__constant__` array."


def has_no_other_coefficients(run: Run, case: Case) -> str | None:
    """Reading the constant array proves nothing if the kernel gets the same numbers in another way too."""
    c, holders = case["c"], set()
    if c.size < MANY_TERMS:
        return None
    for copy in run.of(Copied):
        is_sent = copy.host and any(np.isin(c, values).all() for values in arrays_in(copy.host.values))
        if copy.destination and (is_sent or (copy.source and copy.source.target.buffer in holders)):
            holders.add(copy.destination.target.buffer)
    for launch in run.of(Launched):
        read = {use.buffer for use in launch.uses if use.read_end and use.buffer.space != Space.CONSTANT}
        by_value = sum(argument.type.size for argument in launch.arguments if not argument.type.target)
        if read & holders or by_value >= c.nbytes:
            return "The result is right, but the coefficients also reach the kernel outside the `__constant__` array."
    return None


def judge_conclusions(value: object) -> str | None:
    letters = set(value) if isinstance(value, tuple | frozenset | str) else None
    if letters is None or not letters <= set("abcde"):
        return '`sound` should be a list of letters from "a" to "e", each in quotes.'
    for letter, reply in MISREADINGS.items():
        if letter in letters:
            return f"Conclusion {letter} does not follow. {reply}"
    return None if letters == {"c", "e"} else "A sound one is missing. The gauge is coarse, but it is not useless."


EXERCISES = [
    Question(
        id="11_symbol_sizes",
        name="sizes",
        form="predict",
        points=1,
        hints=(
            "What does each variable itself hold?",
            "`get_global` measures the variable, in bytes. It never dereferences a pointer.",
            "A float takes 4 bytes; lesson 09 gave the size of an address. Does setting a variable change its size?",
        ),
        expected={"a": 24, "p": 8, "p afterwards": 8},
        feedback={
            "a": "The size is in bytes, and an array holds its elements.",
            "p": "`p` holds an address, not a float. How big is an address?",
            "p afterwards": "What exactly was stored in `p`? Are the 1,000 floats inside it?",
        },
        also_right=['sizes = {"a": 6 * 4, **dict.fromkeys(["p", "p afterwards"], np.uintp(0).nbytes)}'],
        wrong=[
            Wrong("takes an array for a pointer", Edit("24", "8"), "wrong-value"),
            Wrong("thinks that the data moves in", Edit('afterwards": 8', 'afterwards": 4000'), "wrong-value"),
        ],
    ),
    Task(
        id="11_set_pointer",
        name="set_gains",
        form="repair",
        points=2,
        hints=(
            "There are two places on the device, the allocation and the symbol. What belongs in each?",
            "Naming a Python variable `gains` tells the device nothing. Only a copy can change the symbol.",
            "You need two copies. The source of one is a small host array of `np.uintp`.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (8, 9, 1031)] + [{"values": distinct(rng, 1)}],
        reference=lambda values: values,
        harness=read_gains,
        result_from=None,
        also_right=[
            Edit(
                "cuda.mem_alloc(values.nbytes)",
                "gpuarray.to_gpu(values)",
                "cuda.memcpy_htod(d_gains, values)",
                "",
                "int(d_gains)",
                "d_gains.ptr",
                "def set_gains",
                "from pycuda import gpuarray\ndef set_gains",
            ),
            """
            def set_gains(module, values):
                data = cuda.to_device(values)
                cuda.memcpy_htod(module.get_global("gains")[0], int(data).to_bytes(8, "little"))
                return data
            """,
        ],
        wrong=[
            Wrong(
                "sends a bare int", Edit(SEND_ADDRESS, "cuda.memcpy_htod(symbol, int(d_gains))"), "argument-mismatch"
            ),
            Wrong(
                "copies data into the pointer",
                Edit(SEND_ADDRESS, "cuda.memcpy_htod(symbol, values)"),
                "invalid-pointer",
            ),
            Wrong("never sets the symbol", Edit(SEND_ADDRESS, "pass"), "invalid-pointer"),
            Wrong("sets only the host's stand-in", Edit(SEND_ADDRESS, "symbol = int(d_gains)"), "invalid-pointer"),
            Wrong("points it at the host's array", Edit("[int(d_gains)]", "[values.ctypes.data]"), "invalid-pointer"),
            Wrong("frees the original", Edit("    return", "    d_gains.free()\n    return"), "use-after-free"),
            Wrong("returns only the address", Edit("return d_gains", "return int(d_gains)"), "complaint"),
        ],
    ),
    Task(
        id="11_review_lookup",
        name="looked_up",
        form="review",
        points=3,
        hints=(
            "How many copies of the values are on the device? Who holds on to them while the kernel runs?",
            "PyCUDA frees an allocation when you call `free`, and also when the last Python name for it goes away.",
            "Follow `d_levels` to the end of `install`. Something in `looked_up` has to hold it past the launch.",
        ),
        cases=lambda rng: [
            {"values": distinct(rng, length), "indices": rng.integers(length, size=n, dtype=np.int32)}
            for length, n in ((1, 1), (8, 5), (3, 32), (1100, 1031))
        ],
        reference=lambda values, indices: values[indices],
        harness=call_repeatedly,
        rules=[reads_through_a_pointer_symbol, nothing_piles_up],
        also_right=[
            Edit(
                "def install(values):",
                "def install(values):\n    global d_levels",
                "    return d_levels",
                "",
                "d_levels = install",
                "install",
            ),
            Edit("    return out", "    d_levels.free()\n    return out"),
        ],
        wrong=[
            Wrong(
                "keeps every allocation for ever",
                Edit("def install", "kept = []\ndef install", "return d_levels", "kept.append(d_levels)"),
                "technique",
            ),
            Wrong("frees the original", Edit("return d_levels", "d_levels.free()"), "use-after-free"),
            Wrong("only drops the free", Edit("    return d_levels", ""), "use-after-free"),
            Wrong("does not keep what is returned", Edit("d_levels = install", "install"), "use-after-free"),
            Wrong(
                "falls back on a fixed size",
                Edit("float *levels", "float levels[8]", "np.uintp(int(d_levels))", "values"),
                "copy-overrun",
            ),
            Wrong(
                "falls back on a generous fixed size",
                Edit("float *levels", "float levels[4096]", "np.uintp(int(d_levels))", "values"),
                "technique",
            ),
            Wrong("looks up in numpy", Edit("return out", "return values[indices]"), "not-on-device"),
        ],
    ),
    Question(
        id="11_read_the_gauge",
        name="sound",
        form="review",
        points=1,
        hints=(
            "What is the smallest change that `mem_get_info` showed in the experiment?",
            "It counts chunks. Whatever happens inside a chunk is invisible to it.",
            "For each conclusion, ask whether the reading would have been any different had the conclusion been false.",
        ),
        expected=judge_conclusions,
        also_right=['sound = {"E", "C"}', 'sound = "ce"'],
        wrong=[
            Wrong("takes no change to mean not freed", 'sound = ["a", "c", "e"]', "wrong-value"),
            Wrong("takes no change to mean no leak", 'sound = ["b", "c", "e"]', "wrong-value"),
            Wrong("takes a chunk for a copy", 'sound = ["c", "d", "e"]', "wrong-value"),
            Wrong("trusts no large reading either", 'sound = ["e"]', "wrong-value"),
        ],
    ),
    Task(
        id="11_device_malloc",
        name="stash_module",
        form="write",
        points=2,
        hints=(
            "How will `store`, in a later launch, find the memory that `reserve` allocated?",
            "Device-side `malloc` counts bytes, and its result needs a cast. The block lasts until a kernel frees it.",
            "Assign to the symbol itself, as `make` did. Writing a type before the name would declare a new variable.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (1, 8, 13, 1500)],
        reference=lambda values: values,
        harness=stash_and_load,
        rules=[uses_the_kernel_heap, stash_fits_exactly],
        harmless=["on the host", "the host's result"],  # The answer is only kernels, and the host code is ours.
        also_right=[
            Edit(
                RESERVE,
                "void *room = malloc(4 * n);\n    if (room) stash = static_cast<float *>(room);",
                "stash = NULL;",
                "",
            )
        ],
        wrong=[
            Wrong("frees the symbol's own address", Edit("free(stash)", "free(&stash)"), "invalid-free"),
            Wrong("measures the pointer", Edit("sizeof(float)", "sizeof(stash)"), "technique"),
            Wrong("ignores n", Edit("n * sizeof(float)", "40000"), "technique"),
            Wrong("allocates elements, not bytes", Edit("n * sizeof(float)", "n"), "out-of-bounds"),
            Wrong("hides the symbol behind a local", Edit(RESERVE, f"float *{RESERVE}"), "invalid-pointer"),
            Wrong("frees at the end of reserve", Edit(RESERVE, f"{RESERVE} free(stash);"), "use-after-free"),
            Wrong("only forgets the address", Edit("free(stash);", ""), "leak"),
            Wrong(
                "believes that the size must be fixed",
                Edit("float *stash;", "float stash[4096];", RESERVE, "", "free(stash);", "", "stash = NULL;", ""),
                "technique",
            ),
        ],
    ),
    Task(
        id="11_constant",
        name="polynomial",
        form="write",
        points=4,
        hints=(
            "How large must the constant array be, and how will the kernel know how much of it is in use?",
            "An array symbol takes the data itself. It also keeps whatever an earlier, longer polynomial left there.",
            "Keep the module in a variable, for `get_global`. Give each thread one point, and loop over the terms "
            "with a running power of its `x`.",
        ),
        cases=lambda rng: [
            # Points below 1.5 keep the high powers from drowning the low ones.
            {"earlier call's c": distinct(rng, 16), "c": distinct(rng, terms), "x": distinct(rng, n) / (0.7 * n + 11)}
            for terms, n in ((1, 1), (3, 5), (16, 64), (5, 1100))
        ],
        reference=lambda earlier, c, x: np.polynomial.polynomial.polyval(x.astype(float), c),
        harness=call_twice,
        rules=[reads_constant_memory, has_no_other_coefficients],
        advice={
            "wrong-result": "`c[k]` goes with `x` to the power k, and only this call's `c` may count.",
        },
        also_right=[
            '''
            SOURCE = """
            __constant__ float padded[16];
            __global__ void horner(float *x) {
                float y = 0;
                for (int k = 0; k < 16; k++) y = y * x[blockIdx.x] + padded[k];
                x[blockIdx.x] = y;
            }
            """

            def polynomial(c, x):
                module, y = SourceModule(SOURCE), x.copy()
                address, size = module.get_global("padded")
                cuda.memcpy_htod(address, np.pad(c[::-1], (size // 4 - len(c), 0)))
                module.get_function("horner")(cuda.InOut(y), block=(1, 1, 1), grid=(len(y), 1))
                return y
            '''
        ],
        wrong=[
            Wrong(
                "copies an address into the array",
                Edit(SEND_COEFFICIENTS, f"d_c = cuda.to_device(c)\n    {SEND_COEFFICIENTS[:-2]}np.uintp(int(d_c)))"),
                "dtype-mismatch",
            ),
            Wrong("expects the rest to be zeros", Edit("k < terms", "k < 16"), "wrong-result"),
            Wrong("makes the array too small", Edit("[16]", "[8]"), "copy-overrun"),
            Wrong("uses ordinary device memory", Edit("__constant__", "__device__"), "technique"),
            Wrong(
                "reads the constants for nothing, and takes the coefficients from an argument",
                Edit(
                    "int terms)",
                    "int terms, const float *c)",
                    "coefficients[k] *",
                    "(c[k] + 0 * coefficients[k]) *",
                    "np.int32(c.size),",
                    "np.int32(c.size), cuda.In(c),",
                ),
                "technique",
            ),
            Wrong(
                "reads the constants for nothing, and takes the coefficients by value",
                Edit(
                    "__global__",
                    "struct Terms { float c[16]; };\n__global__",
                    "int terms)",
                    "int terms, Terms given)",
                    "coefficients[k] *",
                    "(given.c[k] + 0 * coefficients[k]) *",
                    "np.int32(c.size),",
                    "np.int32(c.size), np.array((np.resize(c, 16),), [('c', 'f4', 16)])[()],",
                ),
                "technique",
            ),
            Wrong("evaluates in numpy", Edit("return out", "return np.polyval(c[::-1], x)"), "not-on-device"),
        ],
    ),
]
