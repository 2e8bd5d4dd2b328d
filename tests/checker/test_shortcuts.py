"""Answers that give the right output without doing what was asked, and their honest kin."""

from dataclasses import replace

import pytest

from checker.course import catalogue, verifying
from checker.exercises import Edit
from checker.judging.provenance import program_objection
from checker.worker.programs import RunProgram, Typed


@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        ("18_wait_then_read", Edit("stream.synchronize()", "", "h.tolist()", "h"), "race"),
        ("18_wait_then_read", Edit("stream.synchronize()", "d.free()"), "race"),
        ("18_wait_then_read", Edit("h.tolist()", "h"), ""),
        (
            "16_rows",
            Edit("r < 2; r++", "r < 1; r++", "h[1][0], h[1][columns - 1]", "columns, 2 * columns - 1"),
            "not-on-device",
        ),
        (
            "16_moved_free",
            Edit("d + r * columns", "(d += r ? columns : 0)", "cudaFree(d)", "cudaDeviceReset()"),
            "leak",
        ),
        ("16_moved_free", Edit("cudaFree(d);", "cudaFree(d); cudaDeviceReset();"), ""),
    ],
)
def test_a_shortcut_fails_and_its_honest_neighbour_passes(judge, name, edit, cause):
    entry = catalogue.find_exercise(name)
    verdict = verifying.attempt(judge, entry, edit.apply(entry.solution))
    assert (verdict.status, verdict.cause) == ("failed" if cause else "passed", cause), verdict.message


def test_verify_reports_a_lazy_answer_that_passes(judge, monkeypatch):
    monkeypatch.setattr("checker.judging.provenance.objection", lambda trials, done: None)
    entry = catalogue.find_exercise("01_areas")
    verifying.try_lazy_answers(judge, entry, proof := verifying.Proof())
    assert len(proof.broken_rules) == 5 and proof.lazy == 0
    excused = replace(entry, exercise=replace(entry.exercise, harmless=["host"]))
    verifying.try_lazy_answers(judge, excused, proof := verifying.Proof())
    assert proof.broken_rules == []


PROGRAM = r"""
#include <stdio.h>
#include <string.h>
__global__ void twice(int *a) { a[threadIdx.x] *= 2; }
__global__ void keep(int *a) { a[threadIdx.x] += 0; }
__global__ void find(int *a, int wanted) { if (a[threadIdx.x] == wanted) a[32] = 1; }
__global__ void say(int *a) { printf("%d\n", 2 * a[31]); }
int main(int, char **words) {
    auto is = [&](const char *way) { return !strcmp(words[1], way); };
    int h[33] = {}, *d, found;
    for (int i = 0; i < 32; i++) h[i] = is("handed-back") ? 2 * i : i;
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    if (is("found") || is("not-found")) {
        find<<<1, 32>>>(d, is("found") ? 7 : 99);
        cudaMemcpy(&found, d + 32, sizeof found, cudaMemcpyDeviceToHost);
        puts(found ? "yes" : "no");
    } else if (is("kernel-prints")) {
        say<<<1, 1>>>(d);
    } else {
        if (is("handed-back")) keep<<<1, 32>>>(d);
        else if (!is("no-kernel")) twice<<<1, 32>>>(d);
        cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
        if (is("self-checking")) puts(h[31] == 62 ? "passed" : "failed");
        else printf("%d\n", is("honest") || is("handed-back") ? h[31] : 62);
    }
    cudaFree(d);
}
"""


@pytest.mark.parametrize(
    ("way", "words"),
    [
        *((way, None) for way in ("honest", "self-checking", "found", "not-found", "kernel-prints")),
        ("no-kernel", "no kernel was launched"),
        ("ignores-the-kernel", "stays the same"),
        ("handed-back", "only handed back"),
    ],
)
def test_whether_the_device_did_a_whole_programs_work(worker, way, words):
    def run(**fields):
        return worker.run(RunProgram((Typed(PROGRAM, ()),), (), (way,), "", is_check=True, **fields))

    first = run()
    assert first.stdout in ("62\n", "passed\n", "yes\n", "no\n")
    objection = program_objection(first, run, lambda other: other.stdout == first.stdout)
    assert words in objection if words else objection is None
