"""Finishes the install that a lesson's first cell begins on Colab and other hosts.

The cell puts this package in a folder of the user's own. What the host lacks, or has too old, goes there too, so the
host's packages stay as they are: its numba, for one, needs its own llvmlite. Only the standard library is used here.
"""

import importlib.metadata
import json
import os
import subprocess
import sys
from pathlib import Path

from checker.errors import UsageError

_FOLDER = Path(__file__).parents[1]
_DONE = _FOLDER / "complete"
# The notebook and its worker must agree on these, and neither can be loaded twice.
_LOADED_ONCE = ("llvmlite", "numpy")


def complete() -> None:
    """Stored notebooks call this, after putting the folder first on `sys.path`."""
    try:
        if not _DONE.exists():
            _install_what_is_missing()
        _refuse_older_modules()
    except BaseException:
        # Running the cell again must come back here.
        sys.path.remove(str(_FOLDER))
        del sys.modules["checker"], sys.modules[__name__]
        raise
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_FOLDER), os.environ.get("PYTHONPATH")]))


def _install_what_is_missing() -> None:
    print(f"Installing the course in {_FOLDER}. This happens once, and takes a minute or two.", flush=True)
    (ours,) = importlib.metadata.distributions(name="cuda-pitfalls", path=[str(_FOLDER)])
    # The host has a notebook server already.
    needed = [need for need in ours.requires or () if "extra ==" not in need and not need.startswith("jupyterlab")]
    _pip("--dry-run", "--report", str(report := _FOLDER / "plan.json"), *needed)
    plan = json.loads(report.read_bytes())
    if missing := ["{name}=={version}".format(**package["metadata"]) for package in plan["install"]]:
        _pip("--no-deps", "--target", str(_FOLDER), *missing)
    importlib.invalidate_caches()
    _DONE.touch()


def _pip(*arguments: str) -> None:
    command = [sys.executable, "-X", "utf8", "-m", "pip", "install", "--quiet", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise UsageError(
            f"pip could not install what the course needs. Fix this, and run the cell again:\n{done.stderr}"
        )


def _refuse_older_modules() -> None:
    for name in _LOADED_ONCE:
        loaded = sys.modules.get(name)
        if loaded and (_FOLDER / name).is_dir() and not Path(loaded.__file__ or "").is_relative_to(_FOLDER):
            raise UsageError(
                f"{name} {loaded.__version__} was imported before this cell, and the course needs another version. "
                "Restart the kernel (on Colab: Runtime > Restart session), and run this cell first. If this message "
                f"comes back, run `%pip install {name}=={importlib.metadata.version(name)}` and restart once more."
            )
