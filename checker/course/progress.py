"""What the student has tried and passed, kept for each user outside the package and the notebooks.

One small file for each exercise, so that two open notebooks never write the same one.
"""

import contextlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import platformdirs

PROGRESS_FORMAT = 1


def folder() -> Path:
    return Path(os.environ.get("PITFALLS_HOME") or platformdirs.user_data_dir("cuda-pitfalls")) / "progress"


def read(exercise_id: str) -> dict[str, Any]:
    """Has `passed`, `attempts` and `hints`, and keeps whatever else is stored, such as `failures` by kind."""
    record = {"format": PROGRESS_FORMAT, "passed": False, "attempts": 0, "hints": 0}
    with contextlib.suppress(OSError, ValueError, TypeError):
        record.update(json.loads((folder() / f"{exercise_id}.json").read_bytes()))
    return record


def everything() -> dict[str, dict[str, Any]]:
    """Each record, by the id of its exercise or hunt."""
    return {file.stem: read(file.stem) for file in folder().glob("*.json")}


def update(exercise_id: str, **changes: object) -> None:
    record = {**read(exercise_id), **changes}
    folder().mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=folder(), delete=False) as file:
        json.dump(record, file)
    os.replace(file.name, folder() / f"{exercise_id}.json")
