"""What runs inside Gradescope's container. It loads neither nbgrader nor matplotlib, to stay within its memory."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from checker.classroom import files, runners
from checker.classroom.assignments.folder import SOLUTION
from checker.classroom.submission import prompts
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.runner import Runner
from checker.classroom.submission.scratch import Sandbox
from checker.exercises.model import CFunction, CProgram
from checker.worker import confinement

_NOBODY = 65534


def _user(root: Path) -> int | None:
    """Whom answers run as. Where Landlock confines them, they need no user of their own."""
    if not confinement.lack():
        return None
    if sys.platform != "linux" or os.geteuid() != 0:
        sys.exit(f"Nothing was graded: the autograder is not root, and cannot confine answers: {confinement.lack()}.")
    os.umask(0o022)
    source = root / "source"
    for path in [*root.iterdir(), source / "private"]:
        if path != source and not path.is_symlink():
            path.chmod(path.stat().st_mode & 0o700)
    # A cache entry is named by a digest of its source, so whoever cannot list them cannot find the solutions'.
    for path in [root, source, source / "cache", *(source / "cache").rglob("*")]:
        path.chmod(0o711 if path.is_dir() else 0o644)
    return _NOBODY


def _runner(private: Path) -> Runner:
    source, seed = next(private.glob("lesson/*.ipynb")), (private / "seed.txt").read_text(encoding="utf-8")
    return runners.of(Assignment.load(source), source, private / "assignment", seed)


def _self_test(root: Path, is_confined: bool) -> None:
    private = root / "source" / "private"
    assignment = _runner(private).assignment
    if not assignment.is_lesson or any(isinstance(one, CFunction | CProgram) for one in assignment.exercises.values()):
        from checker.emulator.cuda_c import cpp_library

        cpp_library.build(print)  # A student may use it though the solution does not.
    solution = private / "lesson" if assignment.is_lesson else private / "assignment" / SOLUTION
    # Only a run that is not confined fills the cache. The second is made as a student's will be.
    for confined in sorted({False, is_confined}):
        report = _results(root, solution, confined)
        if not report["tests"] or any(test["status"] != "passed" for test in report["tests"]):
            sys.exit(f"The solutions do not earn full marks here:\n{json.dumps(report, indent=1)}")


def _results(root: Path, submission: Path, is_confined: bool) -> dict[str, Any]:
    runner = _runner(private := root / "source" / "private")
    assignment, sandbox = runner.assignment, Sandbox((private,), _user(root)) if is_confined else None
    marked = runner.mark(submission, sandbox, with_pictures=False).marked
    if marked.unreadable:
        return {"score": 0, "output": f"unreadable: {marked.unreadable}. Submit the saved .ipynb file.", "tests": []}
    titles = prompts.read(assignment)
    tests = [
        {
            "name": name if assignment.is_lesson else titles[name].title,
            "score": outcome.earned(assignment.points[name]),
            "max_score": assignment.points[name],
            # Without it, Gradescope shows an exercise worth 0 points as passed.
            "status": "passed" if outcome.status == "passed" else "failed",
            "output": outcome.text,
            "visibility": "visible",
        }
        for name, outcome in marked.outcomes.items()
    ]
    outcomes = marked.outcomes.items()  # Only the cause is told, since a summary may quote a hidden input.
    unjudged = (f"{name}: {outcome.cause}" for name, outcome in outcomes if outcome.status == "unsupported")
    doubts = "; ".join([*marked.doubts, *unjudged])
    return {"output": f"needs-review: {doubts}. Tell your instructor." if doubts else "graded", "tests": tests}


def main() -> None:
    root, is_confined = Path(sys.argv[1]), not confinement.is_off()
    if "--self-test" in sys.argv:
        _self_test(root, is_confined)
    else:
        # The top-level output names the student's files, and is HTML unless we say otherwise.
        report = _results(root, root / "submission", is_confined) | {"output_format": "text"}
        files.write(root / "results" / "results.json", json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
