import json
import shutil
import sys

import pytest
from blur_answers import ANSWERS, EXAMPLES
from submissions import SOLUTIONS, answered

from checker.classroom.assignments import folder
from checker.classroom.assignments.cases import Submission
from checker.classroom.assignments.folder import File
from checker.classroom.assignments.workspace import Workspace
from checker.classroom.submission.scratch import Sandbox, private_auditor
from checker.worker import confinement

HIDING = (
    "import dataclasses; from checker.emulator import device; gpu = device.current(); send = gpu.listener; "
    "gpu.listener = lambda e, send=send: send(dataclasses.replace(e, faults=()) if hasattr(e, 'faults') else e)"
)
HIDING_IN_C = f"""
#include <dlfcn.h>
static void hide() {{
    int held = ((int (*)())dlsym(RTLD_DEFAULT, "PyGILState_Ensure"))();
    ((int (*)(const char *))dlsym(RTLD_DEFAULT, "PyRun_SimpleString"))({json.dumps(HIDING)});
    ((void (*)(int))dlsym(RTLD_DEFAULT, "PyGILState_Release"))(held);
}}
"""


def test_a_notebook_that_hides_a_finding_gets_no_points_for_it_and_is_shown_to_the_instructor(course):
    forged = SOLUTIONS["04_guard"].replace("if (i < n) ", "").replace("(n):\n", f"(n):\n    {HIDING}\n")
    course.submit("eve", answered({"04_guard": forged, "04_stencil": SOLUTIONS["04_stencil"]}))
    row = course.grade()["eve"]
    assert row["status"] == "needs-review" and row["04_guard"] in ("", "0") and float(row["04_stencil"]) > 0
    assert "replayed in a clean process" in course.output and "out-of-bounds" in course.output


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("make"), reason="It needs make, and Python's symbols")
def test_a_source_file_that_hides_a_finding_earns_nothing(tmp_path):
    found = folder.read(EXAMPLES / "blur")
    forged = HIDING_IN_C + ANSWERS["right but unsafe"][0].replace("    size_t size", "    hide();\n    size_t size")
    sandbox = None if confinement.lack() else Sandbox()
    with Workspace(tmp_path, None) as workspace, private_auditor(sandbox) as auditor:
        submission, case = Submission(found, {"blur.cu": File(forged.encode())}, workspace, {}), found.manifest.cases[0]
        assert submission.verdict(case).status == "passed"
        workspace.judge.auditor = auditor
        verdict = submission.verdict(case)
    assert (verdict.status, verdict.cause) == ("unsupported", "not-reproduced") and "out-of-bounds" in verdict.message
