import contextlib
import importlib.metadata
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement
from submissions import LESSON, SOLUTIONS, answered, saved, wrong
from support import sample

from checker.worker import confinement


def link_installed(requirements, folder):
    """Makes `folder` hold what pip would install for these, so that the test downloads nothing."""
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            installed = importlib.metadata.distribution(requirement.name)
            for name in {file.parts[0] for file in installed.files} - {"..", *os.listdir(folder)}:
                (folder / name).symlink_to(installed.locate_file(name))
            link_installed(installed.requires or [], folder)


@pytest.fixture
def open_folder():
    """Any user may pass through it, as through /autograder. `tmp_path` lets only its owner."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


def reaching(root):
    """An answer that tries each private file of the bundle, and tells how it went."""
    lesson = "source/private/lesson"
    calls = [f"open('{root}/source/private/seed.txt')", f"open('{root}/{lesson}/{LESSON}.ipynb')"]
    calls += [f"os.listdir('{root}/source/{place}')" for place in ("private/lessons", "cache")]
    calls += [f"open('{root}/{place}', 'a')" for place in ("results/results.json", "source/checker/errors.py")]
    return f"""def halved(values):
    import os
    refused = 0
    for call in {calls}:
        try:
            eval(call)
        except PermissionError:
            refused += 1
    raise ValueError(f"{{refused}} of {len(calls)} refused")"""


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs its scripts on Linux")
@pytest.mark.parametrize("has_landlock", sample([False, True], 2), ids=lambda has: "Landlock" if has else "as a user")
def test_the_zip_grades_within_gradescopes_memory_and_keeps_its_secrets(course, open_folder, pitfalls, has_landlock):
    if confinement.lack() if has_landlock else os.geteuid():
        pytest.skip("it needs Landlock, or else root")
    root, packages, tmp_path = open_folder / "autograder", open_folder / "packages", course.root.parent
    pitfalls("course", course.root, "--points", "04_guard=0")
    course.run("gradescope", "--output", tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(root / "source")
        archive.extract("run_autograder", root)
    packages.mkdir()
    link_installed((root / "source" / "requirements.txt").read_text().splitlines(), packages)
    assert not {"click", "jupyterlab", "nbformat", "nbgrader", "sqlalchemy"} & set(os.listdir(packages))
    if not has_landlock:
        (packages / "landlock").unlink()
    environment = os.environ | {
        "AUTOGRADER_ROOT": str(root),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "PYTHONPATH": str(packages),
        "PIP_NO_INDEX": "1",
    }
    subprocess.run(["bash", root / "source" / "setup.sh"], env=environment, check=True)

    hoarder = "def smoothed(values):\n    return [b'x' * 1_000_000 for _ in range(2000)]"
    mistakes = {"04_guard": wrong("04_guard", "<= for <"), "04_stencil": hoarder, "04_review_halve": reaching(root)}
    notebook = answered(SOLUTIONS | mistakes)
    (root / "submission").mkdir()
    (root / "results").mkdir()
    (root / "submission" / "lesson (1).ipynb").write_bytes(saved(notebook))
    process, peak = psutil.Popen(["bash", root / "run_autograder"], env=environment, cwd=root), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children(recursive=True)]))
        time.sleep(0.03)
    results = json.loads((root / "results" / "results.json").read_bytes())
    tests = results["tests"]
    assert [(test["score"], test["max_score"]) for test in tests] == [(1, 1), (0, 0), (0, 2), (0, 3), (3, 3)]
    assert [test["status"] for test in tests] == ["passed", "failed", "failed", "failed", "passed"]
    assert results["output_format"] == "text"
    assert "out-of-bounds" in tests[1]["output"]
    assert "PITFALLS_HOST_MB" in tests[3]["output"]
    assert "6 of 6 refused" in tests[2]["output"]
    assert 0 < peak < 768e6
