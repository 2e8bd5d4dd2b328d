"""Answers in CUDA C, as the grader judges them."""

from dataclasses import replace

import numpy as np
import pytest
from support import write_c_lesson

from checker.course import catalogue, verifying
from checker.errors import UsageError
from checker.judging import transcripts
from checker.source import cuda_cells
from checker.source.texts import Cell

MANAGED = """%%cuda --name doubled
__global__ void twice(float *a) { a[blockIdx.x] *= 2; }
void doubled(const float *in, float *out, int n) {
    float *both;
    cudaMallocManaged(&both, n * sizeof(float));
    for (int i = 0; i < n; i++) both[i] = in[i];
    twice<<<n, 1>>>(both);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++) out[i] = both[i];
    cudaFree(both);
}"""


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    return catalogue.Lesson("31_in_c", write_c_lesson(tmp_path_factory.mktemp("own"))).entries


@pytest.mark.parametrize(
    ("old", "new", "cause", "words"),
    [
        ("cudaFree(d);\n}", 'cudaFree(d);\n}\nint main() { puts("trying"); }', "", "Right on 3"),
        ("void doubled(", "void twice_each(", "compile-error", "Keep the names"),
        ("cudaFree(d);\n}", "cudaFree(d);", "compile-error", "It did not compile."),
        ("cudaFree(d);", "out[0] = d[0];", "host-dereference", ""),
        ("cudaFree(d);", "cudaFree(d); exit(0);", "wrong-result", "should be an array"),
        ("--name doubled", "", "unusable", "must begin with `%%cuda --name doubled`"),
        ("--name doubled", "--name doubled -t", "unusable", "no option -t"),
    ],
)
def test_a_slip_in_a_function_is_named_at_the_students_own_line(judge, entries, old, new, cause, words):
    verdict = verifying.attempt(judge, entries[0], entries[0].solution.replace(old, new))
    assert verdict.cause == cause and words in verdict.message, verdict.message
    assert all(finding.where or words == "Keep the names" for finding in verdict.findings)
    assert cause or not verdict.findings


def test_a_finding_calls_an_input_by_the_name_that_the_answer_has(judge, entries):
    verdict = verifying.attempt(judge, entries[0], entries[0].solution.replace("(d, in, n", "(d, in + 1, n"))
    assert "`in`" in verdict.findings[0].headline


def test_a_complaint_is_plain_beside_a_finding(judge, entries):
    task = replace(entries[0].exercise, call='float out[1]; doubled(values + 1, out, 1); COMPLAIN("no good");')
    verdict = verifying.attempt(judge, replace(entries[0], exercise=task), entries[0].solution)
    assert (verdict.cause, verdict.message) == ("copy-overrun", "no good")


def test_managed_memory_needs_no_copy_back(judge, entries):
    assert verifying.attempt(judge, entries[0], MANAGED).status == "passed"


def test_each_kind_of_value_reaches_a_call_and_comes_back(judge, entries):
    rows, big = [np.int16([1, -2]), np.int16([3])], np.uint64(2**63)
    task = replace(
        entries[0].exercise,
        cases=lambda rng: [{"rows": rows, "grid": np.eye(2), "x": 0.5, "on": on, "big": big} for on in flags],
        call="""if (!on) COMPLAIN("switched off");
            RESULT(rows[0], rows_lengths[0]); RESULT(grid, grid_count);
            RESULT(x + rows_count); RESULT(on); RESULT(big);""",
        reference=lambda rows, grid, x, on, big: (rows[0], grid, 2.5, True, big),
        result_from=None,
    )
    entry, flags = replace(entries[0], exercise=task), [True]
    assert verifying.attempt(judge, entry, entry.solution).status == "passed"
    flags.append(False)
    verdict = verifying.attempt(judge, entry, entry.solution)
    assert (verdict.cause, verdict.message) == ("complaint", "switched off")


@pytest.mark.parametrize(
    ("expected", "printed", "words"),
    [
        ("sum = 12", "thread 3\nsum=12\n7", None),
        ("sum = 12", "no newline 5 sum = 12", None),
        ("mean: 0.5\nout: 1 2 3", "mean: 0.500001\nout: 1, 2, 3 ", None),
        ("4", "block 3\n4", None),
        ("count 1000000", "count 1000001", "it printed `count 1000001`"),
        ("sum = 12", "sum = 11\nsum = 12", "it printed `sum = 11`"),
        ("sum = 12", "sum = 12\nsum = 13", "also printed"),
        ("out: 1 2 3", "out: 1 2", "it printed `out: 1 2`"),
        ("mean: 0.5", "mean: -nan", "it printed `mean: -nan`"),
        ("a 1\nb 2", "b 2\na 1", "it printed `b 2`"),
        ("sum = 12", "total = 12", "missing"),
        ("sum = 12", "checksum = 99\nsum = 12", None),
    ],
)
def test_a_program_is_judged_on_the_lines_of_its_result(expected, printed, words):
    wrong = transcripts.difference(expected, printed, 1e-4)
    assert words in wrong.message if words else wrong is None


@pytest.mark.parametrize(
    ("line", "words"), [("-c", "needs a value"), ("-c 'open", "never closed"), ("--name a.cu", "%%writefile")]
)
def test_a_wrong_first_line_is_explained(line, words):
    with pytest.raises(UsageError, match=words):
        cuda_cells.read(Cell("<cell>", "cell", f"%%cuda {line}\n"))
