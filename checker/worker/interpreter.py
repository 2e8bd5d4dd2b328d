"""How a worker's Python is started."""

import sys
from pathlib import Path

# Starting a thread for each core would take longer than any sum in a lesson.
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
SETTINGS = {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8:surrogateescape"}
# On Windows, a venv's Python is a launcher, whose memory and time are not the worker's. `multiprocessing` also goes
# round it in this way.
_PYTHON = vars(sys)["_base_executable"] if sys.platform == "win32" else sys.executable
OWN_VENV = {"__PYVENV_LAUNCHER__": sys.executable} if sys.executable != _PYTHON else {}
# A new process must load this very checker, even where another is installed. A confined one may be unable to list the
# folder above the package, so it is not searched for.
IMPORT_CHECKER = (
    "import sys, importlib.util as util; "
    f"spec = util.spec_from_file_location('checker', {str(Path(__file__).parents[1] / '__init__.py')!r}); "
    "spec.loader.exec_module(sys.modules.setdefault('checker', util.module_from_spec(spec))); "
)


def command(module: str, function: str, first: str = "") -> list[str]:
    """Runs the statements `first`, and then a function of ours on the arguments that are added to this.

    Its environment must have `OWN_VENV`.
    """
    # -P keeps a student's own checker.py, lying beside the notebook, from being imported in our place.
    start = f"import gc; gc.disable(); {IMPORT_CHECKER}{first}from checker.worker.{module} import {function}; "
    return [_PYTHON, "-P", "-u", "-X", "utf8", "-c", f"{start}{function}(*sys.argv[1:])"]
