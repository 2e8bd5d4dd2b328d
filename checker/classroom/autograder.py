"""What runs inside Gradescope's container. It loads neither nbgrader nor matplotlib, to stay within its memory."""

import json
import sys
from pathlib import Path
from typing import Any

from checker.classroom import files
from checker.classroom.submission import marking
from checker.classroom.submission.assignment import Assignment
from checker.exercises.model import CFunction, CProgram
from checker.worker import confinement


def _results(root: Path, submission: Path) -> dict[str, Any]:
    handouts = root / "source" / "lesson"
    assignment = Assignment.load(next(handouts.glob("*.ipynb")))
    seed = (root / "source" / "seed.txt").read_text(encoding="utf-8")
    if submission == handouts and any(isinstance(one, CFunction | CProgram) for one in assignment.exercises.values()):
        from checker.emulator.cuda_c import linking

        linking.build_cpp_library(print)  # A student may use it though the solution does not.
    # The build's self-test is not confined, so that it fills the cache.
    kept_from = None if submission == handouts or confinement.lack() else [root / "source" / "seed.txt", handouts]
    _, marked = marking.mark_folder(assignment, submission, seed, handouts, with_pictures=False, kept_from=kept_from)
    if marked.unreadable:
        return {"score": 0, "output": f"unreadable: {marked.unreadable}. Submit the saved .ipynb file.", "tests": []}
    tests = [
        {
            "name": name,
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
    root = Path(sys.argv[1])
    if "--self-test" in sys.argv:
        report = _results(root, root / "source" / "lesson")
        if not report["tests"] or any(test["status"] != "passed" for test in report["tests"]):
            sys.exit(f"The solutions do not earn full marks here:\n{json.dumps(report, indent=1)}")
    else:
        # The top-level output names the student's files, and is HTML unless we say otherwise.
        report = _results(root, root / "submission") | {"output_format": "text"}
        files.write(root / "results" / "results.json", json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
