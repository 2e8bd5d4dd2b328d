"""Builds a project by its own makefile and with CMake, on a path that has no compiler, and uses what comes out."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import pitfalls

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the project's makefile is for a POSIX shell")
PROJECT = Path(__file__).with_name("programs") / "project"
SCALED = "4\n7\n10\n13\n"


def without_compilers(folder, *tools):
    folder.mkdir()
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"it needs {tool}")
        (folder / tool).symlink_to(shutil.which(tool))
    return os.environ | {"PATH": str(folder), "CC": "/another/cc", "CUDA_HOME": "/another/cuda"}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": ""}, **options)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The project's folder, and a function that runs a command there."""
    folder = shutil.copytree(PROJECT, tmp_path_factory.mktemp("make") / "my lab")
    environment = without_compilers(folder.with_name("bin"), "make")

    def execute(*command):
        return pitfalls("exec", *command, cwd=folder, env=environment)

    done = execute("make")
    assert (done.returncode, done.stderr) == (0, "")
    return folder, execute


def test_the_executable_runs_from_any_folder_and_adds_nothing(built, tmp_path):
    moved = shutil.copy(built[0] / "lab", tmp_path / "renamed")
    done = run(moved, input=(PROJECT / "input.dat").read_text(), cwd="/")
    assert (done.returncode, done.stdout, done.stderr) == (0, SCALED, "")
    done = run("./renamed", "--json", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "./renamed: no numbers\n")


def test_a_finding_goes_to_standard_error_and_sets_the_status(built):
    done = built[1]("compute-sanitizer", "--tool", "memcheck", "--error-exitcode=9", "./lab", "input.dat", "6")
    assert (done.returncode, done.stdout) == (9, SCALED)
    assert "out-of-bounds" in done.stderr and "scale.cu line 6" in done.stderr and "old code" not in done.stderr


def test_the_sanitizer_says_what_it_checked(built):
    done = built[1]("compute-sanitizer", "lab", "input.dat")
    assert (done.returncode, done.stdout) == (0, SCALED) and "0 findings" in done.stderr


def test_pitfalls_run_gives_the_executable_a_report_and_steps(built, tmp_path):
    report, steps = tmp_path / "report.json", tmp_path / "steps.html"
    done = pitfalls("run", "./lab", "input.dat", "5", "--json", report, "--steps", steps, cwd=built[0])
    assert (done.returncode, done.stdout) == (1, SCALED)
    assert [finding["kind"] for finding in json.loads(report.read_text())["findings"]] == ["out-of-bounds"]
    assert "times_factor" in steps.read_text("utf-8")


def test_an_edited_header_is_noticed_and_rebuilds_only_its_users(built):
    folder, execute = built
    assert "up to date" in execute("make").stdout
    (folder / "include" / "numbers.h").write_text((PROJECT / "include" / "numbers.h").read_text() + "\n#define NEW\n")
    assert "numbers.h changed" in run(folder / "lab", folder / "input.dat", "5").stderr
    plan = execute("make", "-n").stdout
    assert "numbers.c" in plan and "main.cpp" in plan and ".cu" not in plan
    assert execute("make", "libnumbers.so").returncode == 0
    done = run(folder / "lab", folder / "input.dat")
    assert (done.returncode, done.stdout) == (2, "") and "libnumbers.so has changed" in done.stderr


def test_cmake_finds_the_toolkit_and_compiles_separately(tmp_path):
    environment = without_compilers(tmp_path / "bin", "cmake", "make", "uname")
    for arguments in (["-Wno-deprecated", "-S", PROJECT, "-B", "."], ["--build", "."]):
        done = pitfalls("exec", "cmake", *arguments, cwd=tmp_path, env=environment)
        assert (done.returncode, done.stderr) == (0, "")
    done = run(tmp_path / "lab", PROJECT / "input.dat")
    assert (done.returncode, done.stdout, done.stderr) == (0, SCALED, "")


def test_nvcc_runs_what_it_built_and_its_warnings_are_not_repeated(tmp_path):
    (tmp_path / "x.c").write_text("int puts(const char *);\nint main(int n, char **v) { n == 3; puts(v[2]); }\n")
    done = pitfalls("exec", "nvcc", "x.c", "-run", "--run-args", "a,b", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "b\n")
    assert done.stderr.startswith("x.c:2: warning: ") and done.stderr.count("warning") == 1
