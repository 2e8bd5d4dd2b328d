"""Speed is graded against the solution, in a lesson, in its private release, and in an assignment."""

import json
from dataclasses import replace

import pytest

from checker.classroom.assignments import checking, folder, releasing
from checker.classroom.assignments.cases import Submission
from checker.classroom.assignments.workspace import Workspace
from checker.course import catalogue, sealing, verifying
from checker.emulator.events import Launched
from checker.errors import UsageError
from checker.exercises import Task, active_lanes, at_most, distinct, time_within
from checker.judging.auditing import Auditor

SOLUTION = '''
import numpy as np, pycuda.driver as cuda
from pycuda.compiler import SourceModule
twice = SourceModule("""__global__ void twice(float *a, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) a[i] *= 2;
}""").get_function("twice")

def doubled(a):
    a = a.copy()
    twice(cuda.InOut(a), np.int32(a.size), block=(256, 1, 1), grid=(512, 1))
    return a
'''
TASK = Task(
    id="99_twice",
    name="doubled",
    form="write",
    points=1,
    hints=("", "", ""),
    also_right=(),
    wrong=(),
    cases=lambda rng: [{"a": distinct(rng, size)} for size in (5, 1 << 16)],
    reference=lambda a: 2 * a,
    rules=[active_lanes(when=lambda a: a.size > 5), time_within(2, when=lambda a: a.size > 5)],
)
ENTRY = catalogue.Entry(TASK, catalogue.Lesson("99", catalogue.BUILT_IN), "", SOLUTION, ())
ONE_BLOCK, HALF_WARPS = SOLUTION.replace("(512, 1)", "(1, 1)"), SOLUTION.replace("(256, 1, 1)", "(16, 1, 1)")


def test_a_lessons_rules_name_the_cause_and_a_replay_bears_them_out(judge, monkeypatch):
    slow, idle = (verifying.attempt(judge, ENTRY, answer) for answer in (ONE_BLOCK, HALF_WARPS))
    assert slow.cause == "technique" and "The largest cause is too few blocks or threads, at cell" in slow.message
    assert idle.cause == "technique" and "only 16.0 of a warp's 32 lanes" in idle.message
    monkeypatch.setattr(judge, "auditor", auditor := Auditor())
    forging = ONE_BLOCK.replace(
        "    a = a.copy()\n",
        "    a = a.copy()\n    from checker.emulator import device\n    clock = device.current().clock\n"
        "    if clock: clock.launch = lambda *arguments: None\n",
    )
    try:
        assert verifying.attempt(judge, ENTRY, SOLUTION.replace("(512, 1)", "(256, 1)")).status == "passed"
        assert verifying.attempt(judge, ENTRY, forging).cause == "not-reproduced"
    finally:
        auditor.worker.close()


def test_a_private_release_has_the_solutions_times_and_not_its_text(judge):
    packed = sealing._packed(ENTRY.exercise) | {"points": 1}
    assert "solution_cells" not in packed
    entry = replace(ENTRY, exercise=sealing._unpacked(packed), solution="")
    assert [verifying.attempt(judge, entry, answer).cause for answer in (SOLUTION, ONE_BLOCK)] == ["", "technique"]


def test_a_rule_of_ones_own_gets_the_counts_once_it_reads_them(judge):
    def sectors(run, case):
        try:
            return str(sum(line.load_sectors for launch in run.of(Launched) for line in launch.counts))
        except Exception:
            return None

    def judged(rule):
        task = replace(TASK, id="99_own", cases=lambda rng: [{"a": distinct(rng, 64)}], rules=[rule])
        return verifying.attempt(judge, replace(ENTRY, exercise=task), SOLUTION)

    assert not judged(lambda run, case: None).run.job.counts
    assert judged(sectors).message == "8"


LAUNCH = "twice(cuda.InOut(a), np.int32(a.size), block=(256, 1, 1), grid=(512, 1))"
ON_D = "d = gpuarray.to_gpu(a); {}; twice(d, np.int32({}), block=(256, 1, 1)); a = d.get()"
ONE_BY_ONE = "[cuda.memcpy_dtod(d.ptr + k, e.ptr + k, 4) for e in [d.copy()] for k in range(0, a.nbytes, 4)]"


@pytest.mark.parametrize(
    ("before", "count", "cause"),
    [
        ("d = 2 * d", "0", "not-on-device"),
        ("d = 1 * d", "a.size", "technique"),
        (ONE_BY_ONE, "a.size", "technique"),
        ("d = d.copy(); gpuarray.empty_like(d).fill(1); d[:8] * 1", "a.size", ""),
    ],
)
def test_work_that_is_not_counted_meets_no_budget(judge, before, count, cause):
    task = replace(TASK, cases=lambda rng: [{"a": distinct(rng, 320)}], rules=[at_most("sectors", 80)])
    answer = "from pycuda import gpuarray" + SOLUTION.replace(LAUNCH, ON_D.format(before, count))
    assert verifying.attempt(judge, replace(ENTRY, exercise=task), answer).cause == cause


PROGRAM = """#include <stdio.h>
__global__ void fill(int *a, int n) {
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) a[i] = i;
}
int main() {
    int *a, last, n = 1 << 18;
    cudaMalloc(&a, 4 * n), fill<<<BLOCKS, 256>>>(a, n);
    cudaMemcpy(&last, a + n - 1, 4, cudaMemcpyDeviceToHost), cudaFree(a);
    printf("%d\\n", last);
}
"""
MANIFEST = """submit = ["fill.cu"]
build = "nvcc fill.cu -o fill"
[[case]]
name = "quick"
run = "./fill"
rules = ["active_lanes", "time_within(2)"]
"""


def test_an_assignments_release_carries_the_solutions_times(tmp_path):
    (root := tmp_path / "assignment").mkdir()
    (root / "solution").mkdir()
    (root / "assignment.toml").write_text(MANIFEST)
    (root / "fill.cu").write_text(PROGRAM.replace("BLOCKS", "1"))
    (root / "solution" / "fill.cu").write_text(PROGRAM.replace("BLOCKS", "1024"))
    given, keys = folder.read(root), {}
    (case,) = given.manifest.cases
    with Workspace(tmp_path / "work", None) as workspace:
        assert Submission(given, given.solution, workspace, keys, is_solution=True).verdict(case).status == "passed"
    for name, file in releasing.release(given, keys).items():
        (path := tmp_path / "release" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
    released = folder.read(tmp_path / "release")
    assert released.manifest.cases[0].solution_times == json.loads(keys[case.times_key])
    (checked,) = checking.check(released, tmp_path / "release")
    assert checked.verdict.cause == "technique" and "too few blocks" in checked.verdict.message


@pytest.mark.parametrize("make", [lambda: time_within(0.5), lambda: time_within(of="copies"), lambda: active_lanes(24)])
def test_a_rule_that_makes_no_sense_is_refused(make):
    with pytest.raises(UsageError):
        make()
