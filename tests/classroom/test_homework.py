"""The example of private homework, from authoring to export."""

import base64
import csv
import json
import os
import pickletools
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import nbformat
import pytest
from submissions import position, saved, zipped
from support import build_wheel, copy_lesson, errors, execute, shown

from checker.course import catalogue, sealing, verifying
from checker.errors import UsageError
from checker.exercises import Task, at_most, spreads_the_work, uses_shared_memory
from checker.worker.jobs import RunScript

LESSON = "32_scan"


@pytest.fixture
def lessons(tmp_path, monkeypatch, pitfalls):
    copy_lesson(LESSON, folder := tmp_path / "my-lessons")
    pitfalls("build", folder)
    monkeypatch.setenv("PITFALLS_LESSONS", str(folder))
    return folder


def with_answers(release, rounds, scan):
    notebook = json.loads(release)
    for name, text in (("32_rounds", f"rounds = {rounds}"), ("32_scan", scan)):
        notebook["cells"][position(notebook, f"{name}_answer")]["source"] = text
    return notebook


def test_a_private_assignment_from_authoring_to_export(lessons, tmp_path, pitfalls, classroom, monkeypatch):
    room = classroom(tmp_path / "course", LESSON)
    assert "need only the notebook" in pitfalls("course", room.root, "--lessons", "32", "--partial-credit")
    assert "kept" in pitfalls("course", room.root)
    entry, release = catalogue.find_exercise("32_scan"), room.file("release").read_bytes()
    serial, _, racy, on_host = (verifying.text_of(entry, wrong.answer) for wrong in entry.exercise.wrong)
    small_tile = entry.solution.replace("tile[1024]", "tile[256]")

    opened = sealing._open(re.search(r'lesson=\\"([^"]+)\\"', release.decode())[1])
    packed = [argument for _, argument, _ in pickletools.genops(base64.b64decode(opened.pop("exercises")))]
    everything = release.decode() + json.dumps(opened) + repr([part for part in packed if isinstance(part, str)])
    assert not any(secret in everything for secret in ("tile[", "cumsum", "rounds = 8", "expected", "distinct"))
    assert not any(b"(777,)" in part for part in packed if isinstance(part, bytes))
    assert any(b"(200,)" in part for part in packed if isinstance(part, bytes))

    # The student's side: the notebook and the package from its wheel, while the instructor's folder does not exist.
    home, away = tmp_path / "student", tmp_path / "away"
    home.mkdir()
    shutil.move(lessons, away)
    with monkeypatch.context() as student:
        student.delenv("PITFALLS_LESSONS")
        shutil.unpack_archive(build_wheel(tmp_path / "wheel"), tmp_path / "site-packages", "zip")
        student.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
        notebook = nbformat.reads(json.dumps(with_answers(release, 7, small_tile)), 4)
        notebook.cells += map(
            nbformat.v4.new_code_cell,
            ["import checker; print(checker.__file__); hint()", serial, "check('32_scan', scanned)"],
        )
        cells = execute(notebook, home).cells
        rounds, scan = (cells[position(notebook, name)] for name in ("32_rounds", "32_scan"))
        assert "judged when it is graded" in shown(rounds) and not errors(rounds)
        assert "passed" in shown(scan) and "visible cases" in shown(scan) and not errors(scan)
        assert "in one round" in shown(cells[-3]) and str(tmp_path / "site-packages") in shown(cells[-3])
        assert "one thread made" in shown(cells[-1]) and errors(cells[-1])
        (home / "mine.ipynb").write_bytes(saved(with_answers(release, 8, racy)))
        command = [sys.executable, "-m", "checker", "check", "mine.ipynb"]
        printed = subprocess.run(command, cwd=home, env=os.environ, capture_output=True, text=True).stdout
        assert "6/8" in printed and "Only the grader can judge 32_rounds" in printed
    shutil.move(away, lessons)

    answers = [entry.solution, serial, racy, on_host, entry.starter, small_tile]
    members = {f"s_{n}_{n}0_a.ipynb": saved(with_answers(release, 8, text)) for n, text in enumerate(answers, 1)}
    table = room.grade(zipped(tmp_path / "download.zip", members))
    columns = ("32_scan:result", "32_scan:safety", "32_scan:technique", "score")
    expected = ["4 2 2 9", "4 2 0 7", "4 0 2 7", "0 0 0 1", "0 0 0 1"]
    assert [" ".join(map(row.get, columns)) for row in table.values()][:5] == expected
    assert float(table["s_6"]["score"]) < 9  # It passed every visible case.

    room.run("feedback")
    pages = {student: room.file("feedback", student).with_suffix(".html").read_text("utf-8") for student in table}
    assert "Points: result 4 of 4, safety 0 of 2, technique 2 of 2." in pages["s_3"]
    assert "failed on a hidden input" in pages["s_6"]
    assert "777" not in re.sub(r"base64,[^\"]+", "", pages["s_6"])
    (tmp_path / "a.csv").write_text("Student,ID,SIS Login ID,Section,Running totals (1)\nA,1,a,A,\nB,2,b,A,\n")
    room.run("export", tmp_path / "a.csv")
    assert [row[4] for row in csv.reader((tmp_path / "a-filled.csv").read_text().splitlines()[1:])] == ["9", "7"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"How far does one round reach?"', '"Try rounds = 8"', "every line of the solution of 32_rounds"),
        ('at_most("launches", 1)', "lambda run, case: EXERCISES[1].wrong and None", "uses a known answer"),
    ],
)
def test_a_release_that_would_give_something_away_is_named(lessons, judge, old, new, words):
    file = lessons / "source" / f"{LESSON}.py"
    file.write_text(file.read_text().replace(old, new))
    assert words in " ".join(sealing.problems(judge, catalogue.find_lesson("32")))


@pytest.mark.parametrize("name", ["03_freeing_a_moved_pointer", "08_rows_are_not_contiguous"])
def test_harnesses_rules_and_odd_arrays_work_after_sealing(tmp_path, judge, name):
    shutil.copytree(catalogue.BUILT_IN, tmp_path / "lessons")
    assert list(sealing.problems(judge, catalogue.Lesson(name, tmp_path / "lessons"))) == []


KERNELS = """
import sys, numpy as np, pycuda.driver as cuda
from pycuda.compiler import SourceModule
kernel = SourceModule('''__global__ void k(int *a, int how) {
    __shared__ int s[1];
    int i = blockIdx.x * 64 + threadIdx.x;
    if (how == 0) a[i] = 1;
    if (how == 1) atomicAdd(a, 1);
    if (how == 2 && !threadIdx.x) for (int j = 0; j < 64; j++) a[i + j] = 1;
    if (how == 3) { if (!threadIdx.x) s[0] = 0; __syncthreads(); atomicAdd(s, 1); __syncthreads(); a[i] = s[0]; }
}''').get_function("k")
kernel(cuda.InOut(np.zeros(512, np.int32)), np.int32(sys.argv[1]), block=(64, 1, 1), grid=(8, 1))
"""


@pytest.mark.parametrize(
    ("how", "counts", "is_spread", "is_shared"),
    [
        (0, {"accesses": 512, "launches": 1, "copies": 2, "uploads": 1, "store_sectors": 64}, True, False),
        (1, {"contended_atomics": 512, "global_writes": 512}, True, False),
        (2, {"sectors": 512, "contended_atomics": 0}, False, False),
        (3, {"contended_atomics": 0, "bank_conflicts": 0}, True, True),
    ],
)
def test_ready_made_rules_count_what_a_kernel_did(worker, tmp_path, how, counts, is_spread, is_shared):
    (tmp_path / "k.py").write_text(KERNELS)
    run = worker.run(RunScript(str(tmp_path / "k.py"), (str(how),), counts=True))
    for what, spent in counts.items():
        assert at_most(what, lambda n: n)(run, {"n": spent}) is None
        assert f"it took {spent} " in at_most(what, spent - 1)(run, {})
        assert at_most(what, -1, when=lambda: False)(run, {}) is None
    assert (spreads_the_work()(run, {}) is None, uses_shared_memory()(run, {}) is None) == (is_spread, is_shared)


@pytest.mark.parametrize("weights", [{"speed": 1}, {"result": -1}, {"result": 0, "safety": 0}])
def test_weights_that_make_no_sense_are_refused(weights):
    task = next(one for one in catalogue.find_lesson("04").declared.values() if isinstance(one, Task))
    with pytest.raises(UsageError, match="weights"):
        replace(task, rules=(), weights=weights)
