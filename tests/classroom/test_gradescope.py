import contextlib
import importlib.metadata
import json
import os
import subprocess
import sys
import sysconfig
import time
import zipfile

import psutil
import pytest
from packaging.requirements import Requirement
from submissions import SOLUTIONS, answered, saved, wrong


def link_installed(requirements, folder):
    """Makes `folder` hold what pip would install for these, so that the test downloads nothing."""
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            installed = importlib.metadata.distribution(requirement.name)
            for name in {file.parts[0] for file in installed.files} - {"..", *os.listdir(folder)}:
                (folder / name).symlink_to(installed.locate_file(name))
            link_installed(installed.requires or [], folder)


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs its scripts on Linux")
def test_the_zips_own_scripts_and_requirements_grade_within_gradescopes_memory(course, tmp_path, pitfalls):
    root, packages = tmp_path / "autograder", tmp_path / "packages"
    pitfalls("course", course.root, "--points", "04_guard=0")
    course.run("gradescope", "--output", tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(root / "source")
        archive.extract("run_autograder", root)
    packages.mkdir()
    link_installed((root / "source" / "requirements.txt").read_text().splitlines(), packages)
    assert not {"click", "jupyterlab", "nbformat", "nbgrader", "sqlalchemy"} & set(os.listdir(packages))
    environment = os.environ | {
        "AUTOGRADER_ROOT": str(root),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "PYTHONPATH": str(packages),
        "PIP_NO_INDEX": "1",
    }
    subprocess.run(["bash", root / "source" / "setup.sh"], env=environment, check=True)

    hoarder = "def smoothed(values):\n    return [b'x' * 1_000_000 for _ in range(2000)]"
    notebook = answered(SOLUTIONS | {"04_guard": wrong("04_guard", "<= for <"), "04_stencil": hoarder})
    (root / "submission").mkdir()
    (root / "submission" / "lesson (1).ipynb").write_bytes(saved(notebook))
    process, peak = psutil.Popen(["bash", root / "run_autograder"], env=environment, cwd=root), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children(recursive=True)]))
        time.sleep(0.03)
    results = json.loads((root / "results" / "results.json").read_bytes())
    tests = results["tests"]
    assert [(test["score"], test["max_score"]) for test in tests] == [(1, 1), (0, 0), (2, 2), (0, 3), (3, 3)]
    assert [test["status"] for test in tests] == ["passed", "failed", "passed", "failed", "passed"]
    assert results["output_format"] == "text"
    assert "out-of-bounds" in tests[1]["output"]
    assert "PITFALLS_HOST_MB" in tests[3]["output"]
    assert 0 < peak < 768e6
