"""Correct programs in many styles earn no finding, and print what an H100 printed. See ../corpus/README.md."""

import json
import re
import sys
from pathlib import Path

import pytest
from support import sample

from checker.worker.jobs import RunScript
from checker.worker.programs import RunProgram

FOLDER = Path(__file__).parent
H100 = json.loads((FOLDER / "h100.json").read_bytes())
PROGRAMS = {path.stem: path for path in sorted((FOLDER / "programs").glob("*_ok.*"))}
ONCE_BLAMED = ["py_volume_3d_ok"]
ONLY_WITH_POSIX = re.compile(r"pthread\.h|getopt\.h|sys/time\.h|posix_memalign")


def test_each_program_passed_its_own_check_on_the_gpu():
    assert {name: outcome["exit"] for name, outcome in H100.items()} == dict.fromkeys(PROGRAMS, 0)


@pytest.mark.parametrize("name", sorted({*sample(PROGRAMS, 12), *ONCE_BLAMED}))
def test_program(worker, monkeypatch, tmp_path, name):
    path, text = PROGRAMS[name], PROGRAMS[name].read_text("utf-8")
    if sys.platform == "win32" and ONLY_WITH_POSIX.search(text):
        pytest.skip("it uses POSIX")
    monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "120")
    monkeypatch.setenv("PITFALLS_COMPILE_SECONDS", "200")
    monkeypatch.chdir(tmp_path)
    if path.suffix == ".py":
        run = worker.run(RunScript(str(path), needs_context=False, detailed=False))
    else:
        options = "".join(re.findall(r"\A// nvcc:(.*)", text)).split()
        run = worker.run(RunProgram((path,), tuple(options), detailed=False))
    assert (run.findings, run.exit, run.stdout) == ([], 0, H100[name]["stdout"]), run.ending
