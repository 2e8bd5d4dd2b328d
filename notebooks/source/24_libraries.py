"""Thrust, cuRAND and cuBLAS."""

import numpy as np

from checker.emulator.events import Launched
from checker.exercises import Case, CFunction, Edit, Question, Rule, Wrong, at_most, distinct
from checker.exercises.counting import downloads
from checker.worker.run import Run

WRAP = "thrust::device_ptr<float> p(d);"
RAW = "thrust::raw_pointer_cast(v.data())"
GEMV = "CUBLAS_OP_T, columns, rows, &one, table, width"
GEMM = "CUBLAS_OP_N, CUBLAS_OP_N, p, m, n, &one, d_b, p, d_a, n, &zero, d_c, p"
UPLOAD = """
    static void checker_uploads(float **device, const float *host, int count) {
        cudaMalloc(device, count * sizeof(float));
        cudaMemcpy(*device, host, count * sizeof(float), cudaMemcpyHostToDevice);
    }
"""


def left_to(library: str) -> Rule:
    def rule(run: Run, case: Case) -> str | None:
        launches = run.of(Launched)
        is_single = next(iter(case.values())).size == 1
        if (launches or is_single) and all(launch.is_library_kernel for launch in launches):
            return None
        return f"The result is right, but {library} must do the work, on the device and with no kernel of your own."

    return rule


def fetches_one_float(run: Run, case: Case) -> str | None:
    # The checker itself fetches all of them, to see that they are sorted.
    fetched = sum(span.extent for span in downloads(run)) - case["values"].nbytes
    return f"The result is right, but {fetched:,} bytes came to the host. One float is enough." if fetched > 4 else None


EXERCISES = [
    Question(
        id="24_where",
        name="outcomes",
        language="cuda-c",
        form="predict",
        points=1,
        hints=(
            "For each line, where does Thrust run it? And in whose memory are the ints?",
            "A policy decides, if there is one. Otherwise the type does, and a plain `int *` means the host.",
            "The host crashes on a device address (lesson 02), and a kernel faults on a host address.",
        ),
        expected={1: "works", 2: "host crashes", 3: "works", 4: "works", 5: "kernel faults"},
        choices=("works", "host crashes", "kernel faults"),
        feedback={
            1: "Thrust has a version for the host too. Which one does a plain pointer choose?",
            2: "The type of `d` is just `int *`. Where does Thrust then run the loop?",
            3: "What does the type of `p` tell Thrust, and is that true?",
            4: "A policy counts for more than the pointer's type.",
            5: "A policy chooses where the code runs. It does not move the data there.",
        },
        also_right=[Edit('1: "works"', '1: "Works"')],
        wrong=[
            Wrong("thinks that Thrust looks at the address", Edit('"host crashes"', '"works"'), "wrong-value"),
            Wrong("thinks that a policy copies", Edit('"kernel faults"', '"works"'), "wrong-value"),
        ],
    ),
    CFunction(
        id="24_raw_pointer",
        name="median",
        form="repair",
        points=2,
        hints=(
            "Who dereferences `d` in each of the two lines: the host, or the device?",
            "Thrust must be told that this is device memory. And the host can get an element only by a copy.",
            "Make a `thrust::device_ptr<float>` from `d`, and use it in both lines.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (5, 101)],
        support=UPLOAD,
        call="""
            float *d;
            checker_uploads(&d, values, values_count);
            RESULT(median(d, values_count));
            cudaMemcpy(values, d, values_count * sizeof(float), cudaMemcpyDeviceToHost);
            cudaFree(d);
            RESULT(values, values_count);
        """,
        reference=lambda values: (np.median(values), np.sort(values)),
        result_from="device",
        rules=[left_to("Thrust"), fetches_one_float],
        advice={"wrong-result": "`result[0]` is what you returned, and `result[1]` is the device's array afterwards."},
        also_right=[
            Edit(
                WRAP,
                "float middle;",
                "sort(p, p + n);",
                "sort(thrust::device, d, d + n);",
                "return p[n / 2];",
                "cudaMemcpy(&middle, d + n / 2, sizeof middle, cudaMemcpyDeviceToHost);\n    return middle;",
            )
        ],
        wrong=[
            Wrong("reads the raw pointer", Edit("p[n / 2]", "d[n / 2]"), "host-dereference"),
            Wrong(
                "fetches every float",
                Edit("return p[n / 2];", "thrust::host_vector<float> all(p, p + n);\n    return all[n / 2];"),
                "technique",
            ),
        ],
    ),
    CFunction(
        id="24_resize",
        name="there_and_back",
        form="repair",
        points=2,
        hints=(
            "Where are the vector's elements after the `resize`, and where does `raw` point?",
            "A vector that outgrows its capacity moves to a new buffer, and frees the old one.",
            "Take the raw pointer again, between the `resize` and the launch of `mirror`.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (3, 40)],
        call="""
            float *out = (float *)calloc(2 * values_count, sizeof(float));
            there_and_back(out, values, values_count);
            RESULT(out, 2 * values_count);
        """,
        reference=lambda values: np.concatenate([values, values[::-1]]) / 2,
        also_right=[Edit(RAW, "raw", "    halve<<<", f"    v.reserve(2 * n);\n    float *raw = {RAW};\n    halve<<<")],
        wrong=[
            Wrong("reserves in place of resizing", Edit("v.resize", "v.reserve"), "wrong-result"),
            Wrong(
                "reserves after taking the pointer",
                Edit(RAW, "raw", "    halve<<<", f"    float *raw = {RAW};\n    v.reserve(2 * n);\n    halve<<<"),
                "use-after-free",
            ),
        ],
    ),
    CFunction(
        id="24_states",
        name="walk",
        form="review",
        points=3,
        hints=(
            "Which sequence does thread 0 of block 1 get? Which state does walker 5 copy? What keeps the new state?",
            "Each walker needs its own sequence and its own state, and the state must outlive the launch.",
            "One mistake is in the arguments of `curand_init`, one is where `mine` is set, and one line is missing.",
        ),
        cases=lambda rng: [
            {"n": n, "steps": steps, "seed": int(rng.integers(10**6))} for n, steps in ((3, 2), (40, 3))
        ],
        # It follows copies of the student's own states, so any sound way of seeding passes. It skips the numbers of
        # the first launch, since drawing those again would be a finding.
        support="""
            __global__ void checker_walks(float *moves, curandState *states, int steps) {
                skipahead(steps, &states[blockIdx.x]);
                moves[blockIdx.x] = 0;
                while (steps--) moves[blockIdx.x] += curand_uniform(&states[blockIdx.x]) - 0.5f;
            }
        """,
        call="""
            curandState *states, *copies;
            float *positions, first[64], second[64], moves[64];
            size_t bytes = n * sizeof(float);
            cudaMalloc(&states, n * sizeof *states), cudaMalloc(&copies, n * sizeof *states);
            cudaMalloc(&positions, bytes), cudaMemset(positions, 0, bytes);
            prepare<<<n / 32 + 1, 32>>>(states, seed, n);
            cudaMemcpy(copies, states, n * sizeof *states, cudaMemcpyDeviceToDevice);
            walk<<<n / 32 + 1, 32>>>(positions, states, steps, n);
            cudaMemcpy(first, positions, bytes, cudaMemcpyDeviceToHost);
            walk<<<n / 32 + 1, 32>>>(positions, states, steps, n);
            cudaMemcpy(second, positions, bytes, cudaMemcpyDeviceToHost);
            checker_walks<<<n, 1>>>(positions, copies, steps);
            cudaMemcpy(moves, positions, bytes, cudaMemcpyDeviceToHost);
            cudaFree(states), cudaFree(copies), cudaFree(positions);
            char words[200];
            for (int i = 0; i < n; i++) {
                for (int j = 0; j < i; j++) {
                    if (first[i] != first[j] || moves[i] != moves[j]) continue;
                    snprintf(words, sizeof words, "`prepare` gave walkers %d and %d the same numbers.", j, i);
                    COMPLAIN(words);
                }
                if (fabsf(second[i] - first[i] - moves[i]) < 1e-4f) continue;
                snprintf(words, sizeof words, "In the second launch, walker %d moved by %.4f. The next %d numbers from "
                         "its own state make %.4f.", i, second[i] - first[i], steps, moves[i]);
                COMPLAIN(words);
            }
            RESULT(n);
        """,
        reference=lambda n, steps, seed: n,
        result_from=None,
        also_right=[Edit("curandState mine = states[i];", "", "&mine", "&states[i]", "states[i] = mine;", "")],
        wrong=[
            Wrong("repeats the sequences in each block", Edit("(seed, i,", "(seed, threadIdx.x,"), "complaint"),
            Wrong("does not store the state back", Edit("states[i] = mine;", ""), "repeated-numbers"),
            Wrong("copies the first state", Edit("mine = states[i]", "mine = *states"), "race"),
        ],
    ),
    CFunction(
        id="24_leading_dimension",
        name="weighted_sums",
        form="repair",
        points=2,
        hints=(
            "To cuBLAS, each of your rows is a column. How many floats of it are used, and how far on is the next?",
            "Describe the matrix as cuBLAS sees it, which is the transpose of yours, and have it transposed back.",
            "Four arguments change: `op`, `m`, `n` and the leading dimension.",
        ),
        cases=lambda rng: [
            {"table": distinct(rng, (rows, width)), "x": distinct(rng, columns), "rows": rows, "width": width}
            for rows, columns, width in ((2, 3, 3), (3, 2, 5), (12, 7, 9))
        ],
        support=UPLOAD,
        call="""
            float *y = (float *)calloc(rows, sizeof(float)), *d_y, *d_table, *d_x;
            checker_uploads(&d_y, y, rows), checker_uploads(&d_table, table, table_count);
            checker_uploads(&d_x, x, x_count);
            cublasHandle_t handle;
            cublasCreate(&handle);
            weighted_sums(handle, d_y, d_table, d_x, rows, x_count, width);
            cudaMemcpy(y, d_y, rows * sizeof(float), cudaMemcpyDeviceToHost);
            cublasDestroy(handle);
            cudaFree(d_y), cudaFree(d_table), cudaFree(d_x);
            RESULT(y, rows);
        """,
        reference=lambda table, x, rows, width: table[:, : x.size] @ x,
        result_from="device",
        rules=[left_to("cuBLAS"), at_most("downloads", 1, advice="The one copy is the checker's own.")],
        advice={"wrong-result": "cuBLAS makes `alpha * op(A) * x + beta * y`, with `A[r][c]` at `r + c * ld`."},
        also_right=[
            Edit(
                f"gemv(handle, {GEMV}, x, 1, &zero, y, 1)",
                "gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, rows, columns, &one, x, 1, table, width, &zero, y, 1)",
            )
        ],
        wrong=[
            Wrong("takes the rows to lie end to end", Edit("table, width", "table, columns"), "wrong-result"),
            Wrong("keeps the leading dimension", Edit("table, width", "table, rows"), "argument-mismatch"),
        ],
    ),
    CFunction(
        id="24_product",
        name="multiply",
        form="write",
        points=3,
        hints=(
            "What shape does cuBLAS see for each of `a`, `b` and `c`? In which order do the first two multiply?",
            "Pass `b` as the first matrix and `a` as the second. Each leading dimension is the length of your rows.",
            "Allocate, upload, create and free as in the program above. The three sizes are `p, m, n`.",
        ),
        cases=lambda rng: [
            {"a": distinct(rng, (m, n)), "b": distinct(rng, (n, p)), "m": m, "n": n, "p": p}
            for m, n, p in ((2, 2, 2), (2, 3, 5), (9, 4, 1), (7, 11, 6))
        ],
        call="""
            float *c = (float *)calloc(m * p, sizeof(float));
            multiply(c, a, b, m, n, p);
            RESULT(c, m * p);
        """,
        reference=lambda a, b, m, n, p: a @ b,
        result_from="device",
        rules=[left_to("cuBLAS")],
        advice={"wrong-result": "`a`, `b` and `c` are each stored row after row, and cuBLAS goes column after column."},
        also_right=[
            Edit(
                "cudaMemcpy(c, d_c, m * p * sizeof(float), cudaMemcpyDeviceToHost)",
                "cublasGetVector(m * p, 4, d_c, 1, c, 1)",
            )
        ],
        wrong=[
            Wrong(
                "transposes the inputs only",
                Edit(GEMM, "CUBLAS_OP_T, CUBLAS_OP_T, m, p, n, &one, d_a, n, d_b, p, &zero, d_c, m"),
                "wrong-result",
            ),
            Wrong("passes a host array", Edit("&one, d_b", "&one, b"), "invalid-pointer"),
        ],
    ),
]
