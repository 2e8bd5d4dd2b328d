from checker.exercises import CFunction, CProgram, Edit, Wrong, distinct

EXERCISES = [
    CFunction(
        id="31_doubled",
        name="doubled",
        form="repair",
        points=2,
        hints=("How large is `d`?", "An allocation is counted in bytes.", "Look at `cudaMalloc`."),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (1, 20, 1031)],
        call="""
            float *out = (float *)malloc(values_count * sizeof(float));
            doubled(values, out, values_count);
            RESULT(out, values_count);
        """,
        reference=lambda values: 2 * values,
        also_right=[Edit("*= 2", "+= a[blockIdx.x]")],
        wrong=[
            Wrong("one block", Edit("blockIdx", "threadIdx", "<<<n, 1>>>", "<<<1, n>>>"), "invalid-launch"),
            Wrong(
                "doubles on the host",
                Edit("cudaFree(d);", "cudaFree(d); while (n--) out[n] = 2 * in[n];"),
                "not-on-device",
            ),
        ],
    ),
    CProgram(
        id="31_square",
        name="square",
        form="write",
        points=2,
        hints=("Where does the kernel put it?", "Only a copy brings it back.", "Use a `__device__` variable."),
        cases=lambda rng: [{"n": n} for n in (3, int(rng.integers(10, 1000)))],
        stdin=lambda n: f"{n}\n",
        reference=lambda n: f"square = {n * n}",
        also_right=[Edit("square = %d", "square=%d")],
        wrong=[
            Wrong("adds", Edit("n * n", "n + n"), "wrong-result"),
            Wrong(
                "squares on the host",
                Edit("int n;", "int n, m;", '"%d", &n);', '"%d", &n); m = n;', '\\n", n)', '\\n", m * m)'),
                "not-on-device",
            ),
        ],
    ),
]
