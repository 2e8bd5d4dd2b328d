"""What a student and an instructor do, through the installed `pitfalls`."""

import csv
import json
import os
import platform
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support import ROOT, errors, run_cells, shown

from checker.course import catalogue

OVERRUN = r"""#include <stdio.h>
__global__ void fill(int *cells) { cells[threadIdx.x] = 1; }
int main(int count, char **words) {
    int *cells, length = 20;
    if (count > 1) fscanf(fopen(words[1], "r"), "%d", &length);
    cudaMalloc(&cells, length * sizeof(int));
    fill<<<1, 32>>>(cells);
    cudaFree(cells);
    printf("%d\n", length);
}
"""


def pitfalls(*arguments, **variables):
    command = [shutil.which("pitfalls", path=sysconfig.get_path("scripts")), *arguments]
    environment = os.environ | {"PYTHONUTF8": "1"} | variables
    return subprocess.run(command, input="", capture_output=True, encoding="utf-8", env=environment)


def test_doctor_finds_nothing_to_fix():
    done = pitfalls("doctor")
    assert done.returncode == 0 and "A kernel compiled and ran" in done.stdout, done


def test_run_names_a_mistake_and_writes_the_viewer(laptop):
    Path("é 一.cu").write_text(OVERRUN)
    Path("ñ 二.txt").write_text("21")
    done = pitfalls("run", "--json", "report.json", "--steps", "steps.html", "é 一.cu", "--", "ñ 二.txt")
    assert (done.returncode, done.stdout) == (1, "21\n"), done.stderr
    (finding,) = json.loads(Path("report.json").read_bytes())["findings"]
    assert (finding["kind"], Path(finding["file"]), finding["line"]) == ("out-of-bounds", laptop / "é 一.cu", 2)
    assert "data-steps=" in Path("steps.html").read_text("utf-8")


@pytest.mark.skipif(platform.machine() != "aarch64", reason="Only tools/emulated_systems.py replaces the compiler")
def test_the_systems_own_compiler_builds_a_program():
    Path("own.cu").write_text(OVERRUN.replace("20", "32"))
    done = pitfalls("run", "own.cu", OWN_ZIG="1")
    assert (done.returncode, done.stdout) == (0, "32\n"), done.stderr


def test_exec_builds_an_executable_that_checks_itself(laptop):
    Path("a b.cu").write_text(OVERRUN)
    for arguments in (["-c", "a b.cu", "-o", "a b.o"], ["a b.o", "-o", "fill"]):
        done = pitfalls("exec", "nvcc", *arguments)
        assert (done.returncode, done.stderr) == (0, "")
    done = subprocess.run([laptop / "fill"], input=b"", capture_output=True)
    assert (done.returncode, done.stdout) == (1, b"20\n") and b"out-of-bounds" in done.stderr, done


@pytest.mark.skipif(not (shutil.which("cmake") and shutil.which("ninja")), reason="It needs CMake and Ninja")
def test_cmake_builds_a_project(laptop):
    project = ROOT / "tests/toolchain/programs/project"
    for arguments in (["-Wno-deprecated", "-S", project, "-B", "."], ["--build", "."]):
        done = pitfalls("exec", "cmake", *arguments)
        assert done.returncode == 0, done
    done = subprocess.run([laptop / "lab", project / "input.dat"], input=b"", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"4\n7\n10\n13\n", b"")


def test_a_notebook_has_checks_cuda_cells_and_the_viewer(laptop):
    guard = next(entry for entry in catalogue.find_lesson("04").entries if entry.exercise.id == "04_guard")
    check = f"check('04_guard', {guard.exercise.name})"
    wrong = guard.exercise.wrong[0].answer.apply(guard.solution)
    *_, failed, _, passed, cell = run_cells(
        laptop, *guard.preamble, wrong, check, guard.solution, check, f"%%cuda steps\n{OVERRUN}"
    )
    assert [error.ename for error in errors(failed)] == ["CheckFailed"] and "<img " in shown(failed, "text/html")
    assert "data-steps=" in shown(failed, "text/html") and "data-steps=" in shown(cell, "text/html")
    assert "04_guard: passed" in shown(passed)
    assert "out-of-bounds" in shown(cell) and "20" in shown(cell)


def test_a_class_is_graded(laptop):
    lesson = catalogue.find_lesson("04")
    done = pitfalls("course", "class", "--lessons", "04")
    assert done.returncode == 0, done
    for student, notebook in (("zoë", lesson.instructor_notebook), ("untouched", lesson.student_notebook)):
        (handed_in := Path("class", "submitted", student, lesson.name)).mkdir(parents=True)
        shutil.copy(notebook, handed_in)
    done = pitfalls("grade", "04", "--course", "class", "--csv", "grades.csv", "--jobs", "1", PITFALLS_CONFINE="0")
    assert done.returncode == 0, done
    rows = csv.DictReader(Path("grades.csv").read_text("utf-8-sig").splitlines())
    assert [float(row["score"]) for row in rows] == [0, sum(entry.exercise.points for entry in lesson.entries)]


def test_a_student_checks_an_assignment(monkeypatch):
    manifest = shutil.copytree(ROOT / "examples/assignments/blur", Path("blur")) / "assignment.toml"
    # Windows has no make.
    manifest.write_text(manifest.read_text().replace('"make"', '"nvcc -o blur main.c pgm.c blur.cu"'))
    done = pitfalls("course", "class", "--assignment", "blur", PITFALLS_CONFINE="0")
    assert done.returncode == 0, done
    work = Path("class/release/blur")
    shutil.copy("blur/solution/blur.cu", work)
    monkeypatch.chdir(work)
    done = pitfalls("check")
    assert done.returncode == 0 and "5 of 5 points" in done.stdout, done
