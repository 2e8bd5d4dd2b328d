import contextlib
import json
import os
import subprocess
import sys
import sysconfig
import time
import zipfile

import psutil
import pytest
from submissions import SOLUTIONS, answered, saved, wrong


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs its scripts on Linux")
def test_the_zips_own_scripts_grade_within_gradescopes_memory(course, tmp_path):
    root = tmp_path / "autograder"
    course.run("gradescope", "--output", tmp_path / "it.zip")
    with zipfile.ZipFile(tmp_path / "it.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(root / "source")
    # pip finds the requirements already met here, so the test downloads nothing.
    environment = os.environ | {
        "AUTOGRADER_ROOT": str(root),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "PYTHONPATH": sysconfig.get_path("purelib"),
        "PIP_NO_INDEX": "1",
    }
    subprocess.run(["bash", root / "source" / "setup.sh"], env=environment, check=True)

    hoarder = "def smoothed(values):\n    return [b'x' * 1_000_000 for _ in range(2000)]"
    notebook = answered(SOLUTIONS | {"04_guard": wrong("04_guard", "<= for <"), "04_stencil": hoarder})
    (root / "submission").mkdir()
    (root / "submission" / "lesson (1).ipynb").write_bytes(saved(notebook))
    process, peak = psutil.Popen(["bash", root / "source" / "run_autograder"], env=environment, cwd=root), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(it.memory_info().rss for it in [process, *process.children(recursive=True)]))
        time.sleep(0.03)
    tests = json.loads((root / "results" / "results.json").read_bytes())["tests"]
    assert [(it["score"], it["max_score"]) for it in tests] == [(1, 1), (0, 2), (2, 2), (0, 3), (3, 3)]
    assert "out-of-bounds" in tests[1]["output"]
    assert "PITFALLS_HOST_MB" in tests[3]["output"]
    assert 0 < peak < 768e6
