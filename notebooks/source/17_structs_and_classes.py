"""Structs and classes."""

import numpy as np

from checker.exercises import CFunction, Edit, Question, Wrong, distinct

FORBID_ASSIGNING = "DeviceArray &operator=(const DeviceArray &) = delete;"

EXERCISES = [
    Question(
        id="17_shallow",
        name="copied",
        language="cuda-c",
        form="predict",
        points=1,
        hints=(
            "Are the 100 floats inside the struct, or only their address?",
            "A copy moves `sizeof(Series)` bytes, and changes none of them.",
            "Add up the pointer, the int and the padding. Then ask what `series.values` held before the copy.",
        ),
        expected={"bytes": 16, "address": 5000},
        feedback={
            "bytes": "The struct holds a pointer, an int and some padding. The floats are not in it.",
            "address": "A copy does not know that some of its bytes are an address. What did the pointer hold before?",
        },
        also_right=['copied = {"bytes": 8 + 4 + 4, "address": 5000}'],
        wrong=[
            Wrong("counts the floats", Edit("16", "416"), "wrong-value"),
            Wrong("thinks that the copy changes the pointer", Edit("5000", "9000"), "wrong-value"),
        ],
    ),
    CFunction(
        id="17_deep_copy",
        name="halve",
        form="repair",
        points=2,
        hints=(
            "Which address does `device.values` hold at the launch?",
            "The values need a device buffer of their own, and `device.values` must hold its address.",
            "Allocate with `cudaMalloc(&device.values, bytes)`. Then copy in, launch, copy back to `host.values`, and "
            "free.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (3, 20)],
        call="""
            Series series = {NULL, values_count};
            series.values = (float *)malloc(values_count * sizeof(float));  // so that it has the member's name
            memcpy(series.values, values, values_count * sizeof(float));
            halve(series);
            RESULT(series.values, values_count);
        """,
        reference=lambda values: values / 2,
        also_right=[Edit("cudaMalloc(&device.values, bytes);", "float *d; cudaMalloc(&d, bytes); device.values = d;")],
        wrong=[
            Wrong("launches with the host's struct", Edit(">>>(device)", ">>>(host)"), "invalid-pointer"),
            Wrong("copies the size of the struct", Edit("host.length * sizeof(float)", "sizeof(host)"), "copy-overrun"),
        ],
    ),
    CFunction(
        id="17_member",
        name="create",
        form="repair",
        points=3,
        hints=(
            "Which three lines use `d->` on the host?",
            "Fill in a `Series` that is a host variable, and copy it to `d`. To read a member later, copy it back.",
            "In both functions, declare `Series staged;`. Each needs one `cudaMemcpy` of `sizeof(Series)` bytes, in "
            "opposite directions.",
        ),
        cases=lambda rng: [{"n": n} for n in (3, 20)],
        support="""
            __global__ void checker_fills(Series *series, int *length) {
                *length = series->length;
                for (int i = 0; i < series->length; i++) series->values[i] = i;
            }
        """,
        call="""
            Series *first = create(n), *second = create(n + 1);
            int lengths[2], *d_lengths;
            cudaMalloc(&d_lengths, sizeof lengths);
            checker_fills<<<1, 1>>>(first, d_lengths);
            checker_fills<<<1, 1>>>(second, d_lengths + 1);
            cudaMemcpy(lengths, d_lengths, sizeof lengths, cudaMemcpyDeviceToHost);
            cudaFree(d_lengths);
            destroy(first);
            destroy(second);
            RESULT(lengths, 2);
        """,
        reference=lambda n: np.array([n, n + 1]),
        result_from=None,
        advice={"wrong-result": "these are the lengths that a kernel found in two series."},
        also_right=[
            Edit("(&staged, d, sizeof(Series)", "(&staged.values, &d->values, sizeof(float *)"),
        ],
        wrong=[
            Wrong(
                "frees through the device's struct", Edit("Free(staged.values)", "Free(d->values)"), "host-dereference"
            ),
            Wrong(
                "sets the length on the host's copy only",
                Edit("staged.length = length", "staged.length = 0"),
                "wrong-result",
            ),
        ],
    ),
    Question(
        id="17_vectors",
        name="right",
        language="cuda-c",
        form="predict",
        points=1,
        hints=(
            "For each source address, what lies there: ints, or vector objects? How many, in one piece?",
            "One vector's elements lie together. The elements of `m` are vectors, and each has its ints elsewhere.",
            "`&v[0]` is the address of the first int of `v`. `m[0].data()` points at just 4 ints.",
        ),
        expected={2, 5},
        feedback={
            frozenset({5}): "That one is right. What is `v[0]`, and so what is `&v[0]`?",
            frozenset({2}): "That one is right. Is there also a line that copies just one row of `m`?",
            frozenset({2, 4, 5}): "Line 4 begins at an int. How many ints lie there, in one piece?",
            frozenset({2, 3, 5}): "`m.data()` is the address of the first element of `m`. What type has that element?",
        },
        also_right=["right = (5, 2)"],
        wrong=[
            Wrong("thinks that the rows lie together", "right = [2, 4, 5]", "wrong-value"),
            Wrong("takes the outer vector's data for ints", "right = [2, 3, 5]", "wrong-value"),
        ],
    ),
    CFunction(
        id="17_owner",
        name="ramp",
        form="review",
        points=2,
        hints=(
            "What does the kernel receive for `step`? How many `DeviceArray` objects are destroyed?",
            "A reference is a host address. A copy of an owner frees the buffer when its life ends.",
            "Let the kernel take `int *data` and `int step`, and pass it `a.data`.",
        ),
        cases=lambda rng: [{"n": n, "step": int(rng.integers(2, 100))} for n in (3, 20)],
        call="""
            if (__is_trivially_copyable(DeviceArray)) COMPLAIN("`DeviceArray` has lost its destructor. Keep it.");
            int *h = (int *)calloc(n, sizeof(int));
            ramp(h, n, step);
            RESULT(h, n);
        """,
        reference=lambda n, step: np.arange(n) * step,
        also_right=[Edit("fill(int *data, int step)", "fill(int *const data, const int step)")],
        wrong=[
            Wrong("deletes the destructor", Edit("~DeviceArray() { cudaFree(data); }", ""), "complaint"),
            Wrong("keeps the reference", Edit("int *data, int step", "int *data, const int &step"), "invalid-pointer"),
            Wrong(
                "keeps passing the owner",
                Edit("int *data, int step) { data", "DeviceArray a, int step) { a.data", "(a.data, step)", "(a, step)"),
                "use-after-free",
            ),
        ],
    ),
    CFunction(
        id="17_class",
        name="DeviceArray",
        form="write",
        points=3,
        hints=(
            "Which of the usual five steps belong in the constructor, in `download`, and in the destructor?",
            "The constructor sets `length`, allocates and uploads. The destructor frees. Copies are forbidden.",
            "Begin with `DeviceArray(const float *h, int n) { ... }` and `~DeviceArray() { ... }`. Add the two "
            "`= delete` lines, with this class's name in place of `Owner`.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (3, 20)],
        support="""
            __global__ void checker_halves(float *data, int length) {
                for (int i = 0; i < length; i++) data[i] /= 2;
            }
        """,
        call="""
            if (__is_constructible(DeviceArray, DeviceArray &))
                COMPLAIN("A new `DeviceArray` can still be made as a copy of another, giving a buffer two owners.");
            if (__is_assignable(DeviceArray &, DeviceArray &))
                COMPLAIN("One `DeviceArray` can still be assigned to another with `=`, giving a buffer two owners.");
            DeviceArray a(values, values_count);
            if (a.length != values_count) COMPLAIN("After `DeviceArray a(h, n)`, `a.length` is not `n`.");
            checker_halves<<<1, 1>>>(a.data, a.length);
            a.download(values);
            RESULT(values, values_count);
        """,
        reference=lambda values: values / 2,
        also_right=[Edit("int n) {\n        length = n;", "int n) : data(nullptr), length(n) {")],
        wrong=[
            Wrong("forbids only one way of copying", Edit(FORBID_ASSIGNING, ""), "complaint"),
            Wrong("frees in download too", Edit("DeviceToHost);", "DeviceToHost); cudaFree(data);"), "double-free"),
        ],
    ),
]
