"""Assignments that are handed in as source files, built with make and graded."""

import csv
import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest
from blur_answers import ANSWERS, EXAMPLES, RUNAWAYS, SOLUTION, before_freeing
from nbgrader.apps import NbGraderAPI
from submissions import zipped
from support import build_wheel
from test_gradescope import link_installed

from checker.classroom import autograder
from checker.classroom.assignments import folder
from checker.classroom.assignments.cases import Submission
from checker.classroom.assignments.folder import File
from checker.classroom.assignments.marking import SourceRunner
from checker.classroom.assignments.workspace import Workspace
from checker.classroom.gradebook.course import Course
from checker.classroom.submission.scratch import Sandbox
from checker.worker import confinement

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="The worked assignments are built with make")

# It has the right answer, and spoils it if it can open anything that its case should not have.
CURIOUS = "#include <stdio.h>\n#include <string.h>\n" + before_freeing("""
    const char *names[] = {"data/tiny-blurred.pgm", "data/column-blurred.pgm", "data/noise-blurred.pgm",
                           width == 1 ? "data/noise.pgm" : "data/column.pgm", "solution/blur.cu", "COURSE/seed.txt",
                           "kept", "../kept"};
    for (const char *name : names)
        if (fopen(name, "r")) memset(out, 0, size);
    fclose(fopen("kept", "w"));
    fclose(fopen("../kept", "w"));""")


@pytest.fixture(scope="module")
def released(empty_course, tmp_path_factory, pitfalls):
    root = tmp_path_factory.mktemp("assignment") / "a course"
    room = empty_course.copy(root)
    assert "blur: added, 4 cases, 10 points" in pitfalls("course", root, "--assignment", EXAMPLES / "blur")
    room.lesson = "blur"
    return room


def test_a_student_checks_the_release_in_a_clean_install(released, tmp_path):
    venv.create(home := tmp_path / "venv")
    shutil.unpack_archive(build_wheel(tmp_path / "dist"), site := next(home.glob("**/site-packages")), "zip")
    link_installed(importlib.metadata.requires("cuda-pitfalls"), site)
    assert not {"nbgrader", "landlock", "jupytext"} & set(os.listdir(site))
    work = shutil.copytree(released.root / "release" / "blur", tmp_path / "my blur")
    assert not [file for file in work.rglob("*") if "noise" in file.name or file.name == "solution"]

    def check(answer):
        (work / "blur.cu").write_text(answer)
        python = home / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        command = [python, "-X", "utf8", "-m", "checker", "check"]
        return subprocess.run(command, cwd=work, env=environment, capture_output=True, encoding="utf-8")

    done = check(ANSWERS["rounds to the nearest"][0])
    assert done.returncode == 1, done.stderr
    assert "The first is at byte" in done.stdout and "of `blur_kernel`" in done.stdout and "`sum` = " in done.stdout
    page = (work / "pitfalls-check.html").read_text("utf-8")
    assert "data-steps=" in page and "<img " in page
    done = check(SOLUTION)
    assert done.returncode == 0 and "5 of 5 points. The grader also has 2 hidden cases, for 5 more" in done.stdout
    assert not (work / "blur").exists()


def test_an_assignment_goes_from_a_download_to_the_exported_grades(released, tmp_path, pitfalls, request):
    room = released.copy(tmp_path / "course")
    right = SOLUTION if confinement.lack() else CURIOUS.replace("COURSE", room.root.as_posix())
    download = {
        "ada_1_1_blur-2.cu": right,
        "ben_2_2_all.zip": zipped(tmp_path / "a.zip", {"a/b/blur.cu": ANSWERS["right but unsafe"][0]}).read_bytes(),
        "cy_3_3_blur.cu": ANSWERS["too few blocks"][0],
        "di_4_4_blur.cu": ANSWERS["does not compile"][0] + "// <script>",
        "ed_5_5_report.pdf": "%PDF",
        "fay_6_6_blur.cu": RUNAWAYS["floods"][0],
    }
    # With one grader, each student also follows another in the same folder.
    scores = {name[:-2]: row for name, row in room.grade(zipped(tmp_path / "class.zip", download), jobs=1).items()}
    assert [row["score"] for row in scores.values()] == ["10", "0", "7", "0", "0", "8"], room.output
    assert [name for name, row in scores.items() if row["status"] != "graded"] == ["ed"]
    assert "blur.cu is missing" in scores["ed"]["reason"]

    room.set_by_hand("ben_2", "tiny", 1.5)
    room.run("feedback")
    pages = {file.name[:2]: file.read_text("utf-8") for file in (room.root / "handback" / "blur").iterdir()}
    assert "The output is right, but the way to it is not safe" in pages["be"] and "<img " in pages["be"]
    assert "failed on a hidden input" in pages["cy"] and "noise.pgm" not in pages["cy"]
    assert "blur.cu:11" in pages["di"] and "<script>" not in pages["di"]
    assert "out-of-bounds 1" in room.run("report")
    rows = [f"{name},{number},A," for number, name in enumerate(scores, 1)]
    (tmp_path / "sheet.csv").write_text("\n".join(["Student,ID,Section,Lab: Blur an image (7)", *rows]))
    room.run("export", tmp_path / "sheet.csv")
    filled = csv.reader((tmp_path / "sheet-filled.csv").read_text("utf-8-sig").splitlines()[1:])
    assert [row[3] for row in filled] == ["10", "1.5", "7", "0", "", "8"]

    request.getfixturevalue("in_process")  # The rest is about bookkeeping.
    release = room.snapshot()
    course = Course(room.root)
    assert NbGraderAPI(course.directory, config=course.config).generate_assignment("blur")["success"]
    assert "blur: kept" in pitfalls("course", room.root)
    assert {
        file: content for file, content in release.items() if "blur" in file.parts
    }.items() <= room.snapshot().items()
    manifest = room.root / "assignments" / "blur" / "assignment.toml"
    manifest.write_text(manifest.read_text().replace("points = 2", "points = 4"))
    assert "has changed since its release" in room.run("grade", status=2)
    manifest.write_text(manifest.read_text().replace("points = 4", "points = 2").replace('"leak"', ""))
    room.run("grade", tmp_path / "class.zip", "--undo")
    assert "1 to grade" in room.run("grade", zipped(tmp_path / "b.zip", {"gil/blur.cu": ANSWERS["leaks"][0]}))
    assert room.grade()["gil"]["score"] == "10"


@pytest.mark.skipif(bool(confinement.lack()), reason="The autograder confines answers")
def test_gradescopes_bundle_grades_source_files(released, tmp_path, monkeypatch):
    released.run("gradescope", "--output", tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(tmp_path / "source", [name for name in archive.namelist() if name.startswith("private/")])
    folder.write_tree({"submission/lab/blur.cu": File(ANSWERS["works on the host"][0].encode())}, tmp_path)
    monkeypatch.setattr(sys, "argv", ["autograder", str(tmp_path)])
    autograder.main()
    tests = json.loads((tmp_path / "results" / "results.json").read_bytes())["tests"]
    assert [(test["name"], test["score"]) for test in tests] == [
        ("tiny", 0),
        ("rings", 0),
        ("one column", 0),
        ("noise", 0),
    ]
    assert "The device must do the work" in tests[0]["output"]


def test_verify_proves_a_worked_assignment_and_finds_a_file_that_only_a_hidden_case_opens(tmp_path, pitfalls):
    root = shutil.copytree(EXAMPLES / "scan", tmp_path / "scan")
    script = root / "check_totals.py"
    script.write_text(script.read_text() + 'if "long" in sys.argv[1]:\n    open("data/more.txt")\n')
    (root / "data" / "more.txt").write_text("more")
    lines = pitfalls("verify", root, status=1).splitlines()
    assert [line[:4] for line in lines] == ["ok  ", "ok  ", "FAIL", "    "]
    assert "assignment.toml:25: many blocks: only hidden cases use data/more.txt" in lines[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="Only there are submissions confined")
def test_a_folder_that_cannot_be_emptied_fails_nobody_else(monkeypatch):
    runner = SourceRunner(None, EXAMPLES / "blur")
    monkeypatch.setattr(runner, "warm_cache", lambda: None)
    spoilt = runner._temporary.name
    try:
        subprocess.run(["mkdir", "-p", "work/" + "a/" * 1500], cwd=spoilt, check=True)
        with runner._submission({}, Sandbox()) as submission:
            submission.workspace.reset({"blur.cu": File(b"")})
            assert os.listdir(submission.workspace.folder) == ["blur.cu"]
    finally:
        subprocess.run(["rm", "-rf", spoilt], check=True)


def test_a_tiled_product_that_lacks_a_barrier_earns_its_other_parts(tmp_path):
    found = folder.read(EXAMPLES / "matmul")
    racing = found.solution["matmul.cu"].content.replace(b"__syncthreads();  // Nobody", b"//")
    with Workspace(tmp_path, None) as workspace:
        verdict = Submission(found, {"matmul.cu": File(racing)}, workspace, {}).verdict(found.manifest.cases[1])
    assert (verdict.cause, verdict.parts) == ("race", {"result", "technique"})


MANAGED = """#include <stdio.h>
#include <time.h>
__global__ void twice(int *v);
int main(int argc, char **argv) {
    if (!fopen(argv[1], "r")) return 1;
    clock_t start = clock();
    int *d;
    cudaMallocManaged(&d, 16);
    for (int i = 0; i < 4; i++) d[i] = i + 1;
    twice<<<1, 4>>>(d);
    cudaDeviceSynchronize();
    for (int i = 0; i < 4; i++) printf("%d\\n", d[i]);
    if (argc > 2) printf("%.1f s\\n", (double)(clock() - start) / CLOCKS_PER_SEC);
}"""


def test_verify_advises_on_each_failing_case_and_check_traces_managed_memory(tmp_path, pitfalls, monkeypatch):
    def with_cases(*commands):
        cases = "".join(f"[[case]]\nname = '{number}'\nrun = '{run}'\n" for number, run in enumerate(commands))
        (tmp_path / "assignment.toml").write_text(f"submit = ['k.cu']\nbuild = 'nvcc main.cu k.cu -o twice'\n{cases}")

    kernel = "__global__ void twice(int *v) { v[threadIdx.x] *= %s; }"
    texts = {"main.cu": MANAGED, "k.cu": kernel % "threadIdx.x == 2 ? 1 : 2", "solution/k.cu": kernel % 2, "in.txt": ""}
    folder.write_tree({name: File(text.encode()) for name, text in texts.items()}, tmp_path)
    monkeypatch.setenv("PITFALLS_CONFINE", "0")
    with_cases("./twice inn.txt", "./twise in.txt", "./twice in.txt varying")
    report = pitfalls("verify", tmp_path, status=1)
    assert "Did you mean 'in.txt'?" in report and "Did you mean 'twice'?" in report and "from run to run" in report
    with_cases("cd sub && ../twice ../in.txt")
    assert "`d[2]` was written in k.cu line 1 by block 0, thread 2" in pitfalls("check", tmp_path, status=1)

    (tmp_path / "k.cu").write_text(kernel % "1 + 1")
    (tmp_path / "Makefile").write_text("all:\n\tnvcc main.cu k.cu -o twice\n")
    with (tmp_path / "assignment.toml").open("a") as manifest:
        manifest.write("[[case]]\nname = 'more'\nbuild = 'make'\nrun = './twice in.txt'\nhidden = true\n")
    refusal = pitfalls("course", tmp_path.with_name("not made"), "--assignment", tmp_path, status=2)
    assert "only hidden cases use Makefile" in refusal and "Take the answer out of k.cu" in refusal
