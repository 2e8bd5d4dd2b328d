"""How a worker's Python is started."""

import sys
from pathlib import Path

# Starting a thread for each core would take longer than any sum in a lesson.
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
SETTINGS = {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8:surrogateescape"}


def command(module: str, function: str, first: str = "") -> list[str]:
    """Runs the statements `first`, and then a function of ours on the arguments that are added to this."""
    # -P keeps a student's own checker.py, lying beside the notebook, from being imported in our place.
    # The worker must be this very checker, even where another is installed.
    start = f"import gc, sys; gc.disable(); sys.path.insert(0, {str(Path(__file__).parents[2])!r}); import checker; "
    start += f"sys.path.append(sys.path.pop(0)); {first}from checker.worker.{module} import {function}; "
    return [sys.executable, "-P", "-u", "-X", "utf8", "-c", f"{start}{function}(*sys.argv[1:])"]
