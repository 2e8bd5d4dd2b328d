import csv
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from support import ROOT, build_wheel, pitfalls

from checker.course import catalogue
from checker.course.building import SETUP

LESSON = "04_bounds_checks"
ENTRIES = catalogue.find_lesson(LESSON).entries


def test_lab_copies_the_lessons_and_never_overwrites_work(tmp_path):
    folder = tmp_path / "mes leçons"
    assert pitfalls("lab", folder, "--copy-only").returncode == 0
    (folder / "01_first_kernel.ipynb").write_text("my work")
    (folder / "04_bounds_checks.ipynb").unlink()
    assert "1 new" in pitfalls("lab", folder, "--copy-only").stdout
    assert (folder / "01_first_kernel.ipynb").read_text() == "my work"
    assert {file.name for file in folder.iterdir()} == {file.name for file in catalogue.BUILT_IN.glob("*.ipynb")}


def test_lab_refuses_a_folder_that_it_cannot_use(tmp_path):
    (tmp_path / "file").touch()
    for folder, cause in ((tmp_path / "file" / "inside", "could not be copied"), (catalogue.BUILT_IN, "originals")):
        done = pitfalls("lab", folder, "--copy-only")
        assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_a_clone_in_a_folder_with_any_name_is_found_in_any_code_page(tmp_path):
    (clone := tmp_path / "élève 学").mkdir()
    for name in ("pyproject.toml", "README.md", "tools/hatch_build.py", "checker/__init__.py"):
        (clone / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    for name in ("notebooks", "assets/recordings", "checker/notebook/jupyter/labextensions"):
        (clone / name).mkdir(parents=True)
    (wheel,) = WheelBuilder(str(clone)).build(directory=str(tmp_path), versions=["editable"])
    shutil.unpack_archive(wheel, site := tmp_path / "site", "zip")
    assert [file.read_bytes().isascii() for file in site.glob("*.pth")] == [True]
    code = "import site, sys; site.addsitedir(sys.argv[1]); print(ascii(sys.path[-1]))"
    assert subprocess.check_output([sys.executable, "-S", "-c", code, site], text=True) == f"{str(clone)!a}\n"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("dist"))


def test_the_wheel_solves_a_lesson_and_grades_a_class(wheel, tmp_path):
    shutil.unpack_archive(wheel, site := tmp_path / "site-packages", "zip")
    outside = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    where = "import checker; checker.recording('moved_free'); print(checker.__file__)"
    assert str(site) in subprocess.check_output([sys.executable, "-c", where], text=True, **outside)
    assert pitfalls("lab", "work", "--copy-only", **outside).returncode == 0
    assert (tmp_path / "work" / "00_start.ipynb").exists()
    assert list(site.glob("checker/notebook/jupyter/labconfig/*.json"))

    assert pitfalls("course", "class", "--lessons", "04", **outside).returncode == 0
    for student, folder in (("solved", site / "checker/notebooks/instructor"), ("untouched", tmp_path / "work")):
        (handed_in := tmp_path / "class" / "submitted" / student / LESSON).mkdir(parents=True)
        shutil.copy(folder / f"{LESSON}.ipynb", handed_in)
    assert pitfalls("grade", "04", "--course", "class", "--csv", "grades.csv", **outside).returncode == 0
    rows = list(csv.DictReader((tmp_path / "grades.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["score"]) for row in rows] == [sum(entry.exercise.points for entry in ENTRIES), 0]


def test_the_wheel_runs_cuda_c_with_no_compiler_on_the_path(wheel, tmp_path):
    shutil.unpack_archive(wheel, site := tmp_path / "site-packages", "zip")
    program = shutil.copy(Path(__file__).parents[1] / "cuda_c/programs/moved_free_bug.cu", tmp_path)
    done = pitfalls("run", program, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(site), "PATH": str(tmp_path)})
    assert done.returncode == 1 and "invalid-free" in done.stderr, done.stderr


def test_a_first_cell_says_what_to_upload_and_then_installs_it(wheel, tmp_path):
    # A host that has what the project depends on, but not the project.
    venv.create(host := tmp_path / "host")
    (next(host.glob("**/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = host / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    environment = {**os.environ, "HOME": str(tmp_path), "USERPROFILE": str(tmp_path), "PIP_NO_INDEX": "1"}
    environment.pop("PYTHONPATH", None)
    guard = next(entry for entry in ENTRIES if entry.exercise.id == "04_guard")
    script = "\n".join([SETUP, *guard.preamble, guard.solution, f"check('04_guard', {guard.exercise.name})"])
    (tmp_path / "lesson.py").write_text(script, "utf-8")

    def run():
        command = [python, "-X", "utf8", "lesson.py"]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")

    assert "AssertionError: Upload cuda_pitfalls-*-any.whl beside this notebook" in run().stderr
    shutil.copy(wheel, tmp_path)
    first, second = run(), run()
    assert "Installing the course" in first.stdout and "04_guard: passed" in first.stdout, first.stderr
    assert "Installing the course" not in second.stdout and "04_guard: passed" in second.stdout
    assert [file.name for file in next(host.glob("**/site-packages")).iterdir()] == ["borrowed.pth"]


def test_an_instructors_command_names_the_extra_that_it_needs(tmp_path):
    without = "import sys; sys.modules['jupytext'] = None; from checker.commands import main; main()"
    done = subprocess.run([sys.executable, "-c", without, "build", tmp_path], capture_output=True, text=True)
    assert done.returncode == 2 and '".[instructor]"' in done.stderr


def test_output_that_the_terminal_cannot_encode_stops_nothing(tmp_path):
    (tmp_path / "marks.py").write_text('print("\\u2717 done")')
    done = pitfalls("run", tmp_path / "marks.py", env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stdout) == (0, "\u2717 done\n")
