"""Where a wrong value came from. Each expected number is worked out here, from the case's own inputs."""

import re
from dataclasses import replace

import numpy as np
import pytest
from support import IMPORTS

from checker.course import catalogue
from checker.emulator.recording.records import Traced
from checker.exercises import CFunction, Task
from checker.judging.replay import judge_cells
from checker.source.c_calls import parameter_names
from checker.source.texts import Cell
from checker.steps.replaying import replay

STENCIL = '''
smooth = SourceModule("""
__global__ void smooth(float *out, const float *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    if (i == 0 || i == n - 1) { out[i] = in[i]; return; }
    BODY
}
""").get_function("smooth")

def smoothed(values):
    out = np.empty_like(values)
    smooth(cuda.Out(out), cuda.In(values), np.int32(values.size), block=(64, 1, 1), grid=(values.size // 64 + 1, 1))
    return out
'''
VALUES = np.float32([1.5, 2.25, 4, 8.5, 16, 32.75, 64, 128])
DOUBLE = Task(
    id="90_double",
    name="doubled",
    form="write",
    points=1,
    hints=("",),
    also_right=[],
    wrong=[],
    cases=lambda rng: [{"values": VALUES.copy()}],
    reference=lambda values: 2 * values,
)


def explained(judge, task, text):
    cells = [Cell("<imports>", "cell [1]", IMPORTS), Cell("<answer>", "cell [2]", text.lstrip("\n"))]
    verdict = judge_cells(judge, task, cells, "")
    assert verdict.status == "failed"
    assert not verdict.run.of(Traced)
    return replay(verdict, judge.worker).verdict


def stencil(judge, body):
    verdict = explained(judge, catalogue.find_exercise("04_stencil").exercise, STENCIL.replace("BODY", body))
    return verdict.origin, verdict.run.job.inputs[0]


def three(values, first):
    a, b, c = (f"`in[{index}]` = {values[index]!s}" for index in range(first, first + 3))
    return f"from {a}, {b} and {c}."


def test_a_stencil_with_the_wrong_index(judge):
    origin, values = stencil(judge, "int t = max(threadIdx.x, 1u); out[i] = (in[t - 1] + in[t] + in[t + 1]) / 3.0f;")
    start = "`result[64]` was written on line 6 by block 1, thread 0 of `smooth`, with `i` = 64, `t` = 1 and `n` = 128,"
    assert origin.startswith(f"{start} {three(values, 0)}")
    assert f"It left {values[:3].sum() / np.float32(3)!s} in `out[64]`, where " in origin


def test_a_stencil_with_no_brackets(judge):
    origin, values = stencil(judge, line := "out[i] = in[i - 1] + in[i] + in[i + 1] / 3.0f;")
    assert f"by block 0, thread 1 of `smooth`, with `i` = 1 and `n` = 3, {three(values, 0)}" in origin
    left, expected = re.search(r"It left (\S+) in `out\[1\]`, where (\S+) was", origin).groups()
    assert float(left) == pytest.approx(values[0] + values[1] + values[2] / 3)
    assert float(expected) == pytest.approx(values.mean())
    assert origin.endswith(f"`{line}`")


def test_a_stencil_with_an_int_temporary(judge):
    origin, values = stencil(judge, "int sum = in[i - 1] + in[i] + in[i + 1];\n    out[i] = sum / 3.0f;")
    assert "on line 7 by block 0, thread 1" in origin
    assert f"with `i` = 1, `sum` = {int(values.sum())} and `n` = 3, {three(values, 0)}" in origin


def doubled(body, before="", host="out = cuda.mem_alloc(32)", launch="block=(4, 1, 1), grid=(2, 1)", after=""):
    return f'''
k = SourceModule("""{before}
__global__ void k(float *out, const float *in) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    {body}
}}""", no_extern_c=False).get_function("k")
def doubled(values):
    {host}
    k(out, cuda.In(values), {launch})
    result = cuda.from_device_like(out, values)
    {after}
    return result
'''


SKIP = "if (i != 5) out[i] = 2 * in[i];"
CASES = {
    "nothing": (doubled(SKIP), "`result[5]` was copied from `out[5]`, which nothing ever wrote."),
    "copy": (doubled(SKIP, host="out = cuda.to_device(values)"), "on line 7. No thread wrote it after that."),
    "memset": (
        doubled(SKIP, host="out = cuda.mem_alloc(32); cuda.memset_d8(out, 0, 32)"),
        "was last written by the memset on line 7.",
    ),
    "host": (doubled("out[i] = 2 * in[i];", after="result[3] = 7"), "`result[3]` did not come from the device"),
    "only this round of a loop": (
        doubled("for (int j = i; j < 8; j += 2) out[j] = j < 6 ? 2 * in[j] : in[0];", launch="block=(2, 1, 1)"),
        "thread 0 of `k`, with `i` = 0 and `j` = 6, from `in[0]` = 1.5. It left 1.5 in `out[6]`, where 128.0 was",
    ),
    "through shared memory": (
        doubled("__shared__ float tile[2][2]; int t = i % 4; tile[t / 2][t % 2] = in[i]; __syncthreads();"
                "out[i] = 2 * tile[t % 2][t / 2];"),
        "`tile[1][0]` was written on line 4 by thread 2, from `in[2]` = 4.0.",
    ),
    "through a local array and a function": (
        doubled("float a[2] = {in[7], in[i]}; float2 p = {3, 4}; out[i] = add(a[1], p.x);",
                before="__device__ float add(float x, float y) { return x + y; }"),
        "`i` = 0, `a` = {128.0, 1.5} and `p` = {x: 3.0, y: 4.0}, from `in[0]` = 1.5. It left 4.5",
    ),
    "through a struct's members": (
        doubled("__shared__ Body b[8]; b[i].at[1][0].y = in[i]; b[i].count = -1;"
                "out[i] = b[i].at[1][0].y + !b[i].count;",
                before="struct Body { float2 at[2][3]; unsigned count; };"),
        "from `b[0].at[1][0].y` = 1.5 and `b[0].count` = 4294967295.",
    ),
    "after recursion": (
        doubled("put(out + i, in[i], 2);",
                before="__device__ void put(float *to, float x, int n) { if (n) put(to, x, n - 1); *to = n; }"),
        "`x` = 1.5 and `n` = 2. It left 2.0 in `out[0]`, where 3.0 was expected. "
        "That was the last of this launch's 3 writes to it.",
    ),
    "through a vector": (
        doubled("float4 v = ((const float4 *)in)[i % 2]; v.x *= 2; if (i < 2) ((float4 *)out)[i] = v;"),
        "from `in[0]` = 1.5 and `in[1]` = 2.25. It left 2.25 in `out[1]`, where 4.5 was expected.",
    ),
    "as another type": (
        doubled("((int *)out)[i] = 2 * in[i];"),
        "It left 3 in `out[0]`, but the host has those bytes as float32.",
    ),
    "through a pointer that counts bytes": (
        doubled("((float *)(out + 16 * blockIdx.x))[threadIdx.x] = in[i] + (i > 5 ? 1 : in[i]);")
        .replace("float *out", "char *out"),
        "It left 65.0 in `out[6]`, where 128.0 was expected.",
    ),
    "a shuffle": (
        doubled("out[i] = 2 * __shfl_xor_sync(15, in[i], 1);"),
        "from what other threads gave it on line 4. It left 4.5",
    ),
    "the end of a long block": (
        doubled("float sum = 0; for (int k = 0; k < 500; k++) sum += in[k % 2]; if (i < 8) out[i] = sum;",
                launch="block=(256, 1, 1)"),
        "thread 0 of `k`, with `i` = 0 and `sum` = 937.5, from `in[0]` = 1.5 and `in[1]` = 2.25.",
    ),
    "a late block of a large launch": (
        doubled("if (i >= 99992) out[i - 99992] = in[i - 99992];", launch="block=(100, 1, 1), grid=(1000, 1)"),
        "by block 999, thread 92 of `k`, with `i` = 99992, from `in[0]` = 1.5.",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("answer", "told"), CASES.values(), ids=CASES)
def test_each_kind_of_origin(judge, answer, told):
    assert told in explained(judge, DOUBLE, answer).origin


def test_the_checks_own_memory_has_the_students_name(judge):
    task = catalogue.find_exercise("02_view").exercise
    answer = f"def {task.name}(d_given, n):\n    return cuda.from_device(d_given, 1, np.float32)[0]"
    origin = explained(judge, task, answer).origin
    assert origin == "`result` was copied from `d_given[0]`, which still held its value from before your code ran."


def test_so_have_its_streams(judge):
    entry = catalogue.find_exercise("18_staging")
    (race,) = explained(judge, entry.exercise, entry.starter.replace("stream", "given")).findings
    assert "wait for `given`" in race.detail


def test_so_have_the_rows_of_its_table(judge):
    task = catalogue.find_exercise("09_download").exercise
    answer = "def download(d_given, n): cuda.from_device(int(cuda.from_device(d_given, 1, 'u8')[0]), 99, 'f')"
    assert "`d_given[0]`" in explained(judge, task, answer).findings[0].headline


def test_so_has_what_it_passes_in_c(judge):
    task = catalogue.find_exercise("15_copies").exercise
    answer = "%%cuda --name negate\nvoid negate(float *mine, int n) { float *p = mine; p[n] = 0; }"
    (finding,) = explained(judge, task, answer).findings
    assert "`mine`" in finding.headline + finding.detail


@pytest.mark.parametrize(
    ("definition", "call", "names"),
    [
        ("void f(const float*a, int b[2][3], int n = 1) {}", "f(x, y, g(1, z));", {"x": "a", "y": "b"}),
        ("void f(int *old); // f(int *no) {\nvoid f(float **p)\n{}", 'f(&d); COMPLAIN("f(&d, h)");', {"d": "*p"}),
        ("struct f { f(f &o) {} f(float *h, int n) : n(n) {} };", "f a(values, 3);", {"values": "h"}),
        ("__global__ void f(int *out) {}", "f<<<(n + 1) / 2, 2>>>(d_out);", {"d_out": "out"}),
        ("#define f(a) g(a)", "f(x);", {}),
    ],
)
def test_which_parameter_is_given_which_variable(definition, call, names):
    assert parameter_names("f", definition, call) == names


def test_a_failure_is_shown_on_more_than_one_element_if_that_fails_alike(judge, monkeypatch):
    monkeypatch.setattr(judge, "illustrates", True)
    task = replace(DOUBLE, cases=lambda rng: [{"values": VALUES[:length]} for length in (1, 3, 8)])
    assert "[1.5, 2.25, 4.0]" in explained(judge, task, "def doubled(values): return values").case
    assert "[1.5]" in explained(judge, task, "def doubled(values): return values * min(values.size, 2)").case


def test_or_if_it_fails_in_another_way(judge, monkeypatch):
    monkeypatch.setattr(judge, "illustrates", True)
    task = replace(DOUBLE, cases=lambda rng: [{"values": VALUES[:length]} for length in (1, 2, 3, 8)])
    reads = "def doubled(a):\n    if a.size in {}: cuda.from_device(cuda.to_device(a), 99, 'f')\n    return a"
    assert "128" in explained(judge, task, reads.format((1, 8))).case
    assert "[1.5, 2.25]" in explained(judge, task, reads.format((1,))).case


def test_a_part_of_an_element_is_not_told_as_the_whole(judge):
    entry = catalogue.find_exercise("10_row_address")
    wrong = next(known for known in entry.exercise.wrong if known.cause == "wrong-result")
    origin = explained(judge, entry.exercise, "\n".join([*entry.preamble, wrong.answer.apply(entry.solution)])).origin
    assert re.search(r"from `byte \d of image\[0\]\[0\]`", origin)


def test_an_answer_that_does_something_else_the_second_time_gets_no_origin(judge):
    answer = doubled(
        "out[i] = in[i];", host="out = cuda.mem_alloc(32); values = values + np.random.rand(8).astype('f')"
    )
    assert explained(judge, DOUBLE, answer).origin == ""


@pytest.mark.parametrize("allocate", ["cudaMalloc", "cudaMallocManaged"])
def test_a_function_in_c(judge, allocate):
    fetch = "cudaMemcpy(x, d, 32, cudaMemcpyDeviceToHost);"
    answer = f"""%%cuda --name doubled
__global__ void twice(float *v) {{
    v[threadIdx.x] += 2;
}}
void doubled(float *x) {{
    float *d;
    {allocate}(&d, 32);
    cudaMemcpy(d, x, 32, cudaMemcpyHostToDevice);
    twice<<<1, 8>>>(d);
    {fetch if allocate == "cudaMalloc" else "cudaDeviceSynchronize(); for (int i = 0; i < 8; i++) x[i] = d[i];"}
    cudaFree(d);
}}"""
    fields = {
        name: getattr(DOUBLE, name) for name in "id name form points hints cases reference also_right wrong".split()
    }
    task = CFunction(**fields, call="doubled(values); RESULT(values, 8);")
    origin = explained(judge, task, answer).origin
    assert "line 3 by block 0, thread 0 of `twice`, from `v[0]` = 1.5. It left 3.5 in `v[0]`, where 3.0" in origin
